package cli

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"example.com/usher/internal/render"
	"example.com/usher/internal/service"
)

func (a *app) settingsCommand() *cobra.Command {
	return parent("settings", "Show and change the site's settings",
		&cobra.Command{
			Use: "show", Short: "Print the settings as commented TOML", Args: cobra.NoArgs,
			RunE: a.withSite(func(ctx context.Context, s *service.Site, _ []string) error {
				text, err := s.SettingsTOML(ctx)
				if err == nil {
					_, err = a.out.data().Write(text)
				}
				return err
			}),
		},
		&cobra.Command{
			Use: "apply [FILE]", Short: "Change the settings that a TOML file, or standard input, names", Args: cobra.MaximumNArgs(1),
			RunE: a.withSite(func(ctx context.Context, s *service.Site, args []string) error {
				return a.readFile(ctx, append(args, "-")[0], func(ctx context.Context, name string, r io.Reader) error {
					text, err := io.ReadAll(r)
					if err == nil {
						err = s.ApplyTOML(ctx, text)
					}
					if err != nil {
						return fmt.Errorf("%s: %w", name, err)
					}
					a.messages.line("Applied. If training reads what changed, a running server trains again; without one, run `%s`.", a.command("train"))
					return nil
				})
			}),
		},
		&cobra.Command{
			Use: "template " + strings.Join(append(render.TemplateNames(), "style"), "|"), Args: cobra.ExactArgs(1),
			Short: "Print a built-in template, to start your own from",
			RunE: func(_ *cobra.Command, args []string) error {
				text, err := render.BuiltIn(args[0])
				if err == nil {
					_, err = io.WriteString(a.out, text)
				}
				return err
			},
		},
	)
}
