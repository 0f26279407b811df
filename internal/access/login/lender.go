package login

import (
	"context"
	"fmt"
	"slices"

	"github.com/theseus/theseus/internal/settings"
	"github.com/theseus/theseus/internal/wire"
)

// A Lender is one session's way to all of a person's sources. It asks about
// each origin once, and hands out nothing twice: the site may since have renewed it.
type Lender struct {
	sources []Source
	// chrome is among the sources, or nil.
	chrome *Chrome
	// inUse is true if a setting names a source, or a saved login was found.
	inUse bool
	asked []string
	lent  map[string]bool
}

// NewLender opens the sources that settings name, in the order they are asked.
func NewLender(settings settings.Settings) (*Lender, error) {
	l := &Lender{lent: map[string]bool{}}
	if settings.CDPURL != "" {
		chrome, err := NewChrome(settings.CDPURL)
		if err != nil {
			return nil, err
		}
		l.chrome = chrome
		l.sources = append(l.sources, chrome)
	}
	if settings.StorageState != "" {
		file, err := OpenFile(settings.StorageState)
		if err != nil {
			return nil, err
		}
		l.sources = append(l.sources, file)
	}
	l.inUse = len(l.sources) > 0
	l.sources = append(l.sources, Store{Dir: settings.LoginsDir})
	return l, nil
}

// OnProgress has progress told when a source waits for the person.
func (l *Lender) OnProgress(progress func(string)) {
	if l.chrome != nil {
		l.chrome.Progress = progress
	}
}

// InUse reports whether the person has set up a login for this session. A nil Lender has none.
func (l *Lender) InUse() bool { return l != nil && l.inUse }

// Lend returns the loan of the first source that has something for origin, with the
// reports of those before it. A nil Lender lends nothing.
func (l *Lender) Lend(ctx context.Context, origin string) (Loan, error) {
	if l == nil || slices.Contains(l.asked, origin) {
		return Loan{}, nil
	}
	l.asked = append(l.asked, origin)
	var report string
	for _, source := range l.sources {
		loan, err := source.Lend(ctx, origin)
		if err != nil {
			return Loan{}, err
		}
		report = joinSentences(report, loan.Report)
		if loan.Empty() {
			continue
		}
		l.inUse = true
		loan = l.notYetLent(loan)
		if loan.Empty() {
			return Loan{}, nil
		}
		loan.Report = report
		return loan, nil
	}
	return Loan{Report: report}, nil
}

func (l *Lender) notYetLent(loan Loan) Loan {
	lentBefore := func(identity ...any) bool {
		key := fmt.Sprintf("%#v", identity)
		before := l.lent[key]
		l.lent[key] = true
		return before
	}
	loan.Cookies = slices.DeleteFunc(loan.Cookies, func(c wire.Cookie) bool {
		return lentBefore("cookie", c.Name, c.Domain, c.Path, c.Partition, c.CrossSite == nil || *c.CrossSite)
	})
	loan.Origins = slices.DeleteFunc(slices.Clone(loan.Origins), func(storage wire.Storage) bool {
		return lentBefore("storage", storage.Origin)
	})
	loan.Credentials = slices.DeleteFunc(slices.Clone(loan.Credentials), func(credential wire.Credential) bool {
		return lentBefore("credential", credential.Origin)
	})
	return loan
}
