package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"example.com/usher/internal/config"
	"example.com/usher/internal/model"
	"example.com/usher/internal/render"
	"example.com/usher/internal/service"
	"example.com/usher/internal/site"
	"example.com/usher/internal/trainer"
)

func (a *app) settingsCommand() *cobra.Command {
	return parent("settings", "Show and change the site's settings",
		&cobra.Command{
			Use: "show", Short: "Print the settings as commented TOML", Args: cobra.NoArgs,
			RunE: a.showSettings,
		},
		&cobra.Command{
			Use: "apply [FILE]", Short: "Change settings, given as TOML in a file or on standard input", Args: cobra.MaximumNArgs(1),
			RunE: a.makingSite(func(ctx context.Context, s *service.Site, args []string) error {
				return a.readFile(ctx, append(args, "-")[0], func(ctx context.Context, name string, r io.Reader) error {
					text, err := io.ReadAll(r)
					if err == nil {
						err = a.applySettings(ctx, s, text)
					}
					if err != nil {
						return fmt.Errorf("%s: %w", name, err)
					}
					// A new pattern has taken addresses out of the events, which the model still holds.
					predates, exists, err := s.Trainer.ModelPredatesErasure(ctx)
					if predates && exists {
						_, err = a.train(ctx, s, trainer.Options{IfErased: true})
					}
					return err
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

// applySettings also says whether the change waits for a training.
func (a *app) applySettings(ctx context.Context, s *service.Site, text []byte) error {
	before, err := s.Settings.Read(ctx)
	if err != nil {
		return err
	}
	if err := s.Settings.ApplyTOML(ctx, text); err != nil {
		return err
	}
	a.messages.line("Applied.")
	after, err := s.Settings.Read(ctx)
	if err == nil && model.Recipe(&before) != model.Recipe(&after) {
		a.messages.line("This change needs a new model. A running server trains one by itself, or you can run `%s`.", a.command("train"))
	}
	return err
}

// showSettings prints the defaults for a site that is yet to be made, so that they can be edited first.
func (a *app) showSettings(c *cobra.Command, args []string) error {
	settings := site.DefaultSettings()
	err := a.withSite(func(ctx context.Context, s *service.Site, _ []string) (err error) {
		settings, err = s.Settings.Read(ctx)
		return err
	})(c, args)
	if errors.Is(err, site.ErrNotFound) {
		a.messages.line("These are the defaults, as %v", err)
	} else if err != nil {
		return err
	}
	text, err := config.TOML(settings)
	if err == nil {
		_, err = a.out.data().Write(text)
	}
	return err
}
