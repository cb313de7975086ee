// Package cli holds the commands, and wires the rest of Usher together.
package cli

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	_ "time/tzdata" // for --timezone, on machines without the zone files

	"github.com/spf13/cobra"

	"example.com/usher/internal/service"
	"example.com/usher/internal/site"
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
	json               bool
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
		SilenceUsage: true, SilenceErrors: true,
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		root.Version = build.Main.Version
	}
	root.PersistentFlags().StringVar(&a.database, "db", "", "a SQLite `file`, or a postgres:// URL (default $USHER_DB, or usher.db)")
	root.PersistentFlags().StringVar(&a.siteName, "site", defaultSite, "the site's `name`; it is made on first use")
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, c := range commands {
			c.GroupID = title
			root.AddCommand(c)
		}
	}
	group("Learn and serve:", a.demoCommand(), a.learnCommand(), a.serveCommand(), a.importCommand(), a.trainCommand(), a.mailCommand())
	group("Look inside:", a.suggestCommand(), a.evalCommand(), a.segmentsCommand(), a.pathsCommand(), a.exportCommand())
	group("Manage:", a.dashboardCommand(), a.keyCommand(), a.settingsCommand(), a.sourcesCommand(), a.eraseCommand(), a.backupCommand(), a.restoreCommand())
	return root
}

// reports gives a command the --json flag.
func (a *app) reports(c *cobra.Command) *cobra.Command {
	c.Flags().BoolVar(&a.json, "json", false, "write the result as JSON")
	return c
}

type runFunc = func(*cobra.Command, []string) error

func (a *app) withService(run func(context.Context, *service.Service, []string) error) runFunc {
	return func(c *cobra.Command, args []string) error {
		database := cmp.Or(a.database, os.Getenv("USHER_DB"), defaultDatabase)
		if _, err := os.Stat(database); errors.Is(err, fs.ErrNotExist) && !strings.Contains(database, "://") {
			a.messages.line("Starting a new database: %s", database)
		}
		s, err := service.Open(c.Context(), database, service.Options{FormKey: os.Getenv("USHER_FORM_KEY"), Log: a.log})
		if err != nil {
			return err
		}
		return errors.Join(run(c.Context(), s, args), s.Close())
	}
}

func (a *app) withSite(run func(context.Context, *service.Site, []string) error) runFunc {
	return a.withService(func(ctx context.Context, s *service.Service, args []string) error {
		found, err := s.Site(ctx, a.siteName)
		if err != nil {
			return err
		}
		return run(ctx, found, args)
	})
}

// withModel is withSite for a command that has nothing to say without a trained model.
func (a *app) withModel(run func(context.Context, *service.Site, []string) error) runFunc {
	return a.withSite(func(ctx context.Context, s *service.Site, args []string) error {
		if err := s.Load(ctx); err != nil {
			return err
		}
		if s.Engine().Model.Version == 0 {
			return site.Errorf(site.ErrNotFound, "the site %s has no model yet; run `%s` or `%s` first", s.Name(), a.command("learn FILE..."), a.command("train"))
		}
		return run(ctx, s, args)
	})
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
