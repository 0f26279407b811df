package login

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/settings"
	"github.com/theseus/theseus/internal/wire"
)

func TestFormatOneStillLoads(t *testing.T) {
	loan := lend(t, Store{"testdata/format-1"}, "https://app.example.com")
	wantText(t, loan.Report, "saved for https://app.example.com on 2026-01-02: 1 cookie and 1 localStorage item")
}

func TestSaveListForget(t *testing.T) {
	const origin = "http://[::1]:3000"
	store := Store{filepath.Join(t.TempDir(), "logins")}
	cookie := wire.Cookie{Name: "sid", Value: "v", Domain: "[::1]", Path: "/", Expires: -1, HTTPOnly: true}
	saved := wire.Login{Cookies: []wire.Cookie{cookie}}
	path, err := store.Save(origin, wire.TakenLogin{Login: saved}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]os.FileMode{path: 0o600, store.Dir: 0o700} {
		if info, err := os.Stat(name); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
	if got := lend(t, store, origin).Cookies; !reflect.DeepEqual(got, saved.Cookies) {
		t.Errorf("read back %+v", got)
	}
	if loan := lend(t, store, "http://[::1]:3001"); !loan.Empty() || loan.Report != "" {
		t.Errorf("another origin got %+v", loan)
	}
	if list, err := store.List(); err != nil || len(list) != 1 || list[0].Origin != origin || list[0].Expired {
		t.Errorf("List = %+v, %v", list, err)
	}
	if err := store.Forget(origin); err != nil {
		t.Fatal(err)
	}
	wantError(t, store.Forget(origin), "no login is saved")
}

func TestUnusableSavedLoginsSayHowToRenew(t *testing.T) {
	const origin = "https://example.com"
	store := Store{t.TempDir()}
	expired := wire.Login{Cookies: []wire.Cookie{{Name: "sid", Domain: "example.com", Expires: 1}}}
	path, err := store.Save(origin, wire.TakenLogin{Login: expired}, nil)
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, lend(t, store, origin).Report, "expired", "`theseus login https://example.com`")
	if err := os.WriteFile(path, []byte("Zq7"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err = store.Lend(t.Context(), origin)
	wantError(t, err, "not valid JSON", "`theseus login --forget https://example.com`")
}

func TestOriginsNeverShareAFile(t *testing.T) {
	if store := (Store{}); store.path("http://a_80") == store.path("http://a:80") {
		t.Error("two origins have one file")
	}
}

func TestLenderAsksInOrderAndLendsNothingTwice(t *testing.T) {
	sources := settings.Settings{StorageState: "testdata/playwright.json", LoginsDir: "testdata/format-1"}
	lender, err := NewLender(sources)
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, lend(t, lender, "https://app.example.com").Report, "holds nothing", "Using the login saved")
	wantText(t, lend(t, lender, "http://localhost:38471").Report, "4 cookies")
	for _, origin := range []string{"http://localhost:38471", "http://localhost:9"} {
		if loan := lend(t, lender, origin); !loan.Empty() || loan.Report != "" {
			t.Errorf("%s got %+v", origin, loan)
		}
	}
}

func TestASavedLoginKeepsDatabasesCredentialsAndLosses(t *testing.T) {
	const origin = "https://example.com"
	site, _ := weburl.OriginOf(origin)
	credentials := []wire.Credential{{Origin: site, User: "ada", Password: "Zq7"}}
	taken := wire.TakenLogin{
		Login:  wire.Login{Origins: []wire.Storage{{Origin: origin, Databases: []json.RawMessage{[]byte(`{}`)}}}},
		Losses: []wire.Loss{{Kind: wire.LostDatabase, Name: "mail", Place: origin, Why: "it is large"}},
	}
	store := Store{t.TempDir()}
	path, err := store.Save(origin, taken, credentials)
	if err != nil {
		t.Fatal(err)
	}
	for _, loan := range []Loan{lend(t, store, origin), lendFromFile(t, path, origin)} {
		wantText(t, loan.Report, "1 IndexedDB database and 1 HTTP password",
			`IndexedDB "mail" of `+origin+" (it is large)")
		if !reflect.DeepEqual(loan.Credentials, credentials) || strings.Contains(loan.Report, "Zq7") {
			t.Errorf("lent %+v", loan)
		}
	}
	if loan := lendFromFile(t, path, "https://example.org"); !loan.Empty() || strings.Contains(loan.Report, "mail") {
		t.Errorf("another site got %+v", loan)
	}
	if data, _ := os.ReadFile(path); strings.Contains(string(data), "null") {
		t.Errorf("Playwright would refuse %s", data)
	}
}
