package mcp

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/theseus/theseus/internal/session/tools"
)

// decode turns a model's arguments into the tool's call. It takes what has one plain meaning,
// such as "3" for 3, and its errors never quote a value, which may be a password.
func (t tool) decode(arguments json.RawMessage) (call tools.Call, handle string, err error) {
	given, ok := parseJSON(arguments)
	if !ok || given == nil {
		given = map[string]any{}
	}
	given = unwrap(given)
	if object, ok := given.(map[string]any); ok && t.takesHandle {
		handle = handleIn(object[handleArgument])
		delete(object, handleArgument)
	}
	fields := reflect.New(reflect.TypeOf(t.call)).Elem()
	if err := assign(fields, given, ""); err != nil {
		return nil, handle, fmt.Errorf("%s: %w", t.call.Tool(), err)
	}
	return fields.Interface().(tools.Call), handle, nil
}

// handleIn also takes a handle as session_start wrote it, with its name in front.
func handleIn(given any) string {
	if given == nil {
		return ""
	}
	return strings.TrimPrefix(strings.TrimSpace(fmt.Sprint(given)), handleArgument+"=")
}

func parseJSON(data []byte) (value any, ok bool) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err := decoder.Decode(&value)
	return value, err == nil && len(bytes.TrimSpace(data[decoder.InputOffset():])) == 0
}

func assign(to reflect.Value, given any, path string) error {
	if own, ok := to.Addr().Interface().(json.Unmarshaler); ok {
		return assignOwnWay(own, unwrap(given), path)
	}
	switch to.Kind() {
	case reflect.Pointer:
		to.Set(reflect.New(to.Type().Elem()))
		return assign(to.Elem(), given, path)
	case reflect.Struct:
		return assignObject(to, unwrap(given), path)
	case reflect.Slice:
		return assignList(to, unwrap(given), path)
	default:
		return assignPlain(to, given, path)
	}
}

func assignPlain(to reflect.Value, given any, path string) error {
	var text string
	switch given := given.(type) {
	case string, json.Number, bool:
		text = fmt.Sprint(given)
	case []any:
		// A select with several choices takes them as a JSON list in its value.
		var choices []string
		if !strings.HasSuffix(path, "value") || assignList(reflect.ValueOf(&choices).Elem(), given, path) != nil {
			return fmt.Errorf("%s must be one %s", path, schemaOf(to.Type()).Type)
		}
		list, _ := json.Marshal(choices)
		text = string(list)
	default:
		return fmt.Errorf("%s must be one %s", path, schemaOf(to.Type()).Type)
	}
	return assignScalar(to, text, path)
}

func assignScalar(to reflect.Value, text, path string) error {
	if to.Kind() == reflect.String {
		to.SetString(text)
		return nil
	}
	text = strings.ToLower(strings.TrimSpace(text))
	if to.Kind() == reflect.Bool {
		yes := slices.Contains([]string{"true", "1", "yes"}, text)
		if !yes && !slices.Contains([]string{"false", "0", "no"}, text) {
			return fmt.Errorf("%s must be true or false", path)
		}
		to.SetBool(yes)
		return nil
	}
	// A page read shows an index as [3].
	number, err := strconv.ParseFloat(strings.TrimSuffix(strings.TrimPrefix(text, "["), "]"), 64)
	switch {
	case err != nil || math.IsNaN(number) || math.Abs(number) > math.MaxInt32:
		return fmt.Errorf("%s must be a number, such as 3", path)
	case to.Kind() == reflect.Float64:
		to.SetFloat(number)
	case number != math.Trunc(number) || number < 0:
		return fmt.Errorf("%s must be a whole number that is not negative", path)
	default:
		to.SetInt(int64(number))
	}
	return nil
}

// unwrap opens a list or object that was sent as JSON inside a string.
func unwrap(given any) any {
	if text, ok := given.(string); ok && strings.IndexAny(strings.TrimSpace(text), "[{") == 0 {
		if inner, ok := parseJSON([]byte(text)); ok {
			return inner
		}
	}
	return given
}

func assignList(to reflect.Value, given any, path string) error {
	items, ok := given.([]any)
	if !ok {
		items = []any{given}
	}
	to.Set(reflect.MakeSlice(to.Type(), len(items), len(items)))
	for i, item := range items {
		if err := assign(to.Index(i), item, fmt.Sprintf("%s[%d]", path, i)); err != nil {
			return err
		}
	}
	return nil
}

// assignOwnWay is for a type that reads its own JSON, as flows' files give it too.
func assignOwnWay(to json.Unmarshaler, given any, path string) error {
	data, _ := json.Marshal(given) // it came from JSON
	if err := to.UnmarshalJSON(data); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func assignObject(to reflect.Value, given any, path string) error {
	parameters := parametersOf(to.Type())
	var names []string
	for _, p := range parameters {
		names = append(names, p.name)
	}
	takes := "it takes " + strings.Join(names, ", ")
	if len(names) == 0 {
		takes = "it takes no arguments"
	}
	object, ok := given.(map[string]any)
	switch {
	case !ok && path == "":
		return errors.New("the arguments must be an object; " + takes)
	case !ok:
		return fmt.Errorf("%s must be an object; %s", path, takes)
	case path != "":
		path += "."
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if !slices.Contains(names, name) && object[name] != nil {
			return fmt.Errorf("unknown argument %.60q; %s", path+name, takes)
		}
	}
	for _, p := range parameters {
		value, field := object[p.name], to.FieldByIndex(p.field.Index)
		// Some models send every argument, with "" for those they do not mean.
		if value == nil || value == "" && schemaOf(field.Type()).Type != "string" {
			if p.required {
				return fmt.Errorf("%s%s is required", path, p.name)
			}
			continue
		}
		if err := assign(field, value, path+p.name); err != nil {
			return err
		}
	}
	return nil
}
