package mcp

import (
	"context"
	"errors"
	"fmt"
	"sync"
)

// seats caps the browsers that run at once. It refuses at once and keeps no queue.
type seats struct {
	perUser, total int

	mu       sync.Mutex
	taken    map[string]int
	count    int
	draining bool
	// empty is closed when the last seat is given back during a drain.
	empty chan struct{}
}

func newSeats(perUser, total int) *seats {
	return &seats{perUser: perUser, total: total, taken: map[string]int{}, empty: make(chan struct{})}
}

// take returns the function that gives the seat back, which is safe to repeat.
func (s *seats) take(user string) (release func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.draining:
		return nil, errors.New("the server is shutting down and starts no new sessions; try again shortly")
	case s.taken[user] >= s.perUser:
		return nil, fmt.Errorf("you are at this server's limit of %d sessions for each user; "+
			"end one, or wait until an idle one is closed", s.perUser)
	case s.count >= s.total:
		return nil, fmt.Errorf("the server is at its limit of %d sessions in all; try again in a few minutes", s.total)
	}
	s.taken[user]++
	s.count++
	return sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.taken[user]--
		if s.count--; s.count == 0 && s.draining {
			close(s.empty)
		}
	}), nil
}

// drain stops giving seats out, and waits until all are back or ctx is done.
// It returns how many were taken when it began.
func (s *seats) drain(ctx context.Context) int {
	s.mu.Lock()
	s.draining = true
	count := s.count
	s.mu.Unlock()
	if count > 0 {
		select {
		case <-s.empty:
		case <-ctx.Done():
		}
	}
	return count
}

func (s *seats) isDraining() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.draining
}
