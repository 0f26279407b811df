package record

import (
	"bytes"
	"encoding/json"
	"os"
	"reflect"
	"testing"
)

// A key that is renamed or dropped would be lost from the runs that users have stored.
func TestEveryKeyOfAWriteIsKept(t *testing.T) {
	stored, err := os.ReadFile("testdata/write.json")
	check(t, err)
	var write Write
	decoder := json.NewDecoder(bytes.NewReader(stored))
	decoder.DisallowUnknownFields()
	check(t, decoder.Decode(&write))

	value := reflect.ValueOf(write)
	for _, field := range reflect.VisibleFields(value.Type()) {
		if field.Tag.Get("json") != "-" && value.FieldByIndex(field.Index).IsZero() {
			t.Errorf("testdata/write.json has no %s: add it there and to docs/runs.md", field.Name)
		}
	}
}
