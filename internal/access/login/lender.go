package login

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/settings"
	"github.com/theseus/theseus/internal/wire"
)

// A Lender is one session's way to all of a person's sources. It asks about
// each origin once, and hands out nothing twice: the site may since have renewed it.
type Lender struct {
	sources []Source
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

// InUse reports whether the person has set up a login for this session. A nil Lender has none.
func (l *Lender) InUse() bool { return l != nil && l.inUse }

// Lend returns the loan of the first source that has something for origin, with the
// reports of those before it. A nil Lender lends nothing.
func (l *Lender) Lend(ctx context.Context, origin string) (Loan, error) {
	if l == nil || slices.Contains(l.asked, origin) {
		return Loan{}, nil
	}
	l.asked = append(l.asked, origin)
	var reports []string
	var loan Loan
	for _, source := range l.sources {
		var err error
		if loan, err = source.Lend(ctx, origin); err != nil {
			return Loan{}, err
		}
		if reports = append(reports, loan.Report); !loan.Empty() {
			l.inUse = true
			if loan.Login = l.notYetLent(loan.Login); loan.Empty() {
				return Loan{}, nil
			}
			break
		}
	}
	loan.Report = strings.Join(strings.Fields(strings.Join(reports, " ")), " ")
	return loan, nil
}

func (l *Lender) notYetLent(login wire.Login) wire.Login {
	lentBefore := func(key string) bool {
		before := l.lent[key]
		l.lent[key] = true
		return before
	}
	login.Cookies = slices.DeleteFunc(login.Cookies, func(c wire.Cookie) bool {
		return lentBefore(fmt.Sprintf("%q %q %q %q %t", c.Name, c.Domain, c.Path, c.Partition, c.CrossSite == nil || *c.CrossSite))
	})
	login.Origins = slices.DeleteFunc(slices.Clone(login.Origins), func(storage wire.Storage) bool { return lentBefore(storage.Origin) })
	return login
}
