package demo

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func request(shop *Server, method, path, body string) *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	shop.ServeHTTP(reply, httptest.NewRequest(method, path, strings.NewReader(body)))
	return reply
}

// brokenPages follows every address in the shop, and returns the status of those that fail.
func brokenPages(t *testing.T, shop *Server) map[string]int {
	address := regexp.MustCompile(`(?:href|src|action)="(/[^"]*)"`)
	broken := map[string]int{}
	for found, i := []string{"/"}, 0; i < len(found); i++ {
		reply := request(shop, http.MethodGet, found[i], "")
		if reply.Code != http.StatusOK {
			broken[found[i]] = reply.Code
		}
		if page := reply.Body.String(); strings.HasPrefix(page, "<!doctype") && !strings.Contains(page, "</html>") {
			t.Errorf("%s stops short:\n%s", found[i], page)
		}
		for _, match := range address.FindAllStringSubmatch(reply.Body.String(), -1) {
			if !slices.Contains(found, match[1]) {
				found = append(found, match[1])
			}
		}
	}
	return broken
}

func TestOnlyPlantedFaultsAreBroken(t *testing.T) {
	if got := brokenPages(t, Shop(Options{})); len(got) > 0 {
		t.Errorf("the clean shop has %v", got)
	}
	want := map[string]int{"/guides/splicing": 404, "/reviews": 500}
	if got := brokenPages(t, Shop(Options{Faults: true})); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAnOrderThatArrivesIsKept(t *testing.T) {
	shop := Shop(Options{})
	request(shop, http.MethodPost, "/api/orders", `{"name": "Ada", "item": "Rope"}`)
	if page := request(shop, http.MethodGet, "/api/orders", "").Body.String(); !strings.Contains(page, `"name":"Ada"`) {
		t.Errorf("the orders are %s", page)
	}
	if got := shop.Writes(); !slices.Equal(got, []string{"POST /api/orders"}) {
		t.Errorf("writes = %v", got)
	}
}
