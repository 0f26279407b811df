package login

import (
	"testing"

	"github.com/theseus/theseus/internal/wire"
)

func TestSentTo(t *testing.T) {
	for _, c := range []struct {
		origin string
		cookie wire.Cookie
		want   bool
	}{
		{"https://app.example.com", wire.Cookie{Domain: "app.example.com", Path: "/admin"}, true},
		{"https://app.example.com", wire.Cookie{Domain: ".example.com"}, true},
		{"https://example.com", wire.Cookie{Domain: ".example.com"}, true},
		{"https://app.example.com", wire.Cookie{Domain: "example.com"}, false},
		{"https://app.example.com", wire.Cookie{Domain: "mail.example.com"}, false},
		{"https://notexample.com", wire.Cookie{Domain: ".example.com"}, false},
		{"http://example.com", wire.Cookie{Domain: "example.com", Secure: true}, false},
		{"http://localhost:3000", wire.Cookie{Domain: "localhost", Secure: true}, true},
		{"http://[::1]:3000", wire.Cookie{Domain: "[::1]"}, true},
		{"http://10.0.0.1", wire.Cookie{Domain: ".0.0.1"}, false},
		{"https://app.example.com", wire.Cookie{Domain: "app.example.com", Partition: "https://example.com"}, true},
		{"https://app.example.com", wire.Cookie{Domain: "app.example.com", Partition: "https://example.org"}, false},
		{"http://127.0.0.1:3000", wire.Cookie{Domain: "127.0.0.1", Name: ViewCookie}, false},
	} {
		if got := sentTo(c.cookie, c.origin); got != c.want {
			t.Errorf("sentTo(%+v, %s) = %v", c.cookie, c.origin, got)
		}
	}
}

func TestPartOfKeepsOneSite(t *testing.T) {
	part := partOf(wire.Login{
		Cookies: []wire.Cookie{
			{Name: "kept", Domain: "api.shop.co.uk"},
			{Name: "kept", Domain: ".shop.co.uk"},
			{Name: "kept", Domain: "chat.example.com", Partition: "https://shop.co.uk"},
			{Name: "other", Domain: "bank.co.uk"},
			{Name: "other", Domain: "shop.co.uk", Partition: "https://example.com"},
		},
		Origins: []wire.Storage{{Origin: "https://bank.co.uk"}, {Origin: "https://id.shop.co.uk"}},
	}, "https://www.shop.co.uk")
	if len(part.Cookies) != 3 || len(part.Origins) != 1 || part.Origins[0].Origin != "https://id.shop.co.uk" {
		t.Fatalf("got %+v", part)
	}
	for _, cookie := range part.Cookies {
		if cookie.Name != "kept" {
			t.Errorf("kept %+v", cookie)
		}
	}
}
