package redact

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestTokensInPathsAreRemoved(t *testing.T) {
	const token = "9fKq2LxT7vBn4RzW8cYd"
	for in, want := range map[string]string{
		"https://shop.example/invite/" + token + "?a=1":          "https://shop.example/invite/REDACTED?a=1",
		"/s/" + token + "/edit":                                  "/s/REDACTED/edit",
		"/calendar/" + token + ".ics":                            "/calendar/REDACTED.ics",
		"/join/aB3xK9q":                                          "/join/REDACTED",
		"/s/aB3dE9fGh2":                                          "/s/REDACTED",
		"/join/ABCD-EFGH-1234":                                   "/join/REDACTED",
		"/verify/483920":                                         "/verify/REDACTED",
		"/invite/qwhzkxmvbtrp":                                   "/invite/REDACTED",
		"/invite/K7QD-92MX-PL4B":                                 "/invite/REDACTED",
		"/reset/MQ/c3k2lp-0a1b2c3d4e5f60718293a4b5c6d7e8f9/":     "/reset/MQ/REDACTED/",
		"/invites/550e8400-e29b-41d4-a716-446655440000":          "/invites/REDACTED",
		"/d/550e8400-e29b-41d4-a716-446655440000":                "/d/REDACTED",
		"/go/eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl":  "/go/REDACTED",
		"/api/sk_live_" + token:                                  "/api/REDACTED",
		"/bot123456:AAHdqTcvCH1vGWJxfSeofSAs0K5PALDsaw/getMe":    "/REDACTED/getMe",
		"/e/q83vEjRWeJCrze8SNFZ4kA%3D%3D":                        "/e/REDACTED",
		"/#/join/aB3xK9q":                                        "/#/join/REDACTED",
		"/in?next=%2Fjoin%2FaB3xK9q":                             "/in?next=%2Fjoin%2FREDACTED",
		"/in?next=https%3A%2F%2Fshop.example%2Fjoin%2FaB3xK9q&a": "/in?next=https%3A%2F%2Fshop.example%2Fjoin%2FREDACTED&a",
	} {
		if got := URL(in); got != want || URL(got) != want {
			t.Errorf("URL(%q) = %q, want %q", in, got, want)
		}
		if got := Text("see '" + in + "', or (" + in + ")."); got != "see '"+want+"', or ("+want+")." {
			t.Errorf("in text, %q became %q", in, got)
		}
	}
}

func TestOrdinaryPathsStay(t *testing.T) {
	for path := range strings.FieldsSeq(`
		/rpc/GetList /shop.v1.OrderService/ListOrdersByCustomerId /api/2.0/search /apis/v1beta1/getHTMLPreview
		/orders/1234567 /status/1608432198765432109 /orders/550e8400-e29b-41d4-a716-446655440000 /invites/1234567
		/users/507f1f77bcf86cd799439011/edit /commit/da39a3ee5e6b4b0d3255bfef95601890afd80709 /orders/:param/:id
		/blog/2026/12/25/how-to-tie-a-bowline-in-10-steps /p/iphone-15-pro-max-256gb-a2849-5g-4k-2x-usb3
		/invoices/INV2026122500012345 /p/SKU-1042-XL /r/ProgrammerHumor /u/AdaL /reports/2026-12-25T08:00:00Z /img/IMG_20261225_080000.jpg
		/wiki/Geschwindigkeitsbegrenzung /wiki/List_of_HTTP_status_codes /wiki/%E6%9D%B1%E4%BA%AC%E9%83%BD%E5%BA%81
		/internationalisation /acknowledgments /troubleshooting /subscriptions/notifications /kubernetesworkflows
		/password/confirmation /auth/oauth2/callback /share/annual-report-2026 /login/forgotPassword /invite/accept
		/reset/success /downloads/theseus-1.2.3-linux-amd64.tar.gz /static/main.3f2a9c1b.js /session/verify
		/wp-admin/admin-ajax.php /Account/Login.aspx /js/jquery-3.7.1.min.js /OAuth2AuthorizationService/Get
		/auth/webauthn /auth/github /login/keycloak /confirm/checkout /downloads/windows /preview/workflow
		https://d3k9x2m7q1w8z5v4.example/a 127.0.0.1:41234/api/orders and/or 12/25/2026 screenshots/001.png
		/runs/20261225-090000-000xq7zk/screenshots/001.png /access/20261229-173121-994cetm5/downloads/a.pdf`) {
		if got := URL(path); got != path || Text(path) != path {
			t.Errorf("%q became %q, and in text %q", path, got, Text(path))
		}
	}
}

func TestRandomTokensInPathsAreRecognised(t *testing.T) {
	const lower, upper, digits = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"
	random := rand.New(rand.NewPCG(1, 2))
	for _, tt := range []struct {
		route, alphabet string
		length          int
		// allowed is how many in a thousand may look like words by chance.
		allowed int
	}{
		{"/invite/", digits + "abcdef", 32, 0}, {"/x/", digits + "abcdef", 32, 0}, {"/x/", digits + "abcdef", 16, 50},
		{"/invite/", lower + upper + digits, 20, 0}, {"/x/", lower + upper + digits, 20, 10},
		{"/invite/", lower + upper + digits + "-_", 22, 5}, {"/x/", lower + upper + digits + "-_", 43, 5},
		{"/invite/", upper + "234567", 26, 0}, {"/x/", upper + "234567", 26, 50},
		{"/invite/", lower + digits, 24, 0}, {"/x/", lower + digits, 24, 20},
		{"/invite/", lower, 24, 0}, {"/x/", lower, 24, 100}, {"/x/", lower + upper, 24, 20},
		{"/invite/", lower + upper + digits, 8, 80},
	} {
		missed, kept := 0, ""
		for range 1000 {
			token := make([]byte, tt.length)
			for i := range token {
				token[i] = tt.alphabet[random.IntN(len(tt.alphabet))]
			}
			if URL(tt.route+string(token)) != tt.route+Mark {
				missed++
				kept = string(token)
			}
		}
		if missed > tt.allowed {
			t.Errorf("%d of 1000 tokens such as %s were kept after %s", missed, kept, tt.route)
		}
	}
}
