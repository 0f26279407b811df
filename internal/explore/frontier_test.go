package explore

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// crawl opens a made-up site. linksOn and shapeOf get a path.
func crawl(t *testing.T, samples int, linksOn func(string) []string, shapeOf func(string) string) (opened []string, templates []Template) {
	t.Helper()
	links := newFrontier(testOrigin+"/", samples)
	links.add(&link{address: mustAddress(t, "/")})
	var visits []*visit
	for l := links.next(); l != nil; l = links.next() {
		path := local(testOrigin, l.url)
		v := &visit{link: l, shape: shapeOf(path)}
		links.open(l)
		links.learn(l, v.shape)
		opened, visits = append(opened, path), append(visits, v)
		here := &place{visit: v}
		for _, to := range linksOn(path) {
			links.add(&link{address: mustAddress(t, to), from: here, source: l.key.template})
		}
		if len(opened) > 1000 {
			t.Fatal("the crawl does not end")
		}
	}
	templates, _ = siteMap(links, visits, func(s string) string { return local(testOrigin, s) })
	return opened, templates
}

func numbered(format string, n int) []string {
	var paths []string
	for i := range n {
		paths = append(paths, fmt.Sprintf(format, i+1))
	}
	return paths
}

func named(prefix string, n int) []string {
	var paths []string
	for i := range n {
		paths = append(paths, fmt.Sprintf("%s%c%c", prefix, 'a'+i/26, 'a'+i%26))
	}
	return paths
}

func onlyOnHome(paths ...string) func(string) []string {
	return func(path string) []string { return map[string][]string{"/": paths}[path] }
}

func firstSegment(path string) string { return strings.Split(path, "/")[1] }

func describe(templates []Template) string {
	var lines []string
	for _, template := range templates {
		lines = append(lines, strings.TrimSpace(template.Template+" "+template.Size()))
	}
	return strings.Join(lines, "; ")
}

func TestEveryTemplateIsOpenedBeforeASecondSample(t *testing.T) {
	opened, templates := crawl(t, 3, onlyOnHome(append(numbered("/item/%d", 100), "/help", "/cart")...), firstSegment)
	if want := []string{"/", "/item/1", "/help", "/cart", "/item/2", "/item/3"}; !slices.Equal(opened, want) {
		t.Errorf("opened %v, want %v", opened, want)
	}
	if got, want := describe(templates), "/; /item/:id 100 pages, 3 opened; /help; /cart"; got != want {
		t.Errorf("the map is %q, want %q", got, want)
	}
}

func TestPagesNamedByWordsFoldOnceTheyLookAlike(t *testing.T) {
	for _, prefix := range []string{"/wiki/", "/wiki/view?id="} {
		_, templates := crawl(t, 3, onlyOnHome(named(prefix, 60)...), firstSegment)
		if got, want := describe(templates), "/; "+prefix+":name 60 pages, 3 opened"; got != want {
			t.Errorf("the map is %q, want %q", got, want)
		}
	}
}

func TestAWordThatIsANameFoldsThePagesBelowIt(t *testing.T) {
	links := slices.Concat(named("/items/", 3), []string{"/items/aa/notes", "/items/ab/notes", "/help/aa", "/help/ab"})
	_, templates := crawl(t, 5, onlyOnHome(links...), func(path string) string { return fmt.Sprint(len(path)) })
	if got, want := describe(templates), "/; /items/:name 3 pages; /items/:name/notes 2 pages; /help/aa; /help/ab"; got != want {
		t.Errorf("the map is %q, want %q", got, want)
	}
}

func TestPagesThatLookDifferentNeverFold(t *testing.T) {
	opened, templates := crawl(t, 3, onlyOnHome(named("/settings/", 20)...), func(path string) string { return path })
	if len(opened) != 21 || len(templates) != 21 {
		t.Errorf("opened %d pages in %d templates, want 21 of each", len(opened), len(templates))
	}
}

func TestEveryEntryOfAMenuIsOpened(t *testing.T) {
	opened, templates := crawl(t, 3, func(string) []string { return named("/", 20) }, func(string) string { return "alike" })
	if len(opened) != 21 || len(templates) != 21 {
		t.Errorf("opened %d pages in %d templates, want 21 of each", len(opened), len(templates))
	}
}

func TestAnotherOrderOrSourceEarnsASample(t *testing.T) {
	opened, _ := crawl(t, 2, func(path string) []string {
		return map[string][]string{
			"/":       slices.Concat(numbered("/item/%d", 9), numbered("/list?page=%d", 9), []string{"/list?sort=price", "/offers"}),
			"/offers": {"/item/404"},
		}[path]
	}, firstSegment)
	for _, path := range []string{"/list?sort=price", "/item/404"} {
		if !slices.Contains(opened, path) {
			t.Errorf("%s is not among %v", path, opened)
		}
	}
}

func TestAnEndlessCalendarEnds(t *testing.T) {
	day := 0
	opened, _ := crawl(t, 3, func(string) []string {
		day++
		return []string{fmt.Sprintf("/calendar?day=%d", day)}
	}, firstSegment)
	if len(opened) != 4 {
		t.Errorf("opened %v", opened)
	}
}

func TestNoSamplesOpensEverything(t *testing.T) {
	if opened, _ := crawl(t, 0, onlyOnHome(numbered("/item/%d", 40)...), firstSegment); len(opened) != 41 {
		t.Errorf("opened %d pages, want 41", len(opened))
	}
}
