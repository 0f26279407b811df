package vault

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/theseus/theseus/internal/access/secrets"
	"github.com/theseus/theseus/internal/guard/traffic"
	"github.com/theseus/theseus/internal/guard/words"
	"github.com/theseus/theseus/internal/text/lazy"
)

const (
	// Hidden stands in for a password or a token among a request's values.
	Hidden = "(hidden)"
	// maxPasswords bounds how many typed passwords a session remembers. The oldest go first.
	maxPasswords = 50
)

// These are narrower than the record's rule, which takes a ticket's title or a zip code for a
// credential: whoever weighs a request must see its ordinary values.
var (
	// credentialWord matches the last word of a name such as "new_password" or "csrfmiddlewaretoken".
	credentialWord = lazy.Compile(`^(pass|pw|pin|otp|totp|cvc|cvv|csrf|xsrf|jwt|sid|sesskey|authorization)\d*$` +
		`|(token|secret|nonce|apikey)$`)
	// credentialName matches anywhere in a name, as in "password_confirmation".
	credentialName = lazy.Compile(`(?i)passw(or)?d|pwd|passphrase|passcode|(api|access|private|secret)[-_]?key`)
)

// passwords are the texts that were typed into password fields.
type passwords struct {
	mu     sync.Mutex
	typed  []string
	masker *secrets.Masker
}

// NotePassword remembers text that was typed into a password field, for [Vault.HidePasswords].
func (v *Vault) NotePassword(text string) {
	p := &v.passwords
	p.mu.Lock()
	defer p.mu.Unlock()
	if text == "" || slices.Contains(p.typed, text) {
		return
	}
	p.typed = append(p.typed[max(0, len(p.typed)+1-maxPasswords):], text)
	named := map[string]string{}
	for i, password := range p.typed {
		named["P"+strconv.Itoa(i)] = password
	}
	p.masker = secrets.NewMasker(named)
}

// HidePasswords returns a request's fields fit to be shown: without what was typed
// into a password field, and without the value of a field that is named like a credential.
func (v *Vault) HidePasswords(fields []traffic.Field) []traffic.Field {
	shown := slices.Clone(fields)
	for i, field := range shown {
		shown[i].Name = v.HideTyped(field.Name)
		shown[i].Text = v.HideTyped(field.Text)
		if field.Text != "" && namesCredential(field.Name) {
			shown[i].Text = Hidden
		}
	}
	return shown
}

// HideTyped returns text without what was typed into password fields.
func (v *Vault) HideTyped(text string) string {
	p := &v.passwords
	p.mu.Lock()
	defer p.mu.Unlock()
	if slices.Contains(p.typed, text) {
		return Hidden
	}
	var shown strings.Builder
	from := 0
	for _, match := range p.masker.Find(text) {
		shown.WriteString(text[from:match.Start] + Hidden)
		from = match.End
	}
	return shown.String() + text[from:]
}

func namesCredential(name string) bool {
	parts := words.Split(name)
	return credentialName.MatchString(name) || len(parts) > 0 && credentialWord.MatchString(parts[len(parts)-1])
}
