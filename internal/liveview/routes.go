package liveview

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"strings"

	"github.com/theseus/theseus/internal/wire"
)

// maxRequestBytes caps one batch of gestures, and so one paste.
const maxRequestBytes = 1 << 20

//go:embed page/*.html page/*.css page/*.js page/*.svg
var embedded embed.FS

// A reply answers every POST.
type reply struct {
	// Problem is shown to the person. Doubt is true where they may overrule it.
	Problem string `json:"problem,omitempty"`
	Doubt   bool   `json:"doubt,omitempty"`
	// Menu is what the gestures left open. Acted is false where they could have closed nothing.
	Menu  *wire.Menu `json:"menu,omitempty"`
	Acted bool       `json:"acted,omitempty"`

	ExpectedWrites []string `json:"expected_writes,omitempty"`
}

func replyTo(err error) reply {
	if err == nil {
		return reply{}
	}
	_, doubt := errors.AsType[Doubt](err)
	return reply{Problem: err.Error(), Doubt: doubt}
}

var errNotOffered = errors.New("this view does not offer that")

func (v *View) routes() http.Handler {
	base := v.door.base
	page, _ := fs.Sub(embedded, "page") // the name is valid
	mux := http.NewServeMux()
	mux.Handle("GET "+base, http.StripPrefix(strings.TrimSuffix(base, "/"), http.FileServerFS(page)))
	mux.HandleFunc("GET "+base+"events", v.serveEvents)
	mux.Handle("POST "+base+"stop", handle(v.stop))
	mux.Handle("POST "+base+"answer", handle(v.answer))
	mux.Handle("POST "+base+"gestures", handle(v.perform))
	mux.Handle("POST "+base+"credentials", handle(v.authenticate))
	mux.Handle("POST "+base+"remove-step", handle(v.removeStep))
	mux.Handle("POST "+base+"expected-writes", handle(v.expectedWrites))
	mux.Handle("POST "+base+"save", handle(v.save))
	return mux
}

// handle serves a POST with a JSON body.
func handle[Body any](serve func(context.Context, Body) (reply, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var body Body
		if json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequestBytes)).Decode(&body) != nil {
			respond(w, http.StatusBadRequest, reply{Problem: "that input was malformed, or over the limit of 1 MB"})
			return
		}
		result, err := serve(r.Context(), body)
		switch {
		case errors.Is(err, errNotOffered):
			respond(w, http.StatusForbidden, replyTo(err))
		case err != nil:
			respond(w, http.StatusOK, replyTo(err))
		default:
			respond(w, http.StatusOK, result)
		}
	}
}

func respond(w http.ResponseWriter, status int, result reply) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(result) // the page has gone
}

func (v *View) stop(context.Context, any) (reply, error) {
	v.subject.Stop()
	return reply{}, nil
}

type givenAnswer struct {
	Question string `json:"question"`
	Answer   string `json:"answer"`
}

func (v *View) answer(_ context.Context, given givenAnswer) (reply, error) {
	return reply{}, v.feed.answer(given.Question, given.Answer)
}

// perform goes on past a gesture that fails, so that a refused press is still followed by its release.
func (v *View) perform(ctx context.Context, gestures []wire.Gesture) (reply, error) {
	if v.subject.Perform == nil {
		return reply{}, errNotOffered
	}
	var result reply
	for _, gesture := range gestures {
		gesture.Address = CompleteAddress(gesture.Address)
		menu, err := v.subject.Perform(ctx, gesture)
		if err != nil {
			result.Problem = err.Error()
		}
		if menu != nil || gesture.Acts() {
			result.Menu, result.Acted = menu, true
		}
	}
	return result, nil
}

func (v *View) authenticate(ctx context.Context, credential wire.Credential) (reply, error) {
	if v.subject.Authenticate == nil {
		return reply{}, errNotOffered
	}
	v.feed.update(func() { v.feed.Challenge = &wire.Challenge{} })
	return reply{}, v.subject.Authenticate(ctx, credential)
}

func (v *View) removeStep(_ context.Context, id int) (reply, error) {
	if v.subject.RemoveStep == nil {
		return reply{}, errNotOffered
	}
	v.subject.RemoveStep(id)
	return reply{}, nil
}

func (v *View) expectedWrites(context.Context, any) (reply, error) {
	if v.subject.ExpectedWrites == nil {
		return reply{}, errNotOffered
	}
	return reply{ExpectedWrites: v.subject.ExpectedWrites()}, nil
}

func (v *View) save(ctx context.Context, submission Submission) (reply, error) {
	if v.subject.Save == nil {
		return reply{}, errNotOffered
	}
	return reply{}, v.subject.Save(ctx, submission)
}
