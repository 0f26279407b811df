package redact

import (
	"encoding/base64"
	"encoding/hex"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/theseus/theseus/internal/seeded"
)

func TestURL(t *testing.T) {
	for in, want := range map[string]string{
		"https://ada:hunter2@shop.example/a":            "https://shop.example/a",
		"https://ada:p@ss@shop.example/@ada":            "https://shop.example/@ada",
		`HTTP:\\ada:pw@shop.example`:                    `HTTP:\\shop.example`,
		"//ada:pw@shop.example":                         "//shop.example",
		"wss://ada:pw@shop.example":                     "wss://shop.example",
		"/cb?code=abc&page=2":                           "/cb?code=REDACTED&page=2",
		"/cb#access_token=abc&type=x":                   "/cb#access_token=REDACTED&type=x",
		"/#/reset?apiKey=abc":                           "/#/reset?apiKey=REDACTED",
		"/?%74oken=abc;user%5Bpass%5D=x":                "/?%74oken=REDACTED;user%5Bpass%5D=REDACTED",
		"/a;jsessionid=abc/b":                           "/a;jsessionid=REDACTED/b",
		"/?r=550e8400-e29b-41d4-a716-446655440000":      "/?r=REDACTED",
		"/?9f86d081884c7d659a2f#eyJhbGciOiJIUzI1NiJ9.x": "/?REDACTED#REDACTED",
		"/in?next=%2Fcb%3Ftoken%3Dabc":                  "/in?next=%2Fcb%3Ftoken%3DREDACTED",
		"data:text/html,hello":                          "data:REDACTED",
	} {
		if got := URL(in); got != want {
			t.Errorf("URL(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestOrdinaryAddressesStay(t *testing.T) {
	for _, address := range []string{
		"", "/@ada/posts", "https://shop.example/a/b?author=ada&keyword=rope&state=open&token=#section-2",
		"/?q=anchor+rope+12mm&from=2026-12-25&sort=createdAtDescending&id=1234567",
		"/?slug=how-to-tie-a-bowline-in-10-steps&next=%2Fcart%3Fstep%3D2&100%",
		"/?at=2026-12-25T08%3A00%3A00Z&word=internationalisation&mail=ada@shop.example",
	} {
		if got := URL(address); got != address {
			t.Errorf("URL(%q) = %q", address, got)
		}
	}
}

func TestText(t *testing.T) {
	in := "Went to 'https://a:b@x.example/?token=abc'. See [next](/n?sid=1), 1 + 1 = 2?\n" +
		"[6] textbox 'PIN' value='42' required"
	want := "Went to 'https://x.example/?token=REDACTED'. See [next](/n?sid=REDACTED), 1 + 1 = 2?\n" +
		"[6] textbox 'PIN' value='…' required"
	if got := Text(in); got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestRandomTokensAreRecognised(t *testing.T) {
	source := rand.NewChaCha8([32]byte{1})
	for _, encode := range []func([]byte) string{
		hex.EncodeToString, base64.RawURLEncoding.EncodeToString, base64.StdEncoding.EncodeToString,
	} {
		const tries = 2000
		missed := 0
		for range tries {
			token := make([]byte, 24)
			_, _ = source.Read(token)
			if URL("/?v="+url.QueryEscape(encode(token))) != "/?v=REDACTED" {
				missed++
			}
		}
		if missed > tries/200 {
			t.Errorf("%d of %d tokens like %s were kept", missed, tries, encode([]byte("an example")))
		}
	}
}

func TestCredentialsNeverSurvive(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		secret := "zq" + rapid.StringN(0, 20, -1).Draw(t, "secret") + "qz"
		name := rapid.SampledFrom([]string{"code", "Token", "session_id", "user[password]", "X-Amz-Signature",
			"_wpnonce"}).Draw(t, "name")
		pair := url.QueryEscape(name) + "=" + url.QueryEscape(secret)
		address := rapid.SampledFrom([]string{
			"https://" + url.UserPassword("ada", secret).String() + "@shop.example/",
			"https://shop.example/?a=1&" + pair + "&b=2",
			"https://shop.example/#" + pair,
			"/in?next=" + url.QueryEscape("/cb?"+pair),
		}).Draw(t, "address")
		for _, got := range []string{URL(address), Text("it went to (" + address + ") and back")} {
			if strings.Contains(got, "zq") || strings.Contains(got, "qz") {
				t.Fatalf("%q kept its secret: %q", address, got)
			}
		}
	})
}

func TestTypedValuesAreRemoved(t *testing.T) {
	var typed Known
	for _, value := range []string{"Ada", "O'Neil  Street", "true", "7", "the quick brown fox jumps over the dog",
		"typed", "山田"} {
		typed.Add(value)
	}
	for in, want := range map[string]string{
		"Hello ADA, buy an adapter":            "Hello {{typed:1}}, buy an adapter",
		`'O\'Neil Street' did not stick`:       "'{{typed:2}}' did not stick",
		"it is true that 7 is odd":             "it is true that 7 is odd",
		"shows: the quick brown fox ju…":       "shows: {{typed}}…",
		"at http://ada/ada?q=o%27neil+street.": "at http://{{typed:1}}/{{typed:1}}?q={{typed:2}}.",
		"こんにちは山田さん":                            "こんにちは{{typed:7}}さん",
	} {
		if got := typed.Text(in); got != want {
			t.Errorf("Text(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestTypedValuesNeverSurvive(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		value := "zq" + rapid.StringN(2, 40, -1).Draw(t, "value") + "qz"
		var typed Known
		typed.Add(value)
		for _, got := range []string{
			typed.Text("could not type " + value + " here"),
			typed.URL("https://shop.example/find?q=" + url.QueryEscape(value)),
			typed.URL("https://shop.example/find/" + url.PathEscape(value)),
		} {
			if strings.Contains(got, "zq") || strings.Contains(got, "qz") {
				t.Fatalf("%q survived in %q", value, got)
			}
		}
	})
}

func TestATypedValueThatLooksLikeAnAddressGoesWhole(t *testing.T) {
	const password = "zq?key=1&b=qz"
	var typed Known
	typed.Add(password)
	if got := typed.Text("it holds " + password + " now"); got != "it holds {{typed:1}} now" {
		t.Errorf("got %q", got)
	}
}

func FuzzRedact(f *testing.F) {
	f.Add("https://a:b@c/d;e=f?token=g&next=%2Fh%3Fi#j", "typed value")
	f.Add("value='x' İstanbul \xff", "İs")
	f.Fuzz(func(t *testing.T, text, value string) {
		var typed Known
		typed.Add(value)
		got := typed.Text(text) + typed.URL(text)
		if utf8.ValidString(text) && !utf8.ValidString(got) {
			t.Errorf("%q became invalid UTF-8: %q", text, got)
		}
		if parsed, err := url.Parse(URL("https://" + text)); err == nil && parsed.User != nil {
			t.Errorf("%q kept its user", text)
		}
	})
}

func TestATypedValueIsRemovedHoweverItIsGrouped(t *testing.T) {
	var typed Known
	for _, value := range []string{"4000056655665556", "GB82 WEST 1234", "5550100123", "My Private Plan"} {
		typed.Add(value)
	}
	for in, want := range map[string]string{
		"Card 4000 0566 5566 5556 ":              "Card {{typed:1}} ",
		"4000-0566\u00a05566\n5556, ending 5556": "{{typed:1}}, ending 5556",
		"gb82west1234 or 555.010.0123":           "{{typed:2}} or {{typed:3}}",
		"PUT shop.example/tags/my-private-plan":  "PUT shop.example/tags/{{typed:4}}",
		"my private, planet; 95 550 100 123":     "my private, planet; 95 550 100 123",
	} {
		if got := typed.Text(in); got != want {
			t.Errorf("Text(%q) = %q, want %q", in, got, want)
		}
	}
}
