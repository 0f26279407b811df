package briefing

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/settings"
	"github.com/theseus/theseus/profiles"
)

func TestTheBriefingSaysWhatIsSent(t *testing.T) {
	const held = "Writes are held: they are recorded and not sent, and their answers are faked."
	allowSearch := settings.Settings{WriteAllow: []string{"**/search"}}
	shop := []weburl.Origin{{Scheme: "https", Host: "shop.test", Port: 443}}
	for _, c := range []struct {
		plan profiles.Plan
		env  settings.Settings
		want string
	}{
		{profiles.Plan{}, settings.Settings{}, held},
		{profiles.Plan{}, allowSearch, held + " THESEUS_WRITE_ALLOW sends those to **/search."},
		{
			profiles.Plan{
				Policy:    policy.Policy{Sealed: true},
				Overruled: []profiles.Overruled{{Rule: profiles.WriteAllow, By: profiles.ReadOnly}},
			},
			allowSearch, held + " A read-only session wins over THESEUS_WRITE_ALLOW.",
		},
		{
			profiles.Plan{Policy: policy.Policy{Live: true}}, settings.Settings{AllowWrites: true},
			"Writes are LIVE (THESEUS_ALLOW_WRITES): actions really happen.",
		},
		{
			profiles.Plan{Policy: policy.Policy{LiveOrigins: shop}}, settings.Settings{},
			"Writes to https://shop.test are LIVE: actions there really happen. Writes elsewhere are held.",
		},
	} {
		if got := strings.Join(Lines(c.plan, c.env), " "); got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}

func TestTheBriefingStaysShort(t *testing.T) {
	long := []string{"a" + strings.Repeat("é", 9000)}
	plan := profiles.Plan{Profile: &profiles.Applied{File: "p.yaml", Changes: long}}
	for i := range 100 {
		plan.Ignored = append(plan.Ignored, profiles.Ignored{File: fmt.Sprint(i, ".yaml"), Reason: "a typo"})
	}
	text := strings.Join(Lines(plan, settings.Settings{}), "\n")
	if len(text) > 2000 || !utf8.ValidString(text) || !strings.Contains(text, "95 more") {
		t.Errorf("got %s", text)
	}
}
