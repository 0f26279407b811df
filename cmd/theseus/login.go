package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/theseus/theseus/internal/access/login"
	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/liveview"
	"github.com/theseus/theseus/internal/settings"
	"github.com/theseus/theseus/internal/text/termsafe"
)

func newLoginCommand() *cobra.Command {
	var list, forget bool
	cmd := &cobra.Command{
		Use:   "login URL",
		Short: "Sign in to a site by hand, and save the login for later sessions",
		Long: `Opens the site in the live view, where you sign in as usual. Writes are live there, and no
agent is connected. Sessions that start on the same origin then use the saved login.`,
		Example: `  theseus login https://app.example.com
  theseus login --list
  theseus login --forget https://app.example.com`,
		Args: func(cmd *cobra.Command, args []string) error {
			if list && len(args) == 0 || !list && len(args) == 1 {
				return nil
			}
			return usageError(cmd, errors.New("login takes one URL, or --list alone"))
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			settings, err := settings.Load(os.Getenv)
			if err != nil {
				return err
			}
			store := login.Store{Dir: settings.LoginsDir}
			if list {
				return listLogins(cmd.OutOrStdout(), store)
			}
			url := liveview.CompleteAddress(args[0])
			origin, err := weburl.OriginOf(url)
			if err != nil {
				return err
			}
			if forget {
				return forgetLogin(cmd.OutOrStdout(), store, origin)
			}
			return signInByHand(cmd, settings, url, origin)
		},
	}
	cmd.Flags().BoolVar(&list, "list", false, "list the saved logins")
	cmd.Flags().BoolVar(&forget, "forget", false, "delete the login saved for the URL's origin")
	cmd.MarkFlagsMutuallyExclusive("list", "forget")
	return cmd
}

func forgetLogin(out io.Writer, store login.Store, origin weburl.Origin) error {
	if err := store.Forget(origin.String()); err != nil {
		return err
	}
	_, err := fmt.Fprintf(out, "Forgot the login for %s. That does not sign you out at the site.\n", origin)
	return err
}

func listLogins(out io.Writer, store login.Store) error {
	logins, err := store.List()
	if err != nil {
		return err
	}
	if len(logins) == 0 {
		_, err := fmt.Fprintln(out, "No login is saved; 'theseus login URL' saves one.")
		return err
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ORIGIN\tSAVED\tHOLDS")
	for _, saved := range logins {
		origin := termsafe.Line(saved.Origin)
		switch when := saved.SavedAt.Local().Format(time.DateTime); {
		case saved.Problem != nil:
			fmt.Fprintf(table, "?\t\tunusable: %s\n", termsafe.Line(saved.Problem.Error()))
		case saved.Expired:
			fmt.Fprintf(table, "%s\t%s\texpired; renew it with 'theseus login %[1]s'\n", origin, when)
		default:
			fmt.Fprintf(table, "%s\t%s\t%s\n", origin, when, saved.Holds)
		}
	}
	return table.Flush()
}
