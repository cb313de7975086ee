// Package cli holds the commands, and wires the rest of Usher together.
package cli

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"
	_ "time/tzdata" // for --timezone, on machines without the zone files

	"github.com/spf13/cobra"

	"example.com/usher/internal/site"
	"example.com/usher/internal/version"
	"example.com/usher/internal/web/setup"
)

// Main runs the command line, and returns the exit status.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // so that a second signal ends the process at once

	a := &app{out: printer{os.Stdout}, messages: printer{os.Stderr}}
	err := a.root().ExecuteContext(ctx)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		a.messages.line("usher: interrupted; run the command again to finish")
		return 130
	}
	for line := range strings.SplitSeq("usher: "+err.Error(), "\n") {
		a.messages.line("%s", line)
	}
	return 1
}

// An app holds what all commands share.
type app struct {
	database, siteName string
	json, logJSON      bool
	log                *slog.Logger // nil but in a server

	out, messages printer
}

const (
	defaultDatabase = "usher.db"
	defaultSite     = "default"
)

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "usher",
		Short: "Usher learns from a site's logs, pages, users and forms, and personalizes it",
		Example: `  usher learn /var/log/nginx/access.log* --pages https://example.com
  usher serve`,
		Version:      version.String(),
		SilenceUsage: true, SilenceErrors: true,
	}
	root.PersistentFlags().StringVar(&a.database, "db", "", "a SQLite `file`, or a postgres:// URL (default $USHER_DB, or usher.db)")
	root.PersistentFlags().StringVar(&a.siteName, "site", defaultSite, "the `name` of the site to work on, if the database holds several")
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, c := range commands {
			c.GroupID = title
			root.AddCommand(c)
		}
	}
	group("Learn and serve:", a.demoCommand(), a.learnCommand(), a.serveCommand(), a.importCommand(), a.trainCommand(), a.mailCommand())
	group("Look at the results:", a.suggestCommand(), a.recommendCommand(), a.evalCommand(), a.experimentsCommand(), a.segmentsCommand(), a.audiencesCommand(), a.pathsCommand(), a.exportCommand())
	group("Manage:", a.dashboardCommand(), a.keyCommand(), a.settingsCommand(), a.sourcesCommand(), a.eraseCommand(), a.checkCommand(), a.backupCommand(), a.restoreCommand(), a.rotateFormKeyCommand())
	root.AddCommand(a.childTrainingCommand())
	return root
}

// reports gives a command the --json flag.
func (a *app) reports(c *cobra.Command) *cobra.Command {
	c.Flags().BoolVar(&a.json, "json", false, "write the result as JSON")
	return c
}

// logs gives a command a log, and the --log-json flag.
func (a *app) logs(c *cobra.Command) *cobra.Command {
	c.Flags().BoolVar(&a.logJSON, "log-json", false, "write the log as JSON")
	c.PreRun = func(*cobra.Command, []string) {
		if a.log = slog.New(slog.NewTextHandler(a.messages, nil)); a.logJSON {
			a.log = slog.New(slog.NewJSONHandler(a.messages, nil))
		}
	}
	return c
}

// command writes a command line for the same database and site.
func (a *app) command(words string) string {
	line := "usher " + words
	switch {
	case strings.Contains(a.database, "://"):
		line += " --db postgres://..." // the URL may hold a password
	case a.database != "":
		line += " --db " + setup.ShellWord(a.database)
	}
	if a.siteName != defaultSite {
		line += " --site " + setup.ShellWord(a.siteName)
	}
	return line
}

// parent makes a command that only holds others, and fails without one of them.
func parent(use, short string, commands ...*cobra.Command) *cobra.Command {
	var names []string
	for _, c := range commands {
		names = append(names, c.Name())
	}
	c := &cobra.Command{Use: use, Short: short, RunE: func(*cobra.Command, []string) error {
		return site.Errorf(site.ErrInvalid, "%s needs one of: %s", use, strings.Join(names, ", "))
	}}
	c.AddCommand(commands...)
	return c
}
