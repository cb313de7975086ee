package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"example.com/usher/internal/eval"
	"example.com/usher/internal/ingest"
	"example.com/usher/internal/service"
	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
	"example.com/usher/internal/trainer"
)

// evalFiles are the flags of an evaluation on files.
type evalFiles struct {
	inputs
	protocols []string
	baselines bool
	updated   bool
}

func (f *evalFiles) addFlags(c *cobra.Command) {
	f.inputs.addFlags(c)
	c.Flags().MarkHidden("replace") // a new database has nothing to replace
	c.Flags().StringSliceVar(&f.protocols, "protocol", nil, "how to score the files, by `name`: "+eval.ProtocolNames()+" (default replay for views, orders for purchases, and forms for --forms)")
	c.Flags().BoolVar(&f.baselines, "baselines", true, "score simpler methods on the files too")
	c.Flags().BoolVar(&f.updated, "updated", false, "train as a large site does at worst: in full on all but the latest twentieth, and then by an update")
}

func (f *evalFiles) chosenProtocols(files []string) (chosen []eval.Protocol, _ error) {
	if len(files)+len(f.forms) == 0 {
		return nil, site.Errorf(site.ErrInvalid, "name an access log, an event table or --forms to score")
	}
	for _, name := range f.protocols {
		p, err := eval.ProtocolNamed(name)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, p)
	}
	return chosen, nil
}

type evalFilesResult struct {
	Events  int          `json:"events"`
	Entries int          `json:"form_entries"`
	Tables  []eval.Table `json:"tables"`
}

func (a *app) evalFiles(ctx context.Context, f *evalFiles, files []string) error {
	protocols, err := f.chosenProtocols(files)
	if err != nil {
		return err
	}
	bound, err := trainer.EventBound()
	if err != nil {
		return err
	}
	data, err := a.readDataset(ctx, &f.inputs, files)
	if err != nil {
		return err
	}
	data.Bound, data.Updated = bound, f.updated
	if data.Prepare(); len(protocols) == 0 {
		protocols = data.UsualProtocols()
	}
	result := evalFilesResult{Events: len(data.Events), Entries: len(data.Entries)}
	for _, p := range protocols {
		bar := a.spinner("Scoring by " + p.Name)
		tables, err := p.Score(ctx, data, f.baselines)
		if bar.Close(); err != nil {
			return err
		}
		result.Tables = append(result.Tables, tables...)
	}
	return output(a, result, showTables)
}

// readDataset imports files into a temporary database, and reads back what it stored.
func (a *app) readDataset(ctx context.Context, in *inputs, files []string) (*eval.Dataset, error) {
	folder, err := os.MkdirTemp("", "usher-eval-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	database := filepath.Join(folder, defaultDatabase)

	sites, err := service.Open(ctx, database, service.Options{})
	if err != nil {
		return nil, err
	}
	defer sites.Close()
	s, err := sites.Site(ctx, defaultSite)
	if err != nil {
		return nil, err
	}
	// Or the entries that are held out would push out those that came before them.
	if err := s.Settings.Update(ctx, func(s *site.Settings) error { s.Forms.History = site.MaxPersonEvents; return nil }); err != nil {
		return nil, err
	}
	imported, err := a.importAll(ctx, s, in, files)
	if err != nil {
		return nil, err
	}
	imported.Proposals = ingest.Proposals{} // there is no site to apply them to
	a.showImport(a.messages, imported)

	db, err := store.Open(ctx, database, store.Options{})
	if err != nil {
		return nil, err
	}
	defer db.Close()
	stored, err := db.Site(ctx, defaultSite)
	if err != nil {
		return nil, err
	}
	d := &eval.Dataset{Events: make([]site.Event, 0, imported.Events)}
	for _, file := range imported.Files {
		d.Fields = append(d.Fields, file.Fields...)
	}
	d.Settings, err = stored.Settings.Read(ctx)
	d.Settings.Forms.History = site.DefaultSettings().Forms.History
	_, pagesErr := stored.Catalogue.Since(ctx, 0, func(p site.Page) error { d.Pages = append(d.Pages, p); return nil })
	_, usersErr := stored.People.Users(ctx, 0, func(u site.User) error { d.Users = append(d.Users, u); return nil })
	_, eventsErr := stored.Events.Scan(ctx, func(events []site.Event) error { d.Events = append(d.Events, events...); return nil })
	formsErr := stored.Forms.Scan(ctx, func(entries []site.Event) error { d.Entries = append(d.Entries, entries...); return nil })
	return d, errors.Join(err, pagesErr, usersErr, eventsErr, formsErr)
}

func showTables(p printer, r evalFilesResult) {
	for _, t := range r.Tables {
		p.heading("%s, %s: %s (%s)", t.Protocol, t.Name, t.Task, count(t.Queries, "query", "queries"))
		rows := [][]string{append([]string{""}, t.Measures...)}
		for _, row := range t.Rows {
			cells := make([]string, 1+len(t.Measures))
			cells[0] = row.Method
			for i, measure := range t.Measures {
				if score, ok := row.Scores[measure]; ok {
					cells[1+i] = fmt.Sprintf("%.4f", score)
				}
			}
			rows = append(rows, cells)
		}
		p.table("l", rows...)
	}
}
