// Package indexeddb holds the script that copies an origin's IndexedDB out of a browser and into one,
// in the form that Playwright's storage state has. Run its expressions with Runtime.evaluate in a
// document of the origin, awaiting the promise; each gives a JSON string that decodes into a [Result].
package indexeddb

import (
	_ "embed" // the script
	"encoding/json"
	"fmt"
)

// MaxBytes caps the JSON of one origin's databases. Smaller ones are kept first, since a large one is a cache.
const MaxBytes = 4 << 20

//go:embed indexeddb.js
var script string

// A Result is what an export or an import came to.
type Result struct {
	// Databases are the exported ones.
	Databases []json.RawMessage `json:"databases"`
	Failures  []Failure         `json:"failures"`
}

// A Failure is a database that was not copied whole.
type Failure struct {
	Name string `json:"name"`
	// Why is a clause that holds no stored value.
	Why string `json:"why"`
}

// Export returns the expression that reads the databases. It changes none.
func Export() string {
	return expression(fmt.Sprintf("exportDatabases(%d)", MaxBytes))
}

// Import returns the expression that makes the databases, in place of any of the same name.
func Import(databases []json.RawMessage) (string, error) {
	list, err := json.Marshal(databases)
	if err != nil {
		return "", fmt.Errorf("encode the databases: %w", err)
	}
	// Parsed from a string, a key such as "__proto__" stays a key.
	quoted, err := json.Marshal(string(list))
	return expression(fmt.Sprintf("importDatabases(JSON.parse(%s) ?? [])", quoted)), err
}

func expression(call string) string {
	return "(async () => { 'use strict';\n" + script + "\nreturn JSON.stringify(await " + call + "); })()"
}
