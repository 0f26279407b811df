package session

import "github.com/theseus/theseus/internal/page/outline"

// Doubts reports whether a link may change data, although its address alone would pass the gate.
func (s *Session) Doubts(link outline.Control) bool {
	policy := s.plan.Policy
	return s.Inside(link.Href) && (policy.Doubts(link.Href, link.Name) || policy.Doubts(link.Href, link.Text))
}
