package explore

import (
	"context"
	"slices"
	"time"

	"github.com/theseus/theseus/internal/page/outline"
	"github.com/theseus/theseus/internal/text/lazy"
)

const (
	// contentPatience is how long a page that is blank, or says that it is loading, gets to show more.
	contentPatience = 4 * time.Second
	// After maxIdleWaits in vain, such pages are taken as they are.
	maxIdleWaits = 3
)

var loadingText = lazy.Compile(`(?i)^\s*(loading|please wait)\b.{0,30}$`)

func isLoading(page *outline.Page) bool {
	return len(page.Lines) == 0 || slices.ContainsFunc(page.Lines, saysLoading)
}

func saysLoading(line outline.Line) bool {
	return len(line.Parts) == 1 && loadingText.MatchString(line.Parts[0].Text)
}

// awaitContent waits for an application that draws itself later than a session waits by itself.
func (d *driver) awaitContent(ctx context.Context) {
	if d.idleWaits >= maxIdleWaits || d.page.URL == "" || !isLoading(d.page.Page) {
		return
	}
	page, shown, _ := d.session.Await(ctx, contentPatience, func(page *outline.Page) bool { return !isLoading(page) })
	if !shown {
		d.idleWaits++
		return
	}
	d.page = layoutOf(page)
}
