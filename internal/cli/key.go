package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"example.com/usher/internal/service"
	"example.com/usher/internal/site"
)

type listedKey struct {
	ID      string       `json:"id"`
	Kind    site.KeyKind `json:"kind"`
	Created time.Time    `json:"created"`
	Key     string       `json:"key,omitempty"` // of a public key alone
}

func (a *app) keyCommand() *cobra.Command {
	return parent("key", "Create, list and revoke the site's keys",
		&cobra.Command{
			Use: "create secret|public|identity", Short: "Print a new key: for the back end, for the tag, or to sign users' tokens",
			Args: cobra.ExactArgs(1), ValidArgs: []string{"secret", "public", "identity"},
			RunE: a.makingSite(func(ctx context.Context, s *service.Site, args []string) error {
				key, err := s.Keys.Create(ctx, site.KeyKind(args[0]))
				if err == nil {
					a.out.line("%s", key)
				}
				return err
			}),
		},
		a.reports(&cobra.Command{Use: "list", Short: "List the keys", Args: cobra.NoArgs, RunE: a.withSite(a.listKeys)}),
		&cobra.Command{
			Use: "revoke ID|KEY", Short: "End a key; running servers refuse it within a second", Args: cobra.ExactArgs(1),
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
		list = append(list, listedKey{k.ID, k.Kind, k.Created.UTC(), k.Text})
	}
	return output(a, list, func(p printer, list []listedKey) {
		rows := [][]string{{"id", "kind", "created", "key"}}
		for _, k := range list {
			rows = append(rows, []string{k.ID, string(k.Kind), k.Created.Format(time.DateOnly), k.Key})
		}
		p.table("llll", rows...)
	})
}
