package wire

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/theseus/theseus/internal/version"
)

// A Launch is the engine's command line. Every user of the machine can read
// it, so it holds no login and no policy.
type Launch struct {
	Socket      string // the link's socket; "" means standard input and output
	Browser     string
	Scratch     string
	NoSandbox   bool
	Confine     bool // it starts in bare namespaces and must furnish them first
	WithNetwork bool // it starts in none, by the user's choice
}

// Args returns the arguments that start the engine, its subcommand first.
func (l Launch) Args() []string {
	return []string{
		"engine", "-socket=" + l.Socket, "-browser=" + l.Browser, "-scratch=" + l.Scratch,
		"-no-sandbox=" + strconv.FormatBool(l.NoSandbox),
		"-confine=" + strconv.FormatBool(l.Confine),
		"-with-network=" + strconv.FormatBool(l.WithNetwork),
	}
}

// ParseLaunch reads the arguments that follow the subcommand.
func ParseLaunch(args []string) (Launch, error) {
	var l Launch
	flags := flag.NewFlagSet("engine", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&l.Socket, "socket", "", "")
	flags.StringVar(&l.Browser, "browser", "", "")
	flags.StringVar(&l.Scratch, "scratch", "", "")
	flags.BoolVar(&l.NoSandbox, "no-sandbox", false, "")
	flags.BoolVar(&l.Confine, "confine", false, "")
	flags.BoolVar(&l.WithNetwork, "with-network", false, "")
	err := flags.Parse(args)
	if err == nil && (l.Browser == "" || l.Scratch == "") {
		err = errors.New("it needs a browser and a scratch folder")
	}
	if err != nil {
		const hint = "Theseus starts it by itself, from an image of the same version"
		return Launch{}, fmt.Errorf("start the engine: %w\nhint: %s", err, hint)
	}
	return l, nil
}

const (
	greetingPrefix = "theseus "
	greetingBytes  = 80
)

// Greet tells the host, before the link starts, that the engine is hardened and which version it is.
func Greet(conn io.Writer) error {
	_, err := fmt.Fprintf(conn, "%-*.*s", greetingBytes, greetingBytes, greetingPrefix+version.String())
	return err
}

// AwaitGreeting returns [ErrClosed] if the engine went without greeting. It
// refuses an engine of another release, which could miss part of the policy.
func AwaitGreeting(conn io.Reader) error {
	greeting := make([]byte, greetingBytes)
	if _, err := io.ReadFull(conn, greeting); err != nil {
		return ErrClosed
	}
	theirs, ok := strings.CutPrefix(strings.TrimSpace(string(greeting)), greetingPrefix)
	if !ok {
		return errors.New("the image does not hold Theseus's engine\nhint: check THESEUS_IMAGE, or unset it")
	}
	if version.Conflict(theirs, version.String()) {
		const hint = "set THESEUS_IMAGE to an image of this version, or unset it"
		return fmt.Errorf("the image holds Theseus %s, and this is %s\nhint: %s", theirs, version.String(), hint)
	}
	return nil
}

// NamespacesDenied opens the engine's last words when the kernel does not let it confine itself.
const NamespacesDenied = "cannot set up the namespaces"
