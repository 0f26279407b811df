package explore

import (
	"cmp"
	"slices"
	"strings"
)

// minFamily is how many pages must look alike before a word of their address is taken for a name.
const minFamily = 3

// foldedTemplates gives the family of each template whose pages proved to be of one kind.
func foldedTemplates(links *frontier, visits []*visit) map[string]string {
	type look struct{ family, shape string }
	alike := map[look]map[string]bool{}
	opened := map[string]map[string]bool{}
	for _, v := range visits {
		for _, family := range v.key.families {
			addTo(alike, look{family, v.shape}, v.key.template)
			addTo(opened, family, v.key.template)
		}
	}
	folded := map[string]string{}
	proven := map[string]bool{}
	// The second round folds /items/rope/notes and /items/bell/notes,
	// once /items/:name has shown that word to be a name.
	for range 2 {
		for _, v := range visits {
			for i, family := range v.key.families {
				size := len(alike[look{family, v.shape}])
				// Plain pages at the top, such as /about and /terms, look alike without being one template.
				atTop := i == 0 && len(v.route) > 0
				enough := size >= minFamily && !atTop || size > 1 && proven[openWord(family)]
				mostAreAlike := enough && 2*size > len(opened[family])
				if mostAreAlike || family == links.largeFamily(v.link) && links.hasFolded(family) {
					folded[v.key.template], proven[openWord(family)] = family, true
				}
			}
		}
	}
	return folded
}

// openWord says which word a family leaves open: the path up to it, or the path and its parameter.
func openWord(family string) string {
	before, _, _ := strings.Cut(family, anyName)
	path, query, _ := strings.Cut(before, "?")
	return path + "?" + query[strings.LastIndexByte(query, '&')+1:]
}

// hasFolded reports whether any link of the family was passed over.
func (f *frontier) hasFolded(family string) bool {
	return slices.ContainsFunc(f.links, func(l *link) bool {
		unseen := !l.opened && f.opened[l.key.template] == 0
		return unseen && slices.Contains(l.key.families, family) && f.folded(l)
	})
}

func addTo[K comparable](sets map[K]map[string]bool, key K, member string) {
	if sets[key] == nil {
		sets[key] = map[string]bool{}
	}
	sets[key][member] = true
}

// siteMap gathers the visits by template. It also returns, for each template as
// findings know it, the name it has in the map.
func siteMap(links *frontier, visits []*visit, shown func(string) string) ([]Template, map[string]string) {
	folded := foldedTemplates(links, visits)
	names := map[string]string{}
	common := commonLines(visits)
	position := map[string]int{}
	templates := []Template{}
	for _, v := range visits {
		template := v.key.template
		if family, ok := folded[template]; ok {
			template = family
		}
		names[shown(v.key.template)] = shown(template)
		i, ok := position[template]
		if !ok {
			i, position[template] = len(templates), len(templates)
			entry := Template{Template: shown(template), Title: v.title, Status: v.status, Evidence: v.evidence}
			if v.source != "" {
				entry.Parent = names[shown(v.source)]
			}
			templates = append(templates, entry)
		}
		templates[i].Lines = max(templates[i].Lines, len(v.content))
		templates[i].OwnLines = max(templates[i].OwnLines, v.content.countBesides(common))
		templates[i].Opened = append(templates[i].Opened, shown(v.url))
	}
	for _, l := range links.links {
		if l.opened {
			continue
		}
		for _, template := range slices.Concat([]string{l.key.template}, l.key.families) {
			if i, ok := position[template]; ok {
				templates[i].Folded++
				break
			}
		}
	}
	return templates, names
}

// renamePages gives findings the names their pages have in the map, and merges senders that then are one.
func (r *Report) renamePages(names map[string]string) {
	rename := func(page *string) { *page = cmp.Or(names[*page], *page) }
	for i := range r.Errors {
		found := &r.Errors[i]
		rename(&found.Page)
		for j := range found.Pages {
			rename(&found.Pages[j])
		}
		found.Pages = distinct(found.Pages)
	}
	for i := range r.Avoided {
		rename(&r.Avoided[i].Page)
	}
	for i, write := range r.Writes {
		r.Writes[i].Senders = nil
		for _, sender := range write.Senders {
			rename(&sender.Page)
			if !slices.ContainsFunc(r.Writes[i].Senders, sender.sameAs) {
				r.Writes[i].Senders = append(r.Writes[i].Senders, sender)
			}
		}
	}
}
