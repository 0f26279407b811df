package settings

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // Windows and our own image have no zone files to check a name against

	"golang.org/x/text/language"

	"github.com/theseus/theseus/internal/page/device"
	"github.com/theseus/theseus/internal/text/lazy"
)

const minViewport, maxViewport = 100, 8192

// A Size is a window's, in CSS pixels.
type Size struct{ Width, Height int }

// Emulation is what the browser passes for.
type Emulation struct {
	// Device names a preset of package device, or is "" for a desktop.
	Device string
	// Locale is a BCP 47 tag, or "" where the host has none.
	Locale string
	// TimeZone is an IANA name, or an offset such as "+05:30".
	TimeZone string
	// ColorScheme is "light" or "dark".
	ColorScheme string
}

// WithDevice returns the settings with this preset in place of THESEUS_DEVICE and THESEUS_VIEWPORT, unless it is "".
func (s Settings) WithDevice(name string) (Settings, error) {
	if name == "" {
		return s, nil
	}
	preset, err := device.Named(name)
	s.Emulation.Device = preset.Name
	s.Viewport = Size{}
	return s, err
}

func (e *environment) emulation() Emulation {
	return Emulation{
		Device:      e.device("THESEUS_DEVICE"),
		Locale:      e.locale("THESEUS_LOCALE"),
		TimeZone:    e.timeZone("THESEUS_TIMEZONE"),
		ColorScheme: e.choice("THESEUS_COLOR_SCHEME", "light", "dark"),
	}
}

func (e *environment) viewport(name string) Size {
	value := e.text(name)
	if value == "" {
		return Size{}
	}
	left, right, _ := strings.Cut(strings.ToLower(value), "x")
	width, _ := strconv.Atoi(strings.TrimSpace(left))
	height, _ := strconv.Atoi(strings.TrimSpace(right))
	if min(width, height) < minViewport || max(width, height) > maxViewport {
		e.refuse(name, value, fmt.Sprintf("a size such as 1280x720, each side from %d to %d", minViewport, maxViewport))
		return Size{}
	}
	return Size{width, height}
}

func (e *environment) device(name string) string {
	value := e.text(name)
	preset, err := device.Named(value)
	if err != nil && value != "" {
		e.refuse(name, value, "one of "+strings.Join(device.Names(), ", "))
	}
	return preset.Name
}

func (e *environment) locale(name string) string {
	value := e.text(name)
	if value == "" {
		if posix := cmp.Or(e.text("LC_ALL"), e.text("LC_MESSAGES"), e.text("LANG")); posix != "" {
			return languageTag(posix)
		}
		return languageTag(systemLocale())
	}
	tag := languageTag(value)
	if tag == "" {
		e.refuse(name, value, "a language tag such as de-CH")
	}
	return tag
}

// languageTag reads "de-CH" or "de_CH.UTF-8@euro". It returns "" for what names no language, such as "C".
func languageTag(locale string) string {
	if end := strings.IndexAny(locale, ".@"); end >= 0 {
		locale = locale[:end]
	}
	tag, err := language.Parse(locale)
	if err != nil || tag.IsRoot() || strings.EqualFold(locale, "POSIX") {
		return ""
	}
	return tag.String()
}

func (e *environment) timeZone(name string) string {
	value := e.text(name)
	if value == "" {
		return e.hostTimeZone()
	}
	zone := zoneNamed(value)
	if zone == "" {
		e.refuse(name, value, "a zone's name such as Europe/Zurich, with its capitals, or an offset such as +05:30")
	}
	return zone
}

// hostTimeZone falls back on today's offset where the host does not say its zone's name.
func (e *environment) hostTimeZone() string {
	if tz := e.text("TZ"); tz != "" {
		return cmp.Or(zoneNamed(strings.TrimPrefix(tz, ":")), posixOffset(tz), currentOffset())
	}
	return cmp.Or(zoneNamed("/etc/localtime"), systemTimeZone(), currentOffset())
}

var (
	offset    = lazy.Compile(`^[+-](0\d|1[0-4]):[0-5]\d$`)
	fixedZone = lazy.Compile(`^(?:[A-Za-z]{3,}|<[^>]+>)([+-]?)(\d{1,2})(:\d\d)?$`)
)

// zoneNamed reads a zone's name, an offset, or the path of a zone's file or of a link to one.
// It returns "" if it cannot.
func zoneNamed(name string) string {
	if offset.MatchString(name) {
		return name
	}
	if filepath.IsAbs(name) {
		if target, err := os.Readlink(name); err == nil {
			name = target
		}
		_, name, _ = strings.Cut(name, "zoneinfo/")
		name = strings.TrimPrefix(name, "posix/")
	}
	if _, err := time.LoadLocation(name); err != nil || name == "Local" {
		return ""
	}
	return name
}

// posixOffset reads a TZ such as JST-9, whose sign is the opposite of an offset's.
func posixOffset(tz string) string {
	match := fixedZone.FindStringSubmatch(tz)
	if match == nil {
		return ""
	}
	sign := "-"
	if match[1] == "-" {
		sign = "+"
	}
	return zoneNamed(fmt.Sprintf("%s%02s%s", sign, match[2], cmp.Or(match[3], ":00")))
}

func currentOffset() string {
	if text := time.Now().Format("-07:00"); text != "+00:00" {
		return text
	}
	return "UTC"
}
