package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"example.com/usher/internal/mailing"
	"example.com/usher/internal/mailing/outbox"
	"example.com/usher/internal/service"
	"example.com/usher/internal/site"
	"example.com/usher/internal/web/setup"
)

type mailFlags struct {
	mailing.Options
	smtp, folder string
	record       bool
}

func (a *app) mailCommand() *cobra.Command {
	var f mailFlags
	c := a.reports(&cobra.Command{
		Use:   "mail (--smtp URL | --out FOLDER)",
		Short: "Send a personal digest to each user who opted in",
		Example: `  usher mail --out preview
  USHER_SMTP=smtp://user:password@mail.example.com usher mail --list Savings`,
		Args: cobra.NoArgs,
		RunE: a.withModel(func(ctx context.Context, s *service.Site, _ []string) error { return a.mail(ctx, s, &f) }),
	})
	flags := c.Flags()
	flags.StringVar(&f.List, "list", mailing.AllLists, "the mailing list: the `name` of a category, segment or audience, a segment's id, or all")
	flags.StringSliceVar(&f.Slots, "slot", nil, "start the mail with the campaigns of this `slot` (default mail)")
	flags.StringVar(&f.Recommend, "recommend", "", "fill the mail from this `list`, such as for_you, and not with the newest articles")
	flags.StringVar(&f.Mailing, "name", "", "a `name` for this mailing; nobody gets the same mailing twice (default the list and the date)")
	flags.StringVar(&f.smtp, "smtp", "", "the mail server's `URL`, smtp:// or smtps:// (default $USHER_SMTP)")
	flags.StringVar(&f.folder, "out", "", "write the mail to this `folder`, and send nothing")
	flags.BoolVar(&f.record, "record", false, "with --out, record the mail as sent, if another program will send it")
	c.MarkFlagsMutuallyExclusive("smtp", "out")
	return c
}

func (f *mailFlags) outbox() (outbox.Outbox, error) {
	if f.folder != "" {
		return outbox.Folder(f.folder), nil
	}
	if relay := cmp.Or(f.smtp, os.Getenv("USHER_SMTP")); relay != "" {
		return outbox.NewRelay(relay)
	}
	return nil, site.Errorf(site.ErrInvalid, "mail needs a relay (--smtp URL, or USHER_SMTP), or --out FOLDER for a preview")
}

func (a *app) mail(ctx context.Context, s *service.Site, f *mailFlags) error {
	out, err := f.outbox()
	if err != nil {
		return err
	}
	f.Preview = f.folder != "" && !f.record
	result, err := s.Mailer.Send(ctx, out, f.Options)
	if err = errors.Join(err, out.Close()); result.Mailing == "" {
		return err
	}
	shown := output(a, result, f.show)
	switch {
	case err != nil:
	case result.Deferred > 0:
		err = fmt.Errorf("the relay put off %s", count(result.Deferred, "mail", "mails"))
	case result.Refused > 0 && result.Sent+result.Earlier == 0:
		err = errors.New("the relay refused every mail")
	}
	if err != nil && !f.Preview {
		a.messages.line("To send the rest, run this again with --name %s", setup.ShellWord(result.Mailing))
	}
	return cmp.Or(err, shown)
}

func (f *mailFlags) show(p printer, r mailing.Report) {
	mails := count(r.Sent, "mail", "mails")
	switch {
	case f.Preview:
		p.line("Wrote %s to %s as a preview; nothing is recorded.", mails, f.folder)
	case f.folder != "":
		p.line("Wrote %s to %s, recorded as the mailing %s.", mails, f.folder, r.Mailing)
	default:
		p.line("Sent %s of the mailing %s.", mails, r.Mailing)
	}
	var rows [][]string
	add := func(n int, what string) {
		if n > 0 {
			rows = append(rows, []string{number(n), what})
		}
	}
	add(r.Earlier, "had this mailing already")
	add(r.Empty, "had nothing new to read")
	add(r.HeldOut, "in the hold-out")
	add(r.Refused, "refused by the relay")
	add(r.Deferred, "put off by the relay")
	add(r.Uncertain, "may or may not have gone, and will not be sent again")
	if p.table("rl", rows...); r.Sent == 0 && len(rows) == 0 {
		p.line("Nobody is on this mailing list. A user needs an email, and `all` or the list's name in their `lists`.")
	}
	for _, failure := range r.Failures {
		p.line("%s: %s", failure.User, failure.Why)
	}
}
