package mcp

import (
	"reflect"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/theseus/theseus/internal/session/tools"
)

// A parameter is a field of a call, as JSON sees it.
type parameter struct {
	name     string
	required bool
	field    reflect.StructField
}

func parametersOf(call reflect.Type) []parameter {
	var parameters []parameter
	for _, field := range reflect.VisibleFields(call) {
		if name, options, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			parameters = append(parameters, parameter{name: name, required: options == "", field: field})
		}
	}
	return parameters
}

// schemaOf differs from [jsonschema.For] in leaving out what costs tokens and teaches
// nothing: null types, integer bounds and additionalProperties.
func schemaOf(t reflect.Type) *jsonschema.Schema {
	switch t.Kind() {
	case reflect.Pointer:
		return schemaOf(t.Elem())
	case reflect.Slice:
		return &jsonschema.Schema{Type: "array", Items: schemaOf(t.Elem())}
	case reflect.Map:
		return &jsonschema.Schema{Type: "object", AdditionalProperties: schemaOf(t.Elem())}
	case reflect.Bool:
		return &jsonschema.Schema{Type: "boolean"}
	case reflect.Int:
		return &jsonschema.Schema{Type: "integer"}
	case reflect.Float64:
		return &jsonschema.Schema{Type: "number"}
	case reflect.String:
		return &jsonschema.Schema{Type: "string"}
	default:
		return schemaOfStruct(t)
	}
}

func schemaOfStruct(t reflect.Type) *jsonschema.Schema {
	// Some model APIs refuse an object without properties, even empty ones.
	schema := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	for _, p := range parametersOf(t) {
		schema.Properties[p.name] = schemaOf(p.field.Type)
		schema.PropertyOrder = append(schema.PropertyOrder, p.name)
		if p.required {
			schema.Required = append(schema.Required, p.name)
		}
	}
	return schema
}

func (t tool) schema() *jsonschema.Schema {
	schema := schemaOf(reflect.TypeOf(t.call))
	for name, choices := range t.choices {
		for _, choice := range choices {
			schema.Properties[name].Enum = append(schema.Properties[name].Enum, choice)
		}
	}
	if _, isStart := t.call.(tools.SessionStart); t.takesHandle && !isStart {
		schema.Properties[handleArgument] = &jsonschema.Schema{Type: "string"}
		schema.PropertyOrder = append(schema.PropertyOrder, handleArgument)
	}
	return schema
}

func (t tool) definition() *sdk.Tool {
	return &sdk.Tool{
		Name: t.call.Tool(), Title: t.title, Description: t.description, InputSchema: t.schema(),
		// An action is marked destructive because a user's settings can let its writes through.
		Annotations: &sdk.ToolAnnotations{
			ReadOnlyHint:    t.effect == looks,
			DestructiveHint: new(t.effect == acts),
			OpenWorldHint:   new(t.effect != keeps),
		},
	}
}
