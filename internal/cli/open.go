package cli

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/usher/internal/service"
	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
	"example.com/usher/internal/trainer"
)

type (
	runFunc     = func(*cobra.Command, []string) error
	serviceFunc = func(context.Context, *service.Service, []string) error
	siteFunc    = func(context.Context, *service.Site, []string) error
)

// withService opens a database that must exist. Only the commands that store
// something make one, so that a slip in a name is an error and leaves nothing behind.
func (a *app) withService(run serviceFunc) runFunc {
	return a.open(service.Options{MustExist: true}, run)
}

// makingService is withService that makes the database if there is none.
func (a *app) makingService(run serviceFunc) runFunc { return a.open(service.Options{}, run) }

func (a *app) databaseName() string {
	return cmp.Or(a.database, os.Getenv("USHER_DB"), defaultDatabase)
}

func (a *app) databaseIsRemote() bool { return strings.Contains(a.databaseName(), "://") }

func (a *app) open(o service.Options, run serviceFunc) runFunc {
	return func(c *cobra.Command, args []string) error {
		s, err := a.openService(c.Context(), o)
		if err != nil {
			return err
		}
		return errors.Join(run(c.Context(), s, args), s.Close())
	}
}

func (a *app) openService(ctx context.Context, o service.Options) (*service.Service, error) {
	if _, err := os.Stat(a.databaseName()); !o.MustExist && errors.Is(err, fs.ErrNotExist) && !a.databaseIsRemote() {
		a.messages.line("Starting a new database: %s", a.databaseName())
	}
	o.FormKey, o.NewFormKey, o.Log = os.Getenv("USHER_FORM_KEY"), os.Getenv("USHER_NEW_FORM_KEY"), a.log
	s, err := service.Open(ctx, a.databaseName(), o)
	if errors.Is(err, site.ErrNotFound) {
		return nil, site.Errorf(site.ErrNotFound, "%v; name another with --db, or start it with `%s`", err, a.command("learn FILE..."))
	}
	return s, err
}

// withSite opens a site that must exist.
func (a *app) withSite(run siteFunc) runFunc {
	return a.withService(func(ctx context.Context, s *service.Service, args []string) error {
		names, err := s.SiteNames(ctx)
		switch {
		case err != nil:
			return err
		case len(names) == 0:
			return site.Errorf(site.ErrNotFound, "the database has no site yet; start one with `%s`", a.command("learn FILE..."))
		case !slices.Contains(names, a.siteName):
			return site.Errorf(site.ErrNotFound, "there is no site %q; --site may name %s", a.siteName, source.FirstFew(names, 8))
		}
		return a.inSite(run)(ctx, s, args)
	})
}

// makingSite is withSite that makes the database and the site if there are none.
func (a *app) makingSite(run siteFunc) runFunc { return a.makingService(a.inSite(run)) }

func (a *app) inSite(run siteFunc) serviceFunc {
	return func(ctx context.Context, s *service.Service, args []string) error {
		found, err := s.Site(ctx, a.siteName)
		if err != nil {
			return err
		}
		if err := found.Settings.FinishInterrupted(ctx); err != nil {
			return err
		}
		return run(ctx, found, args)
	}
}

// withModel is withSite for a command that has nothing to say without a trained model.
func (a *app) withModel(run siteFunc) runFunc {
	return a.withSite(func(ctx context.Context, s *service.Site, args []string) error {
		if err := a.load(ctx, s); err != nil {
			return err
		}
		if s.Engine().Model.Version == 0 {
			return site.Errorf(site.ErrNotFound, "the site %s has no model yet; run `%s` or `%s` first", s.Name(), a.command("learn FILE..."), a.command("train"))
		}
		return run(ctx, s, args)
	})
}

// load has the site ready to answer. After an upgrade, that takes a training.
func (a *app) load(ctx context.Context, s *service.Site) error {
	if err := s.Load(ctx); err != nil || !s.AwaitsModel() {
		return err
	}
	a.messages.line("This version of Usher cannot read the site's stored model, and trains a new one.")
	_, err := a.train(ctx, s, trainer.Options{IfLost: true})
	return err
}
