// Package tree holds a JSON value that can be edited and written again with its keys in their order and its
// numbers as they were. A value is nil, a bool, a string, a [json.Number], a []any or an [*Object].
package tree

import (
	"bytes"
	"encoding/json"
	"iter"
	"slices"
	"strconv"
)

// An Object is a JSON object. A nil one reads as empty.
type Object struct {
	keys   []string
	values map[string]any
}

// Of makes an object from keys and values in turn.
func Of(pairs ...any) *Object {
	o := &Object{}
	for pair := range slices.Chunk(pairs, 2) {
		o.Set(pair[0].(string), pair[1])
	}
	return o
}

// Len returns the number of keys.
func (o *Object) Len() int {
	if o == nil {
		return 0
	}
	return len(o.keys)
}

// Has reports whether the key is there, even with null.
func (o *Object) Has(key string) bool {
	if o == nil {
		return false
	}
	_, has := o.values[key]
	return has
}

// Get returns a key's value, or nil.
func (o *Object) Get(key string) any {
	if o == nil {
		return nil
	}
	return o.values[key]
}

// Object returns a key's value if it is an object, or else nil.
func (o *Object) Object(key string) *Object { return AsObject(o.Get(key)) }

// Text returns a key's value if it is a string, a number or a bool, or else "".
func (o *Object) Text(key string) string { return Text(o.Get(key)) }

// Set gives a key its value. A new key goes last.
func (o *Object) Set(key string, value any) {
	if o.values == nil {
		o.values = map[string]any{}
	}
	if !o.Has(key) {
		o.keys = append(o.keys, key)
	}
	o.values[key] = value
}

// All yields the keys and values in order. Values may be set meanwhile.
func (o *Object) All() iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		for i := range o.Len() {
			if !yield(o.keys[i], o.values[o.keys[i]]) {
				return
			}
		}
	}
}

// AsObject returns value if it is an object, or else nil.
func AsObject(value any) *Object {
	o, _ := value.(*Object)
	return o
}

// Objects returns the items of a list that holds only objects.
func Objects(value any) (objects []*Object, ok bool) {
	list, ok := value.([]any)
	for _, item := range list {
		if AsObject(item) == nil {
			return nil, false
		}
		objects = append(objects, AsObject(item))
	}
	return objects, ok
}

// Text returns a string, number or bool as text, and "" for anything else.
func Text(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case json.Number:
		return value.String()
	case bool:
		return strconv.FormatBool(value)
	}
	return ""
}

// Number returns n as a value.
func Number(n int64) json.Number { return json.Number(strconv.FormatInt(n, 10)) }

// Clone returns a copy that shares nothing with value.
func Clone[T any](value T) T {
	switch from := any(value).(type) {
	case *Object:
		to := &Object{}
		for key, member := range from.All() {
			to.Set(key, Clone(member))
		}
		return any(to).(T)
	case []any:
		to := make([]any, len(from))
		for i, item := range from {
			to[i] = Clone(item)
		}
		return any(to).(T)
	}
	return value
}

// Parse reads JSON text, and reports whether it was valid.
func Parse(text []byte) (any, bool) {
	if !json.Valid(text) {
		return nil, false
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return read(decoder), true
}

// read takes the next value from valid JSON, so no token can fail.
func read(decoder *json.Decoder) any {
	token, _ := decoder.Token()
	switch token {
	case json.Delim('{'):
		o := &Object{}
		for decoder.More() {
			key := read(decoder).(string)
			o.Set(key, read(decoder))
		}
		_, _ = decoder.Token()
		return o
	case json.Delim('['):
		list := []any{}
		for decoder.More() {
			list = append(list, read(decoder))
		}
		_, _ = decoder.Token()
		return list
	}
	return token
}

// Encode returns a value's JSON text.
func Encode(value any) []byte { return appendValue(nil, value) }

func appendValue(text []byte, value any) []byte {
	switch value := value.(type) {
	case *Object:
		text = append(text, '{')
		for key, member := range value.All() {
			text = append(appendValue(text, key), ':')
			text = append(appendValue(text, member), ',')
		}
		return append(bytes.TrimSuffix(text, []byte(",")), '}')
	case []any:
		text = append(text, '[')
		for _, item := range value {
			text = append(appendValue(text, item), ',')
		}
		return append(bytes.TrimSuffix(text, []byte(",")), ']')
	}
	scalar, _ := json.Marshal(value) // strings, bools, null and parsed numbers always encode
	return append(text, scalar...)
}
