package wire

import (
	"bytes"
	"errors"
	"strings"
	"testing"
)

func TestALaunchSurvivesItsCommandLine(t *testing.T) {
	want := Launch{Socket: "/run/a b", Browser: "-odd", Scratch: "/tmp", NoSandbox: true, WithNetwork: true}
	if got, err := ParseLaunch(want.Args()[1:]); got != want {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	for _, args := range [][]string{nil, append(want.Args()[1:], "-newer")} {
		if _, err := ParseLaunch(args); err == nil {
			t.Errorf("%q was accepted", args)
		}
	}
}

func TestGreeting(t *testing.T) {
	var conn bytes.Buffer
	_ = Greet(&conn)
	conn.WriteString("link")
	if err := AwaitGreeting(&conn); err != nil || conn.String() != "link" {
		t.Errorf("got %v, and %q was left for the link", err, conn.String())
	}
	if err := AwaitGreeting(&conn); !errors.Is(err, ErrClosed) {
		t.Errorf("half a greeting gave %v", err)
	}
	if err := AwaitGreeting(strings.NewReader(strings.Repeat("x", greetingBytes))); err == nil || !strings.Contains(err.Error(), "THESEUS_IMAGE") {
		t.Errorf("another program gave %v", err)
	}
}
