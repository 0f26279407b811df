// Package form finds the named fields in a query string or a request body.
package form

import (
	"bytes"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/guard/weburl"
)

const urlEncoded = "application/x-www-form-urlencoded"

// MaxFields bounds the work one request can cause.
const MaxFields = 10_000

// A Field is one name and its value.
type Field struct {
	// Name is "" for a part that has none.
	Name, Value string
	// Opaque is true for a value that is no plain text: a file, a JSON object or list, or one cut short.
	Opaque bool
}

// A Form is the fields of a query or body, in order and with repeats.
type Form struct {
	Fields []Field
	// Unclear is true when a server might find other fields than these.
	Unclear bool
}

// Value returns the value of the one field of this name, or "" if there is none or several.
func (f Form) Value(name string) string {
	named := slices.DeleteFunc(slices.Clone(f.Fields), func(field Field) bool { return field.Name != name })
	if len(named) != 1 {
		return ""
	}
	return named[0].Value
}

// Query reads a query string, splitting it at & alone.
func Query(raw string) Form { return encoded(raw, false) }

// Readings returns the query as each kind of server sees it: some split at ; too.
func Readings(raw string) [][]Field {
	readings := [][]Field{Query(raw).Fields}
	if strings.Contains(raw, ";") {
		readings = append(readings, Query(strings.ReplaceAll(raw, ";", "&")).Fields)
	}
	return readings
}

func encoded(raw string, isBody bool) Form {
	form := Form{Unclear: strings.Contains(raw, ";")}
	for pair := range strings.FieldsFuncSeq(raw, func(r rune) bool { return r == '&' }) {
		if len(form.Fields) == MaxFields {
			form.Unclear = true
			break
		}
		name, value, hasValue := strings.Cut(strings.ReplaceAll(pair, "+", " "), "=")
		if isBody && !hasValue {
			name, form.Unclear = "", true // a form always writes =, so this is some other text
		}
		form.Fields = append(form.Fields, Field{Name: weburl.Unescape(name), Value: weburl.Unescape(value)})
	}
	return form
}

// Body reads a URL-encoded or multipart body, or JSON under any type. cut says that body is only its beginning.
func Body(contentType string, body []byte, cut bool) Form {
	if len(body) == 0 {
		return Form{}
	}
	form := Form{Unclear: true}
	media, parameters, _ := mime.ParseMediaType(contentType)
	switch {
	case media != "multipart/form-data" && startsLikeJSON(body):
		form = JSON(body)
		form.Unclear = form.Unclear || !IsOnlyJSON(media, body)
	case media == urlEncoded:
		form = encoded(string(body), true)
		if cut && len(form.Fields) > 0 {
			form.Fields[len(form.Fields)-1].Opaque = true
		}
	case media == "multipart/form-data":
		form = parts(multipart.NewReader(bytes.NewReader(body), parameters["boundary"]))
	}
	form.Unclear = form.Unclear || cut
	return form
}

func parts(reader *multipart.Reader) Form {
	var form Form
	for len(form.Fields) < MaxFields {
		part, err := reader.NextRawPart()
		if err != nil {
			// Only the closing boundary gives a bare EOF; a wrapped one is a body cut short.
			form.Unclear = form.Unclear || !errors.Is(err, io.EOF) || errors.Unwrap(err) != nil
			return form
		}
		disposition := part.Header.Values("Content-Disposition")
		isNamedOnce := len(disposition) == 1 && part.FormName() != "" && !strings.Contains(disposition[0], "*=")
		if !isNamedOnce || part.Header.Get("Content-Transfer-Encoding") != "" {
			form.Unclear = true
		}
		field := Field{Name: part.FormName(), Opaque: true}
		if part.FileName() == "" {
			value, err := io.ReadAll(part)
			field.Value, field.Opaque = string(value), err != nil
		}
		form.Fields = append(form.Fields, field)
	}
	form.Unclear = true
	return form
}

// Fold returns a name as forgiving servers compare it: in any case, and with PHP's _ for a dot or space.
func Fold(name string) string {
	name, _, _ = strings.Cut(name, "\x00")
	return strings.Map(func(r rune) rune {
		if r == '.' || r == ' ' {
			return '_'
		}
		return r
	}, strings.ToLower(strings.ToUpper(strings.TrimSpace(name))))
}

// Root returns the name before any bracket: "do" for "do[save]".
func Root(name string) string {
	root, _, _ := strings.Cut(name, "[")
	return root
}
