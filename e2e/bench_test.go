package e2e

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/theseus/theseus/e2e/internal/harness"
)

var (
	benchPage   = flag.String("bench-page", "", "a page of your own site on this machine for BenchmarkGate, in place of the built-in one")
	benchCookie = flag.String("bench-cookie", "", "the Cookie header for that page")
)

const manyTurns = "THESEUS_MAX_TURNS=100000"

func stockTable(rows int) string {
	var table strings.Builder
	for i := range rows {
		fmt.Fprintf(&table, "<tr><td>Item %d<td>%d left<td><a href=/item/%d>Open %[1]d</a><td><button>Edit %[1]d</button>", i, i*7%90, i)
	}
	return "<h1>Stock</h1><table>" + table.String() + "</table>"
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func millisecondsOf(work func()) float64 {
	began := time.Now()
	work()
	return float64(time.Since(began).Microseconds()) / 1000
}

// BenchmarkLaunch times a new server to its first read, beside a plain Chromium to its first page.
func BenchmarkLaunch(b *testing.B) {
	site, home := harness.Serve(b, harness.Routes{"/": "<h1>Shop</h1>"}), harness.New(b)
	var ours, plain []float64
	for b.Loop() {
		var client *harness.Client
		ours = append(ours, millisecondsOf(func() {
			client = home.Connect()
			client.Start(site.URL, "Never shown")
			client.Read()
		}))
		client.Hangup()
		time.Sleep(time.Second) // the container's removal would be charged to the next start
		plain = append(plain, millisecondsOf(func() { startPersonBrowser(b, site.URL) }))
	}
	b.ReportMetric(median(ours), "ms")
	b.ReportMetric(median(ours)/median(plain), "×plain")
}

// BenchmarkWarm times session_start on an HTTP server that keeps a container ready, beside one that keeps none.
func BenchmarkWarm(b *testing.B) {
	site := harness.Serve(b, harness.Routes{"/": "<h1>Shop</h1>"})
	connect := func(spares string) *harness.Client {
		return startLabServer(harness.New(b, "THESEUS_START_ALLOW="+site.URL+"/**"), "--warm", spares).connect("one", false)
	}
	timeStart := func(client *harness.Client) float64 {
		time.Sleep(1500 * time.Millisecond) // the last container has gone by then, and the next spare is ready
		defer client.Call("session_end", nil)
		return millisecondsOf(func() { client.Start(site.URL, "Never shown") })
	}
	withSpare, without := connect("1"), connect("0")
	var warm, cold []float64
	for b.Loop() {
		warm, cold = append(warm, timeStart(withSpare)), append(cold, timeStart(without))
	}
	b.ReportMetric(median(warm), "ms")
	b.ReportMetric(median(warm)/median(cold), "×cold")
}

// BenchmarkTask times five calls on a form whose server takes 50 ms.
func BenchmarkTask(b *testing.B) {
	client, _ := harness.Open(b, harness.Routes{
		"/":      "<a href=/order>Order</a>",
		"/order": pageHelpers + `<label>Name <input></label><button onclick="fetch('/quote').then((r) => r.text()).then(say)">Quote</button>`,
		"/quote": func(w http.ResponseWriter, _ *http.Request) {
			time.Sleep(50 * time.Millisecond)
			fmt.Fprint(w, "Quoted")
		},
	}, "Never shown", manyTurns)
	var times []float64
	for b.Loop() {
		client.Call("navigate", harness.Args{"url": "/"})
		times = append(times, millisecondsOf(func() {
			client.Click("Order")
			client.Read()
			client.Fill("Name", "Ada")
			client.Click("Quote")
			client.Call("wait_for", harness.Args{"description": "'Quoted'"})
		}))
	}
	b.ReportMetric(median(times), "ms")
}

// BenchmarkRead shows how the cost of a read grows with the page.
func BenchmarkRead(b *testing.B) {
	sizes := []int{100, 3000, 30000}
	client, site := harness.Open(b, harness.Routes{"/": "Start"}, "Never shown", manyTurns)
	opening := map[int][]float64{}
	for b.Loop() {
		for _, rows := range sizes {
			site.Handle("/rows", stockTable(rows))
			client.Call("navigate", harness.Args{"url": "/"})
			opening[rows] = append(opening[rows], millisecondsOf(func() {
				client.Call("navigate", harness.Args{"url": "/rows"})
				client.Read()
			}))
		}
	}
	for _, rows := range sizes {
		b.ReportMetric(median(opening[rows]), fmt.Sprintf("ms-open+read/%d", rows))
	}
	b.ReportMetric(median(opening[30000])/median(opening[3000]), "×open+read-30000/3000")
}

// BenchmarkGate compares a page's own load time through the gate and in a plain Chromium, both with a warm cache.
func BenchmarkGate(b *testing.B) {
	page := timedPage(b)
	client := harness.New(b, manyTurns).Connect()
	client.Start(page, "Never shown")
	plain := startPersonBrowser(b, page)
	var ours, theirs []float64
	loadTime := func(title string) float64 {
		found := regexp.MustCompile(`Loaded in ([\d.]+)`).FindStringSubmatch(title)
		if found == nil {
			b.Fatalf("no load time in %q", title)
		}
		ms, _ := strconv.ParseFloat(found[1], 64)
		return ms
	}
	for b.Loop() {
		ours = append(ours, loadTime(client.Call("navigate", harness.Args{"url": page})))
		time.Sleep(300 * time.Millisecond) // what a page does after loading would slow the other browser
		plain.do(chromedp.Navigate(page))
		title, err := chromedp.Run(plain.ctx, chromedp.Evaluate[string]("document.title"))
		harness.Check(b, err)
		theirs = append(theirs, loadTime(title))
		time.Sleep(300 * time.Millisecond)
	}
	b.ReportMetric(median(ours), "ms")
	b.ReportMetric(median(ours)/median(theirs), "×plain")
}

// timedPage returns the address of a copy of the page that puts its load time in its title.
func timedPage(b *testing.B) string {
	b.Helper()
	address := *benchPage
	if address == "" {
		routes, page := harness.Routes{}, stockTable(200)
		for i := range 40 {
			routes[fmt.Sprintf("/%d.js", i)] = func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", "text/javascript")
				fmt.Fprint(w, strings.Repeat("void function () { return 1 };", 1000))
			}
			page += fmt.Sprintf("<script src=/%d.js></script>", i)
		}
		routes["/"] = page
		address = harness.Serve(b, routes).URL + "/"
	}
	target, err := url.Parse(address)
	harness.Check(b, err)
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(&url.URL{Scheme: target.Scheme, Host: target.Host})
			r.Out.Header.Set("Cookie", *benchCookie)
			r.Out.Header.Del("Accept-Encoding")
		},
		ModifyResponse: func(r *http.Response) error {
			if r.Request.URL.Path == target.Path {
				const timer = `<script>addEventListener('load', () => { document.title = 'Loaded in ' + performance.now() })</script>`
				r.Header.Del("Content-Length")
				r.ContentLength, r.Body = -1, struct {
					io.Reader
					io.Closer
				}{io.MultiReader(r.Body, bytes.NewBufferString(timer)), r.Body}
			}
			return nil
		},
	})
	b.Cleanup(proxy.Close)
	return proxy.URL + target.RequestURI()
}
