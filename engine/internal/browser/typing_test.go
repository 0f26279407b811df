package browser

import "testing"

func TestKeepsAllowsForMasksAlone(t *testing.T) {
	for _, c := range []struct {
		held, typed string
		kept        bool
	}{
		{"4111 1111", "41111111", true},
		{"+1 (555) 010-0199", "5550100199", true},
		{"AB12 3CD", "ab123cd", true},
		{"$1,200.50", "1200.5", true},
		{"12.00", "12", true},
		{"", "", true},
		{"125", "12.5", false},
		{"5", "-5", false},
		{"100", "10", false},
		{"Ad", "Ada", false},
		{"old Ada Lovelace", "Ada", false},
		{"old", "", false},
	} {
		if got := keeps(c.held, c.typed); got != c.kept {
			t.Errorf("a field that holds %q has kept %q: %t, want %t", c.held, c.typed, got, c.kept)
		}
	}
}

func TestKeystrokes(t *testing.T) {
	for text, want := range map[string]struct {
		key       string
		modifiers int64
	}{
		"enter": {"Enter", 0}, "\n": {"Enter", 0}, "Space": {" ", 0}, " ": {" ", 0}, "Shift+Tab": {"Tab", modifierShift},
		"Ctrl+A": {"a", modifierControl}, "A": {"A", modifierShift}, "Control++": {"+", modifierControl | modifierShift}, "down": {"ArrowDown", 0},
	} {
		if got, err := parseKeystroke(text); err != nil || got.Key.Key != want.key || got.modifiers != want.modifiers {
			t.Errorf("%q is %q with %d (%v), want %+v", text, got.Key.Key, got.modifiers, err, want)
		}
	}
	for _, text := range []string{"", "hello", "Control+", "Hyper+a", "\x07"} {
		if _, err := parseKeystroke(text); err == nil {
			t.Errorf("%q was taken for a key", text)
		}
	}
}
