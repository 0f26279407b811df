package policy

import "net/http"

// Doubts reports whether a link may be a command although its address alone
// would pass: the rule is unsure of it, or only its label gives it away.
func (p Policy) Doubts(address, label string) bool {
	link := Request{
		Method: http.MethodGet,
		URL:    address,
		Header: http.Header{"Sec-Fetch-Mode": {"navigate"}},
		Cause:  Cause{Timing: OnAction, Own: true},
	}
	p.Wary = false
	if p.Judge(link).Fate != Pass {
		return false
	}
	p.Wary, link.Cause.Name = true, label
	return p.Judge(link).Guess
}
