package mcp

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/theseus/theseus/internal/run/report"
	"github.com/theseus/theseus/internal/session"
	"github.com/theseus/theseus/internal/session/tools"
	"github.com/theseus/theseus/internal/settings"
	"github.com/theseus/theseus/sandbox"
)

// ServeStdio serves one client until in ends or ctx is done, and then ends the
// client's session, so that its summary is written.
func ServeStdio(ctx context.Context, config Config, in io.Reader, out io.Writer) error {
	settings, settingsErr := config.load()
	options := session.ConversationOptions{Settings: settings, ReadOnly: config.ReadOnly, WriteReport: report.Write}
	if settingsErr != nil {
		// Clients hide why a server exited, so the server stays up to tell the model.
		config.Logger.Error("no session can start", "error", settingsErr)
		options.Admit = func() (func(), error) {
			return nil, fmt.Errorf("%w\nhint: ask the user to mend that setting and restart this server", settingsErr)
		}
	} else {
		sandbox.Prepare(sandbox.ConfigFrom(settings))
	}
	asker := newQuestions()
	options.Asker = asker
	c := session.NewConversation(options)
	defer c.Close()
	return serveLines(ctx, config, &caller{conversation: c, questions: asker}, in, out)
}

func serveLines(ctx context.Context, config Config, c *caller, in io.Reader, out io.Writer) error {
	conn := newLineConn(ctx, in, out)
	defer conn.Close()
	c.stopping, c.log = conn.ended, config.Logger
	only := func(*sdk.CallToolRequest, tools.Call, string) (*caller, func(), error) { return c, func() {}, nil }
	server := toolServer{log: config.Logger, route: only}
	if _, err := server.build(config.Version).Connect(ctx, conn, nil); err != nil {
		return err
	}
	// Waiting for the SDK's session would hang on a client that has stopped reading.
	<-conn.ended.Done()
	return nil
}

// load fills in the config's defaults and reads the settings.
func (c *Config) load() (settings.Settings, error) {
	if c.Getenv == nil {
		c.Getenv = os.Getenv
	}
	if c.Logger == nil {
		c.Logger = slog.New(slog.DiscardHandler)
	}
	settings, err := settings.Load(c.Getenv)
	for _, warning := range settings.Warnings {
		c.Logger.Warn("unclear setting", "detail", warning)
	}
	return settings, err
}
