package mcp

import (
	"log/slog"
	"net/http"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/theseus/theseus/internal/session"
)

const (
	// firstSessionlessProtocol and later have no session id, so the token is the conversation.
	firstSessionlessProtocol = "2026-07-28"
	// Many clients never say goodbye; these two bound what they leave behind.
	connectionTimeout = 24 * time.Hour
	maxConnections    = 100
)

// An account is one user of the HTTP server. Each has an MCP server and a runs folder
// of its own, so nothing that another user names can be found in it.
type account struct {
	options             session.ConversationOptions
	log                 *slog.Logger
	seats               *seats
	server              *sdk.Server
	withIDs, withoutIDs http.Handler

	mu sync.Mutex
	// talks is keyed by session id, which is "" where the protocol has none.
	talks map[string]*talk
}

// A talk is a conversation, and whether it has a browser now.
type talk struct {
	*session.Conversation
	seated atomic.Bool
}

func (h *hub) newAccount(user string) *account {
	settings := h.settings
	settings.RunsDir = filepath.Join(settings.RunsDir, "users", user)
	a := &account{log: h.config.Logger.With("user", user), seats: h.seats, talks: map[string]*talk{}}
	a.options = session.ConversationOptions{
		Settings: settings, ReadOnly: h.config.ReadOnly, Remote: true, User: user,
		Lockout: session.NewLockout(h.config.Lockout),
		Started: func(runDir string) { a.log.Info("session started", "run", filepath.Base(runDir)) },
	}
	a.server = toolServer{stopping: h.stopping, log: a.log, conversationOf: a.conversationOf}.build(h.config.Version, runFiles{settings.RunsDir}.offer)

	// Every request has a token and its Origin is checked, so a proxy may pass on any Host.
	options := sdk.StreamableHTTPOptions{MaxRequestBodyBytes: maxMessageBytes, DisableLocalhostProtection: true, SessionTimeout: connectionTimeout}
	server := func(*http.Request) *sdk.Server { return a.server }
	a.withIDs = sdk.NewStreamableHTTPHandler(server, &options)
	options.Stateless, options.PropagateRequestCancellation = true, true
	a.withoutIDs = sdk.NewStreamableHTTPHandler(server, &options)
	return a
}

func (a *account) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Header.Get("Mcp-Protocol-Version") >= firstSessionlessProtocol:
		a.withoutIDs.ServeHTTP(w, r)
	case r.Header.Get("Mcp-Session-Id") == "":
		a.makeRoom()
		fallthrough
	default:
		a.withIDs.ServeHTTP(w, r)
	}
}

// makeRoom closes the oldest connection that has no browser, when there are too many.
func (a *account) makeRoom() {
	connections := slices.Collect(a.server.Sessions())
	if len(connections) < maxConnections {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, connection := range connections {
		if t := a.talks[connection.ID()]; connection.ID() != "" && (t == nil || !t.seated.Load()) {
			go connection.Close()
			return
		}
	}
}

func (a *account) conversationOf(connection *sdk.ServerSession) conversation {
	id := connection.ID()
	a.mu.Lock()
	defer a.mu.Unlock()
	if t := a.talks[id]; t != nil {
		return t
	}
	t, options := &talk{}, a.options
	options.Admit = func() (func(), error) { return a.admit(t) }
	t.Conversation = session.NewConversation(options)
	a.talks[id] = t
	if id != "" {
		go func() {
			_ = connection.Wait()
			t.Close()
			a.mu.Lock()
			defer a.mu.Unlock()
			delete(a.talks, id)
		}()
	}
	return t
}

func (a *account) admit(t *talk) (func(), error) {
	release, err := a.seats.take(a.options.User)
	if err != nil {
		a.log.Warn("session refused", "reason", err)
		return nil, err
	}
	t.seated.Store(true)
	return func() {
		t.seated.Store(false)
		a.log.Info("session closed")
		release()
	}, nil
}

// close ends every session, each with its summary.
func (a *account) close() {
	var closing sync.WaitGroup
	a.mu.Lock()
	for _, t := range a.talks {
		closing.Go(t.Close)
	}
	a.mu.Unlock()
	closing.Wait()
}
