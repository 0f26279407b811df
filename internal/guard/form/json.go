package form

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// IsJSON reports whether a media type, without parameters, is JSON's.
func IsJSON(media string) bool {
	return media == "application/json" || media == "text/json" || strings.HasSuffix(media, "+json")
}

func startsLikeJSON(body []byte) bool {
	body = bytes.TrimSpace(body)
	return len(body) > 0 && (body[0] == '{' || body[0] == '[')
}

// IsOnlyJSON reports whether a body is JSON in which a server that goes by the media type would find no other fields.
func IsOnlyJSON(media string, body []byte) bool {
	hasOtherReading := media == urlEncoded && bytes.ContainsAny(body, "&;") || strings.HasPrefix(media, "multipart/")
	return !hasOtherReading && json.Valid(body)
}

// JSON reads the keys of an object, or of each object in a list. An opaque field's value is its JSON text.
func JSON(body []byte) Form {
	form := Form{Unclear: !json.Valid(body)}
	decoder := json.NewDecoder(bytes.NewReader(body))
	switch first, _ := decoder.Token(); first {
	case json.Delim('{'):
		form.readMembers(decoder)
	case json.Delim('['):
		form.Unclear = true // a batch: one entry says nothing of the next
		for {
			if next, _ := decoder.Token(); next != json.Delim('{') || !form.readMembers(decoder) {
				break
			}
		}
	default:
		form.Unclear = true
	}
	return form
}

// readMembers reads up to an object's closing brace, and reports whether it got there.
func (f *Form) readMembers(decoder *json.Decoder) bool {
	for len(f.Fields) < MaxFields {
		key, err := decoder.Token()
		name, isKey := key.(string)
		if !isKey {
			return err == nil
		}
		var raw json.RawMessage
		err = decoder.Decode(&raw)
		field := Field{Name: name, Value: string(raw), Opaque: err != nil || raw[0] == '{' || raw[0] == '['}
		if err == nil && raw[0] == '"' {
			err = json.Unmarshal(raw, &field.Value)
		}
		f.Fields = append(f.Fields, field)
		if err != nil {
			return false
		}
	}
	f.Unclear = true
	return false
}

// Object returns the members of a JSON object that has no keys but these, and none twice. Otherwise it returns nil.
func Object(data []byte, keys ...string) map[string]string {
	object := JSON(data)
	if object.Unclear {
		return nil
	}
	members := map[string]string{}
	for _, field := range object.Fields {
		if _, repeated := members[field.Name]; repeated || !slices.Contains(keys, field.Name) {
			return nil
		}
		members[field.Name] = field.Value
	}
	return members
}

// Entries returns the entries of a JSON list. Anything else is its own one entry.
func Entries(data []byte) [][]byte {
	var list []json.RawMessage
	if json.Unmarshal(data, &list) != nil || len(list) == 0 {
		return [][]byte{data}
	}
	entries := make([][]byte, len(list))
	for i, entry := range list {
		entries[i] = entry
	}
	return entries
}

// Inside returns the values in a JSON object or list at every depth, each with its key if it has one.
func Inside(data []byte) []Field {
	if len(data) == 0 || data[0] != '{' && data[0] != '[' || !json.Valid(data) {
		return nil
	}
	var (
		fields []Field
		key    string
	)
	decoder := json.NewDecoder(bytes.NewReader(data))
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		text, isString := token.(string)
		rest := bytes.TrimLeft(data[decoder.InputOffset():], " \t\r\n")
		switch {
		case isString && bytes.HasPrefix(rest, []byte(":")):
			key = text
			continue
		case isString:
			fields = append(fields, Field{Name: key, Value: text})
		case key != "" && token != nil && token != false:
			fields = append(fields, Field{Name: key, Value: fmt.Sprint(token)})
		}
		key = ""
	}
	return fields
}
