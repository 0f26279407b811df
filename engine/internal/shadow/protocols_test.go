package shadow

import (
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func graphQL(document, variables string) string {
	return `POST /graphql {"query":` + strconv.Quote(document) + `,"variables":` + variables + `}`
}

func TestAMutationGetsTheFieldsItSelected(t *testing.T) {
	r := newRig(t, map[string]string{"/graphql": `{"data":{"users":[{"id":"u1","name":"Ann"}]}}`})
	r.read(graphQL(`{ users { id name } }`, `{}`))
	answer := r.write(graphQL(`mutation($in: In!) { made: createNote(input: $in) {
		note { id ...Parts user { name } labels { id } } errors { message } } } fragment Parts on Note { title __typename }`,
		`{"in":{"title":"A","userId":"u1"}}`))
	r.want(answer, idIn(answer), `{"data":{"made":{"note":{"id":"ID","title":"A","__typename":"Note",`+
		`"user":{"name":"Ann"},"labels":[]},"errors":[]}}}`)
	r.want(r.write(graphQL(`mutation { archiveUser(id: "u1") { name } ping }`, `{}`)), "",
		`{"data":{"archiveUser":{"name":"Ann"},"ping":true}}`)
}

func TestQueriesShowHeldMutations(t *testing.T) {
	r := newRig(t, map[string]string{
		"/graphql": `{"data":{"notes":{"totalCount":2,"edges":[{"node":{"id":"1","title":"A"}},{"node":{"id":"2","title":"B"}}]}}}`,
	})
	list := graphQL(`{ notes(first: 10) { totalCount edges { node { id title } } } }`, `{}`)
	r.read(list)
	id := idIn(r.write(graphQL(`mutation { addNote(title: "C", secret: "s") { id } }`, `{}`)))
	r.write(graphQL(`mutation { updateNote(id: "1", title: "Z") { id } deleteNote(id: "2") }`, `{}`))
	r.want(r.read(list), id,
		`{"data":{"notes":{"totalCount":2,"edges":[{"node":{"id":"1","title":"Z"}},{"node":{"id":"ID","title":"C"}}]}}}`)
	asked := len(r.asked)
	r.want(r.read(graphQL(`query($id: ID!) { note(id: $id) { title } }`, `{"id":"`+id+`"}`)), id,
		`{"data":{"note":{"title":"C"}}}`)
	if len(r.asked) != asked {
		t.Error("the query for a made-up id was sent")
	}
}

func TestTRPCGetsAResultForEachCall(t *testing.T) {
	r := newRig(t, map[string]string{"/trpc/order.list": `[{"result":{"data":[{"id":1,"status":"new"}]}}]`})
	list := "GET /trpc/order.list?batch=1&input=" + url.QueryEscape(`{"0":{"q":""}}`)
	r.read(list)
	answer := r.write(`POST /trpc/order.create,order.update?batch=1 {"0":{},"1":{"id":1,"status":"packed"}}`)
	id := idIn(answer)
	r.want(answer, id, `[{"result":{"data":{"id":ID,"status":"new"}}},{"result":{"data":{"id":1,"status":"packed"}}}]`)
	r.want(r.read(list), id, `[{"result":{"data":[{"id":1,"status":"packed"},{"id":ID,"status":"new"}]}}]`)
	r.want(r.read("GET /trpc/order.byId?input="+id), id, `{"result":{"data":{"id":ID,"status":"new"}}}`)
	r.want(r.write(`POST /trpc/mail.send {"json":{"to":"a"}}`), "", `{"result":{"data":{"json":{"to":"a"}}}}`)
	r.want(r.write(`POST /trpc/mail.send?batch=1 {"0":{"to":"a"}}`, "Trpc-Accept", "application/jsonl"), "",
		`{"0":[[{"result":{"data":{"to":"a"}}}]]}`+"\n")
	r.wantUnsent(id)
}

func TestJSONRPCKeepsItsIDs(t *testing.T) {
	r := newRig(t, nil)
	r.want(r.write(`POST /rpc [{"jsonrpc":"2.0","id":"a","method":"ring","params":{"n":1}},{"jsonrpc":"2.0","method":"x"}]`),
		"", `[{"jsonrpc":"2.0","id":"a","result":{"n":1}}]`)
	if got := r.write(`POST /rpc {"jsonrpc":"2.0","method":"x"}`); got.Status != http.StatusNoContent {
		t.Errorf("a notification got %d", got.Status)
	}
}

func TestClientsOfPagesAreLeftStanding(t *testing.T) {
	r := newRig(t, nil)
	if got := r.write("POST /like", "HX-Request", "true"); got.Status != http.StatusNoContent {
		t.Errorf("a swap got %d", got.Status)
	}
	got := r.write("PUT /users/1 {}", "X-Inertia", "true", "Referer", "http://app.test/users/1/edit")
	if got.Status != http.StatusSeeOther || got.Header.Get("Location") != "http://app.test/users/1/edit" {
		t.Errorf("Inertia got %d with %v", got.Status, got.Header)
	}
	form := "--b\r\nContent-Disposition: form-data; name=\"0\"\r\n\r\n[{\"note\":\"\"},\"$K1\"]\r\n--b--\r\n"
	r.want(r.write("POST / "+form, "Next-Action", "7f", "Content-Type", "multipart/form-data; boundary=b"), "",
		`0:{"a":"$@1","f":"","b":""}`+"\n"+`1:{"note":""}`+"\n")
}

func TestAQueryFindsAnItemThatRESTMade(t *testing.T) {
	r := newRig(t, nil)
	id := idIn(r.write(`POST /api/notes {"short_title":"A"}`))
	query := `query($in: In!) { deskGetNote(input: $in) { apiError { code } note { noteId shortTitle } } }`
	r.want(r.read(graphQL(query, `{"in":{"noteId":"`+id+`"}}`)), id,
		`{"data":{"deskGetNote":{"apiError":null,"note":{"noteId":ID,"shortTitle":"A"}}}}`)
}

func TestTheServerAnswersTheRestOfAQueryForAMadeUpItem(t *testing.T) {
	r := newRig(t, map[string]string{"/graphql": `{"data":{"me":{"name":"Olga"}}}`})
	id := idIn(r.write(graphQL(`mutation { addNote(title: "A") { id } }`, `{}`)))
	query := `query Q($id: ID!, $size: Int) { note(id: $id) { ...N } me { ...U } }
		fragment N on Note { title } fragment U on User { name(size: $size) }`
	r.want(r.read(graphQL(query, `{"id":"`+id+`","size":2}`)), id, `{"data":{"me":{"name":"Olga"},"note":{"title":"A"}}}`)
	r.wantUnsent(id)
	if sent := r.asked[0]; strings.Contains(sent, "Note") || strings.Contains(sent, "$id") || !strings.Contains(sent, `{"size":2}`) {
		t.Errorf("the server got %s", sent)
	}
}

func TestAMutationChangesOnlyWhatItNames(t *testing.T) {
	r := newRig(t, map[string]string{"/graphql": `{"data":{"notes":[{"__typename":"Note","id":"1","title":"A"}]}}`})
	r.read(graphQL(`{ notes { __typename id title } }`, `{}`))
	r.want(r.write(graphQL(`mutation { removeTagFromNote(noteId: "1", tagId: "1") { __typename id } }`, `{}`)), "",
		`{"data":{"removeTagFromNote":{"__typename":"Note","id":"1"}}}`)
	id := idIn(r.write(graphQL(`mutation { duplicateNote(id: "1", title: "B") { id } }`, `{}`)))
	r.want(r.read(graphQL(`{ notes(ids: ["1", "`+id+`"]) { id title } }`, `{}`)), id,
		`{"data":{"notes":[{"id":"1","title":"A"},{"id":"ID","title":"B"}]}}`)
}

func TestJSONRPCReadsShowHeldCalls(t *testing.T) {
	r := newRig(t, map[string]string{"/rpc": `{"jsonrpc":"2.0","id":"l","result":[{"id":1,"a":1}]}`})
	const list = `{"jsonrpc":"2.0","id":"l","method":"note.list"}`
	r.read("POST /rpc " + list)
	created := r.write(`POST /rpc {"jsonrpc":"2.0","id":"c","method":"note.create","params":{"a":2}}`)
	id := regexp.MustCompile(`\d{10}`).FindString(string(created.Body))
	const listed = `{"jsonrpc":"2.0","id":"l","result":[{"id":1,"a":1},{"id":ID,"a":2}]}`
	r.want(r.read("POST /rpc "+list), id, listed)
	r.want(r.read(`POST /rpc [{"jsonrpc":"2.0","id":"g","method":"note.get","params":[`+id+`]},`+list+`]`), id,
		`[{"jsonrpc":"2.0","id":"g","result":{"id":ID,"a":2}},`+listed+`]`)
	r.wantUnsent(id)
}

func TestAStreamOfTRPCKeepsItsDates(t *testing.T) {
	const stream = `{"json":{"0":[[0],[null,0,0]]}}
{"json":[0,0,[[{"result":0}],["result",0,1]]]}
{"json":[1,0,[[{"data":0}],["data",0,2]]]}
{"json":[2,0,[[[{"id":1,"due":"2020-01-01T00:00:00Z"},{"id":2,"due":"2021-01-01T00:00:00Z"}]]]],` +
		`"meta":{"values":{"2.0.0.0.due":["Date"],"2.0.0.1.due":["Date"]}}}
`
	r := newRig(t, map[string]string{"/trpc/task.list": stream})
	list := "GET /trpc/task.list?batch=1&input=" + url.QueryEscape(`{"0":{"json":null}}`)
	r.read(list, "Trpc-Accept", "application/jsonl")
	r.want(r.write(`POST /trpc/task.delete {"json":1}`), "",
		`{"result":{"data":{"json":{"id":1,"due":"2020-01-01T00:00:00Z"},"meta":{"values":{"due":["Date"]}}}}}`)
	r.want(r.read(list, "Trpc-Accept", "application/jsonl"), "",
		`{"json":{"0":[[{"result":{"data":[{"id":2,"due":"2021-01-01T00:00:00Z"}]}}]]},`+
			`"meta":{"values":{"0.0.0.result.data.0.due":["Date"]}}}`+"\n")
}

func TestTRPCIsKnownByItsAnswers(t *testing.T) {
	r := newRig(t, map[string]string{"/api/task.list": `{"result":{"data":[{"id":1}]}}`})
	r.read("GET /api/task.list")
	r.want(r.write(`POST /api/task.delete {"id":1}`), "", `{"result":{"data":{"id":1}}}`)
	r.want(r.read("GET /api/task.list"), "", `{"result":{"data":[]}}`)
}
