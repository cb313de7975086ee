package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"example.com/usher/client"
	"example.com/usher/internal/demo"
	"example.com/usher/internal/demo/bank"
	"example.com/usher/internal/service"
	"example.com/usher/internal/site"
	"example.com/usher/internal/trainer"
	"example.com/usher/internal/web"
	"example.com/usher/internal/web/dashboard"
)

func (a *app) demoCommand() *cobra.Command {
	var port uint16
	c := &cobra.Command{
		Use:   "demo",
		Short: "Try Usher on a sample bank with simulated customers",
		Args:  cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			if c.Flags().Changed("db") || c.Flags().Changed("site") {
				return site.Errorf(site.ErrInvalid, "the demo has a temporary database of its own, and takes neither --db nor --site")
			}
			return a.demo(c.Context(), port)
		},
	}
	c.Flags().Uint16Var(&port, "port", 0, "the bank's `port` on 127.0.0.1, with Usher on the next (default any free ones)")
	return c
}

// demo runs the bank and an Usher for it until ctx ends, and leaves nothing behind.
func (a *app) demo(ctx context.Context, port uint16) (err error) {
	forBank, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return err
	}
	defer forBank.Close()
	if port != 0 {
		port++
	}
	forUsher, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return err
	}
	defer forUsher.Close()
	folder, err := os.MkdirTemp("", "usher-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	log := slog.New(slog.NewTextHandler(a.messages, &slog.HandlerOptions{Level: slog.LevelWarn}))
	s, err := service.Open(ctx, filepath.Join(folder, defaultDatabase), service.Options{Log: log})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()

	work, ctx := errgroup.WithContext(ctx)
	work.Go(func() error { return web.Serve(ctx, forUsher, web.New(s, web.Options{}), log) })
	work.Go(func() error {
		sample, err := a.openBank(ctx, s, "http://"+forBank.Addr().String(), "http://"+forUsher.Addr().String())
		if err != nil {
			return err
		}
		work.Go(func() error { return web.Serve(ctx, forBank, sample, log) })
		s.Run(ctx, service.ServeAndTrain)
		return nil
	})
	return work.Wait()
}

// openBank does what the bank's owner would: settings, keys, data, training, and names and offers for the segments.
func (a *app) openBank(ctx context.Context, s *service.Service, bankURL, usherURL string) (*demo.Demo, error) {
	now := time.Now()
	own, err := s.Site(ctx, "simulated-bank")
	if err != nil {
		return nil, err
	}
	if err := own.Settings.Update(ctx, func(settings *site.Settings) error {
		settings.Site.Origins = []string{bankURL, strings.Replace(bankURL, "127.0.0.1", "localhost", 1)}
		settings.Site.UsherURL = usherURL
		demo.Configure(settings, now)
		return nil
	}); err != nil {
		return nil, err
	}
	usher, err := connectBank(ctx, s, own, usherURL)
	if err != nil {
		return nil, err
	}

	a.messages.line("Simulating four months at %s...", bank.Name)
	sample, err := demo.New(ctx, usher, now)
	if err != nil {
		return nil, err
	}
	a.messages.line("Learning from %s registrations and %s events...", number(sample.Customers), number(sample.Events))
	if err := own.Trainer.Train(ctx, trainer.Options{}); err != nil {
		return nil, err
	}
	if err := nameSegments(ctx, own, sample); err != nil {
		return nil, err
	}
	link, err := dashboard.SignInLink(ctx, own, usherURL)
	if err != nil {
		return nil, err
	}
	a.messages.heading("In the bank, press Allow, then switch customers in the top bar.")
	a.messages.line("All data is simulated, the dashboard's figures too. Ctrl-C ends the demo and deletes it.")
	a.messages.line("")
	a.out.table("ll", []string{"The bank", bankURL}, []string{"Its dashboard", link})
	return sample, nil
}

func connectBank(ctx context.Context, s *service.Service, own *service.Site, usherURL string) (usher bank.Usher, err error) {
	keys := map[site.KeyKind]string{}
	for _, kind := range []site.KeyKind{site.SecretKey, site.PublicKey, site.IdentityKey} {
		if keys[kind], err = own.Keys.Create(ctx, kind); err != nil {
			return usher, err
		}
	}
	usher = bank.Usher{URL: usherURL, PublicKey: keys[site.PublicKey], IdentityKey: keys[site.IdentityKey], Log: s.Log()}
	if usher.Client, err = client.New(usherURL, keys[site.SecretKey]); err != nil {
		return usher, err
	}
	return usher, s.Load(ctx)
}

func nameSegments(ctx context.Context, own *service.Site, sample *demo.Demo) error {
	names, err := sample.SegmentNames(ctx)
	if err != nil {
		return err
	}
	return own.Settings.Update(ctx, func(settings *site.Settings) error {
		demo.TargetSegments(settings, names)
		return nil
	})
}
