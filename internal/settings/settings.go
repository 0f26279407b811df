// Package settings reads the user's environment variables. Start at [Load].
package settings

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/theseus/theseus/internal/guard/policy"
)

// Settings are the user's environment variables. A field is named after its
// THESEUS_ variable, and holds the default where that is unset.
type Settings struct {
	CDPURL       string
	StorageState string
	SecretsFile  string
	UploadDir    string
	CAFile       string
	RunsDir      string
	ProfilesDir  string
	LoginsDir    string

	// Runtime is "docker" or "process".
	Runtime string
	// Link is "auto", "socket" or "attach".
	Link           string
	Image          string
	BaseImage      string
	BrowserChannel string
	NoNamespaces   bool
	NoSandbox      bool

	AllowWrites bool
	BlockWrites bool
	Reads       policy.ReadMode
	Ask         policy.AskMode
	// WriteAllow and StartAllow are patterns as typed. A bad one keeps sessions from starting.
	WriteAllow   []string
	StartAllow   []string
	RecordFields []string
	Trace        bool

	// MaxTurns and MaxWallClock are zero when unset, since a profile may then
	// choose them. A session's plan has the limits in force.
	MaxTurns     int
	MaxWallClock time.Duration
	MaxTokens    int
	MaxMemoryMB  int
	IdleTimeout  time.Duration

	// Viewport is zero when unset, which leaves it to the device.
	Viewport  Size
	Emulation Emulation

	// Timeout bounds a navigation; Settle is an extra wait after each action.
	Timeout, Settle time.Duration

	// HTTPProxy, HTTPSProxy and NoProxy are the usual variables, in either case.
	HTTPProxy, HTTPSProxy, NoProxy string

	// Warnings name the switches whose value is neither on nor off.
	Warnings []string

	profilesDirNamed bool
}

// The limits of a session that neither the environment nor a profile has set.
const (
	DefaultTurns       = 30
	DefaultWallClock   = 900 * time.Second
	DefaultTokens      = 500_000
	DefaultMemoryMB    = 2048
	DefaultIdleSeconds = 900
	defaultTimeoutMS   = 30_000

	// MaxNumber keeps every limit far from overflowing a duration.
	MaxNumber = 1_000_000_000
)

var (
	readModes = map[string]policy.ReadMode{
		"none": policy.ReadsNone, "proved": policy.ReadsProved, "named": policy.ReadsNamed,
	}
	askModes = map[string]policy.AskMode{"never": policy.AskNever, "reads": policy.AskReads, "writes": policy.AskWrites}
)

// Load reads the settings through getenv. The error names every
// variable with an unusable value; the settings then hold defaults for those.
func Load(getenv func(string) string) (Settings, error) {
	env := &environment{getenv: getenv}
	s := Settings{
		CDPURL:       env.text("THESEUS_CDP_URL"),
		StorageState: env.path("THESEUS_STORAGE_STATE", ""),
		SecretsFile:  env.path("THESEUS_SECRETS_FILE", ""),
		UploadDir:    env.path("THESEUS_UPLOAD_DIR", ""),
		CAFile:       env.path("THESEUS_CA_FILE", ""),
		RunsDir:      env.path("THESEUS_RUNS_DIR", "~/.theseus/runs"),
		ProfilesDir:  env.path("THESEUS_PROFILES_DIR", "~/.theseus/sites"),
		LoginsDir:    env.path("THESEUS_LOGINS_DIR", "~/.theseus/logins"),

		Runtime:        env.choice("THESEUS_RUNTIME", "docker", "process"),
		Link:           env.choice("THESEUS_LINK", "auto", "socket", "attach"),
		Image:          env.text("THESEUS_IMAGE"),
		BaseImage:      env.text("THESEUS_BASE_IMAGE"),
		BrowserChannel: env.text("THESEUS_BROWSER_CHANNEL"),
		NoNamespaces:   env.toggle("THESEUS_NO_NAMESPACES", false),
		NoSandbox:      env.toggle("THESEUS_NO_SANDBOX", false),

		AllowWrites:  env.toggle("THESEUS_ALLOW_WRITES", false),
		BlockWrites:  env.toggle("THESEUS_BLOCK_WRITES", true),
		Reads:        readModes[env.choice("THESEUS_READS", "proved", "none", "named")],
		Ask:          askModes[env.choice("THESEUS_ASK", "reads", "never", "writes")],
		WriteAllow:   env.list("THESEUS_WRITE_ALLOW"),
		StartAllow:   env.list("THESEUS_START_ALLOW"),
		RecordFields: env.list("THESEUS_RECORD_FIELDS"),
		Trace:        env.toggle("THESEUS_TRACE", false),

		MaxTurns:     env.number("THESEUS_MAX_TURNS", 1, 0),
		MaxWallClock: time.Duration(env.number("THESEUS_MAX_WALL_CLOCK_SEC", 1, 0)) * time.Second,
		MaxTokens:    env.number("THESEUS_MAX_TOKENS", 1, DefaultTokens),
		MaxMemoryMB:  env.number("THESEUS_MAX_MEMORY_MB", 1, DefaultMemoryMB),
		IdleTimeout:  time.Duration(env.number("THESEUS_IDLE_TIMEOUT_SEC", 1, DefaultIdleSeconds)) * time.Second,
		Timeout:      time.Duration(env.number("THESEUS_TIMEOUT_MS", 1, defaultTimeoutMS)) * time.Millisecond,
		Settle:       time.Duration(env.number("THESEUS_SETTLE_MS", 0, 0)) * time.Millisecond,

		HTTPProxy:  cmp.Or(getenv("HTTP_PROXY"), getenv("http_proxy")),
		HTTPSProxy: cmp.Or(getenv("HTTPS_PROXY"), getenv("https_proxy")),
		NoProxy:    cmp.Or(getenv("NO_PROXY"), getenv("no_proxy")),
	}
	s.Viewport = env.viewport("THESEUS_VIEWPORT")
	s.Emulation = env.emulation()
	s.profilesDirNamed = env.text("THESEUS_PROFILES_DIR") != ""
	s.Warnings = env.warnings
	return s, errors.Join(env.problems...)
}

// CheckProfilesDir returns an error if THESEUS_PROFILES_DIR is set and names no folder.
// The default folder may be missing.
func (s Settings) CheckProfilesDir() error {
	info, err := os.Stat(s.ProfilesDir)
	isNoFolder := errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir()
	if s.profilesDirNamed && isNoFolder {
		return fmt.Errorf("there is no folder %s, so no profile would apply\n"+
			"hint: correct THESEUS_PROFILES_DIR, or make the folder", s.ProfilesDir)
	}
	return nil
}

// Variables lists the THESEUS_ variables that [Load] reads, sorted.
func Variables() []string {
	var names []string
	_, _ = Load(func(name string) string {
		if strings.HasPrefix(name, "THESEUS_") {
			names = append(names, name)
		}
		return ""
	})
	slices.Sort(names)
	return names
}
