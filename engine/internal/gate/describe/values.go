package describe

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/theseus/theseus/engine/internal/content"
	"github.com/theseus/theseus/internal/guard/form"
	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/traffic"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/text/cut"
)

const (
	maxURLBytes = 16 << 10
	// maxDepth bounds the names of nested JSON.
	maxDepth = 32
	// maxPrefixBytes has room for what a socket protocol puts before its JSON, such as 42/orders,17.
	maxPrefixBytes = 64
)

// Values returns what a request carries. rest is the body after r.Body, or nil if that must not be read yet. Only
// a multipart body is read on, for the fields that come after a file.
func Values(r policy.Request, rest io.Reader) traffic.Values {
	c := collector{room: traffic.MaxValueBytes}
	c.URL = cut.Bytes(r.URL, maxURLBytes)
	c.addBody(r, rest)
	address, _ := weburl.Parse(r.URL)
	c.addForm(form.Query(address.Query))
	return c.Values
}

// A collector gathers fields up to the caps.
type collector struct {
	traffic.Values
	room int
}

func (c *collector) add(name, text string) {
	if len(c.Fields) == traffic.MaxValues || len(name) > c.room {
		c.Partial = true
		return
	}
	c.room -= len(name)
	// No one value may take all the room from those after it.
	if limit := c.room / 2; len(text) > limit {
		text = cut.Bytes(text, limit)
		c.Partial = true
	}
	c.room -= len(text)
	c.Fields = append(c.Fields, traffic.Field{Name: name, Text: text})
}

func (c *collector) addForm(fields form.Form) {
	for _, field := range fields.Fields {
		c.add(field.Name, field.Value)
	}
}

func (c *collector) addBody(r policy.Request, rest io.Reader) {
	if len(r.Body) == 0 {
		return
	}
	media, parameters, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if media == "multipart/form-data" {
		var whole io.Reader = bytes.NewReader(r.Body)
		if rest != nil {
			whole = io.MultiReader(whole, rest)
		}
		c.addParts(multipart.NewReader(whole, parameters["boundary"]))
		return
	}
	body := content.Unpack(r.Header, r.Body)
	c.Partial = r.BodyCut
	structured := jsonIn(r, body)
	switch {
	case structured != nil:
		decoder := json.NewDecoder(bytes.NewReader(structured))
		decoder.UseNumber()
		c.addJSON(decoder, "", 0)
	case media == "application/x-www-form-urlencoded" && bytes.Contains(body, []byte("=")):
		c.addForm(form.Query(string(body)))
	case len(body) > 0 && isText(body, r.BodyCut):
		c.add("", string(body))
	default:
		c.Partial = true
	}
}

// jsonIn returns the JSON object or list that a body is, whatever its Content-Type says, or else nil.
func jsonIn(r policy.Request, body []byte) []byte {
	start := bytes.IndexAny(body, "[{")
	if start < 0 {
		return nil
	}
	allowedPrefix := 0
	if isMessage(r) || strings.Contains(r.URL, "EIO=") {
		allowedPrefix = maxPrefixBytes
	}
	prefix := bytes.TrimSpace(body[:start])
	isPacketType := len(prefix) == 0 || '0' <= prefix[0] && prefix[0] <= '9'
	if len(prefix) > allowedPrefix || !isPacketType {
		return nil
	}
	text := bytes.TrimSuffix(body[start:], []byte{0x1e}) // SignalR ends each message with it
	if !r.BodyCut && !json.Valid(text) {
		return nil
	}
	return text
}

func isText(body []byte, isCut bool) bool {
	return !bytes.ContainsRune(body, 0) && (isCut || utf8.Valid(body))
}

// addJSON adds the next value, and reports whether the text goes on after it.
func (c *collector) addJSON(decoder *json.Decoder, name string, depth int) bool {
	token, err := decoder.Token()
	if err != nil || depth > maxDepth || len(c.Fields) == traffic.MaxValues || len(name) > c.room {
		c.Partial = true
		return false
	}
	switch token := token.(type) {
	case json.Delim:
		return c.addMembers(decoder, token, name, depth)
	case nil:
		c.add(name, "null")
	default:
		c.add(name, fmt.Sprint(token))
	}
	return true
}

func (c *collector) addMembers(decoder *json.Decoder, opening json.Delim, name string, depth int) bool {
	count := 0
	for ; decoder.More(); count++ {
		key := strconv.Itoa(count)
		if opening == '{' {
			token, _ := decoder.Token() // an error comes again with the value
			key, _ = token.(string)
		}
		if name != "" {
			key = name + "." + key
		}
		if !c.addJSON(decoder, key, depth+1) {
			return false
		}
	}
	closing, err := decoder.Token()
	if count == 0 && name != "" && err == nil {
		c.add(name, fmt.Sprintf("%v%v", opening, closing))
	}
	return err == nil
}

func (c *collector) addParts(parts *multipart.Reader) {
	for len(c.Fields) < traffic.MaxValues && c.room > 0 {
		part, err := parts.NextRawPart()
		if err == io.EOF { // only the closing boundary gives a bare EOF
			return
		}
		if err != nil {
			break
		}
		if part.FileName() != "" {
			c.add(part.FormName(), part.FileName())
			c.Partial = true
			continue
		}
		text, _ := io.ReadAll(io.LimitReader(part, int64(c.room))) // an error comes again with the next part
		c.add(part.FormName(), string(text))
	}
	c.Partial = true
}
