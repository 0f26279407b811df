package shadow

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"github.com/theseus/theseus/engine/internal/shadow/tree"
)

// A rig is a shadow before a server that has one fixed answer for each path.
type rig struct {
	*testing.T
	shadow  Shadow
	answers map[string]string
	header  http.Header
	// asked has a line for each request that reached the server.
	asked []string
}

func newRig(t *testing.T, answers map[string]string) *rig {
	return &rig{T: t, answers: answers, header: http.Header{"Content-Type": {"application/json"}}}
}

func (r *rig) RoundTrip(out *http.Request) (*http.Response, error) {
	var body []byte
	if out.Body != nil {
		body, _ = io.ReadAll(out.Body)
	}
	r.asked = append(r.asked, out.URL.RequestURI()+" "+out.Header.Get("Referer")+out.Header.Get("If-None-Match")+string(body))
	recorder := httptest.NewRecorder()
	maps.Copy(recorder.Header(), r.header)
	answer, known := r.answers[out.URL.Path]
	if !known {
		recorder.WriteHeader(http.StatusNotFound)
	}
	_, _ = recorder.WriteString(answer)
	return recorder.Result(), nil
}

// request reads a line such as `POST /notes {"title":"A"}`, and headers as names and values in turn.
func request(line string, headers ...string) Request {
	method, rest, _ := strings.Cut(line, " ")
	target, body, _ := strings.Cut(rest, " ")
	u, _ := url.Parse("http://app.test" + target)
	r := Request{Method: method, URL: u, Header: http.Header{}, Body: []byte(body)}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	return r
}

func (r *rig) write(line string, headers ...string) Answer {
	r.Helper()
	answer, ok := r.shadow.Fake(request(line, headers...))
	if !ok {
		r.Fatalf("%s got no answer", line)
	}
	return answer
}

func (r *rig) send(in Request) (Answer, Source) {
	r.Helper()
	response, source, err := r.shadow.Read(in, &http.Request{Method: in.Method, URL: in.URL, Header: in.Header, Body: io.NopCloser(bytes.NewReader(in.Body))}, r)
	if err != nil {
		r.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return Answer{Status: response.StatusCode, Header: response.Header, Body: body}, source
}

func (r *rig) read(line string, headers ...string) Answer {
	r.Helper()
	answer, _ := r.send(request(line, headers...))
	return answer
}

// want compares a body, in which ID stands for a made-up id.
func (r *rig) want(got Answer, id, want string) {
	r.Helper()
	if want = strings.ReplaceAll(want, "ID", id); string(got.Body) != want {
		r.Errorf("got  %s\nwant %s", got.Body, want)
	}
}

func (r *rig) wantUnsent(id string) {
	r.Helper()
	if log := strings.Join(r.asked, "\n"); strings.Contains(log, id) {
		r.Errorf("the made-up id %s reached the server:\n%s", id, log)
	}
}

// idIn returns the first id in an answer.
func idIn(answer Answer) string {
	_, rest, _ := strings.Cut(string(answer.Body), `"id":`)
	return strings.Trim(rest[:strings.IndexAny(rest, ",}")], `"`)
}

func TestAnswersThatNoWriteTouchesAreUnchanged(t *testing.T) {
	const users = `[ {"id": 1.50} ]`
	r := newRig(t, map[string]string{"/notes": `[]`, "/users": users})
	r.write(`POST /notes {"title":"A"}`)
	answer, source := r.send(request("GET /users", "If-None-Match", "v1"))
	if string(answer.Body) != users || source != Server || r.asked[0] != "/users v1" {
		t.Errorf("got %s from %v, having asked %q", answer.Body, source, r.asked)
	}
}

func TestAPatchedAnswerIsNeitherValidatedNorCached(t *testing.T) {
	r := newRig(t, map[string]string{"/notes": `[{"id":1}]`})
	r.header.Set("ETag", "v1")
	r.header.Set("Cache-Control", "max-age=600")
	r.read("GET /notes")
	if r.shadow.CacheMayHide() {
		t.Error("the cache is to be emptied before any write")
	}
	r.write("DELETE /notes/1")
	if !r.shadow.CacheMayHide() || r.shadow.CacheMayHide() {
		t.Error("the cache is not to be emptied exactly once")
	}
	answer, source := r.send(request("GET /notes", "If-None-Match", "v1"))
	r.want(answer, "", `[]`)
	if source != Patched || r.asked[1] != "/notes " || answer.Header.Get("ETag") != "" || isCacheable(answer.Header) {
		t.Errorf("got %v with %v, having asked %q", source, answer.Header, r.asked)
	}
}

func TestPackedAnswersAreRead(t *testing.T) {
	packers := map[string]func(io.Writer) io.WriteCloser{
		"gzip": func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) },
		"br":   func(w io.Writer) io.WriteCloser { return brotli.NewWriter(w) },
		"zstd": func(w io.Writer) io.WriteCloser { packer, _ := zstd.NewWriter(w); return packer },
	}
	for encoding, newPacker := range packers {
		var packed bytes.Buffer
		packer := newPacker(&packed)
		_, _ = io.WriteString(packer, `[{"id":1},{"id":2}]`)
		_ = packer.Close()
		r := newRig(t, map[string]string{"/notes": packed.String()})
		r.header.Set("Content-Encoding", encoding)
		r.write("DELETE /notes/1")
		answer := r.read("GET /notes")
		r.want(answer, "", `[{"id":2}]`)
		if answer.Header.Get("Content-Encoding") != "" {
			t.Errorf("%s: the patched answer still says that it is packed", encoding)
		}
	}
}

func TestAMadeUpIDReachesNoServer(t *testing.T) {
	r := newRig(t, map[string]string{"/notes": `[{"id":1}]`, "/notes/1/comments": `{"items":[{"id":5}],"total":1}`})
	r.read("GET /notes/1/comments")
	id := idIn(r.write(`POST /notes {"title":"A"}`))
	r.want(r.read("GET /notes/"+id+"/comments"), id, `{"items":[],"total":0}`)
	r.read("GET /notes")
	r.want(r.read("GET /notes?after="+id), id, `[]`)
	inTab := request("GET /notes")
	inTab.Document = true
	if shown, _ := r.send(inTab); !strings.Contains(string(shown.Body), id) {
		t.Errorf("a tab shows %s", shown.Body)
	}
	r.want(r.read("GET /notes?id="+id), id, `[{"id":ID,"title":"A"}]`)
	for _, line := range []string{"GET /picture?of=" + id, "GET /users/" + id, "QUERY /find " + id} {
		if answer := r.read(line); answer.Status != http.StatusNotFound {
			t.Errorf("%s got %d", line, answer.Status)
		}
	}
	for _, prefix := range []string{"Note:", "Notes:", "N:", "No::"} {
		if global := base64.StdEncoding.EncodeToString([]byte(prefix + id)); !r.shadow.Mentions(global, nil) {
			t.Errorf("the id is not found in %s", global)
		}
	}
	in := request("GET /users", "Referer", "http://app.test/notes/"+id, "Cookie", "a=1; last="+id+"; b=2")
	r.send(in)
	if got := in.Header.Get("Cookie"); got != "a=1; b=2" {
		t.Errorf("the cookies sent are %q", got)
	}
	r.wantUnsent(id)
}

func TestThePageOfAMadeUpItemIsTheShellOrOurs(t *testing.T) {
	pages := map[string]int{
		`<title>A long title of an application</title><div id=root></div><script src=/app.js></script>`: http.StatusOK,
		`<script src=/app.js></script><p>` + strings.Repeat("A server made this. ", 9):                  http.StatusNotFound,
	}
	for page, want := range pages {
		r := newRig(t, map[string]string{"/": page})
		r.header.Set("Content-Type", "text/html")
		load := func(line string) Answer {
			in := request(line)
			in.Document = true
			answer, _ := r.send(in)
			return answer
		}
		load("GET /")
		id := idIn(r.write(`POST /api/notes {}`))
		if got := load("GET /notes/" + id); got.Status != want || want == http.StatusOK && string(got.Body) != page {
			t.Errorf("after %s: got %d %s", page, got.Status, got.Body)
		}
		r.wantUnsent(id)
	}
}

func TestPastItsCapTheShadowLeavesReadsAlone(t *testing.T) {
	r := newRig(t, map[string]string{"/notes": `[]`})
	id := idIn(r.write(`POST /notes {}`))
	for !r.shadow.IsFull() {
		r.write(`POST /notes {"text":"` + strings.Repeat("x", 1<<20) + `"}`)
	}
	if got := r.write(`POST /notes {}`); got.Status != http.StatusCreated {
		t.Errorf("a write past the cap got %d", got.Status)
	}
	r.want(r.read("GET /notes"), "", `[]`)
	r.read("GET /notes/" + id)
	r.wantUnsent(id)
}

func TestMemoryOfReadsIsCapped(t *testing.T) {
	var m memory
	for i := range 40 {
		m.add(seenAnswer{asked: string(tree.Number(int64(i))), body: make([]byte, 1<<20)})
	}
	if m.size > MaxSeenBytes || m.answers[len(m.answers)-1].asked != "39" {
		t.Errorf("it holds %d bytes in %d answers", m.size, len(m.answers))
	}
}

// FuzzShadow checks that no pair of a server's answer and a write makes the shadow panic or write broken JSON.
func FuzzShadow(f *testing.F) {
	bodies := []string{
		`null`, `[]`, `{}`, `[null]`, `{"data":null}`, `{"data":{"notes":[{"id":1}]}}`, `[{"result":{"data":[{"id":1}]}}]`,
		`{"query":"mutation { addNote { ...A } } fragment A on Note { a { ...A } }"}`, `{"0":{"json":null}}`,
		`{"query":"{ notes { edges { node { id } } } }"}`, `{"method":"a","params":[],"id":1}`, `{"id":1,"data":[]}`, `7`,
	}
	for _, answer := range bodies {
		for _, body := range bodies {
			f.Add(answer, body)
		}
	}
	f.Fuzz(func(t *testing.T, answer, body string) {
		paths := []string{"/", "/notes", "/notes/1", "/notes/count", "/notes/get", "/notes/update", "/trpc/note.add,note.list"}
		r := newRig(t, map[string]string{})
		for _, method := range []string{"POST", "PUT", "PATCH", "DELETE"} {
			for _, path := range paths {
				r.answers[path] = answer
				r.shadow.Fake(request(method + " " + path + "?batch=0 " + body))
				for _, line := range []string{"GET " + path, "POST " + path + " " + body} {
					got, source := r.send(request(line))
					if _, valid := tree.Parse(got.Body); source != Server && !valid {
						t.Fatalf("%s got %q", line, got.Body)
					}
				}
			}
		}
	})
}
