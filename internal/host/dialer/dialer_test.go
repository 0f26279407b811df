package dialer

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/theseus/theseus/internal/guard/egress"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/settings"
	"github.com/theseus/theseus/internal/wire"
)

// A world is a fake resolver and a dialer that only takes notes: nothing here touches a network.
type world struct {
	mu      sync.Mutex
	names   map[string]string
	dialled []string
}

func newWorld() *world {
	return &world{names: map[string]string{
		"public.test": "203.0.113.1", "private.test": "10.0.0.1", "loop.test": "127.0.0.1", "mapped.test": "::ffff:127.0.0.1",
		"cloud.test": "169.254.169.254", "mixed.test": "127.0.0.1 10.0.0.1 203.0.113.2", "docker.test": "10.0.0.9", "alias.test": "10.0.0.9",
	}}
}

func (w *world) resolve(_ context.Context, host string) (addrs []netip.Addr, _ error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for text := range strings.FieldsSeq(w.names[host]) {
		addrs = append(addrs, netip.MustParseAddr(text))
	}
	return addrs, nil
}

func (w *world) connect(_ context.Context, to netip.AddrPort) (net.Conn, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.dialled = append(w.dialled, to.String())
	return nil, errors.New("connection refused")
}

func origin(t *testing.T, address string) weburl.Origin {
	t.Helper()
	parsed, err := weburl.OriginOf(address)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func (w *world) start(t *testing.T, address string, config Config) (*Dialer, error) {
	config.Start, config.Resolve, config.Connect = origin(t, address), w.resolve, w.connect
	return New(t.Context(), config)
}

// expect maps each destination to the addresses that must be dialled for it, or to words of its refusal after a !.
func (w *world) expect(t *testing.T, start string, config Config, cases map[string]string) {
	t.Helper()
	d, err := w.start(t, start, config)
	if err != nil {
		t.Fatal(err)
	}
	for address, want := range cases {
		w.dialled = nil
		_, _, err := d.dial(t.Context(), wire.Destination{Origin: origin(t, address)})
		if reason, refused := strings.CutPrefix(want, "!"); refused {
			if len(w.dialled) > 0 || wire.KindOf(err) != wire.FaultEgress || !strings.Contains(err.Error(), reason) {
				t.Errorf("from %s to %s: dialled %v, %v; want %q", start, address, w.dialled, err, reason)
			}
		} else if !slices.Equal(w.dialled, strings.Fields(want)) {
			t.Errorf("from %s to %s: dialled %v, %v; want %s", start, address, w.dialled, err, want)
		}
	}
}

func TestTheStartFixesTheClass(t *testing.T) {
	w := newWorld()
	public := map[string]string{
		"https://public.test": "203.0.113.1:443", "http://mixed.test": "203.0.113.2:80",
		"http://private.test": "!private address", "http://10.1": "!private address",
		"http://loop.test": "!loopback", "http://mapped.test": "!loopback", "http://a.localhost": "!loopback", "http://0": "!loopback",
	}
	w.expect(t, "https://public.test", Config{}, public)
	w.expect(t, "https://mixed.test", Config{}, public)
	w.expect(t, "https://private.test", Config{}, map[string]string{
		"http://private.test": "10.0.0.1:80", "http://public.test": "203.0.113.1:80", "http://localhost": "!loopback",
	})
	w.expect(t, "http://localhost:3000", Config{}, map[string]string{
		"http://localhost:3000": "127.0.0.1:3000 [::1]:3000", "http://private.test": "10.0.0.1:80", "http://public.test": "203.0.113.1:80",
	})
}

func TestANameThatMovesInwardIsRefused(t *testing.T) {
	w := newWorld()
	d, err := w.start(t, "https://public.test", Config{})
	if err != nil {
		t.Fatal(err)
	}
	w.names["public.test"] = "127.0.0.1"
	clear(d.known)
	if _, _, err := d.dial(t.Context(), wire.Destination{Origin: d.config.Start}); wire.KindOf(err) != wire.FaultEgress || len(w.dialled) > 0 {
		t.Errorf("dialled %v, %v", w.dialled, err)
	}
}

func TestWhatIsNeverReachable(t *testing.T) {
	release := Reserve(&net.TCPAddr{IP: net.IPv4zero, Port: 7070})
	config := Config{
		Settings: settings.Settings{CDPURL: "ws://127.0.0.1:9222/devtools/browser/1"},
		Never:    []string{"tcp://docker.test:4243", "unix:///var/run/docker.sock"},
		Egress:   egress.Rules{Allow: []string{"cloud.test", "localhost", "docker.test"}},
	}
	cases := map[string]string{"http://localhost:9223": "127.0.0.1:9223 [::1]:9223", "http://private.test:9222": "10.0.0.1:9222", "http://public.test:2375": "203.0.113.1:2375"}
	for address := range strings.FieldsSeq(`cloud.test 169.254.169.254 2852039166 [::ffff:a9fe:a9fe] [64:ff9b::a9fe:a9fe] [fd00:ec2::254] metadata.google.internal.
		localhost:9222 localhost.:9222 127.1:9222 127.0.0.2:9222 [::1]:9222 0.0.0.0:9222 loop.test:9222 mapped.test:9222
		docker.test:4243 alias.test:4243 10.0.0.9:4243 localhost:2375 private.test:2376 localhost:7070`) {
		cases["http://"+address] = "!never reachable"
	}
	w := newWorld()
	w.expect(t, "http://localhost:3000", config, cases)
	release()
	w.expect(t, "http://localhost:3000", config, map[string]string{"http://127.0.0.1:7070": "127.0.0.1:7070"})
}

func TestAProfilesEgressHoldsOnTheHostToo(t *testing.T) {
	newWorld().expect(t, "https://public.test", Config{Egress: egress.Rules{
		Allow: []string{"private.test:8443", "alias.test"}, Deny: []string{"10.0.0.9"}, Only: []weburl.Origin{origin(t, "https://public.test")},
	}}, map[string]string{
		"https://private.test:8443": "10.0.0.1:8443", "https://private.test": "!does not list", "https://alias.test": "!egress.deny",
	})
}

func TestAStartThatCannotWork(t *testing.T) {
	remote := Config{Egress: egress.Rules{PublicStart: true}}
	for _, c := range []struct {
		start  string
		config Config
		want   string
	}{
		{"http://missing.test", Config{}, "unknown host missing.test"},
		{"http://cloud.test", Config{}, "never reachable"},
		{"http://127.1:9222", Config{Settings: settings.Settings{CDPURL: "http://localhost:9222"}}, "never reachable"},
		{"http://private.test", remote, "THESEUS_START_ALLOW"},
		{"http://localhost", remote, "THESEUS_START_ALLOW"},
		{"http://localhost", Config{Settings: settings.Settings{CAFile: "dialer.go"}}, "no PEM certificate"},
	} {
		if _, err := newWorld().start(t, c.start, c.config); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.start, err, c.want)
		}
	}
}

func TestBehindAProxyNamesAndLiteralsAreJudged(t *testing.T) {
	config := Config{Settings: settings.Settings{HTTPProxy: "private.test:3128", HTTPSProxy: "socks5://loop.test", NoProxy: "public.test,alias.test"}}
	newWorld().expect(t, "https://only-the-proxy-knows.test", config, map[string]string{
		"http://other.test": "10.0.0.1:3128", "https://other.test": "127.0.0.1:1080", "http://public.test": "203.0.113.1:80",
		"http://10.0.0.5": "!private", "http://alias.test": "!private", "http://localhost": "!loopback", "http://metadata.goog": "!never reachable",
	})
}
