package vault

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/theseus/theseus/internal/guard/traffic"
	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/wire"
)

// MaxMessage is how many characters of a message that quotes the page are kept.
const MaxMessage = 700

// Mask removes the values of secrets from text.
func (v *Vault) Mask(text string) string { return v.masker.Load().Mask(text) }

// Safe masks a message that quotes the page, and makes it one line in which only the given
// control numbers stand. A long one loses its middle, since its end says what to do.
func (v *Vault) Safe(message string, numbers ...int) string {
	isOurs := func(word string) bool {
		number, err := strconv.Atoi(word)
		return err == nil && number > 0 && slices.Contains(numbers, number)
	}
	text := []rune(view.SafeBut(v.Mask(message), isOurs))
	if len(text) <= MaxMessage {
		return string(text)
	}
	return string(text[:MaxMessage*2/3]) + " … " + string(text[len(text)-MaxMessage/3:])
}

func (v *Vault) maskEach(texts ...*string) {
	for _, text := range texts {
		*text = v.Mask(*text)
	}
}

func (v *Vault) maskList(texts []string) {
	for i := range texts {
		v.maskEach(&texts[i])
	}
}

// MaskPage masks a page, and must come before anything searches or cuts its text.
func (v *Vault) MaskPage(page *outline.Page) {
	if !v.HasSecrets() {
		return
	}
	v.maskEach(&page.URL, &page.Title)
	for _, line := range page.Lines {
		for i := range line.Parts {
			v.maskEach(&line.Parts[i].Text)
		}
	}
	for i := range page.Controls {
		v.MaskControl(&page.Controls[i])
	}
}

// MaskControl masks all of a control's text.
func (v *Vault) MaskControl(c *outline.Control) {
	v.maskEach(&c.Name, &c.Text, &c.Frame, &c.Value, &c.Problem, &c.Href, &c.Field, &c.Group)
	v.maskList(c.Options)
}

// MaskDialog masks a JavaScript dialog, which may be nil.
func (v *Vault) MaskDialog(dialog *wire.Dialog) {
	if dialog != nil {
		v.maskEach(&dialog.Message, &dialog.Default)
	}
}

// MaskTabs masks the addresses and titles of tabs.
func (v *Vault) MaskTabs(tabs []wire.Tab) {
	for i := range tabs {
		v.maskEach(&tabs[i].URL, &tabs[i].Title)
	}
}

// MaskLog masks console messages and requests.
func (v *Vault) MaskLog(entries []wire.LogEntry) {
	for i := range entries {
		v.maskEach(&entries[i].Text, &entries[i].URL)
	}
}

// MaskWrite masks a write. It loses an entry that holds a secret, as a masked one would match nothing.
func (v *Vault) MaskWrite(w *traffic.Write) {
	if !v.HasSecrets() {
		return
	}
	v.maskEach(&w.Host, &w.Path, &w.Action, &w.ActionField, &w.OperationName, &w.Operation, &w.Why, &w.Cause.Name)
	v.maskList(w.Query)
	v.maskList(w.Fields)
	for name, value := range w.Values {
		w.Values[name] = v.Mask(value)
	}
	entry, err := json.Marshal(w.Entry)
	if err != nil || len(v.masker.Load().Find(string(entry))) > 0 {
		w.Entry = nil
	}
}

// MaskValues masks the secrets in what a request carries. Passwords stay: see [Vault.HidePasswords].
func (v *Vault) MaskValues(values *traffic.Values) {
	v.maskEach(&values.URL)
	for i := range values.Fields {
		v.maskEach(&values.Fields[i].Name, &values.Fields[i].Text)
	}
}
