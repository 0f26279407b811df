package browser

import (
	"context"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp/kb"

	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/wire"
)

const (
	modifierAlt     = int64(kb.ModifierAlt)
	modifierControl = int64(kb.ModifierCtrl)
	modifierMeta    = int64(kb.ModifierMeta)
	modifierShift   = int64(kb.ModifierShift)
)

// The browser runs on Linux, so the key a Mac user means by Cmd is Control.
var modifierNames = map[string]int64{
	"alt": modifierAlt, "option": modifierAlt, "shift": modifierShift, "meta": modifierMeta,
	"control": modifierControl, "ctrl": modifierControl,
	"cmd": modifierControl, "command": modifierControl, "controlormeta": modifierControl,
}

var keyAliases = map[string]string{
	"esc": "escape", "return": "enter", "del": "delete", "spacebar": "space",
	"up": "arrowup", "down": "arrowdown", "left": "arrowleft", "right": "arrowright",
}

var keysByName = sync.OnceValue(func() map[string]*kb.Key {
	named := map[string]*kb.Key{"space": kb.Keys[' ']}
	for _, key := range kb.Keys {
		if utf8.RuneCountInString(key.Key) > 1 {
			named[strings.ToLower(key.Key)] = key
		}
	}
	return named
})

// A keystroke is a key with the modifiers held for it.
type keystroke struct {
	kb.Key
	modifiers int64
}

// namedKey returns a key by its name in lower case, which must be one.
func namedKey(name string) keystroke { return keystroke{Key: *keysByName()[name]} }

func keystrokeOf(character rune) keystroke {
	key := kb.Keys[character]
	if key == nil || character > unicode.MaxASCII { // kb uses characters beyond ASCII as names for keys
		return keystroke{Key: kb.Key{Key: string(character), Text: string(character), Print: true}}
	}
	if key.Shift {
		return keystroke{*key, modifierShift}
	}
	return keystroke{Key: *key}
}

// parseKeystroke reads a key such as "Enter", "a" or "Control+Shift+ArrowLeft".
func parseKeystroke(text string) (keystroke, error) {
	var held int64
	name := text
	for {
		prefix, rest, found := strings.Cut(name, "+")
		modifier := modifierNames[strings.ToLower(strings.TrimSpace(prefix))]
		if !found || modifier == 0 {
			break
		}
		held, name = held|modifier, rest
	}
	var stroke keystroke
	lower := strings.ToLower(strings.TrimSpace(name))
	if alias := keyAliases[lower]; alias != "" {
		lower = alias
	}
	character, size := utf8.DecodeRuneInString(name)
	isCharacter := size > 0 && size == len(name) && unicode.IsPrint(character)
	switch key := keysByName()[lower]; {
	case key != nil:
		stroke.Key = *key
	case name == "\n" || name == "\r":
		stroke.Key = *keysByName()["enter"]
	case isCharacter && held&modifierShift != 0:
		stroke = keystrokeOf(unicode.ToUpper(character))
	case isCharacter && held != 0:
		stroke = keystrokeOf(unicode.ToLower(character))
	case isCharacter:
		stroke = keystrokeOf(character)
	default:
		const message = "that is not one key, such as a, Enter, Tab, Escape, ArrowDown or Control+a; " +
			"text is a field's value"
		return stroke, wire.Faultf(wire.FaultInput, message).With(wire.RemedyFill)
	}
	stroke.modifiers |= held
	return stroke, nil
}

func (k keystroke) isChord() bool { return k.modifiers&^modifierShift != 0 }

// pressKey presses and releases a key.
func (t *tab) pressKey(ctx context.Context, k keystroke) error {
	up := input.DispatchKeyEventParams{
		Type: input.DispatchKeyEventTypeKeyUp, Modifiers: k.modifiers,
		Key: k.Key.Key, Code: k.Code, WindowsVirtualKeyCode: k.Windows,
	}
	down := up
	down.Type = input.DispatchKeyEventTypeRawKeyDown
	// With Alt held the character is still sent, since that is what an access key hears.
	if k.Print && k.modifiers&(modifierControl|modifierMeta) == 0 {
		down.Type, down.Text, down.UnmodifiedText = input.DispatchKeyEventTypeKeyDown, k.Text, k.Text
	}
	cdp.Send(t.session, input.DispatchKeyEvent, down)
	return t.awaitDelivery(ctx, cdp.Send(t.session, input.DispatchKeyEvent, up))
}

// keying is an action that presses one key.
type keying struct{ *action }

func (a keying) press(ctx context.Context) error {
	stroke, err := parseKeystroke(a.Text)
	if err != nil {
		return err
	}
	t, err := a.reader.usableTab(ctx)
	if err != nil {
		return err
	}
	if a.Index != 0 {
		if err := a.focusTarget(ctx, stroke); err != nil {
			return err
		}
	}
	// The key goes to whatever has the focus now, which the page may have moved.
	focused, isControl, err := a.reader.focused(ctx, t)
	if err != nil {
		return err
	}
	if isControl && a.Index == 0 {
		if c, err := a.reader.describe(ctx, focused); err == nil {
			a.outcome.Control = &c.Control
		}
	}
	if err := a.permitKey(ctx, focused, stroke); err != nil {
		return err
	}
	if stroke.Key.Key == "Enter" || stroke.isChord() {
		a.effectPatience, a.listingPatience = effectPatience, effectPatience
	}
	if stroke.isChord() { // an edit, such as a paste, shows at once and changes no markup
		a.effectPatience = 0
	}
	if err := a.watch(ctx, focused, watchRequest{Key: stroke.Key.Key, Chord: stroke.isChord()}); err != nil {
		return err
	}
	defer a.endWatch(ctx)
	return t.pressKey(ctx, stroke)
}

func (a keying) permitKey(ctx context.Context, e element, stroke keystroke) error {
	return a.permitFound(ctx, e, "keyLabels", stroke.Key.Key, stroke.isChord())
}

// focusTarget gives the focus to the control the action names, which a person must be able to reach.
func (a keying) focusTarget(ctx context.Context, stroke keystroke) error {
	c, err := a.target(ctx)
	if err != nil {
		return err
	}
	if err := a.permitKey(ctx, c.element, stroke); err != nil {
		return err
	}
	if _, err := a.reach(ctx, c, aimRequest{Typing: true}, anyLabels); err != nil {
		return err
	}
	var took bool
	if err := c.call(ctx, &took, "takeFocus"); err != nil || took {
		return err
	}
	return c.fault("does not take the keyboard focus; click it, or press the key with no index")
}
