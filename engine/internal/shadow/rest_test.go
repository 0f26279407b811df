package shadow

import (
	"net/http"
	"regexp"
	"strings"
	"testing"
)

func TestAnItemIsCreatedChangedAndDeleted(t *testing.T) {
	r := newRig(t, map[string]string{"/api/notes": `[{"id":7,"title":"Old","state":"open","tags":["a"],"views":9}]`})
	r.header.Set("X-Total-Count", "1")
	r.read("GET /api/notes")
	created := r.write(`POST /api/notes {"title":"New"}`)
	id := idIn(created)
	r.want(created, id, `{"id":ID,"title":"New","state":"open","tags":[],"views":0}`)
	if created.Status != http.StatusCreated || created.Header.Get("Location") != "http://app.test/api/notes/"+id {
		t.Errorf("got %d with %v", created.Status, created.Header)
	}
	const changed = `{"id":ID,"title":"Newer","state":"open","tags":[],"views":0}`
	r.want(r.write(`PATCH /api/notes/`+id+` {"title":"Newer"}`), id, changed)
	r.want(r.read("GET /api/notes/"+id), id, changed)
	if got := r.read("GET /api/notes").Header.Get("X-Total-Count"); got != "2" {
		t.Errorf("the count is %s", got)
	}
	r.write("DELETE /api/notes/7")
	r.want(r.read("GET /api/notes?_start=0&_end=10&_sort=id&filter={}"), id, "["+changed+"]")
	r.write("DELETE /api/notes/" + id)
	for _, gone := range []string{"7", id} {
		if got := r.read("GET /api/notes/" + gone); got.Status != http.StatusNotFound {
			t.Errorf("the deleted %s got %d", gone, got.Status)
		}
	}
	r.wantUnsent(id)
}

func TestEnvelopesAreLearned(t *testing.T) {
	tests := []struct{ list, sent, created, after string }{
		{
			`{"data":[{"id":1}],"meta":{"pagination":{"total":1}}}`, `{"a":1}`,
			`{"data":{"id":ID,"a":1}}`, `{"data":[{"id":1},{"id":ID,"a":1}],"meta":{"pagination":{"total":2}}}`,
		},
		{
			`{"count":2,"next":null,"results":[{"id":2},{"id":1}]}`, `{"a":1}`,
			`{"id":ID,"a":1}`, `{"count":3,"next":null,"results":[{"id":ID,"a":1},{"id":2},{"id":1}]}`,
		},
		{
			`{"notes":[],"notesCount":0}`, `{"note":{"a":1}}`,
			`{"note":{"a":1,"id":ID}}`, `{"notes":[{"a":1,"id":ID}],"notesCount":1}`,
		},
		{`[{"id":1}]`, `{"note":{"a":1}}`, `{"id":ID,"a":1}`, `[{"id":1},{"id":ID,"a":1}]`},
	}
	for _, test := range tests {
		r := newRig(t, map[string]string{"/notes": test.list})
		r.read("GET /notes")
		created := r.write("POST /notes " + test.sent)
		r.want(created, idIn(created), test.created)
		r.want(r.read("GET /notes"), idIn(created), test.after)
	}
}

func TestIDsAreOfTheKindSeen(t *testing.T) {
	kinds := map[string]string{
		`"id":41`:   `"id":20\d{8}`,
		`"id":"41"`: `"id":"20\d{8}"`,
		`"id":"0b9f6c1e-52d4-4c1a-9d57-3e8a1f7b2c61"`: `"id":"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"`,
		`"_id":"64b7f0c2a1d3e4f5a6b7c8d9"`:            `"_id":"[0-9a-f]{24}"`,
		`"id":"cus_Nf4k2Lq8Zr1x"`:                     `"id":"cus_\w{12}"`,
		`"note_id":3`:                                 `"note_id":20\d{8}`,
	}
	for seen, want := range kinds {
		r := newRig(t, map[string]string{"/notes": "[{" + seen + "}]"})
		r.read("GET /notes")
		if got := r.write(`POST /notes {}`).Body; !regexp.MustCompile(`^\{` + want + `\}$`).Match(got) {
			t.Errorf("after %s: got %s", seen, got)
		}
	}
}

func TestACreatedItemShowsOnlyWhereItSurelyBelongs(t *testing.T) {
	const list = `[{"id":1,"state":"open"}]`
	r := newRig(t, map[string]string{"/notes": list, "/projects/3/notes": list})
	id := idIn(r.write(`POST /notes {"state":"open"}`))
	for _, query := range []string{"page=1&per_page=20", "state=open", "filter[state]=open", "q=&state=all"} {
		r.want(r.read("GET /notes?"+query), id, `[{"id":1,"state":"open"},{"id":ID,"state":"open"}]`)
	}
	for _, query := range []string{"page=2", "offset=20", "state=closed", "q=word", "assigned_to_me=1"} {
		r.want(r.read("GET /notes?"+query), id, list)
	}
	r.want(r.read("GET /projects/3/notes"), id, list)
	r.write(`PATCH /notes/1 {"state":"closed"}`)
	r.want(r.read("GET /notes?state=open"), id, `[{"id":ID,"state":"open"}]`)
	r.want(r.read("GET /projects/3/notes"), id, `[{"id":1,"state":"closed"}]`)
}

func TestADoubtfulPatchIsNotMade(t *testing.T) {
	const issues = `[{"id":2,"number":9},{"id":5,"number":2}]`
	const twoLists = `{"items":[{"id":1}],"results":[{"id":1}]}`
	r := newRig(t, map[string]string{"/issues": issues, "/notes": twoLists, "/issues/2": `{"id":5,"number":2}`})
	r.write("DELETE /notes/1")
	r.want(r.read("GET /notes"), "", twoLists)
	r.write(`PATCH /issues/2 {"a":1}`)
	r.want(r.read("GET /issues"), "", issues)

	r.read("GET /issues/2") // which shows that the address holds the number
	r.write(`PATCH /issues/2 {"a":1}`)
	r.want(r.read("GET /issues"), "", `[{"id":2,"number":9},{"id":5,"number":2,"a":1}]`)
}

func TestAnEditKeepsTheFormOfTheServersValues(t *testing.T) {
	r := newRig(t, map[string]string{"/notes/1": `{"ok":true,"data":{"id":1,"owner":{"id":4},"size":3,"look":{"a":1}}}`})
	r.read("GET /notes/1")
	const want = `{"ok":true,"data":{"id":1,"owner":{"id":4},"size":5,"look":{"a":1,"b":2}}}`
	r.want(r.write(`PATCH /notes/1 {"owner":8,"size":"5","look":{"b":2}}`), "", want)
	r.want(r.read("GET /notes/1"), "", want)
	r.want(r.write(`POST /notes/1/archive {"why":"old"}`), "", want)
}

func TestADocumentComesBackAsStored(t *testing.T) {
	r := newRig(t, map[string]string{"/settings": `{"theme":"light","old":1}`, "/me": `{"data":{"name":"A","age":3}}`})
	r.read("GET /settings")
	r.read("GET /me")
	r.write(`PUT /settings {"theme":"dark"}`)
	r.want(r.read("GET /settings"), "", `{"theme":"dark"}`)
	r.write(`POST /me {"name":"B"}`)
	r.want(r.read("GET /me"), "", `{"data":{"name":"B","age":3}}`)
	for _, path := range []string{"/layout", "/boards/5"} {
		r.write("PUT " + path + ` {"columns":[1,2]}`)
		r.want(r.read("GET "+path), "", `{"columns":[1,2]}`)
	}
}

func TestACountOfItsOwnMoves(t *testing.T) {
	for answer, want := range map[string]string{`4`: `5`, `{"count":4}`: `{"count":5}`} {
		r := newRig(t, map[string]string{"/notes/count": answer})
		r.write(`POST /notes {}`)
		r.want(r.read("GET /notes/count"), "", want)
	}
}

func TestAVerbInTheAddressIsReadAsAMethod(t *testing.T) {
	for _, api := range []struct{ list, create, open, rename, remove string }{
		{
			`POST /v2/notes/search {"max_results":5}`, `POST /v2/notes/create {"name":"B"}`, "GET /v2/notes/get?note_id=ID",
			`POST /v2/notes/update {"note_id":"ID","new_name":"C"}`, `POST /v2/notes/delete {"note_id":"1"}`,
		},
		{
			`POST /twirp/Desk/ListNotes {}`, `POST /twirp/Desk/CreateNote {"name":"B"}`, `POST /twirp/Desk/GetNote {"noteId":"ID"}`,
			`POST /twirp/Desk/UpdateNote {"note":{"note_id":"ID","name":"C"}}`, `POST /twirp/Desk/DeleteNote {"id":"1"}`,
		},
		{"GET /notes", `POST /notes/add {"name":"B"}`, "GET /notes/ID", `POST /notes/ID/edit {"name":"C"}`, "GET /notes/delete/1"},
		{"GET /notes", `POST /notes {"name":"B"}`, "GET /notes/ID", `PUT /notes {"note_id":"ID","name":"C"}`, `DELETE /notes {"ids":["1"]}`},
	} {
		r := newRig(t, map[string]string{request(api.list).URL.Path: `{"notes":[{"note_id":"1","name":"A"}]}`})
		r.read(api.list)
		id := regexp.MustCompile(`\d{10}`).FindString(string(r.write(api.create).Body))
		r.write(strings.ReplaceAll(api.rename, "ID", id))
		r.write(api.remove)
		r.want(r.read(strings.ReplaceAll(api.open, "ID", id)), id, `{"note":{"note_id":"ID","name":"C"}}`)
		r.want(r.read(api.list), id, `{"notes":[{"note_id":"ID","name":"C"}]}`)
		r.wantUnsent(id)
	}
}

func TestAWriteThatMayMeanSomethingElseChangesNoList(t *testing.T) {
	const list = `[{"id":1,"name":"A"}]`
	for _, line := range []string{
		`POST /notes {"page":2,"filter":{}}`, `PUT /notes {"read":true}`, `POST /notes/delete {"older_than":3}`,
		`POST /notes/1/tags/remove {"tag":"a"}`, `POST /notes/1/add {"name":"B"}`,
		`POST /notes {"action":"archive","ids":[1]}`, `POST /notes {"colour":"red"}`, `POST /notes {"id":4}`, `PATCH /notes/1 {"$inc":{"n":1}}`,
		`PATCH /notes/1 {"current_password":"a"}`, `DELETE /change-notes/1`, `POST /new-notes {"name":"B"}`,
	} {
		r := newRig(t, map[string]string{"/notes": list})
		r.read("GET /notes")
		r.shadow.Fake(request(line))
		r.want(r.read("GET /notes"), "", list)
	}
}

func TestAReadAboutANewItemIsNoFailure(t *testing.T) {
	r := newRig(t, map[string]string{"/config": `{"folders":[{"id":"old-folder"}]}`})
	r.read("GET /config")
	r.write(`PUT /config {"folders":[{"id":"old-folder"},{"id":"new-folder"}]}`)
	id := idIn(r.write(`POST /notes {}`))
	for target, want := range map[string]int{
		"/status?folder=new-folder": http.StatusOK,
		"/notes/" + id + "/summary": http.StatusOK,
		"/status?folder=old-folder": http.StatusNotFound,
		"/users/" + id:              http.StatusNotFound,
	} {
		if got := r.read("GET "+target, "Accept", "application/json"); got.Status != want {
			t.Errorf("%s got %d", target, got.Status)
		}
	}
	r.wantUnsent(id)
}

func TestAWriteShowsOnlyInItsScope(t *testing.T) {
	const list, settings = `[{"id":1,"name":"A"}]`, `{"theme":"light"}`
	r := newRig(t, map[string]string{"/items": list, "/settings": settings})
	r.read("GET /items?space=a")
	id := idIn(r.write(`POST /items?space=a&force=1 {"name":"B"}`))
	r.write(`PATCH /items/1?space=a {"$set":{"name":"C"}}`)
	r.want(r.read("GET /items?space=a&limit=9"), id, `[{"id":1,"name":"C"},{"id":ID,"name":"B"}]`)
	r.want(r.read("GET /items?space=b"), id, list)
	r.write(`PUT /settings {"theme":"dark"}`)
	r.want(r.read("GET /settings?user=other"), "", settings)
}

func TestJSONAPIKeepsItsDocumentShape(t *testing.T) {
	r := newRig(t, map[string]string{"/posts": `{"data":[{"type":"posts","id":"1","attributes":{"a":1,"b":2}}],"included":[]}`})
	r.read("GET /posts")
	created := r.write(`POST /posts {"data":{"type":"posts","attributes":{"a":5}}}`)
	const item = `{"type":"posts","id":"ID","attributes":{"a":5,"b":0}}`
	r.want(created, idIn(created), `{"data":`+item+`}`)
	r.write("DELETE /posts/1")
	r.want(r.read("GET /posts"), idIn(created), `{"data":[`+item+`],"included":[]}`)
}

func TestAnAnswerHasTheSitesFlagsOfSuccess(t *testing.T) {
	r := newRig(t, map[string]string{"/notes": `{"success":true,"code":0,"data":{"list":[{"id":1}]}}`})
	r.read("GET /notes")
	created := r.write(`POST /notes {}`)
	const want = `{"data":{"id":ID},"success":true,"code":0}`
	r.want(created, idIn(created), want)
	r.want(r.read("GET /notes/"+idIn(created)), idIn(created), want)
	r.want(r.write("POST /publish"), "", `{"success":true,"code":0}`)
}

func TestAnItemIsFoundByItsPlace(t *testing.T) {
	r := newRig(t, map[string]string{
		"/issues":           `[{"id":501,"number":1,"a":1}]`,
		"/projects/2/tasks": `[{"id":7,"project_id":2,"a":1}]`,
		"/People":           `{"value":[{"Id":1,"a":1}]}`,
	})
	r.header.Set("Content-Range", "tasks 0-0/1")
	for path := range r.answers {
		r.read("GET " + path)
	}
	r.want(r.write(`PATCH /issues/1 {"a":2}`), "", `{"id":501,"number":1,"a":2}`)
	r.want(r.read("GET /issues"), "", `[{"id":501,"number":1,"a":2}]`)
	r.want(r.write(`PATCH /People(1) {"a":2}`), "", `{"Id":1,"a":2}`)
	r.want(r.write(`PATCH /tasks/7 {"a":2}`), "", `{"id":7,"project_id":2,"a":2}`)
	created := r.write(`POST /projects/2/tasks/ {"a":3}`)
	id := idIn(created)
	r.want(created, id, `{"id":ID,"project_id":2,"a":3}`)
	r.want(r.read("GET /projects/2/tasks?ids=7,"+id), id, `[{"id":7,"project_id":2,"a":2},{"id":ID,"project_id":2,"a":3}]`)
	list := r.read("GET /projects/2/tasks")
	r.want(list, id, `[{"id":7,"project_id":2,"a":2},{"id":ID,"project_id":2,"a":3}]`)
	if list.Header.Get("Content-Range") != "tasks 0-1/2" || !strings.HasSuffix(created.Header.Get("Location"), id+"/") {
		t.Errorf("got %v and %v", list.Header, created.Header)
	}
}

func TestATotalMovesOnlyIfItIsACount(t *testing.T) {
	for query, total := range map[string]string{"": "5", "?limit=1": "4"} {
		r := newRig(t, map[string]string{"/orders": `{"orders":[{"id":1}],"total":5}`})
		r.write("DELETE /orders/1")
		r.want(r.read("GET /orders"+query), "", `{"orders":[],"total":`+total+`}`)
	}
}
