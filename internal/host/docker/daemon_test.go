package docker

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
)

// fakeDaemon answers a request whose path ends in a key with that key's text, and logs what it is asked.
func fakeDaemon(t *testing.T, answers map[string]string) (*Client, <-chan string) {
	t.Helper()
	asked := make(chan string, 10)
	daemon := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Api-Version", "1.43")
		w.Header().Set("Content-Type", "application/json")
		for suffix, answer := range answers {
			if strings.HasSuffix(r.URL.Path, suffix) {
				asked <- r.Method + " " + r.URL.RequestURI()
				_, _ = io.WriteString(w, answer)
			}
		}
	}))
	t.Cleanup(daemon.Close)
	client, err := Endpoint{Host: "tcp://" + daemon.Listener.Addr().String()}.Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return client, asked
}

func TestDroppedLimitsAreNamed(t *testing.T) {
	const lacks = "Your kernel does not support "
	for warning, want := range map[string][]Limit{
		lacks + "memory limit capabilities. Limitation discarded.":      {MemoryLimit, SwapLimit},
		lacks + "swap limit capabilities. Memory limited without swap.": {SwapLimit},
		lacks + "PIDs limit capabilities. PIDs limit discarded.":        {ProcessLimit},
		lacks + "CPU CFS scheduler. CPU period/quota discarded.":        {CPULimit},
		"IPv4 forwarding is disabled. Networking will not work.":        nil,
	} {
		client, _ := fakeDaemon(t, map[string]string{"/create": `{"Id": "1", "Warnings": ["` + warning + `"]}`})
		if created, err := client.Create(t.Context(), Spec{}); err != nil || !slices.Equal(created.Dropped, want) {
			t.Errorf("%s: got %v, %v", warning, created, err)
		}
	}
}

func TestABuildAsksForTheHostsNetworkOnlyWhereItMay(t *testing.T) {
	for option, wantsHost := range map[string]bool{"name=seccomp,profile=builtin": true, "name=userns": false} {
		info := `{"SecurityOptions": ["` + option + `"]}`
		client, asked := fakeDaemon(t, map[string]string{"/info": info, "/build": ""})
		if err := client.Build(t.Context(), strings.NewReader(""), "stage", nil, func(string) {}); err != nil {
			t.Fatal(err)
		}
		<-asked
		if build := <-asked; strings.Contains(build, "networkmode=host") != wantsHost {
			t.Errorf("with %s: %s", option, build)
		}
	}
}

func TestAFailedUnpackIsAFailure(t *testing.T) {
	client, asked := fakeDaemon(t, map[string]string{
		"/load": `{"stream": "Loaded image: a:1\n"} {"stream": "Error unpacking image a:1: no space left on device\n"}`,
		"/a:1":  "[]",
	})
	err := client.Load(t.Context(), strings.NewReader(""), func(string) {})
	if !errors.Is(err, ErrUnpack) || !strings.Contains(err.Error(), "no space left") || len(asked) != 2 {
		t.Errorf("got %v after %d requests", err, len(asked))
	}
}
