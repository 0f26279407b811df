package mcp

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"

	"github.com/theseus/theseus/internal/settings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/theseus/theseus/internal/session"
	"github.com/theseus/theseus/sandbox"
)

// ServeStdio serves one client until in ends or ctx is done, and then ends the
// client's session, so that its summary is written.
func ServeStdio(ctx context.Context, config Config, in io.Reader, out io.Writer) error {
	settings, settingsErr := config.load()
	options := session.ConversationOptions{Settings: settings, ReadOnly: config.ReadOnly}
	if settingsErr != nil {
		// Clients hide why a server exited, so the server stays up to tell the model.
		config.Logger.Error("no session can start", "error", settingsErr)
		options.Admit = func() (func(), error) {
			return nil, fmt.Errorf("%w\nhint: ask the user to mend that setting and restart this server", settingsErr)
		}
	} else {
		sandbox.Prepare(sandbox.ConfigFrom(settings))
	}
	c := session.NewConversation(options)
	defer c.Close()
	return serveLines(ctx, config, c, in, out)
}

func serveLines(ctx context.Context, config Config, c conversation, in io.Reader, out io.Writer) error {
	conn := newLineConn(ctx, in, out)
	defer conn.Close()
	server := toolServer{stopping: conn.ended, log: config.Logger, conversationOf: func(*sdk.ServerSession) conversation { return c }}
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
