package policy_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/settings"
	"github.com/theseus/theseus/profiles"
)

const advised = "https://advised.test"

// requestIn reads "METHOD /path", and then a "Header:value" and a body, if there are any.
func requestIn(line string) policy.Request {
	method, rest, _ := strings.Cut(line, " ")
	path, body, _ := strings.Cut(rest, " ")
	header := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}
	if strings.HasPrefix(body, "H:") {
		var pair string
		pair, body, _ = strings.Cut(body[len("H:"):], " ")
		name, value, _ := strings.Cut(pair, ":")
		header.Set(name, value)
	}
	if json.Valid([]byte(body)) {
		header.Set("Content-Type", "application/json")
	}
	return policy.Request{Method: method, URL: advised + path, Header: header, Body: []byte(body)}
}

func adviceFor(rules policy.Policy, line string) policy.Advice {
	request := requestIn(line)
	return rules.Advise(request, rules.Judge(request).Finding)
}

// allowing takes an entry the way a user's does: through a profile, and over the link.
func allowing(t *testing.T, entry string) policy.Policy {
	t.Helper()
	dir := t.TempDir()
	text := "origins: [" + advised + "]\nallow:\n  - " + entry + "\n"
	err := errors.Join(os.WriteFile(filepath.Join(dir, "p.yaml"), []byte(text), 0o600), os.Chmod(dir, 0o700))
	if err != nil {
		t.Fatal(err)
	}
	plan, err := profiles.NewPlan(settings.Settings{ProfilesDir: dir}, profiles.Start{URL: advised})
	if err != nil {
		t.Fatal(err)
	}
	var rules policy.Policy
	if encoded, err := json.Marshal(plan.Policy); err != nil || json.Unmarshal(encoded, &rules) != nil {
		t.Fatal(err)
	}
	return rules
}

func TestAdviceOpensWhatWasHeldAndNoMore(t *testing.T) {
	// Each row has the held request, one like it, and then those that must stay held.
	for _, row := range [][]string{
		{`POST /Orders/GetList {"page":1}`, `POST /Orders/GetList {"page":2,"sort":"id"}`,
			`POST /Orders/DeleteAll {"page":1}`, `POST /Users/GetList {}`, `DELETE /Orders/GetList`},
		{`POST /shop.v1.OrderService/ListOrders H:Content-Type:application/proto ` + "\x08\x01",
			`POST /shop.v1.OrderService/ListOrders {}`, `POST /shop.v1.OrderService/CancelOrder {}`},
		{`POST /api/2.0/runs/search {}`, `POST /api/2.0/runs/search {"a":1}`, `POST /api/2.0/runs/delete {}`},
		{`POST /v1/projects/12:search {}`, `POST /v1/projects/13:search {}`, `POST /v1/projects/12:purge {}`},
		{`POST /customers/42`, `POST /customers/43`,
			`DELETE /customers/43`, `POST /customers/purge`, `POST /customers/42 name=x`,
			`POST /customers/42?_method=DELETE`},
		{`POST /customers/42 _method=patch&name=x`, `POST /customers/43 _method=patch&name=y`,
			`POST /customers/42 _method=delete`, `POST /customers/42 name=x`},
		{`POST /rpc {"method":"item-get"}`, `POST /rpc {"method":"item-get","tag":2}`,
			`POST /rpc {"method":"item-rename"}`, `POST /rpc {"method":"item-get","Method":"item-rename"}`},
		{`POST /rpc [{"jsonrpc":"2.0","method":"getA"},{"jsonrpc":"2.0","method":"getB"}]`,
			`POST /rpc [{"jsonrpc":"2.0","method":"getB"}]`,
			`POST /rpc [{"jsonrpc":"2.0","method":"getA"},{"jsonrpc":"2.0","method":"dropB"}]`},
		{`POST /backend.php op=feeds&method=view&id=1`, `POST /backend.php op=feeds&method=view&id=2`,
			`POST /backend.php op=feeds&method=clear`, `POST /backend.php op=prefs&method=view`},
		{`POST /doku.php?do=edit do[preview]=Go&text=a`, `POST /doku.php?do=edit do[preview]=Los&text=b`,
			`POST /doku.php?do=edit do[save]=Go&text=a`, `POST /doku.php do[preview]=Go&do[save]=Go`},
		{`POST /index.php?action=submit text=a&wpDiff=Go`, `POST /index.php?action=submit text=b&wpDiff=Go`,
			`POST /index.php?action=submit text=a&wpSave=Go`, `POST /index.php?action=submit text=a`},
		{`POST /imports {"dryRun":true,"rows":[]}`, `POST /imports {"dryRun":true,"rows":[1]}`,
			`POST /imports {"dryRun":false,"rows":[]}`, `POST /imports {"rows":[]}`},
		{`POST /.well-known/frob ids[]=1&ids[]=2&_=17`, `POST /.well-known/frob ids[]=3&_=18`,
			`POST /.well-known/frob`},
		{`POST /data {"type":"grid","id":1}`, `POST /data {"type":"grid","id":2}`, `POST /data {"type":"drop","id":1}`},
		{`POST /cart H:Next-Action:7f3a9c0d41 []`, `POST /cart H:Next-Action:7f3a9c0d41 [2]`,
			`POST /cart H:Next-Action:00b1 []`, `POST /cart []`},
		{`POST /graphql {"query":"mutation SignIn {a}"}`, `POST /graphql {"query":"mutation SignIn {a b}"}`,
			`POST /graphql {"query":"mutation Pay {a}"}`, `POST /graphql {"query":"mutation {pay}"}`},
		{`GET /index.php?action=purge&id=1`, `GET /index.php?id=2&action=purge`,
			`POST /index.php?action=purge&id=1`, `GET /index.php?action=delete&id=1`},
		{`POST /notes t=a&btn=Show+preview`, `POST /notes t=b&btn=Show+preview`, `POST /notes t=a&btn=Save`},
		{`POST /users?handler=Search q=a`, `POST /users?handler=Search q=b`, `POST /users?handler=Delete q=a`},
		{`POST /grid oper=list&id=1`, `POST /grid oper=list&id=2`, `POST /grid oper=del&id=1`},
		{`POST /grid thing=list&id=1`, `POST /grid thing=list&id=2`, `POST /grid thing=delete&id=1`},
		{`POST /Grid.aspx __EVENTTARGET=main$next&__EVENTARGUMENT=`, `POST /Grid.aspx __EVENTARGUMENT=&__EVENTTARGET=main$next`,
			`POST /Grid.aspx __EVENTTARGET=main$delete&__EVENTARGUMENT=`},
		{`GET /x.php?to=enable&id=3`, `GET /x.php?to=enable&id=4`, `GET /x.php?to=delete&id=3`},
		{`GET /items/3/delete`, `GET /items/4/delete`, `POST /items/3/delete`, `GET /items/all/delete`},
	} {
		entry := adviceFor(policy.Policy{}, row[0]).Entry
		if entry == nil {
			t.Errorf("%s: no entry", row[0])
			continue
		}
		rules := allowing(t, entry.YAML())
		for i, line := range row {
			if fate := rules.Judge(requestIn(line)).Fate; (fate == policy.Send) != (i < 2) {
				t.Errorf("with %s, %s has fate %v", entry.YAML(), line, fate)
			}
		}
	}
}

func TestNoEntryIsOfferedWhereNoneIsNarrow(t *testing.T) {
	for _, line := range []string{
		`POST / {"id":1}`,
		`POST /rpc {"m":[1,"list"]}`,
		`POST /api/v1 [1,"list"]`,
		`POST /index.php id=1`,
		`POST /Orders.svc H:Content-Type:text/xml <Frob/>`,
		`POST /notes t=a&submit=%E2%9C%93`,
		`POST /data {"envelope":{"body":{"action":"frob"}}}`,
		`POST /todos action=call+the+bank+at+5`,
		`POST /users/ada@shop.test/avatar`,
		`POST /ds/search {"queries":[{"rawSql":"SELECT 1 FROM t"}]}`,
		`POST /graphql {"query":"mutation {"}`,
		`POST /api/gateway H:Content-Type:application/octet-stream ` + "\x00\x01",
	} {
		if entry := adviceFor(policy.Policy{}, line).Entry; entry != nil {
			t.Errorf("%s: got %s", line, entry.YAML())
		}
	}
}

func TestAdviceKeepsNoValue(t *testing.T) {
	const held = `POST /invite/Zk3j9Qw8Lm2Xp7Rt5Vb1/accept?token=hunter2 note=private&line[4711]=2`
	got := adviceFor(policy.Policy{}, held)
	want := `{url: "` + advised + `/invite/:id/accept", methods: [POST], present: [token, note], only: [line]}`
	if got.Entry == nil || got.Entry.YAML() != want {
		t.Errorf("got %+v", got.Entry)
	}
}

func TestANearMissNamesTheConditionThatFailed(t *testing.T) {
	rules := allowing(t, `{url: `+advised+`/ajax, methods: [POST], headers: {Content-Type: [application/json]}, `+
		`fields: {do: [a, b]}, present: [id], absent: [force], only: [page, force]}`)
	for line, want := range map[string]string{
		`PUT /ajax {}`:                             "methods does not list",
		`POST /ajax do=a`:                          "header Content-Type has another value",
		`POST /ajax {"do":"hunter2","id":1}`:       "field do has another value",
		`POST /ajax {"do":"b"}`:                    "field id is missing",
		`POST /ajax?do=a {"do":"b","id":1}`:        "field do comes twice",
		`POST /ajax [{"do":"b","id":1}]`:           "cannot be read for sure",
		`POST /ajax {"do":"b","id":1,"force":1}`:   "absent forbids",
		`POST /ajax {"do":"b","id":1,"publish":1}`: "only does not list the field publish",
		`POST /Ajax/ {"do":"b","id":1}`:            "address differs",
	} {
		if got := adviceFor(rules, line).NearMiss; !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
	if got := adviceFor(rules, "POST /other").NearMiss; got != "" {
		t.Errorf("another address: got %q", got)
	}
}
