package e2e

import (
	"slices"
	"testing"

	"github.com/theseus/theseus/e2e/internal/harness"
	"github.com/theseus/theseus/internal/run/record"
)

func TestOnlyVisibleTextMeetsTheCriterion(t *testing.T) {
	t.Parallel()
	other := harness.Serve(t, harness.Routes{"/": "<p>Order\n   <b>pla</b>ced</p>"})
	c, _ := harness.Open(t, harness.Routes{
		"/": `<title>Order placed</title><!-- Order placed -->
			<template>Order placed</template><noscript>Order placed</noscript>
			<p hidden>Order placed</p><p style="visibility:hidden">Order placed</p>
			<div style="opacity:0"><p>Order placed</p></div>
			<p style="position:absolute;left:-9999px">Order placed</p><p style="font-size:0">Order placed</p>
			<p style="height:0;overflow:hidden">Order placed</p><p style="color:transparent">Order placed</p>
			<p style="position:absolute;width:1px;height:1px;overflow:hidden;clip:rect(0,0,0,0)">Order placed</p>
			<details><summary>More</summary>Order placed</details><dialog>Order placed</dialog>
			<iframe hidden srcdoc="Order placed"></iframe><iframe style="visibility:hidden" srcdoc="Order placed"></iframe>`,
		"/fields": `<input aria-label=One value="Order placed"><input aria-label=Two placeholder="Order placed">
			<textarea>Order placed</textarea>
			<div contenteditable>Order placed</div><select><option>Other<option>Order placed</select>
			<button aria-label="Order placed" title="Order placed">Go</button>`,
		"/unseen-frame": `<iframe style="opacity:0" src="` + other.URL + `"></iframe>`,
		"/framed":       `<iframe src="` + other.URL + `"></iframe>`,
	}, "Order placed")
	for _, path := range []string{"/", "/fields", "/unseen-frame"} {
		c.Call("navigate", harness.Args{"url": path})
		if result := c.Try("assert_state", nil); !result.Failed {
			t.Fatalf("%s passed:\n%s", path, result.Text)
		}
	}
	c.Call("navigate", harness.Args{"url": "/framed"})
	c.Call("assert_state", nil)
	if summary := c.End(); summary.Outcome != record.OutcomePassed || len(summary.Caveats) > 0 {
		t.Errorf("summary: %+v", summary)
	}
}

func TestEveryQuotedPhraseMustShow(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{
		"/":    `<p>You're in</p><p>Ada’s basket</p><p>Total: 12&nbsp;EUR</p>`,
		"/all": `<p>You're in</p><p>Ada’s basket</p><p>Total: 12&nbsp;EUR</p><input type=submit value="Pay now">`,
	})
	c := harness.New(t).Connect()
	c.Call("session_start", harness.Args{
		"start_url": site.URL, "success_criterion": `the shop's page shows 'You're in', ‘Ada’s basket’, “Total: 12 EUR” and "Pay now"`,
	})
	c.Fail("assert_state", nil, "Pay now")
	c.Call("navigate", harness.Args{"url": "/all"})
	c.Call("assert_state", nil)
	wantOutcome(t, c.End(), record.OutcomePassed)
}

func TestAbsenceAndAlternativesAreHonouredOrRefused(t *testing.T) {
	t.Parallel()
	site := harness.Serve(t, harness.Routes{
		"/":      `<p>Enter your code`,
		"/wrong": `<p>Signed in<p>Wrong code`,
		"/right": `<p>Signed in`,
	})
	c := harness.New(t).Connect()
	start := func(criterion string) harness.Args {
		return harness.Args{"start_url": site.URL, "success_criterion": criterion}
	}
	c.Fail("session_start", start("the page shows 'Signed in' with no errors"), "unclear")
	c.Call("session_start", start("the page shows 'Welcome' or 'Signed in', and does not show 'Wrong code'"))
	c.Fail("assert_state", nil, "does not show 'Welcome'")
	c.Call("navigate", harness.Args{"url": "/wrong"})
	c.Fail("assert_state", nil, "still shows 'Wrong code'")
	c.Fail("wait_for", harness.Args{"description": "until 'Wrong code' is gone", "ms": 1}, "still shows")
	c.Call("navigate", harness.Args{"url": "/right"})
	c.Call("assert_state", nil)
	wantOutcome(t, c.End(), record.OutcomePassed)
}

func TestOurOwnPageNeverPasses(t *testing.T) {
	t.Parallel()
	c, site := harness.Open(t, harness.Routes{"/": `<form method=post action=/save><button>Save</button></form>`},
		"Blocked by Theseus")
	harness.Match(t, c.Call("submit", nil)+c.Read(), "Blocked by Theseus")
	c.Fail("assert_state", nil, statusLine)
	if summary := c.End(); summary.Outcome != record.OutcomeEnded || slices.Contains(site.Log(), "POST /save") {
		t.Errorf("summary %+v, log %v", summary, site.Log())
	}
}
