package session

import "context"

// watch opens the live view of a headed session. It runs before the start URL is loaded.
func (s *Session) watch(context.Context) error { return nil }
