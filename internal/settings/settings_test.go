package settings

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/theseus/theseus/internal/guard/policy"
)

func load(pairs ...string) (Settings, error) {
	values := map[string]string{"HOME": "/home/u"}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		values[name] = value
	}
	return Load(func(name string) string { return values[name] })
}

func TestValuesAsUsersTypeThem(t *testing.T) {
	s, err := load("THESEUS_ALLOW_WRITES=ture", "THESEUS_BLOCK_WRITES=ture", "THESEUS_TRACE= Enabled ",
		"THESEUS_NO_SANDBOX=F", "THESEUS_VIEWPORT=800X600", "THESEUS_RECORD_FIELDS=a, b,", "THESEUS_CA_FILE=~/ca.pem",
		"THESEUS_READS=Named", "THESEUS_DEVICE=Phone")
	for name, holds := range map[string]bool{
		"no error":         err == nil,
		"unclear switches": !s.AllowWrites && s.BlockWrites && len(s.Warnings) == 2,
		"clear switches":   s.Trace && !s.NoSandbox,
		"viewport":         s.Viewport == Size{800, 600},
		"list":             slices.Equal(s.RecordFields, []string{"a", "b"}),
		"path":             s.CAFile == filepath.Join("/home/u", "ca.pem"),
		"choices":          s.Reads == policy.ReadsNamed && s.Emulation.Device == "phone",
		"defaults":         s.Timeout == 30*time.Second && s.Runtime == "docker" && s.Ask == policy.AskReads,
	} {
		if !holds {
			t.Errorf("%s: got %+v, %v", name, s, err)
		}
	}
}

func TestABadValueIsRefusedByName(t *testing.T) {
	const bad = `MAX_TURNS=0 MAX_TOKENS=many SETTLE_MS=-1 IDLE_TIMEOUT_SEC=99999999999 VIEWPORT=800 RUNTIME=podman
		LINK=pipe READS=all ASK=always DEVICE=fridge LOCALE=english!
			TIMEZONE=Mars/Olympus TIMEZONE=Local COLOR_SCHEME=blue`
	for pair := range strings.FieldsSeq(bad) {
		name, _, _ := strings.Cut(pair, "=")
		if _, err := load("THESEUS_" + pair); err == nil || !strings.Contains(err.Error(), "THESEUS_"+name) {
			t.Errorf("%s: got %v", pair, err)
		}
	}
}

func TestTheLocaleIsTheHostsUnlessSet(t *testing.T) {
	for env, want := range map[string]string{
		"LANG=de_CH.UTF-8":                      "de-CH",
		"LANG=de_CH.UTF-8 LC_ALL=fr_FR@euro":    "fr-FR",
		"LANG=C.UTF-8":                          "",
		"LANG=POSIX":                            "",
		"LANG=de_CH.UTF-8 THESEUS_LOCALE=pt_br": "pt-BR",
	} {
		if s, err := load(strings.Fields(env)...); err != nil || s.Emulation.Locale != want {
			t.Errorf("%s: got %q, %v", env, s.Emulation.Locale, err)
		}
	}
}

func TestTheTimeZoneIsTheHostsUnlessSet(t *testing.T) {
	link := filepath.Join(t.TempDir(), "localtime")
	if err := os.Symlink("../usr/share/zoneinfo/posix/America/Lima", link); err != nil {
		t.Fatal(err)
	}
	for env, want := range map[string]string{
		"TZ=Asia/Tokyo":                  "Asia/Tokyo",
		"TZ=:" + link:                    "America/Lima",
		"TZ=JST-9":                       "+09:00",
		"TZ=<-0330>3:30":                 "-03:30",
		"TZ=UTC THESEUS_TIMEZONE=+05:30": "+05:30",
	} {
		if s, err := load(strings.Fields(env)...); err != nil || s.Emulation.TimeZone != want {
			t.Errorf("%s: got %q, %v", env, s.Emulation.TimeZone, err)
		}
	}
}
