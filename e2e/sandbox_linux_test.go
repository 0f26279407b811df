package e2e

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/theseus/theseus/e2e/internal/harness"
)

func TestTwoUsersShareADaemon(t *testing.T) {
	t.Parallel()
	host := sandboxDocker(t, "context", "inspect", "--format", "{{.Endpoints.docker.Host}}")
	socket := strings.TrimPrefix(host, "unix://")
	info, err := os.Stat(socket)
	harness.Check(t, err)
	h, site := harness.New(t), harness.Serve(t, sandboxShop)
	as := func(uid string) []string {
		return []string{
			"--user=" + uid, fmt.Sprintf("--group-add=%d", info.Sys().(*syscall.Stat_t).Gid),
			"--volume=" + socket + ":/var/run/docker.sock",
			"--hostname=lab" + strconv.Itoa(os.Getpid()),
		}
	}
	var clients []*harness.Client
	for _, uid := range []string{"4001", "4002"} {
		c := sandboxServerInImage(t, h, as(uid)...)
		c.Start(site.URL, "Order placed") // a first start also sweeps
		clients = append(clients, c)
	}
	for i, c := range clients {
		owner := fmt.Sprintf("label=theseus.owner=%d@lab%d", 4001+i, os.Getpid())
		if ids := strings.Fields(sandboxDocker(t, "ps", "--quiet", "--filter", owner)); len(ids) != 1 {
			t.Errorf("containers with %s: %q", owner, ids)
		}
		sandboxOrder(t, c, site)
		c.Call("session_end", nil)
		harness.Eventually(t, "the user's container to go", func() bool {
			return sandboxDocker(t, "ps", "--all", "--quiet", "--filter", owner) == ""
		})
	}
}
