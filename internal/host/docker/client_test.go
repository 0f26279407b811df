package docker

import (
	"encoding/pem"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
)

func TestConnectOverTLSVerifiesTheDaemon(t *testing.T) {
	daemon := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Api-Version", "1.43")
	}))
	daemon.Config.ErrorLog = log.New(io.Discard, "", 0)
	daemon.StartTLS()
	defer daemon.Close()
	endpoint := Endpoint{Host: "tcp://" + daemon.Listener.Addr().String(), tlsDir: t.TempDir()}
	if _, err := endpoint.Connect(t.Context()); err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("an unknown authority gave %v", err)
	}

	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: daemon.Certificate().Raw})
	write(t, endpoint.tlsDir+"/ca.pem", string(authority))
	client, err := endpoint.Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	if got := client.api.ClientVersion(); got != "1.43" {
		t.Errorf("agreed on API %s, want the daemon's 1.43", got)
	}
}

func TestConnectOverSSH(t *testing.T) {
	// This ssh runs its command here, which joins the real daemon.
	bin := t.TempDir()
	write(t, bin+"/ssh", "#!/bin/sh\necho \"$@\" > \"$0.args\"\nfor command; do :; done\nexec sh -c \"$command\"\n")
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	client, err := Endpoint{Host: "ssh://ada@lab.test:2222"}.Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	if daemon, err := client.Daemon(t.Context()); err != nil || daemon.Version == "" || daemon.Arch == "" {
		t.Errorf("got %+v, %v", daemon, err)
	}
	if args, _ := os.ReadFile(bin + "/ssh.args"); !strings.Contains(string(args), "-l ada -p 2222") {
		t.Errorf("ssh was given %s", args)
	}
}

func TestEachWayToMissDockerHasItsFix(t *testing.T) {
	dir := t.TempDir()
	write(t, dir+"/stale.sock", "")
	for host, want := range map[string]string{
		"unix://" + dir + "/none.sock":  "there is no socket at " + dir,
		"unix://" + dir + "/stale.sock": "nothing answers at " + dir,
		"tcp://127.0.0.1:1":             "check DOCKER_HOST",
		"tcp://":                        "check DOCKER_HOST",
	} {
		_, err := Endpoint{Host: host, Source: "DOCKER_HOST"}.Connect(t.Context())
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "\nhint: ") {
			t.Errorf("%s gave %v, want %q and a hint", host, err, want)
		}
	}
	denied := Endpoint{Host: "unix:///d.sock"}.unreachable(fmt.Errorf("dial: %w", fs.ErrPermission))
	if !strings.Contains(denied.Error(), "usermod -aG docker") {
		t.Errorf("no permission gave %v", denied)
	}
}
