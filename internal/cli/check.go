package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"example.com/usher/internal/service"
	"example.com/usher/internal/store"
)

func (a *app) checkCommand() *cobra.Command {
	var setAside bool
	c := &cobra.Command{
		Use:   "check",
		Short: "Check the whole database for damage",
		Args:  cobra.NoArgs,
		RunE: a.open(service.Options{MustExist: true, ToCheck: true}, func(ctx context.Context, s *service.Service, _ []string) error {
			found, err := s.Store().Check(ctx)
			if err != nil {
				return err
			}
			switch err := output(a, found, showFindings); {
			case err != nil || found.Sound():
				return err
			case setAside:
				return a.setAside(ctx, s, &found)
			}
			return fmt.Errorf("the database is damaged. Restore a backup, or run `%s` and then follow the steps above", a.command("check --set-aside"))
		}),
	}
	c.Flags().BoolVar(&setAside, "set-aside", false, "move what is damaged out of the database, into a new file in the current folder")
	return a.reports(c)
}

func (a *app) setAside(ctx context.Context, s *service.Service, found *store.Findings) error {
	name := time.Now().Format("usher-damaged-20060102-150405.000.jsonl")
	if len(found.Damage) > 0 {
		if err := writeNew(name, found.WriteRows); err != nil {
			return err
		}
	}
	if err := s.Store().SetAside(ctx, found); err != nil {
		return err
	}
	if len(found.Damage) > 0 {
		a.messages.heading("The damaged rows are now in %s. Erasing a person does not remove them from that file, so delete it when you are done.", name)
	}
	left, err := s.Store().Check(ctx)
	if err == nil && !left.Sound() {
		showFindings(a.messages, left)
		return fmt.Errorf("some damage is left; run `%s` again, or restore a backup", a.command("check --set-aside"))
	}
	if err == nil {
		a.messages.line("What is left in the database is sound.")
	}
	return err
}

func showFindings(p printer, f store.Findings) {
	if f.Sound() {
		p.line("Checked %s, and found nothing damaged.", count(f.Rows, "row", "rows"))
		return
	}
	p.line("Checked %s.", count(f.Rows, "row", "rows"))
	for _, d := range f.Damage {
		p.heading("Damaged in the site %s: %s (%s)", cmp.Or(d.Site, "(unknown)"), d.Holds, count(d.Count, "row", "rows"))
		for _, which := range d.Which {
			p.line("  %s", which)
		}
		if more := d.Count - len(d.Which); len(d.Which) > 0 && more > 0 {
			p.line("  and %s more", number(more))
		}
		p.paragraph("After --set-aside: " + d.Loss)
	}
	if len(f.Faults) > 0 {
		p.heading("Damaged in the structure of the file")
		for _, fault := range f.Faults {
			p.line("  %s", fault)
		}
		p.paragraph("After --set-aside: Rows that could not be read are gone. Import your files again; what is still stored counts once. " +
			"If the table tombstones is named, repeat the earlier erasures first.")
	}
}
