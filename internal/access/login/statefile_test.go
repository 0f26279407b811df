package login

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/theseus/theseus/internal/wire"
)

func stateFileWith(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "state.json")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func lendFromFile(t *testing.T, path, origin string) Loan {
	t.Helper()
	file, err := OpenFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return lend(t, file, origin)
}

func lend(t *testing.T, source Source, origin string) Loan {
	t.Helper()
	loan, err := source.Lend(t.Context(), origin)
	if err != nil {
		t.Fatal(err)
	}
	return loan
}

func wantText(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q lacks %q", got, part)
		}
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", parts)
	}
	wantText(t, err.Error(), parts...)
	if strings.Contains(err.Error(), "Zq7") {
		t.Errorf("the error quotes its input: %v", err)
	}
}

// The fixture is the output of Playwright 1.64's storageState().
func TestPlaywrightFileLoads(t *testing.T) {
	loan := lendFromFile(t, "testdata/playwright.json", "http://localhost:38471")
	wantText(t, loan.Report, "4 cookies and 1 localStorage item")
	byName := map[string]wire.Cookie{}
	for _, cookie := range loan.Cookies {
		byName[cookie.Name] = cookie
	}
	if sid := byName["sid"]; !sid.HTTPOnly || sid.SameSite != "Strict" || sid.Value != "s-1" {
		t.Errorf("sid = %+v", sid)
	}
	if chip := byName["chip"]; chip.Partition != "http://localhost" || !reflect.DeepEqual(chip.CrossSite, new(false)) {
		t.Errorf("chip = %+v", chip)
	}
	other := lendFromFile(t, "testdata/playwright.json", "https://example.com")
	if !other.Empty() {
		t.Errorf("lent %+v to another site", other)
	}
	wantText(t, other.Report, "holds nothing for https://example.com")
}

func TestBadFilesNameTheCauseOnly(t *testing.T) {
	for content, want := range map[string]string{
		"":                                  "is empty",
		"{\n\"cookies\": Zq7}":              "line 2 is not valid JSON",
		`[{"name":"Zq7"}]`:                  "no storage state",
		`{"Zq7":1}`:                         "no storage state",
		`{"cookies":[{"expires":"Zq7"}]}`:   `"cookies.expires" has a value of the wrong type`,
		`{"cookies":[{"name":"Zq7"}]}`:      `cookie 1 has no "domain"`,
		`{"origins":[{"origin":"Zq7"}]}`:    `entry 1 of "origins"`,
		`{"theseus":{"saved_at":"Zq7"}}`:    `"saved_at" is not a time`,
		`{"theseus":{"format":2}}`:          "upgrade Theseus",
		strings.Repeat("Zq7 ", 4<<20) + " ": "limit of 16 MB",

		`{"cookies":[{"name":"a","domain":"a","sameSite":"Zq7"}]}`: `cookie 1 has a "sameSite"`,
	} {
		_, err := OpenFile(stateFileWith(t, content))
		wantError(t, err, "THESEUS_STORAGE_STATE", want)
	}
	_, err := OpenFile(t.TempDir())
	wantError(t, err, "not a regular file")
}

func TestExpiredLoginSaysHowToRenew(t *testing.T) {
	const old = `{"name":"sid","value":"v","domain":"example.com","expires":86400}`
	loan := lendFromFile(t, stateFileWith(t, "\ufeff"+`{"cookies":[`+old+`]}`), "https://example.com")
	wantText(t, loan.Report, "expired on 1970-01-02", "Sign in again")
	if !loan.Empty() {
		t.Errorf("lent %+v", loan)
	}
	mixed := stateFileWith(t, `{"cookies":[`+old+`,{"name":"a","domain":"example.com"}]}`)
	loan = lendFromFile(t, mixed, "https://example.com")
	wantText(t, loan.Report, ": 1 cookie.", "1 cookie that expired", "Sign in again")
}

func TestACookiesDomainIsReadAsABrowserWould(t *testing.T) {
	path := stateFileWith(t, `{"cookies":[{"name":"a","domain":" .Bücher.example "}]}`)
	cookies := lendFromFile(t, path, "https://shop.xn--bcher-kva.example").Cookies
	if len(cookies) != 1 || cookies[0].Domain != ".xn--bcher-kva.example" {
		t.Errorf("lent %+v", cookies)
	}
}

func FuzzParseState(f *testing.F) {
	f.Add([]byte(`{"cookies":[{"name":"a","domain":"a"}],"origins":[{"origin":"http://a"}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		state, err := parseState(data)
		for _, cookie := range state.Cookies {
			if err == nil && (cookie.Domain == "" || cookie.Path == "") {
				t.Errorf("accepted %+v", cookie)
			}
		}
	})
}

func TestWhatASessionCannotTakeIsNamed(t *testing.T) {
	path := stateFileWith(t, `{"origins":[{"origin":"HTTPS://Example.com:443/",
		"localStorage":[{"name":"a","value":"b"}],
		"sessionStorage":[{"name":"token","value":"Zq7"}],"opfs":[{"path":"a"}]}]}`)
	loan := lendFromFile(t, path, "https://example.com")
	wantText(t, loan.Report, "lacks the sessionStorage of", "private file system")
	if got := loan.Origins[0].Origin; got != "https://example.com" {
		t.Errorf("the origin is %q", got)
	}
}
