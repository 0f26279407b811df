package describe

import (
	"fmt"
	"strings"
	"testing"

	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/traffic"
)

func shown(values traffic.Values) string {
	var text []string
	for _, field := range values.Fields {
		text = append(text, field.Name+"="+field.Text)
	}
	return fmt.Sprint(strings.Join(text, " "), " partial:", values.Partial)
}

func TestValuesAreNamedAsTheyAreNested(t *testing.T) {
	message := func(body string) policy.Request {
		return policy.Request{Method: SocketMethod, URL: "wss://shop.test/live", Body: []byte(body)}
	}
	for want, r := range map[string]policy.Request{
		"a.b.0.c=1.50 a.e=[] n=null q=x y partial:false": post("/?q=x+y", "text/plain", `{"a":{"b":[{"c":1.50}],"e":[]},"n":null}`),
		"tag=a tag=b do[save]=é partial:false":           post("/", formType, "tag=a&tag=b&do%5Bsave%5D=%C3%A9"),
		"=<order/> partial:false":                        post("/", "text/xml", "<order/>"),
		" partial:true":                                  post("/", "application/proto", "\x00\x01\xff"),
		"0=order 1.qty=2 partial:false":                  message(`42/shop,7["order",{"qty":2}]`),
		"target=Buy partial:false":                       message(`{"target":"Buy"}` + "\x1e"),
		"=delete [1] partial:false":                      message(`delete [1]`),
	} {
		if got := shown(Values(r, nil)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAFieldAfterALongFileIsFound(t *testing.T) {
	r := post("/", "multipart/form-data; boundary=b", "--b\r\nContent-Disposition: form-data; name=f; filename=a.pdf\r\n\r\n%PDF")
	r.BodyCut = true
	rest := strings.Repeat("x", 1<<20) + "\r\n--b\r\nContent-Disposition: form-data; name=title\r\n\r\nChart\r\n--b--\r\n"
	if got := shown(Values(r, strings.NewReader(rest))); got != "f=a.pdf title=Chart partial:true" {
		t.Errorf("got %q", got)
	}
}

func TestValuesStayWithinTheirCaps(t *testing.T) {
	long := strings.Repeat("x", 400_000)
	for name, body := range map[string]string{
		"a long value": `{"text":"` + long + `","last":1}`,
		"a long key":   `{"` + long[:100_000] + `":[1,2,3,4,5,6]}`,
		"many values":  "[" + strings.Repeat("1,", 5000) + "1]",
		"deep":         strings.Repeat("[", 5000) + strings.Repeat("]", 5000),
	} {
		values := Values(post("/", "application/json", body), nil)
		size := 0
		for _, field := range values.Fields {
			size += len(field.Name) + len(field.Text)
		}
		if !values.Partial || size > traffic.MaxValueBytes || len(values.Fields) > traffic.MaxValues {
			t.Errorf("%s: %d fields of %d bytes, partial: %v", name, len(values.Fields), size, values.Partial)
		}
		if name == "a long value" && values.Fields[1].Name != "last" {
			t.Error("a long value left no room for the next")
		}
	}
}
