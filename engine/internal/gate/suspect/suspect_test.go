package suspect

import (
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
)

const site = "https://mail.test"

// A visit is a watcher and the paths that it has accused.
type visit struct {
	Watcher
	accused []string
}

func (v *visit) get(path, referer string, status int, header http.Header, body string) {
	address, _ := url.Parse(site + path)
	get := GET{URL: address, Referer: referer, Document: !strings.HasPrefix(path, "/api/"), Prompted: true}
	get.Accuse = func(string) { v.accused = append(v.accused, path) }
	response := &http.Response{StatusCode: status, Header: header, Body: io.NopCloser(strings.NewReader(body)), ContentLength: -1}
	v.Observe(get, response)
	_, _ = io.Copy(io.Discard, response.Body)
}

func (v *visit) page(path, body string) {
	v.get(path, "", http.StatusOK, http.Header{"Content-Type": {"text/html"}}, body)
}

func TestARedirectBackToAChangedPageIsSuspected(t *testing.T) {
	const before = `<p>ann: on, at 10:15:02 in 0.0312 s <a href="flip?id=1">YES</a> <a href="/x?t=0123456789abcdef">x</a>`
	changed := strings.Replace(before, "on,", "off,", 1)
	noisy := strings.NewReplacer("15:02", "15:09", "0312", "0411", "0123456789", "9876543210").Replace(before)
	for name, row := range map[string]struct {
		hops      []string
		status    int
		referer   string
		after     string
		suspected bool
	}{
		"by its link":         {[]string{"/flip?id=1", "/users"}, 302, "", changed, true},
		"by its referrer":     {[]string{"/users/1/star", "/users"}, 303, site + "/users", changed, true},
		"with a notice":       {[]string{"/flip?id=1", "/users?msg=3"}, 302, "", changed, true},
		"through another hop": {[]string{"/flip?id=1", "/back", "/users"}, 302, "", changed, true},
		"at its own address":  {[]string{"/users?up=1", "/users"}, 302, site + "/users", changed, true},
		"only an icon":        {[]string{"/flip?id=1", "/users"}, 302, "", strings.Replace(before, "<p>", "<p class=off>", 1), true},

		"with a status":   {[]string{"/flip?id=1", "/users?status=ok&page=1"}, 302, "", changed, true},
		"among the users": {[]string{"/auth/users/1/star", "/users"}, 302, site + "/users", changed, true},

		"an alias and a counter": {[]string{"/dashboard", "/users"}, 302, site + "/users", strings.Replace(before, "id=1", "id=5", 1), false},
		"the same page":          {[]string{"/flip?id=1", "/users"}, 302, "", before, false},
		"clocks and tokens":      {[]string{"/flip?id=1", "/users"}, 302, "", noisy, false},
		"a link of elsewhere":    {[]string{"/flip?id=2", "/users"}, 302, "", changed, false},
		"another page of it":     {[]string{"/flip?id=1", "/users?page=2"}, 302, "", changed, false},
		"moved for good":         {[]string{"/people", "/users"}, 301, site + "/users", changed, false},
		"the first page":         {[]string{"/index.php", "/users"}, 302, site + "/users", changed, false},
		"a slash":                {[]string{"/Users/?utm_source=a", "/users"}, 302, site + "/users", changed, false},
		"a sign-on's return":     {[]string{"/cb?code=a&state=b", "/users"}, 302, site + "/users", changed, false},
		"through a sign-in":      {[]string{"/flip?id=1", "/sign-in", "/users"}, 302, "", changed, false},
	} {
		var v visit
		v.page("/users", before)
		for i, hop := range row.hops[:len(row.hops)-1] {
			v.get(hop, row.referer, row.status, http.Header{"Location": {row.hops[i+1] + "#top"}}, "")
		}
		v.page(row.hops[len(row.hops)-1], row.after)
		if row.suspected != (len(v.accused) > 0) || row.suspected && v.accused[0] != row.hops[0] {
			t.Errorf("%s: accused %v", name, v.accused)
		}
	}
}

func TestASmallPageMayStandInForARedirectOrAReceipt(t *testing.T) {
	for interim, suspected := range map[string]bool{
		`<script>window.location.href = '/users'</script>`:        true,
		`<meta http-equiv="refresh" content="0; URL=/users">Wait`: true,
		`Refresh`: true,
		`<p>Record deleted successfully. <a href=/users>Back</a>`:  true,
		`<p>Ann <button onclick="location='/users'">Back</button>`: false,
		`<p>Mail has been flowing since May`:                       false,
	} {
		var v visit
		v.page("/users", "on")
		header := http.Header{"Content-Type": {"text/html"}}
		if interim == "Refresh" {
			header.Set("Refresh", "0;url=/users")
		}
		v.get("/flip?id=1", site+"/users", http.StatusOK, header, interim)
		v.page("/users", "off")
		if suspected != (len(v.accused) > 0) {
			t.Errorf("%s: accused %v", interim, v.accused)
		}
	}
}

func TestAChangeAfterASentWriteIsNoSign(t *testing.T) {
	var v visit
	v.page("/users", "one")
	v.Forget()
	v.get("/done?id=1", site+"/users", http.StatusFound, http.Header{"Location": {"/users"}}, "")
	v.page("/users", "two")
	if len(v.accused) > 0 {
		t.Errorf("accused %v", v.accused)
	}
}

func TestAReceiptIsSuspectedAndDataIsNot(t *testing.T) {
	asJSON := http.Header{"Content-Type": {"application/json"}}
	for body, suspected := range map[string]bool{
		`{"success":true,"message":"Rule deleted"}`: true,
		`{"deleted":true}`:                          true,
		`{"ok":true}`:                               false,
		`{"status":"archived"}`:                     false,
		`{"id":3,"deleted":true}`:                   false,
		`{"message":"Nothing was saved"}`:           false,
		`["deleted"]`:                               false,
	} {
		var v visit
		v.get("/api/rule?id=3", "", http.StatusOK, asJSON, body)
		if suspected != (len(v.accused) > 0) {
			t.Errorf("%s: accused %v", body, v.accused)
		}
	}
	var v visit
	v.get("/api/share?id=3", "", http.StatusCreated, asJSON, "{}")
	v.get("/api/news", "", http.StatusNoContent, nil, "")
	v.get("/star?id=3", "", http.StatusNoContent, nil, "")
	if got := strings.Join(v.accused, " "); got != "/api/share?id=3 /star?id=3" {
		t.Errorf("accused %s", got)
	}
}
