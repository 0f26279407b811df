package liveview

import (
	"embed"
	"encoding/json"
	"io/fs"
	"net/http"
	"strings"

	"github.com/theseus/theseus/internal/wire"
)

// maxRequestBytes caps one batch of gestures, and so one paste.
const maxRequestBytes = 1 << 20

//go:embed page/*.html page/*.css page/*.js page/*.svg
var embedded embed.FS

// A response answers every POST. Problem is shown to the person.
type response struct {
	Menu    *wire.Menu `json:"menu,omitempty"`
	Problem string     `json:"problem,omitempty"`
}

func (v *View) routes() http.Handler {
	page, _ := fs.Sub(embedded, "page") // the name is valid
	mux := http.NewServeMux()
	mux.Handle("GET "+v.base, http.StripPrefix(strings.TrimSuffix(v.base, "/"), http.FileServerFS(page)))
	mux.HandleFunc("GET "+v.base+"events", v.serveEvents)
	mux.HandleFunc("POST "+v.base+"gestures", v.serveGestures)
	mux.HandleFunc("POST "+v.base+"finish", v.serveFinish)
	mux.HandleFunc("POST "+v.base+"stop", func(w http.ResponseWriter, _ *http.Request) {
		v.subject.Stop()
		respond(w, http.StatusOK, response{})
	})
	return v.guard(mux)
}

func (v *View) serveGestures(w http.ResponseWriter, r *http.Request) {
	var gestures []wire.Gesture
	if !decode(w, r, v.subject.Perform != nil, &gestures) {
		return
	}
	var result response
	for _, gesture := range gestures {
		menu, err := v.subject.Perform(r.Context(), gesture)
		if err != nil {
			result.Problem = err.Error()
		}
		if menu != nil {
			result.Menu = menu
		}
	}
	respond(w, http.StatusOK, result)
}

func (v *View) serveFinish(w http.ResponseWriter, r *http.Request) {
	var criterion string
	if !decode(w, r, v.subject.Finish != nil, &criterion) {
		return
	}
	var result response
	if err := v.subject.Finish(r.Context(), criterion); err != nil {
		result.Problem = err.Error()
	}
	respond(w, http.StatusOK, result)
}

// decode reads the request's body, or answers with why it will not.
func decode(w http.ResponseWriter, r *http.Request, allowed bool, into any) bool {
	if !allowed {
		respond(w, http.StatusForbidden, response{Problem: "This view is for watching only."})
		return false
	}
	if json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequestBytes)).Decode(into) != nil {
		respond(w, http.StatusBadRequest, response{Problem: "That input was malformed, or over the limit of 1 MB."})
		return false
	}
	return true
}

func respond(w http.ResponseWriter, status int, result response) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(result) // the page has gone
}
