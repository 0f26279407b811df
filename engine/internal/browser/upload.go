package browser

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"

	"github.com/theseus/theseus/internal/cdp"
	"github.com/theseus/theseus/internal/wire"
)

// A fileChooser is a file input whose dialog the page asked for.
type fileChooser struct {
	session  cdp.Session
	node     protocol.BackendNodeID
	multiple bool
}

// upload gives files to a file input, or to the one that a click on the control opens.
func (a clicking) upload(ctx context.Context) error {
	c, err := a.target(ctx)
	if err != nil {
		return err
	}
	chooser, err := a.chooserOf(ctx, c)
	if err != nil {
		return err
	}
	if len(a.Files) > 1 && !chooser.multiple {
		return c.fault("takes one file at a time")
	}
	paths, err := saveUploads(a.scratchDir, a.Files)
	if err != nil {
		return fmt.Errorf("hand the files to the browser: %w", err)
	}
	a.announceInput(c.world.tab, press{})
	chosen := dom.SetFileInputFilesParams{Files: paths, BackendNodeID: chooser.node}
	_, err = ask(ctx, c.world.tab, chooser.session, dom.SetFileInputFiles, chosen)
	return err
}

func (a clicking) chooserOf(ctx context.Context, c *control) (*fileChooser, error) {
	if c.Input != "file" {
		return a.clickForChooser(ctx, c)
	}
	if slices.Contains(c.States, "disabled") {
		return nil, c.unreachable(aim{Problem: aimDisabled})
	}
	if err := a.permit(nil); err != nil {
		return nil, err
	}
	node, err := c.world.describeNode(ctx, c.id)
	if err != nil {
		return nil, err
	}
	return &fileChooser{c.world.session, node.BackendNodeID, slices.Contains(node.Attributes, "multiple")}, nil
}

func (a clicking) clickForChooser(ctx context.Context, c *control) (*fileChooser, error) {
	if err := a.clickOn(ctx, c); err != nil {
		return nil, err
	}
	if _, err := a.waits.until(ctx, aimPatience, func() bool { return a.effects.get().chooser != nil }); err != nil {
		return nil, err
	}
	switch chooser := a.effects.get().chooser; {
	case chooser == nil:
		return nil, c.fault("was clicked but asked for no file; " +
			"use the file input, or the button that opens the file dialog")
	case chooser.node == 0:
		return nil, c.fault("opens the system's file picker through the File System Access API, with no file input " +
			"behind it, and that picker cannot be given a file; use a file input if the page has one")
	default:
		return chooser, nil
	}
}

// saveUploads gives each file a folder of its own, so that two may share a name.
func saveUploads(scratchDir string, files []wire.File) ([]string, error) {
	var paths []string
	for _, file := range files {
		dir, err := os.MkdirTemp(scratchDir, "upload")
		if err != nil {
			return nil, err
		}
		path := filepath.Join(dir, filepath.Base(file.Name))
		if err := os.WriteFile(path, file.Data, 0o600); err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}
