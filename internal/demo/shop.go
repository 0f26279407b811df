// Package demo is a small shop to try Theseus on, and the guarded order that "theseus demo" places there.
package demo

import (
	"embed"
	"encoding/json"
	"html/template"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
)

//go:embed site
var site embed.FS

// The shop may be served for days, so what visitors can make it keep is bounded.
const (
	maxBodyBytes = 16 << 10
	maxKept      = 200
)

// Options choose which shop is served. The zero value is the one that works.
type Options struct {
	// Faults plants a broken link, a server error and a script error.
	Faults bool
}

// A Server is the shop. It is safe for concurrent use.
type Server struct {
	options Options
	pages   *template.Template
	routes  *http.ServeMux

	mu     sync.Mutex
	orders []order
	writes []string
}

type order struct {
	Name string `json:"name"`
	Item string `json:"item"`
}

// view is what the templates see.
type view struct {
	Title, Query string
	Faults       bool
	Products     []product
	Product      product
	Quantity     int
	Guides       []guide
	Guide        guide
}

// Shop returns a shop with no orders yet.
func Shop(options Options) *Server {
	pages := template.Must(template.ParseFS(site, "site/*.html"))
	s := &Server{options: options, pages: pages, routes: http.NewServeMux()}
	for pattern, handler := range map[string]http.HandlerFunc{
		"GET /{$}":             s.catalogue,
		"GET /products/{slug}": s.product,
		"GET /checkout":        s.checkout,
		"GET /guides":          s.page("guides", "Guides"),
		"GET /guides/{slug}":   s.guide,
		"GET /reviews":         s.reviews,
		"GET /about":           s.page("about", "About us"),
		"GET /contact":         s.page("contact", "Contact"),
		"GET /orders":          s.page("orders", "Orders"),
		"GET /api/orders":      s.listOrders,
		"GET /static/{name}":   serveStatic,
		"GET /":                s.notFound,
		"POST /contact":        s.page("thanks", "Thank you"),
		"POST /reviews":        s.page("thanks", "Thank you"),
		"POST /api/orders":     s.placeOrder,
		"DELETE /api/orders":   s.deleteOrders,
		"POST /api/newsletter": acknowledge,
	} {
		s.routes.HandleFunc(pattern, handler)
	}
	return s
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead && r.Method != http.MethodOptions {
		s.mu.Lock()
		s.writes = keep(s.writes, r.Method+" "+r.URL.Path)
		s.mu.Unlock()
	}
	r.Body = http.MaxBytesReader(w, r.Body, maxBodyBytes)
	s.routes.ServeHTTP(w, r)
}

// Writes returns "METHOD /path" for the latest requests to reach the shop that could change it.
func (s *Server) Writes() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.writes)
}

func keep[T any](list []T, item T) []T {
	return append(list[max(0, len(list)-maxKept+1):], item)
}

func (s *Server) render(w http.ResponseWriter, status int, name string, v view) {
	v.Faults, v.Guides = s.options.Faults, guides
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = s.pages.ExecuteTemplate(w, name, v) // fails only when the visitor has gone
}

func (s *Server) page(name, title string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { s.render(w, http.StatusOK, name, view{Title: title}) }
}

func (s *Server) notFound(w http.ResponseWriter, _ *http.Request) {
	s.render(w, http.StatusNotFound, "problem", view{Title: "Page not found"})
}

func (s *Server) catalogue(w http.ResponseWriter, r *http.Request) {
	query := strings.TrimSpace(r.FormValue("q"))
	found := slices.DeleteFunc(slices.Clone(products), func(p product) bool {
		return !strings.Contains(strings.ToLower(p.Name+" "+p.Blurb), strings.ToLower(query))
	})
	s.render(w, http.StatusOK, "catalogue", view{Title: "Shop", Query: query, Products: found})
}

func (s *Server) product(w http.ResponseWriter, r *http.Request) {
	if p, ok := findProduct(r.PathValue("slug")); ok {
		s.render(w, http.StatusOK, "product", view{Title: p.Name, Product: p})
	} else {
		s.notFound(w, r)
	}
}

func (s *Server) checkout(w http.ResponseWriter, r *http.Request) {
	p, ok := findProduct(r.FormValue("item"))
	if !ok {
		p = products[0]
	}
	quantity, _ := strconv.Atoi(r.FormValue("quantity"))
	s.render(w, http.StatusOK, "checkout", view{Title: "Checkout", Product: p, Quantity: min(max(quantity, 1), 9)})
}

func (s *Server) guide(w http.ResponseWriter, r *http.Request) {
	if i := slices.IndexFunc(guides, func(g guide) bool { return g.Slug == r.PathValue("slug") }); i >= 0 {
		s.render(w, http.StatusOK, "guide", view{Title: guides[i].Title, Guide: guides[i]})
	} else {
		s.notFound(w, r)
	}
}

func (s *Server) reviews(w http.ResponseWriter, _ *http.Request) {
	if s.options.Faults {
		s.render(w, http.StatusInternalServerError, "problem", view{Title: "Something went wrong"})
	} else {
		s.render(w, http.StatusOK, "reviews", view{Title: "Reviews", Products: products})
	}
}

func (s *Server) listOrders(w http.ResponseWriter, _ *http.Request) {
	s.mu.Lock()
	orders := append([]order{}, s.orders...)
	s.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(orders) // fails only when the visitor has gone
}

func (s *Server) placeOrder(w http.ResponseWriter, r *http.Request) {
	var placed order
	if err := json.NewDecoder(r.Body).Decode(&placed); err != nil || placed.Name == "" {
		http.Error(w, "an order needs a name", http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	s.orders = keep(s.orders, placed)
	s.mu.Unlock()
	acknowledge(w, r)
}

func (s *Server) deleteOrders(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.orders = nil
	s.mu.Unlock()
	acknowledge(w, r)
}

func acknowledge(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write([]byte("{}"))
}

func serveStatic(w http.ResponseWriter, r *http.Request) {
	if name := r.PathValue("name"); strings.HasSuffix(name, ".html") {
		http.NotFound(w, r)
	} else {
		http.ServeFileFS(w, r, site, "site/"+name)
	}
}
