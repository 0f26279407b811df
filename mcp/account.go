package mcp

import (
	"context"
	"log/slog"
	"net/http"
	"path/filepath"
	"slices"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session"
	"github.com/theseus/theseus/internal/session/limits"
	"github.com/theseus/theseus/internal/session/tools"
)

const (
	// firstSessionlessProtocol and later have no session id, so only a handle tells two clients apart.
	firstSessionlessProtocol = "2026-07-28"
	// Many clients never say goodbye; these two bound what they leave behind.
	connectionTimeout = 24 * time.Hour
	maxConnections    = 100
)

// An account is one token of the HTTP server. Each has an MCP server of its own, and its user's
// runs folder, so nothing that another user names can be found in it.
type account struct {
	options             session.ConversationOptions
	log                 *slog.Logger
	seats               *seats
	server              *sdk.Server
	withIDs, withoutIDs http.Handler
	handles             handles
	// stopping is done when the server stops, or the token is revoked.
	stopping context.Context
	stop     context.CancelFunc
}

func (h *hub) newAccount(user string, lockout *limits.Lockout) *account {
	settings := h.settings
	settings.RunsDir = filepath.Join(settings.RunsDir, record.UsersDir, user)
	a := &account{log: h.config.Logger.With("user", user), seats: h.seats}
	a.stopping, a.stop = context.WithCancel(h.stopping)
	a.options = session.ConversationOptions{
		Settings: settings, ReadOnly: h.config.ReadOnly, Remote: true, User: user, Lockout: lockout, Sandbox: h.sandbox,
		Started: func(runDir string) { a.log.Info("session started", "run", filepath.Base(runDir)) },
	}
	answerer := toolServer{log: a.log, route: a.route, takesHandles: true}
	a.server = answerer.build(h.config.Version, runFiles{settings.RunsDir}.offer)

	options := sdk.StreamableHTTPOptions{
		MaxRequestBodyBytes: maxMessageBytes,
		SessionTimeout:      connectionTimeout,
		// Every request has a token and its Origin is checked, so a proxy may pass on any Host.
		DisableLocalhostProtection: true,
	}
	server := func(*http.Request) *sdk.Server { return a.server }
	a.withIDs = sdk.NewStreamableHTTPHandler(server, &options)
	options.Stateless, options.PropagateRequestCancellation = true, true
	a.withoutIDs = sdk.NewStreamableHTTPHandler(server, &options)
	return a
}

func (a *account) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodGet { // an event stream, which would outlast the account
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		defer context.AfterFunc(a.stopping, cancel)()
		r = r.WithContext(ctx)
	}
	if r.Header.Get("Mcp-Protocol-Version") >= firstSessionlessProtocol {
		a.withoutIDs.ServeHTTP(w, r)
		return
	}
	if r.Header.Get("Mcp-Session-Id") == "" {
		a.makeRoom()
	}
	a.withIDs.ServeHTTP(w, r)
}

// makeRoom closes the oldest connection that has no browser, when there are too many.
func (a *account) makeRoom() {
	connections := slices.Collect(a.server.Sessions())
	if len(connections) < maxConnections {
		return
	}
	for _, connection := range connections {
		id := connection.ID()
		browsers := a.handles.matching(func(s *namedSession) bool { return s.connection == id && s.stage < ended })
		if id != "" && len(browsers) == 0 {
			go connection.Close()
			return
		}
	}
}

// route gives each session_start a conversation of its own, and each other call the one that it names.
func (a *account) route(req *sdk.CallToolRequest, call tools.Call, handle string) (*caller, func(), error) {
	s, err := a.sessionFor(req, call, handle)
	if err != nil {
		return nil, nil, err
	}
	if s == nil { // an empty conversation knows what to say
		empty := a.newSession("")
		return empty.caller, empty.close, nil
	}
	return s.caller, func() { a.handles.afterCall(s, call) }, nil
}

func (a *account) sessionFor(req *sdk.CallToolRequest, call tools.Call, handle string) (*namedSession, error) {
	if id := req.Params.RequestState; id != "" {
		paused := a.handles.matching(func(s *namedSession) bool { return s.paused.has(id) })
		if len(paused) == 0 {
			return nil, errNotPaused
		}
		return paused[0], nil
	}
	if _, isStart := call.(tools.SessionStart); !isStart {
		return a.handles.find(handle, req.Session.ID())
	}
	s := a.newSession(req.Session.ID())
	a.handles.add(s)
	if s.connection != "" {
		go func() {
			_ = req.Session.Wait()
			a.handles.closeMatching(func(other *namedSession) bool { return other.connection == req.Session.ID() })
		}()
	}
	return s, nil
}

func (a *account) newSession(connection string) *namedSession {
	s := &namedSession{connection: connection}
	asker := newQuestions()
	options := a.options
	options.Asker = asker
	options.Admit = func() (func(), error) { return a.admit(s) }
	options.Started = func(runDir string) {
		a.handles.begin(s)
		a.options.Started(runDir)
	}
	c := session.NewConversation(options)
	s.caller = &caller{conversation: c, handle: newHandle(), stopping: a.stopping, log: a.log, questions: asker}
	s.close = c.Close
	return s
}

func (a *account) admit(s *namedSession) (func(), error) {
	release, err := a.seats.take(a.options.User)
	if err != nil {
		a.log.Warn("session refused", "reason", err)
		return nil, err
	}
	return func() {
		a.handles.advance(s, ended)
		a.log.Info("session closed")
		release()
	}, nil
}

// close ends every session, each with its summary.
func (a *account) close() {
	a.stop()
	a.handles.closeMatching(func(*namedSession) bool { return true })
}

// disconnect drops the clients of an account that is closed.
func (a *account) disconnect() {
	for connection := range a.server.Sessions() {
		_ = connection.Close()
	}
}
