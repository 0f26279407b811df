package verdict

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/traffic"
	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/run/record"
)

func valuesOf(pairs ...string) *traffic.Values {
	values := &traffic.Values{URL: "https://shop.test/issues/2/title"}
	for _, pair := range pairs {
		name, text, _ := strings.Cut(pair, "=")
		values.Fields = append(values.Fields, traffic.Field{Name: name, Text: text})
	}
	return values
}

func TestAnExpectedWriteIsComparedWithARequest(t *testing.T) {
	request := post("/issues/:param/title", policy.OnAction)
	request.Action, request.ActionField, request.Operation = "save", "do", "issue-set"
	values := valuesOf("title=zqTypo ", "body=one\r\ntwo", "issue[qty]=10", "variables.input.tags.1=red", "to[]=a",
		"to[]=b")
	type texts = map[string]string
	for _, c := range []struct {
		expected ExpectedWrite
		// why is "" for a match, and "-" where nothing comes near.
		field, why string
	}{
		{ExpectedWrite{Path: "/issues/*/title/", Host: "Shop.test", Action: "save", Operation: "issue-set"}, "", ""},
		{ExpectedWrite{Path: "/issues/2/title"}, "", ""},
		{ExpectedWrite{Path: "/issues/:id/**", Fields: []string{"title"}}, "", ""},
		{ExpectedWrite{Path: "/**", Values: texts{"title": "zqTypo", "body": "one\ntwo", "issue.qty": "10"}}, "", ""},
		{ExpectedWrite{Path: "/**", Values: texts{"input.tags": "red", "to": "b", "issue[qty]": "10"}}, "", ""},
		{ExpectedWrite{Path: "/issues/3/title"}, "", "-"},
		{ExpectedWrite{Path: "/issues/*"}, "", "-"},
		{ExpectedWrite{Path: "/**", Host: "other.test"}, "", "-"},
		{ExpectedWrite{Path: "/**", Method: "PUT"}, "", "another method"},
		{ExpectedWrite{Path: "/**", Action: "delete"}, "", "another action"},
		{ExpectedWrite{Path: "/**", Operation: "issue-get"}, "", "another operation"},
		{ExpectedWrite{Path: "/**", Fields: []string{"owner"}}, "owner", "no field owner"},
		{ExpectedWrite{Path: "/**", Values: texts{"owner": ""}}, "owner", "no field owner"},
		{ExpectedWrite{Path: "/**", Values: texts{"issue.qty": "1"}}, "issue.qty", "another value in its field issue.qty"},
		{ExpectedWrite{Path: "/**", Values: texts{"title": "zqtypo"}}, "title", "another value in its field title"},
	} {
		if c.expected.Method == "" {
			c.expected.Method = "POST"
		}
		j := newJudge(t, nil, c.expected)
		j.SeeWrite(request, values)
		missing := j.Missing()
		if len(missing) == 0 {
			if c.why != "" {
				t.Errorf("%+v matched", c.expected)
			}
			continue
		}
		got := missing[0]
		explained := c.why == "-" && got.Why == "" || c.why != "" && strings.Contains(got.Why, c.why)
		if !explained || got.Field != c.field || strings.Contains(j.Assess(outline.Sight{}).Miss(), "zq") {
			t.Errorf("%+v: %+v", c.expected, got)
		}
	}
}

func TestAnExpectedWriteMustBeAnActionsDoing(t *testing.T) {
	for _, c := range []struct {
		name    string
		timings []policy.Timing
		met     bool
	}{
		{"on a click", []policy.Timing{policy.OnAction}, true},
		{"some seconds after one", []policy.Timing{policy.Late}, true},
		{"at the start", []policy.Timing{policy.Unprompted}, false},
		{"as the next page loads", []policy.Timing{policy.OnLoad}, false},
		{"on a timer that outlasts a click", []policy.Timing{policy.Unprompted, policy.Late}, false},
		{"at the start and on a click", []policy.Timing{policy.Unprompted, policy.OnAction}, true},
	} {
		j := newJudge(t, nil, ExpectedWrite{Method: "POST", Path: "/cart"})
		for _, timing := range c.timings {
			j.SeeWrite(post("/cart", timing), valuesOf("sku=7"))
		}
		if v := j.Assess(outline.Sight{}); v.Met != c.met || !v.Met && !strings.Contains(v.Miss(), "by itself") {
			t.Errorf("%s: %+v", c.name, v)
		}
	}
}

func TestOneRequestAnswersForOneExpectedWrite(t *testing.T) {
	broad, narrow := ExpectedWrite{Method: "POST", Path: "/**"}, ExpectedWrite{Method: "POST", Path: "/cart"}
	j := newJudge(t, nil, broad, narrow)
	j.SeeWrite(post("/cart", policy.OnAction), nil)
	if missing := j.Missing(); len(missing) != 1 {
		t.Errorf("after one request: %+v", missing)
	}
	j.SeeWrite(post("/orders", policy.OnAction), nil)
	if missing := j.Missing(); len(missing) != 0 {
		t.Errorf("after both: %+v", missing)
	}
}

func TestExpectedWritesAreReadFromJSON(t *testing.T) {
	var got []ExpectedWrite
	input := `["post /a", {"method": "PUT", "path": "/b", "values": {"qty": 3, "gift": true, "note": "x"}}]`
	want := []ExpectedWrite{
		{Method: "POST", Path: "/a"},
		{Method: "PUT", Path: "/b", Values: map[string]string{"qty": "3", "gift": "true", "note": "x"}},
	}
	if err := json.Unmarshal([]byte(input), &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}

	tooLong := strings.Repeat("x", maxValueLength+1)
	for input, want := range map[string]string{
		`"/orders"`:                      "needs a method",
		`"POST /orders?x=1"`:             "no query",
		`{"method": "POST", "url": "/"}`: `unknown field "url"`,
		`{"method": "POST", "path": "/", "host": "https://a.test"}`:           "host is a name",
		`{"method": "POST", "path": "/", "values": {"a": {"b": 1}}}`:          "with dots",
		`{"method": "POST", "path": "/", "values": {"a": "` + tooLong + `"}}`: "over the limit",
	} {
		var entry ExpectedWrite
		err := json.Unmarshal([]byte(input), &entry)
		if err == nil {
			_, err = New(nil, []ExpectedWrite{entry})
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %q", input, err, want)
		}
	}
}

func TestAFieldIsFoundInsideItsProtocolsEnvelope(t *testing.T) {
	for field, why := range map[string]string{
		"0.json.title": "", "json.title": "", "1.variables.title": "", "params.title": "", "0.title": "",
		"issue[title]": "no field title, but has issue.title", "ada@zq.test.title": "no field title)",
	} {
		j := newJudge(t, nil, ExpectedWrite{Method: "POST", Path: "/api", Values: map[string]string{"title": "Typo"}})
		j.SeeWrite(post("/api", policy.OnAction), valuesOf(field+"=Typo"))
		if v := j.Assess(outline.Sight{}); v.Met != (why == "") || !strings.Contains(v.Miss(), why) {
			t.Errorf("%s: %s", field, v.Miss())
		}
	}
}

func TestAFormsOwnWordForItsMethodCounts(t *testing.T) {
	for method, met := range map[string]bool{"PATCH": true, "POST": true, "DELETE": false} {
		j := newJudge(t, nil, ExpectedWrite{Method: method, Path: "/posts"})
		j.SeeWrite(post("/posts", policy.OnAction), valuesOf("_method=patch"))
		if j.Assess(outline.Sight{}).Met != met {
			t.Errorf("%s: met is %v", method, !met)
		}
	}
}

func TestAPassOnALateWriteSaysThatATimerMayHaveSentIt(t *testing.T) {
	for timing, warned := range map[policy.Timing]bool{policy.Late: true, policy.OnAction: false} {
		j := newJudge(t, nil, ExpectedWrite{Method: "POST", Path: "/doc"})
		j.SeeWrite(post("/doc", timing), valuesOf())
		v := j.Assess(outline.Sight{})
		var summary record.Summary
		v.Record(&summary)
		said := strings.Contains(strings.Join(v.Lines(), " "), "a timer of the page")
		if !v.Met || said != warned || (len(summary.Notes) == 1) != warned {
			t.Errorf("%s: %v", timing, v.Lines())
		}
	}
}
