package yamldoc

import "encoding/json"

// JSON returns a mapping or list as JSON text, with YAML's own types for what is in it.
func (v Value) JSON() string {
	if v.node == nil {
		return ""
	}
	var value any
	if v.node.Decode(&value) == nil {
		if encoded, err := json.Marshal(value); err == nil {
			return string(encoded)
		}
	}
	v.Problemf("%s cannot be turned into JSON; write each key once, as text", v.name)
	return ""
}
