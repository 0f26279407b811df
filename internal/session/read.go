package session

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/wire"
)

const (
	maxLogLines = 40
	maxLogLine  = 250
	// maxPictureBytes is the largest image that models take.
	maxPictureBytes = 5 << 20
)

// read returns the page as it is now, or the part of it around a control.
func (s *Session) read(ctx context.Context, within int) (*view.View, error) {
	request := wire.Reading{Within: within}
	if s.seen != nil {
		request.Known = s.seen.Page.Serial
	}
	page, err := wire.Read.Call(ctx, s.link, request)
	if err != nil {
		return nil, s.distrust(err, within)
	}
	if s.seen != nil && page.Serial == request.Known {
		return s.seen, nil
	}
	s.maskPage(&page)
	return view.Of(&page), nil
}

// showChanges reads the page and tells what is new on it.
func (s *Session) showChanges(ctx context.Context, r *reply) error {
	now, err := s.read(ctx, 0)
	if err == nil {
		r.body, r.result.Page, s.seen = now.Since(s.seen), now.Page, now
	}
	return err
}

func (c ReadPage) perform(ctx context.Context, s *Session, r *reply) error {
	now, err := s.read(ctx, c.Within)
	if err != nil {
		return err
	}
	if r.result.Page = now.Page; c.Within == 0 {
		s.seen = now
	}
	if r.body, err = now.Read(c.Find, c.Offset); err != nil || c.Find == "" || len(now.Clickable(c.Find)) > 0 {
		return err
	}
	plain, err := s.numberText(ctx, now, c.Find)
	if len(plain) > 0 {
		r.body += "\n" + view.News + "That text can be pointed at, as to drop on it: " + now.Candidates(plain)
	}
	return err
}

func (c GetText) perform(ctx context.Context, s *Session, r *reply) error {
	now, err := s.read(ctx, 0)
	if err == nil {
		r.body, err = now.Markdown(c.Query, c.Links, c.Offset)
	}
	return err
}

func (c InspectError) perform(ctx context.Context, s *Session, r *reply) error {
	now, err := s.read(ctx, 0)
	if err != nil {
		return err
	}
	var fields []outline.Control
	if c.Target != "" {
		// A button has no errors of its own: those of the whole page say why it does nothing.
		if fields = now.Fillable(c.Target); len(fields) == 0 && len(now.Clickable(c.Target)) == 0 {
			return noSuch(now, "control", c.Target)
		}
	}
	if r.body = strings.Join(now.Problems(fields), "\n"); r.body == "" {
		r.headline = "The page shows no errors there.\n" + view.Untrusted
	}
	return nil
}

func (c Screenshot) perform(ctx context.Context, s *Session, r *reply) error {
	picture, name, err := s.capture(ctx, wire.Framing{FullPage: c.FullPage})
	if err != nil {
		return err
	}
	r.result.Image, r.result.ImageType, r.trace.Screenshot = picture.Data, http.DetectContentType(picture.Data), name
	r.headline = "Saved " + s.locate(name)
	if picture.Scale < 1 {
		s.news.add("It is shrunk to %.0f%%; for detail, scroll and take the window alone.", 100*picture.Scale)
	}
	if picture.Cut {
		s.news.add("The page is taller than one picture, and its end is left out.")
	}
	return nil
}

func (s *Session) capture(ctx context.Context, framing wire.Framing) (picture wire.Picture, name string, err error) {
	if picture, err = wire.Capture.Call(ctx, s.link, framing); err != nil {
		return picture, "", err
	}
	if len(picture.Data) > maxPictureBytes {
		return picture, "", failf(wire.FaultTooLarge, "the picture is over %d MB; take the window alone, or a smaller one", maxPictureBytes>>20)
	}
	name, err = s.run.SaveScreenshot(picture.Data, http.DetectContentType(picture.Data))
	return picture, name, err
}

func (c InspectLogs) perform(ctx context.Context, s *Session, r *reply) error {
	var lines []string
	switch c.Kind {
	case "writes":
		for _, w := range s.Writes() {
			lines = append(lines, describeWrite(w))
		}
	case "console", "network":
		entries, err := s.Logs(ctx, 0)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if (entry.Kind == wire.LogNetwork) == (c.Kind == "network") {
				lines = append(lines, describeEntry(entry))
			}
		}
	default:
		return failf(wire.FaultInput, "kind must be console, network or writes")
	}
	shown := lines[max(0, len(lines)-maxLogLines):]
	r.headline = fmt.Sprintf("The last %d of %d entries.", len(shown), len(lines))
	if len(lines) == 0 {
		r.headline = "There are no entries."
	}
	r.body = strings.Join(shown, "\n")
	return nil
}

func describeWrite(w record.Write) string {
	text := "blocked " + w.String()
	if w.Sent {
		text = "sent " + w.String()
	}
	if fields := slices.Concat(w.Query, w.Fields); len(fields) > 0 {
		text += " fields: " + strings.Join(fields, ", ")
	}
	if text = view.Clip(view.Safe(text), maxLogLine); w.Background {
		text += " (background)"
	}
	return text
}

func describeEntry(entry wire.LogEntry) string {
	if entry.Kind != wire.LogNetwork {
		text := view.Safe(entry.Level) + ": " + view.Quote(entry.Text, maxLogLine)
		if entry.Faked {
			text += " (probably ours: it followed a faked reply)"
		}
		return text
	}
	text := view.Clip(view.Safe(entry.Method+" "+record.RedactURL(entry.URL)), maxLogLine)
	if entry.Status != 0 {
		text += fmt.Sprintf(" %d", entry.Status)
	}
	if entry.Text != "" {
		text += " " + view.Clip(view.Safe(entry.Text), maxLogLine)
	}
	if entry.Faked {
		text += " (faked)"
	}
	return text
}
