package flow

import (
	"encoding/json"
	"flag"
	"os"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"gopkg.in/yaml.v3"

	"github.com/theseus/theseus/internal/page/device"
)

const schemaFile = "../../docs/flow.schema.json"

var update = flag.Bool("update", false, "rewrite "+schemaFile)

type object = map[string]any

func ref(name string) object { return object{"$ref": "#/definitions/" + name} }

func oneOrMore(item object) object {
	return object{"anyOf": []any{item, object{"type": "array", "items": item, "minItems": 1, "maxItems": maxListItems}}}
}

func mapping(properties object, required ...string) object {
	return object{"type": "object", "properties": properties, "required": required, "additionalProperties": false}
}

func described(description string, schema object) object {
	return object{"description": description, "allOf": []any{schema}}
}

// stepSchema is built from the parser's own table, so the two cannot drift apart.
func stepSchema() object {
	//exhaustive:enforce
	arguments := map[argument]object{
		noArgument: {"type": "null"}, targetArgument: ref("control"),
		textArgument: ref("text"), phraseArgument: ref("text"), typedArgument: ref("text"),
		directionArgument: {"enum": directions}, pauseArgument: ref("time"),
		tabArgument: {"type": "integer", "minimum": 1, "maximum": maxTab},
	}
	//exhaustive:enforce
	kinds := map[optionKind]object{
		flagOption: {"type": "boolean"}, numberOption: {"type": "number"}, timeOption: ref("time"),
		textOption: ref("text"), targetOption: ref("control"), listOption: oneOrMore(ref("text")),
	}
	var bare []string
	var forms []any
	for _, name := range actionNames() {
		rules := syntaxes[Action(name)]
		given, required := arguments[rules.argument], []string{name}
		if rules.optional {
			bare = append(bare, name)
		}
		if rules.optional && rules.argument != noArgument {
			given = object{"anyOf": []any{given, arguments[noArgument]}}
		}
		properties := object{name: given}
		for _, option := range rules.options {
			properties[option] = kinds[options[option].kind]
		}
		if rules.needs != "" {
			required = append(required, rules.needs)
		}
		forms = append(forms, mapping(properties, required...))
	}
	return object{"anyOf": append(forms, object{"enum": bare})}
}

func flowSchema() object {
	text, word := ref("text"), object{"type": "string"}
	schema := mapping(object{
		"format":    described("The version of the file format.", object{"const": Format}),
		"name":      described("The flow's name in results. The default is the file's name.", text),
		"start_url": described("The http or https address the flow starts on.", word),
		"criterion": described("The text the page must show at the end: a phrase, a sentence with quoted phrases, or a list.", oneOrMore(ref("clause"))),
		"device": described("A device preset, such as phone or tablet.", object{"anyOf": []any{
			object{"enum": device.Names()}, object{"type": "string", "pattern": `\$\{`},
		}}),
		"variables": described("Defaults for ${NAME}. One with no value must be given to the run.", object{
			"type": []string{"object", "null"}, "propertyNames": object{"pattern": variableName.String()},
			"additionalProperties": object{"type": []string{"string", "number", "boolean", "null"}},
		}),
		"steps":  described("What to do, in order.", object{"type": []string{"array", "null"}, "items": ref("step"), "maxItems": MaxSteps}),
		"writes": described("Requests the steps must attempt.", object{"type": []string{"array", "null"}, "items": ref("write"), "maxItems": maxListItems}),
	}, "start_url")
	schema["anyOf"] = []any{
		object{"required": []string{"criterion"}},
		object{"required": []string{"writes"}, "properties": object{"writes": object{"type": "array", "minItems": 1}}},
	}
	schema["$schema"], schema["$id"], schema["title"] = "http://json-schema.org/draft-07/schema#", schemaURL, "Theseus flow"
	schema["definitions"] = object{
		"text": object{"type": []string{"string", "number", "boolean"}},
		"time": described("A time with its unit, such as 500ms or 20s.", object{"type": "string", "pattern": `^([0-9.]+ ?(ms|s|m))+$`}),
		"control": described("A name, a role and name such as button 'Save', or a mapping.", object{"anyOf": []any{text, mapping(object{
			"role": word, "name": text, "frame": text, "near": text, "nth": object{"type": "integer", "minimum": 1, "maximum": maxNth},
		}, "name")}}),
		"term": object{"anyOf": []any{text, mapping(object{"not": described("Text that the page must not show.", text)}, "not")}},
		"clause": object{"anyOf": []any{
			ref("term"), mapping(object{"any": described("One of these will do.", oneOrMore(ref("term")))}, "any"),
		}},
		"step": stepSchema(),
		"write": object{"anyOf": []any{object{"type": "string", "pattern": `^[A-Za-z]+ +/`}, mapping(object{
			"method": word, "host": word, "path": object{"type": "string", "pattern": "^/"}, "action": word, "operation": word, "fields": oneOrMore(text),
			"values": described("The text that each field must hold. Names are dotted for nested JSON.",
				object{"type": "object", "additionalProperties": text}),
		}, "method", "path")}},
	}
	return schema
}

func TestSchemaIsCurrent(t *testing.T) {
	want, err := json.MarshalIndent(flowSchema(), "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	want = append(want, '\n')
	if *update {
		if err := os.WriteFile(schemaFile, want, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if string(readFile(t, schemaFile)) != string(want) {
		t.Errorf("%s is out of date; run go test ./internal/flow -update", schemaFile)
	}
}

func TestSchemaAgreesWithTheParser(t *testing.T) {
	var schema jsonschema.Schema
	if err := json.Unmarshal(readFile(t, schemaFile), &schema); err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	for text, valid := range map[string]bool{
		string(readFile(t, fixture)): true,
		head:                         true,
		"start_url: http://a\n":      false,
		"start_url: http://a\nwrites: [{method: POST, path: /a, values: {b: 1}}]\n":     true,
		"start_url: http://a\ncriterion: [A, {not: B}, {any: [C, D]}]\ndevice: phone\n": true,
		head + "device: fone\n":                false,
		"criterion: Done\n":                    false,
		head + "step: []\n":                    false,
		head + "steps: [clik]\n":               false,
		head + "steps: [{fill: Name}]\n":       false,
		head + "steps: [{wait: 5}]\n":          false,
		head + "steps: [{click: A, to: B}]\n":  false,
		head + "steps: [{click: {role: a}}]\n": false,
		head + "writes: [/orders]\n":           false,
	} {
		var value any
		if err := yaml.Unmarshal([]byte(text), &value); err != nil {
			t.Fatal(err)
		}
		_, parseErr := Parse("f.yaml", []byte(text))
		if schemaErr := resolved.Validate(value); (schemaErr == nil) != valid || (parseErr == nil) != valid {
			t.Errorf("%s\nschema: %v\nparser: %v\nwant valid = %v", text, schemaErr, parseErr, valid)
		}
	}
}
