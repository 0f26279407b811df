// Package settings reads the user's environment variables. Start at [Load].
package settings

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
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
	// WriteAllow and StartAllow are patterns as typed. A bad one fails [NewPlan].
	WriteAllow   []string
	StartAllow   []string
	RecordFields []string
	Trace        bool

	// MaxTurns and MaxWallClock are zero when unset, since a profile may then
	// choose them. A [Plan] has the limits in force.
	MaxTurns     int
	MaxWallClock time.Duration
	MaxTokens    int
	MaxMemoryMB  int
	IdleTimeout  time.Duration

	ViewportWidth, ViewportHeight int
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

	minViewport, maxViewport = 100, 8192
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
	s.ViewportWidth, s.ViewportHeight = env.viewport("THESEUS_VIEWPORT")
	s.Warnings, s.profilesDirNamed = env.warnings, env.text("THESEUS_PROFILES_DIR") != ""
	return s, errors.Join(env.problems...)
}

// CheckProfilesDir returns an error if THESEUS_PROFILES_DIR is set and names nothing. The default folder may be missing.
func (s Settings) CheckProfilesDir() error {
	if _, err := os.Stat(s.ProfilesDir); s.profilesDirNamed && errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no folder %s, so no profile applies\nhint: correct THESEUS_PROFILES_DIR, or make the folder", s.ProfilesDir)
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

// environment reads variables and gathers what is wrong with them.
type environment struct {
	getenv   func(string) string
	problems []error
	warnings []string
}

func (e *environment) text(name string) string { return strings.TrimSpace(e.getenv(name)) }

func (e *environment) refuse(name, value, want string) {
	e.problems = append(e.problems, fmt.Errorf("%s is %.60q: set it to %s", name, value, want))
}

// path expands a leading ~, which an MCP client's JSON settings pass on as typed.
func (e *environment) path(name, fallback string) string {
	value := cmp.Or(e.text(name), fallback)
	if value != "~" && !strings.HasPrefix(value, "~/") && !strings.HasPrefix(value, `~\`) {
		return value
	}
	home := cmp.Or(e.getenv("HOME"), e.getenv("USERPROFILE"))
	if home == "" {
		var err error
		if home, err = os.UserHomeDir(); err != nil {
			e.refuse(name, value, "a full path, since there is no home directory")
			return ""
		}
	}
	return filepath.Join(home, value[1:])
}

func (e *environment) list(name string) []string {
	var items []string
	for item := range strings.SplitSeq(e.text(name), ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func (e *environment) choice(name string, choices ...string) string {
	value := strings.ToLower(e.text(name))
	if slices.Contains(choices, value) {
		return value
	}
	if value != "" {
		e.refuse(name, value, "one of "+strings.Join(choices, ", "))
	}
	return choices[0]
}

func (e *environment) toggle(name string, whenUnclear bool) bool {
	value := e.text(name)
	switch strings.ToLower(value) {
	case "1", "true", "yes", "on", "y", "t", "enabled":
		return true
	case "", "0", "false", "no", "off", "n", "f", "disabled":
		return false
	}
	taken := "off"
	if whenUnclear {
		taken = "on"
	}
	e.warnings = append(e.warnings, fmt.Sprintf("%s is %.60q, which is neither on nor off and counts as %s: set it to 1 or 0", name, value, taken))
	return whenUnclear
}

func (e *environment) number(name string, least, fallback int) int {
	value := e.text(name)
	if value == "" {
		return fallback
	}
	n, err := strconv.Atoi(value)
	if err != nil || n < least || n > MaxNumber {
		e.refuse(name, value, fmt.Sprintf("a whole number from %d to %d", least, MaxNumber))
		return fallback
	}
	return n
}

func (e *environment) viewport(name string) (width, height int) {
	if value := e.text(name); value != "" {
		left, right, _ := strings.Cut(strings.ToLower(value), "x")
		width, _ = strconv.Atoi(strings.TrimSpace(left))
		height, _ = strconv.Atoi(strings.TrimSpace(right))
		if min(width, height) >= minViewport && max(width, height) <= maxViewport {
			return width, height
		}
		e.refuse(name, value, fmt.Sprintf("a size such as 1280x720, each side from %d to %d", minViewport, maxViewport))
	}
	return 1280, 720
}
