package redact

import "testing"

func TestTypedTextIsFoundInItsSlug(t *testing.T) {
	var known Known
	known.Add("Zoë Müller")
	if got, want := known.remove("/people/zoe-muller/edit"), "/people/"+Placeholder(1)+"/edit"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
