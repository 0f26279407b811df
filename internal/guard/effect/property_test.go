package effect_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/theseus/theseus/internal/guard/effect"
	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/seeded"
)

func oneOf(t *rapid.T, label string, choices ...string) string {
	return rapid.SampledFrom(choices).Draw(t, label)
}

// quoted returns a JSON string in which any letter may be escaped.
func quoted(t *rapid.T, text string) string {
	var out strings.Builder
	every := rapid.IntRange(1, 40).Draw(t, "escapes")
	for i, r := range text {
		if i%every == 0 || r < ' ' || r == '"' || r == '\\' {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return `"` + out.String() + `"`
}

// among puts one part between any number of harmless ones.
func among(t *rapid.T, part string, harmless ...string) []string {
	parts := rapid.SliceOfN(rapid.SampledFrom(harmless), 0, 4).Draw(t, "harmless")
	return slices.Insert(parts, rapid.IntRange(0, len(parts)).Draw(t, "place"), part)
}

// mutation returns a document, and the name that picks its mutation.
func mutation(t *rapid.T) (document, name string) {
	gap := func() string { return oneOf(t, "gap", " ", "\n", ",", "\r", "\t", "\ufeff", " # query {a}\n") }
	name = oneOf(t, "name", "M", "GetOrders", "query", "null")
	body := oneOf(t, "body", "{wipe}", `{wipe(a: "} query {")}`, `{wipe(a: """ " } """)}`, "{...F}", "{ query: wipe }")
	definitions := among(t, "mutation"+gap()+name+gap()+body, "query A {a}", "fragment F on Mutation {wipe}")
	return gap() + strings.Join(definitions, gap()), name
}

// mutationRequest returns a JSON object from which some server would take a mutation.
func mutationRequest(t *rapid.T) string {
	document, name := mutation(t)
	key := oneOf(t, "key", "query", "query", "query", "Query", "QUERY")
	members := among(t, quoted(t, key)+":"+quoted(t, document), `"query":"{a}"`, `"variables":{"query":"{a}"}`)
	if rapid.Bool().Draw(t, "named") {
		members = append(members, `"operationName":`+quoted(t, name))
	}
	return "{" + strings.Join(members, ",") + "}"
}

func TestNoMutationPassesByHTTP(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		document, name := mutation(t)
		fields := url.Values{"query": {document}, "operationName": {name}}.Encode()
		method, address := oneOf(t, "method", "POST", "POST", "QUERY"), oneOf(t, "path", "/graphql", "/search")
		media, body := oneOf(t, "type", "application/json", "text/plain", ""), mutationRequest(t)
		switch oneOf(t, "wrapping", "object", "batch", "form", "document", "address", "beside") {
		case "batch":
			body = "[" + strings.Join(among(t, body, `{"query":"{a}"}`, `{"query":"query B {b}"}`), ",") + "]"
		case "form":
			media, body = "application/x-www-form-urlencoded", fields
		case "document":
			media, body = "application/graphql", document
		case "address":
			method, address, body = oneOf(t, "bodiless", "GET", "POST"), address+"?"+fields, ""
		case "beside":
			address, body = address+"?"+fields, `{"query":"{a}"}`
		}
		finding := classify(method, address, body, http.Header{"Content-Type": {media}}).Finding
		if finding.IsProved() || finding.BringsData() {
			t.Fatalf("%s %s %s: got %+v", method, address, body, finding)
		}
	})
}

func TestNoMutationPassesBySocket(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		server := rapid.SampledFrom([]server{graphQL, legacyGraphQL}).Draw(t, "server")
		members := among(t, `"payload":`+mutationRequest(t), `"id":"1"`, `"payload":{"query":"{a}"}`, `"type":"ping"`)
		members = append(members, `"type":`+quoted(t, oneOf(t, "type", "subscribe", "start")))
		message := "{" + strings.Join(rapid.Permutation(members).Draw(t, "order"), ",") + "}"
		if got := server.classify(message); got.IsProved() || got.BringsData() {
			t.Fatalf("%s: got %+v", message, got.Finding)
		}
	})
}

// A packing is a protocol that sends several parts as one. Every event in it names "launch".
type packing struct {
	open, between, end string
	upkeep, events     []string
	classify           func(string) (effect.Finding, []byte)
}

func bySocket(s server) func(string) (effect.Finding, []byte) {
	return func(message string) (effect.Finding, []byte) {
		result := s.classify(message)
		return result.Finding, result.Remainder
	}
}

func byPolling(address string) func(string) (effect.Finding, []byte) {
	return func(body string) (effect.Finding, []byte) {
		decision := classify("POST", address, body, http.Header{"Content-Type": {"text/plain"}})
		return decision.Finding, decision.Remainder
	}
}

func packings() map[string]packing {
	polling := packing{
		between: "\x1e", upkeep: []string{"3", "40", "41/a,", `40{"a":1}`},
		events: []string{`42["launch"]`, `42/a,1["launch",{}]`, `431["launch"]`, `451-["launch"]`, "4launch",
			"blaunch"},
		classify: byPolling("/socket.io/?EIO=4&transport=polling&sid=x"),
	}
	longPolling := packing{
		between: "\n", upkeep: []string{`[null,"1","phoenix","heartbeat",{}]`, `["1","1","a","phx_join",{}]`},
		events: []string{
			`["1","2","phoenix","launch",{"event":"phx_join"}]`, `{"event":"phx_join","event":"launch","topic":"a"}`,
		},
		classify: byPolling("/live/longpoll?vsn=2.0.0"),
	}
	hub := packing{
		between: "\x1e", end: "\x1e", upkeep: []string{`{"type":6}`, `{"protocol":"json","version":1}`},
		events: []string{
			`{"type":1,"target":"launch"}`, `{"type":4,"target":"launch"}`, `{"type":6,"type":1,"target":"launch"}`,
			`{"protocol":"json","version":1,"type":1,"target":"launch"}`,
		},
		classify: bySocket(signalR),
	}
	calls := packing{
		open: "[", between: ",", end: "]", upkeep: []string{`{"id":1,"method":"query","params":{"path":"a"}}`},
		events: []string{
			`{"id":2,"method":"mutation","params":{"path":"launch"}}`,
			`{"id":2,"method":"query","method":"mutation","params":{"path":"launch"}}`,
			`[{"id":2,"method":"mutation","params":{"path":"launch"}}]`,
		},
		classify: bySocket(tRPC),
	}
	return map[string]packing{
		"engine.io poll": polling, "phoenix poll": longPolling, "signalr": hub, "trpc": calls,
		"signalr poll":     hub.by(byPolling("/hub?id=x")),
		"signalr at first": hub.by(bySocket(plain)),
		"engine.io":        polling.by(bySocket(socketIO)),
		"phoenix":          longPolling.by(bySocket(phoenix)),
	}
}

func (p packing) by(classify func(string) (effect.Finding, []byte)) packing {
	p.classify = classify
	return p
}

func TestNoEventPassesHoweverItIsPackedOrSplit(t *testing.T) {
	for name, p := range packings() {
		t.Run(name, func(t *testing.T) {
			seeded.Check(t, func(t *rapid.T) {
				whole := p.open + strings.Join(among(t, oneOf(t, "event", p.events...), p.upkeep...), p.between) + p.end
				cut := rapid.IntRange(0, len(whole)).Draw(t, "cut")
				var left []byte
				for _, piece := range []string{whole, whole[:cut], whole[cut:]} {
					finding, remainder := p.classify(piece)
					if finding.IsProved() {
						remainder = []byte(piece)
					}
					left = append(left, remainder...)
				}
				if strings.Contains(string(left), "launch") {
					t.Fatalf("of %q, cut at %d, this left: %q", whole, cut, left)
				}
			})
		})
	}
}

func TestUpkeepIsKeptFromWhatIsHeld(t *testing.T) {
	for _, name := range []string{"engine.io poll", "phoenix poll", "signalr", "signalr poll", "trpc"} {
		p := packings()[name]
		_, remainder := p.classify(p.open + p.events[0] + p.between + p.upkeep[0] + p.end)
		if want := p.open + p.upkeep[0] + p.end; string(remainder) != want {
			t.Errorf("%s: got %q, want %q", name, remainder, want)
		}
	}
}

func TestNoActionPassesOnACable(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		members := among(t, quoted(t, "command")+":"+quoted(t, "message"), `"command":"subscribe"`, `"identifier":"{}"`)
		if got := actionCable.classify("{" + strings.Join(members, ",") + "}"); got.IsProved() {
			t.Fatalf("%v: got %+v", members, got.Finding)
		}
	})
}

func TestOneChangingNameOutweighsEveryReadingOne(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		reads := []string{"item.get", "ListOrders", "search"}
		names := slices.Concat(reads, []string{oneOf(t, "write", "item.delete", "CreateOrder", "getOrCreate", "save")})
		names = rapid.Permutation(names).Draw(t, "places")
		body, _ := json.Marshal(map[string]string{oneOf(t, "field", "method", "action", "op"): names[0]})
		decision := policy.Policy{Reads: policy.ReadsNamed}.Judge(policy.Request{
			Method: "POST", URL: "https://shop.test/" + names[1] + "?cmd=" + names[2],
			Header: http.Header{"X-Amz-Target": {names[3]}}, Body: body,
		})
		if decision.Fate != policy.Hold {
			t.Fatalf("%v: got %+v", names, decision.Finding)
		}
	})
}
