package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"example.com/usher/internal/auth"
	"example.com/usher/internal/service"
	"example.com/usher/internal/site"
)

type listedKey struct {
	ID      string       `json:"id"`
	Kind    site.KeyKind `json:"kind"`
	Created time.Time    `json:"created"`
	Key     string       `json:"key,omitempty"` // of a public key alone
	auth.Label
}

func (a *app) keyCommand() *cobra.Command {
	var name string
	create := &cobra.Command{
		Use: "create secret|public|identity", Short: "Create and print a key: secret for your back end, public for your pages, or identity to sign users' tokens",
		Args: cobra.ExactArgs(1), ValidArgs: []string{"secret", "public", "identity"},
		RunE: a.makingSite(func(ctx context.Context, s *service.Site, args []string) error {
			key, err := s.Keys.CreateNamed(ctx, site.KeyKind(args[0]), name)
			if err == nil {
				a.out.line("%s", key)
			}
			return err
		}),
	}
	create.Flags().StringVar(&name, "name", "", "a `name` that says what the key is for")
	return parent("key", "Create, list and revoke the site's keys", create,
		a.reports(&cobra.Command{Use: "list", Short: "List the keys", Args: cobra.NoArgs, RunE: a.withSite(a.listKeys)}),
		&cobra.Command{
			Use: "revoke ID|KEY", Short: "Revoke a key; running servers refuse it within a second", Args: cobra.ExactArgs(1),
			RunE: a.withSite(func(ctx context.Context, s *service.Site, args []string) error { return s.Keys.Revoke(ctx, args[0]) }),
		},
	)
}

func (a *app) listKeys(ctx context.Context, s *service.Site, _ []string) error {
	keys, err := s.Keys.List(ctx)
	if err != nil {
		return err
	}
	var list []listedKey
	for _, k := range keys {
		list = append(list, listedKey{k.ID, k.Kind, k.Created.UTC(), k.Text, k.Label})
	}
	return output(a, list, func(p printer, list []listedKey) {
		rows := [][]string{{"id", "kind", "created", "key", "name"}}
		for _, k := range list {
			if k.Key == "" && k.Ending != "" {
				k.Key = "…" + k.Ending
			}
			rows = append(rows, []string{k.ID, string(k.Kind), k.Created.Format(time.DateOnly), k.Key, k.Name})
		}
		p.table("lllll", rows...)
	})
}
