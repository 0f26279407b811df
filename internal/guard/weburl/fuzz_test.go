package weburl

import (
	"net/url"
	"testing"
)

func FuzzOrigin(f *testing.F) {
	for _, seed := range []string{
		site, "http://u:p@0x7f.1:80/a?b#c", "http://[::ffff:1.2.3.4]", `https://bücher.test\x`, "http://xn--a.%41",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, address string) {
		origin, err := OriginOf(address)
		if err != nil {
			return
		}
		if again, err := OriginOf(origin.String()); again != origin {
			t.Fatalf("%v reads back as %v, %v", origin, again, err)
		}
		if u, err := url.Parse(origin.String()); err != nil || u.Hostname() != origin.Host {
			t.Fatalf("net/url reads %v as %v, %v", origin, u, err)
		}
	})
}
