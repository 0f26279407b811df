package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/theseus/theseus/e2e/internal/harness"
)

var sandboxShop = harness.Routes{
	"/": `<button onclick="fetch('/order', {method: 'POST'})
		.then(() => document.body.append('Order placed'))">Order</button>`,
	"/order": "saved",
	"/slow":  harness.Hang,
	"/eat":   `<script>const kept = []; setInterval(() => kept.push(new Uint8Array(50e6).fill(1)), 20)</script>`,
}

func sandboxDocker(t testing.TB, args ...string) string {
	t.Helper()
	output, err := exec.Command("docker", args...).CombinedOutput()
	if err != nil {
		t.Fatalf("docker %q: %v\n%s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

func sandboxContainer(t testing.TB, c *harness.Client) string {
	t.Helper()
	return sandboxDocker(t, "ps", "--all", "--quiet", "--filter", "label=theseus.pid="+strconv.Itoa(c.Server.PID))
}

// sandboxOrder checks that a session works and that its gate holds.
func sandboxOrder(t *testing.T, c *harness.Client, site *harness.Site) {
	t.Helper()
	c.Click("Order")
	c.Call("wait_for", harness.Args{"description": "'Order placed'"})
	c.Call("assert_state", nil)
	if writes := site.Writes(); len(writes) > 0 {
		t.Errorf("the server received %q", writes)
	}
}

// sandboxFamily returns the processes below pid, parents first.
func sandboxFamily(pid string) (family []string) {
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			family = append(append(family, child), sandboxFamily(child)...)
		}
	}
	return family
}

func TestKillingTheServerEndsTheSandbox(t *testing.T) {
	t.Parallel()
	for _, setting := range []string{"THESEUS_LINK=socket", "THESEUS_LINK=attach", "THESEUS_RUNTIME=process"} {
		t.Run(setting, func(t *testing.T) {
			c, site := harness.Open(t, sandboxShop, "Order placed", setting)
			c.Read()
			processes := sandboxFamily(strconv.Itoa(c.Server.PID))
			if len(processes) == 0 && sandboxContainer(t, c) == "" {
				t.Fatal("found no sandbox to watch")
			}
			go func() { _, _ = c.TryContext(t.Context(), "navigate", harness.Args{"url": site.URL + "/slow"}) }()
			harness.Eventually(t, "the call to be under way", func() bool { return site.Saw("GET /slow") })
			c.Server.Signal(syscall.SIGKILL)

			harness.Eventually(t, "the container to go", func() bool { return sandboxContainer(t, c) == "" })
			for _, pid := range processes {
				harness.Eventually(t, "process "+pid+" to go", func() bool {
					command, _ := os.ReadFile("/proc/" + pid + "/cmdline")
					return len(command) == 0
				})
			}
			if trace := c.Trace(); len(trace) == 0 || trace[len(trace)-1].Tool != "read_page" {
				t.Errorf("the trace so far: %+v", trace)
			}
		})
	}
}

func TestChromiumsOwnSandboxIsOnUnlessTurnedOff(t *testing.T) {
	t.Parallel()
	for setting, want := range map[string]bool{"THESEUS_NO_SANDBOX=": false, "THESEUS_NO_SANDBOX=1": true} {
		c, _ := harness.Open(t, sandboxShop, "Order placed", setting)
		processes := sandboxDocker(t, "top", sandboxContainer(t, c), "-ww", "-o", "pid,args")
		if strings.Contains(processes, " --no-sandbox") != want {
			t.Errorf("with %s:\n%s", setting, processes)
		}
		c.End()
	}
}

func TestTheMemoryLimitEndsTheRun(t *testing.T) {
	t.Parallel()
	for _, runtime := range []string{"docker", "process"} {
		t.Run(runtime, func(t *testing.T) {
			c, site := harness.Open(t, sandboxShop, "Order placed",
				"THESEUS_RUNTIME="+runtime, "THESEUS_MAX_MEMORY_MB=400")
			c.Try("navigate", harness.Args{"url": site.URL + "/eat"})
			harness.Eventually(t, "the run to end", func() bool {
				c.Try("wait_for", harness.Args{"description": "'Never shown'", "ms": 3000})
				return c.Summary().Outcome != ""
			})
			if outcome := c.Summary().Outcome; outcome != "memory_limit" {
				t.Errorf("the outcome is %s", outcome)
			}
		})
	}
}

func TestTheProcessRuntimeHidesTheMachine(t *testing.T) {
	t.Parallel()
	const noDocker = "DOCKER_HOST=unix:///nonexistent/docker.sock"
	c, site := harness.Open(t, sandboxShop, "Order placed", "THESEUS_RUNTIME=process", noDocker, "HOST_SECRET=1")
	browser := "/proc/" + sandboxFamily(strconv.Itoa(c.Server.PID))[1]
	for _, kind := range []string{"user", "pid", "net", "mnt", "ipc"} {
		ours, _ := os.Readlink("/proc/self/ns/" + kind)
		if theirs, err := os.Readlink(browser + "/ns/" + kind); err != nil || theirs == ours {
			t.Errorf("the browser's %s namespace is %q (%v)", kind, theirs, err)
		}
	}
	visible := map[string]bool{
		"/usr/share": true, c.Dir: false, "/home": false, "/run": false, "/var/run": false, "/etc/passwd": false,
	}
	for path, want := range visible {
		if _, err := os.Lstat(browser + "/root" + path); (err == nil) != want {
			t.Errorf("the browser's view of %s: %v", path, err)
		}
	}
	read := func(name string) string {
		text, err := os.ReadFile(browser + "/" + name)
		harness.Check(t, err)
		return string(text)
	}
	harness.Match(t, read("status"), `CapEff:\s+0{16}`, `CapPrm:\s+0{16}`, `NoNewPrivs:\s+1`)
	harness.Match(t, read("mounts"), ` / tmpfs ro,`, ` /usr/share \S+ ro,`)
	harness.NoMatch(t, read("environ"), "HOST_SECRET")
	sandboxOrder(t, c, site)
	if gaps := c.End().WriteBlockGaps; len(gaps) > 0 {
		t.Errorf("gaps: %q", gaps)
	}
}

func TestAStartThatCannotWorkNamesTheFix(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, sandboxShop)
	for settings, want := range map[string]string{
		"DOCKER_HOST=unix:///nonexistent/docker.sock":                `(?s)no socket at /nonexistent.*start Docker`,
		"THESEUS_IMAGE=theseus-test-absent":                          `docker pull theseus-test-absent`,
		"THESEUS_RUNTIME=process THESEUS_BROWSER_CHANNEL=netscape":   `unknown browser channel "netscape"`,
		"THESEUS_RUNTIME=process THESEUS_BROWSER_CHANNEL=/no/chrome": `no browser is installed at /no/chrome`,
	} {
		c := harness.NewWithoutImage(t, strings.Fields(settings)...).Connect()
		c.Fail("session_start", harness.StartArgs(site.URL, "Order placed"), want)
	}
}

// sandboxServerInImage serves MCP from a container of the image, on this machine's network so that it finds the site.
func sandboxServerInImage(t *testing.T, h *harness.Home, flags ...string) *harness.Client {
	t.Helper()
	image, _, _ := strings.Cut(h.Run(0, "image", "build").Stdout, " ")
	args := append([]string{
		"run", "--rm", "--interactive", "--network=host", "--read-only", "--tmpfs=/tmp", "--cap-drop=ALL",
		"--security-opt=no-new-privileges", "--env=THESEUS_IMAGE=" + image,
	}, flags...)
	return h.ConnectOver(&mcp.CommandTransport{Command: exec.Command("docker", append(args, image, "mcp")...)})
}

func TestTheImageAloneRunsASession(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, sandboxShop)
	c := sandboxServerInImage(t, harness.New(t), "--env=THESEUS_RUNTIME=process", "--security-opt=apparmor=unconfined",
		"--security-opt=seccomp="+filepath.Join(harness.Root(t), "deploy/kubernetes/seccomp.json"))
	harness.NoMatch(t, c.Start(site.URL, "Order placed"), "namespaces")
	sandboxOrder(t, c, site)
}

// Docker's default seccomp profile denies namespaces.
func TestWhereNamespacesAreDenied(t *testing.T) {
	t.Parallel()
	h, site := harness.New(t), harness.Serve(t, sandboxShop)
	start := harness.StartArgs(site.URL, "Order placed")
	flags := []string{"--env=THESEUS_RUNTIME=process"}
	sandboxServerInImage(t, h, flags...).Fail("session_start", start,
		`(?s)cannot set up the namespaces.*THESEUS_NO_NAMESPACES`)

	flags = append(flags, "--env=THESEUS_NO_NAMESPACES=1")
	sandboxServerInImage(t, h, flags...).Fail("session_start", start, `THESEUS_NO_SANDBOX`)

	c := sandboxServerInImage(t, h, append(flags, "--env=THESEUS_NO_SANDBOX=1", "--env=THESEUS_RUNS_DIR=/runs",
		"--volume="+h.Dir+":/runs", fmt.Sprintf("--user=%d", os.Getuid()))...)
	harness.Match(t, c.Start(site.URL, "Order placed"), `without namespaces.*has a network`)
	sandboxOrder(t, c, site)
	h.RunsDir = h.Dir
	harness.Match(t, strings.Join(c.End().WriteBlockGaps, "\n"), `without namespaces`)
}
