package profiles

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/text/lazy"
	"github.com/theseus/theseus/internal/text/textfile"
)

// clues say whose a file may be, when its origins cannot be read. The zero value may be any site's.
type clues struct {
	// blank is a file with nothing but comments, which has no guard to lose.
	blank bool
	// sites are the hosts that its origins seem to name, each perhaps with a wildcard or a port.
	sites []string
}

var (
	comment = lazy.Compile(`(?m)(^|\s)#.*$`)
	// originsKey takes the lines up to the next key.
	originsKey = lazy.Compile(`(?im)^\W*origins?\b.*(\n([ \t-].*)?$)*`)
	siteName   = lazy.Compile(`[\pL\pN*_-]+(\.[\pL\pN*_-]+)+(:\d+)?|(localhost|\[[0-9a-f:]+\])(:\d+)?`)
	// bareSite is a host with no dot, which only its scheme shows to be one.
	bareSite = lazy.Compile(`://([\w*-]+(?::\d+)?)(?:[^\w.*:-]|$)`)
)

func cluesIn(data []byte) *clues {
	text := strings.ToLower(strings.ReplaceAll(string(textfile.Decode(data)), "\r", "\n"))
	text = comment.ReplaceAllString(text, "")
	origins := strings.Join(originsKey.FindAllString(text, -1), "\n")
	c := &clues{blank: strings.TrimSpace(text) == "", sites: siteName.FindAllString(origins, -1)}
	for _, match := range bareSite.FindAllStringSubmatch(origins, -1) {
		c.sites = append(c.sites, match[1])
	}
	if strings.ContainsAny(origins, "$%&{") {
		c.sites = nil // a variable or a template may stand for any site
	}
	return c
}

// mayBeFor reports whether the file names the origin, or might if it could be read.
func (f File) mayBeFor(origin weburl.Origin) bool {
	switch {
	case slices.Contains(f.Origins, origin):
		return true
	case f.clues == nil || f.clues.blank:
		return false
	}
	return len(f.clues.sites) == 0 ||
		slices.ContainsFunc(f.clues.sites, func(site string) bool { return mayName(site, origin) })
}

func mayName(site string, origin weburl.Origin) bool {
	if strings.Contains(site, "*") {
		pattern, port, hasPort := strings.Cut(site, ":")
		matches, _ := path.Match(strings.Replace(pattern, "*.", "*", 1), origin.Host) // a bad pattern matches nothing
		return matches && (!hasPort || port == strconv.Itoa(origin.Port))
	}
	host, port, err := weburl.SplitAuthority(site)
	return err != nil || host == origin.Host && (port == 0 || port == origin.Port)
}
