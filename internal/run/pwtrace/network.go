package pwtrace

import (
	"archive/zip"
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/theseus/theseus/internal/wire"
)

// addExchange writes an entry of HAR 1.2, with the fields Playwright adds to it.
func (w *writer) addExchange(at time.Time, e *wire.TraceExchange) {
	request, response := harMessage(e.Request), harMessage(e.Response)
	request["method"], request["url"], request["queryString"] = e.Method, e.URL, harQuery(e.URL)
	if len(e.Request.Body) > 0 {
		request["postData"] = w.harBody(e.Request)
	}
	response["status"], response["statusText"] = cmp.Or(e.Status, -1), http.StatusText(e.Status)
	response["content"], response["redirectURL"] = w.harBody(e.Response), header(e.Response, "Location")
	if e.Failure != "" {
		response["_failureText"] = e.Failure
	}
	milliseconds := float64(e.Duration.Microseconds()) / 1000
	w.add(&w.network, object{"type": "resource-snapshot", "snapshot": object{
		"pageref": pageID, "_frameref": frameID, "_monotonicTime": w.clock(at), "_resourceType": strings.ToLower(e.Type),
		"startedDateTime": at.UTC().Format(time.RFC3339Nano), "time": milliseconds,
		"request": request, "response": response, "cache": object{},
		"timings": object{"send": 0, "wait": milliseconds, "receive": 0},
		// The viewer marks these as fulfilled, which is what a faked write is.
		"_wasFulfilled": header(e.Response, wire.OurPageHeader) == wire.OurPageFaked,
	}})
}

func harMessage(m wire.TraceMessage) object {
	headers := []object{}
	for _, name := range slices.Sorted(maps.Keys(m.Headers)) {
		for value := range strings.SplitSeq(m.Headers[name], "\n") { // Chromium joins repeated headers so
			headers = append(headers, object{"name": name, "value": value})
		}
	}
	return object{"httpVersion": "HTTP/1.1", "headers": headers, "cookies": []any{}, "headersSize": -1,
		"bodySize": len(m.Body)}
}

func (w *writer) harBody(m wire.TraceMessage) object {
	body := object{"mimeType": cmp.Or(header(m, "Content-Type"), "x-unknown"), "size": len(m.Body)}
	if len(m.Body) > 0 {
		body["_sha1"] = w.addResource(m.Body, "dat", zip.Deflate)
	}
	return body
}

func harQuery(address string) []object {
	pairs := []object{}
	parsed, err := url.Parse(address)
	if err != nil {
		return pairs
	}
	query := parsed.Query()
	for _, name := range slices.Sorted(maps.Keys(query)) {
		for _, value := range query[name] {
			pairs = append(pairs, object{"name": name, "value": value})
		}
	}
	return pairs
}

func header(m wire.TraceMessage, name string) string {
	for key, value := range m.Headers {
		if strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}
