package mcp

import (
	"context"
	"sync"
	"time"

	"github.com/theseus/theseus/internal/session/limits"
)

// revocationInterval is how often the tokens file is looked at for tokens that have gone.
const revocationInterval = time.Second

// A login is a token, and the user that it stands for.
type login struct {
	user  string
	token digest
}

// accounts are those of the tokens that have been used.
type accounts struct {
	create func(user string, lockout *limits.Lockout) *account
	// lockoutFor is how long a lock-out lasts.
	lockoutFor time.Duration

	mu   sync.Mutex
	open map[login]*account
	// lockouts are by user, so that a new token does not clear one.
	lockouts map[string]*limits.Lockout
	closing  sync.WaitGroup
}

func (as *accounts) of(who login) *account {
	as.mu.Lock()
	defer as.mu.Unlock()
	if as.open == nil {
		as.open, as.lockouts = map[login]*account{}, map[string]*limits.Lockout{}
	}
	if as.lockouts[who.user] == nil {
		as.lockouts[who.user] = limits.NewLockout(as.lockoutFor)
	}
	if as.open[who] == nil {
		as.open[who] = as.create(who.user, as.lockouts[who.user])
	}
	return as.open[who]
}

// closeRevoked closes the browsers of each token that leaves the file, until ctx is done.
func (as *accounts) closeRevoked(ctx context.Context, tokens *tokensFile) {
	ticker := time.NewTicker(revocationInterval)
	defer ticker.Stop()
	var missing map[login]bool
	for {
		select {
		case <-ticker.C:
			missing = as.closeIfStillMissing(missing, tokens)
		case <-ctx.Done():
			return
		}
	}
}

// closeIfStillMissing wants a token to be missing twice, since a file is empty for a moment while it is rewritten.
func (as *accounts) closeIfStillMissing(before map[login]bool, tokens *tokensFile) (missing map[login]bool) {
	as.mu.Lock()
	defer as.mu.Unlock()
	missing = map[login]bool{}
	for who, a := range as.open {
		if !tokens.hasRevoked(who) {
			continue
		}
		if !before[who] {
			missing[who] = true
			continue
		}
		a.log.Info("token revoked")
		delete(as.open, who)
		as.closing.Go(func() {
			a.close()
			go a.disconnect()
		})
	}
	return missing
}

// closeAll returns once every session has its summary.
func (as *accounts) closeAll() {
	as.mu.Lock()
	for _, a := range as.open {
		as.closing.Go(a.close)
	}
	as.open = nil
	as.mu.Unlock()
	as.closing.Wait()
}
