package flow

import "testing"

func TestTheOriginBecomesAVariable(t *testing.T) {
	const start = "https://ada:pw@shop.test:8443/cart?a=1"
	var f Flow
	if template, rest := f.DeclareOrigin(start); template+rest != "${FLOW_BASE_URL}/cart?a=1" || *f.Variables[0].Default != "https://shop.test:8443" {
		t.Errorf("got %s%s with %s", template, rest, *f.Variables[0].Default)
	}
	for address, want := range map[string]string{
		"https://shop.test:8443":             "/",
		"https://shop.test:8443/":            "/",
		"https://shop.test:8443/help/":       "/help/",
		"https://shop.test:8443//other.test": "https://shop.test:8443//other.test",
		"https://shop.test:84430/":           "https://shop.test:84430/",
		"help":                               "help",
	} {
		if got := Relative(address, start); got != want {
			t.Errorf("%s: got %s, want %s", address, got, want)
		}
	}
}
