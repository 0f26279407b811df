package sitedata

import (
	"context"
	_ "embed" // the script
	"encoding/json"
	"errors"
	"fmt"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/wire"
)

// maxDatabaseBytes caps the JSON of one origin's databases. Smaller ones are kept first, as a large one is a cache.
const maxDatabaseBytes = 4 << 20

var (
	//go:embed values.js
	valuesScript string
	//go:embed indexeddb.js
	databaseScript string
)

// copied is what the script answers with.
type copied struct {
	Databases []json.RawMessage `json:"databases"`
	Failures  []struct {
		Name string `json:"name"`
		Why  string `json:"why"`
	} `json:"failures"`
}

// Databases returns the origin's IndexedDB as Playwright's storage state has it, and what is missing from that.
func (p Page) Databases(ctx context.Context) ([]json.RawMessage, []wire.Loss) {
	return p.runScript(ctx, "exportDatabases", maxDatabaseBytes)
}

// SetDatabases makes the databases, in place of any of the same name, and returns those that it could not make.
func (p Page) SetDatabases(ctx context.Context, databases []json.RawMessage) []wire.Loss {
	if len(databases) == 0 {
		return nil
	}
	_, losses := p.runScript(ctx, "importDatabases", databases)
	return losses
}

func (p Page) runScript(ctx context.Context, function string, argument any) ([]json.RawMessage, []wire.Loss) {
	result, err := p.call(ctx, function, argument)
	if err != nil {
		why := "the page could not reach it"
		if ctx.Err() != nil {
			why = "the page did not answer in time"
		}
		return nil, []wire.Loss{{Kind: wire.LostDatabase, Place: p.Origin, Why: why}}
	}
	var losses []wire.Loss
	for _, failure := range result.Failures {
		loss := wire.Loss{Kind: wire.LostDatabase, Name: failure.Name, Place: p.Origin, Why: failure.Why}
		losses = append(losses, loss)
	}
	return result.Databases, losses
}

// call runs a function of the scripts in a world of its own. Both ways the data travels as
// a string of JSON, in which a key such as "__proto__" stays a key.
func (p Page) call(ctx context.Context, function string, argument any) (copied, error) {
	input, err := json.Marshal([]any{p.Origin, argument})
	if err != nil {
		return copied{}, err
	}
	quoted, _ := json.Marshal(string(input)) // a string always encodes
	world, err := cdp.Call(ctx, p.Session, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: p.Frame})
	if err != nil {
		return copied{}, err
	}
	expression := fmt.Sprintf("(async () => { 'use strict';\n%s\n%s\nreturn runOn(%s, %s); })()",
		valuesScript, databaseScript, function, quoted)
	ran, err := cdp.Call(ctx, p.Session, runtime.Evaluate, runtime.EvaluateParams{
		Expression: expression, ContextID: world.ExecutionContextID, AwaitPromise: new(true), ReturnByValue: new(true),
	})
	if err != nil {
		return copied{}, err
	}
	if ran.ExceptionDetails != nil || ran.Result == nil {
		return copied{}, errors.New("the script failed")
	}
	var output string
	if err := cdp.Decode(ran.Result.Value, &output); err != nil {
		return copied{}, err
	}
	var result copied
	err = json.Unmarshal([]byte(output), &result)
	return result, err
}
