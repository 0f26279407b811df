package explore

import (
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/guard/policy"
	"github.com/theseus/theseus/internal/guard/traffic"
	"github.com/theseus/theseus/internal/run/record"
)

// wrote reports whether the step's own request passed as a read and was then answered as writes are.
func (m *move) wrote() bool {
	return slices.ContainsFunc(m.Suspected, func(w record.Write) bool {
		return w.Kind == traffic.Document || w.Cause.Own
	})
}

// shun keeps the frontier from offering any more links of the same kind as l.
func (f *frontier) shun(l *link) {
	f.suspects = append(f.suspects, l)
	for _, other := range f.links {
		other.shunned = other.shunned || other.sameKind(l)
	}
}

// shunned returns the links that were left alone for being like a suspected write.
func (f *frontier) shunned() []*link {
	return slices.DeleteFunc(slices.Clone(f.links), func(l *link) bool { return l.opened || !l.shunned })
}

// sameKind reports whether two links probably do the same, to different items or with different values.
func (l *link) sameKind(other *link) bool {
	if l.key.template == other.key.template {
		return true
	}
	for _, family := range l.key.families {
		if slices.Contains(other.key.families, family) && !opensLastWord(family) && !opensAction(family) {
			return true
		}
	}
	related := l.key.path == other.key.path || slices.ContainsFunc(l.key.families, func(family string) bool {
		return slices.Contains(other.key.families, family)
	})
	return related && plainLabel(l.click.control.Name) == plainLabel(other.click.control.Name)
}

// opensLastWord reports whether a family leaves open the end of its path, which may name what is done.
func opensLastWord(family string) bool {
	path, _, _ := strings.Cut(family, "?")
	return strings.HasSuffix(path, anyName)
}

// opensAction reports whether a family leaves open a parameter that may name what is done, or the page to show.
func opensAction(family string) bool {
	_, query, _ := strings.Cut(family, "?")
	alone := !strings.Contains(query, "&")
	for pair := range strings.SplitSeq(query, "&") {
		if name, open := strings.CutSuffix(pair, "="+anyName); open {
			return alone || policy.Field{Name: name}.NamesAction()
		}
	}
	return false
}
