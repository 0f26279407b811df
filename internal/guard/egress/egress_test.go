package egress

import (
	"net/netip"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/seeded"
)

func TestAddressClasses(t *testing.T) {
	for want, addresses := range map[AddressClass]string{
		ClassLoopback: "127.0.0.1 127.255.255.255 0.0.0.0 ::1 :: ::ffff:127.0.0.1",
		ClassPrivate: "10.0.0.0 10.255.255.255 172.16.0.0 172.31.255.255 192.168.0.1 100.64.0.0 " +
			"100.127.255.255 100.100.100.201 198.19.0.1 fc00::1 fdff::1 fec0::1",
		ClassForbidden: "169.254.0.0 169.254.169.254 100.100.100.200 168.63.129.16 192.0.0.192 0.0.0.1 " +
			"224.0.0.1 255.255.255.255 " +
			"fe80::1%eth0 febf::1 fd00:ec2::254 fd20:ce::254 ff02::1 ::127.0.0.1 2001::1 64:ff9b:1::1",
		ClassPublic: "1.0.0.0 9.255.255.255 11.0.0.0 126.255.255.255 128.0.0.0 " +
			"172.15.255.255 172.32.0.0 192.169.0.0 100.63.255.255 " +
			"100.128.0.0 169.253.255.255 169.255.0.0 168.63.129.17 192.0.1.0 198.20.0.0 " +
			"223.255.255.255 2001:db8::1 fbff::1",
	} {
		for address := range strings.FieldsSeq(addresses) {
			if got := ClassOf(netip.MustParseAddr(address)); got != want {
				t.Errorf("%s is %v, want %v", address, got, want)
			}
		}
	}
}

func TestWrappingAnAddressKeepsItsClass(t *testing.T) {
	first := rapid.SampledFrom([]byte{0, 8, 10, 100, 127, 169, 172, 192, 224})
	second := rapid.SampledFrom([]byte{0, 16, 64, 168, 254})
	seeded.Check(t, func(t *rapid.T) {
		a, b, c, d := first.Draw(t, "a"), second.Draw(t, "b"), rapid.Byte().Draw(t, "c"), rapid.Byte().Draw(t, "d")
		want := ClassOf(netip.AddrFrom4([4]byte{a, b, c, d}))
		for _, wrapped := range [][16]byte{
			{10: 0xff, 11: 0xff, 12: a, 13: b, 14: c, 15: d},
			{1: 0x64, 2: 0xff, 3: 0x9b, 12: a, 13: b, 14: c, 15: d},
			{0x20, 0x02, a, b, c, d, 15: 1},
		} {
			if addr := netip.AddrFrom16(wrapped); ClassOf(addr) != want {
				t.Fatalf("%v is %v, want %v", addr, ClassOf(addr), want)
			}
		}
	})
}

func TestEgressByName(t *testing.T) {
	const site = "https://shop.test"
	rules := Rules{
		Allow: []string{"*.cdn.test", "API.test:8443", "metadata.goog"},
		Deny:  []string{"ads.cdn.test"},
		Only:  []weburl.Origin{{Scheme: "https", Host: "shop.test", Port: 443}},
	}
	for address, want := range map[string]string{
		site: "", "https://a.b.cdn.test": "", "https://api.test:8443": "",
		"https://cdn.test": "does not list", "https://notcdn.test": "does not list",
		"https://api.test":      "does not list",
		"https://ADS.cdn.test.": "egress.deny", "http://metadata.goog": "never reachable",
		"http://0xa9fea9fe": "never reachable",
	} {
		origin, _ := weburl.OriginOf(address)
		err := rules.CheckName(origin)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", address, err, want)
		}
	}
}
