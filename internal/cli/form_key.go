package cli

import (
	"context"

	"github.com/spf13/cobra"

	"example.com/usher/internal/service"
)

func (a *app) rotateFormKeyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "rotate-form-key",
		Short: "Encrypt all form values with $USHER_NEW_FORM_KEY in place of $USHER_FORM_KEY",
		Long: `Encrypt all form values with $USHER_NEW_FORM_KEY in place of $USHER_FORM_KEY.

First restart every server with both variables, or it can no longer read or store form entries.`,
		Args: cobra.NoArgs,
		RunE: a.withService(func(ctx context.Context, s *service.Service, _ []string) error {
			bar := a.spinner("Encrypting")
			entries, rotated, err := s.Store().RotateFormKey(ctx)
			if bar.Close(); err != nil {
				return err
			}
			if rotated {
				a.out.line("Form entries encrypted with the new key: %s", number(entries))
			} else {
				a.out.line("The database has the new key already.")
			}
			a.out.line("Now move it to USHER_FORM_KEY everywhere. Earlier backups still need the old key.")
			return nil
		}),
	}
}
