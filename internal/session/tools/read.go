package tools

import (
	"context"
	"net/http"

	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/wire"
)

// ReadPage lists the page's text and controls.
type ReadPage struct {
	Find   string `json:"find,omitempty"`
	Offset int    `json:"offset,omitempty"`
	Within int    `json:"within,omitempty"`
}

func (ReadPage) Tool() string { return "read_page" }
func (ReadPage) onlyLooks()   {}

func (c ReadPage) run(ctx context.Context, k *Kit, r *Reply) error {
	now, err := k.Browser.Read(ctx, c.Within)
	if err != nil {
		return err
	}
	r.Page = now.Page
	if c.Within == 0 {
		k.Browser.SetShown(now)
	}
	r.Body, err = now.Read(c.Find, c.Offset)
	if err != nil || c.Find == "" || len(now.Clickable(c.Find)) > 0 {
		return err
	}
	plain, err := k.Browser.NumberText(ctx, now, c.Find)
	if len(plain) > 0 {
		r.Body += "\n" + view.News + "That text can be pointed at, as to drop on it: " + now.Candidates(plain)
	}
	return err
}

// GetText gives the page as Markdown.
type GetText struct {
	Query  string `json:"query,omitempty"`
	Links  bool   `json:"links,omitempty"`
	Offset int    `json:"offset,omitempty"`
}

func (GetText) Tool() string { return "get_text" }
func (GetText) onlyLooks()   {}

func (c GetText) run(ctx context.Context, k *Kit, r *Reply) error {
	now, err := k.Browser.Read(ctx, 0)
	if err != nil {
		return err
	}
	r.Body, err = now.Markdown(c.Query, c.Links, c.Offset)
	return err
}

// Screenshot saves a picture of the page in the run's folder. Numbers draws the controls' numbers on it.
type Screenshot struct {
	FullPage bool `json:"full_page,omitempty"`
	Numbers  bool `json:"numbers,omitempty"`
}

func (Screenshot) Tool() string { return "screenshot" }
func (Screenshot) onlyLooks()   {}

func (c Screenshot) run(ctx context.Context, k *Kit, r *Reply) error {
	if c.Numbers {
		// The engine draws the numbers of its last reading, and the agent must know what they stand for.
		if err := k.ShowChanges(ctx, r); err != nil {
			return err
		}
	}
	picture, err := k.Browser.Capture(ctx, wire.Framing{FullPage: c.FullPage, Numbers: c.Numbers})
	if err != nil {
		return err
	}
	name, err := k.Journal.SavePicture(picture.Data)
	if err != nil {
		return err
	}
	r.Done = "Saved " + k.Journal.Locate(name)
	r.Image = picture.Data
	r.ImageType = http.DetectContentType(picture.Data)
	r.Trace.Screenshot = name

	news := k.Browser.News
	if picture.Scale < 1 {
		news.Notef("It is shrunk to %.0f%%; for detail, scroll and take the window alone.", 100*picture.Scale)
	}
	if picture.Cut {
		news.Notef("The page is taller than one picture, and its end is left out.")
	}
	k.Browser.PassOn(picture.Notes)
	return nil
}
