package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/usher/internal/catalogue"
	"example.com/usher/internal/config"
	"example.com/usher/internal/ingest/normalize"
	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
	"example.com/usher/internal/source/archive"
	"example.com/usher/internal/source/events"
	"example.com/usher/internal/source/mapping"
	"example.com/usher/internal/source/records"
	"example.com/usher/internal/source/table"
	"example.com/usher/internal/store"
)

const lastImportNote = "last import"

// ReadOptions say what a file can't say for itself.
type ReadOptions struct {
	Table     table.Options
	Mapping   *mapping.Mapping // the owner's, or nil
	LogFormat string           // an Apache LogFormat or an nginx log_format
	Host      string           // the one virtual host to take
	Insist    bool             // take a log even though it shows a proxy's address for everyone
}

// A FileReport says what became of one file. For events and form entries,
// Lines = Events + Duplicates + the sum of Skipped.
type FileReport struct {
	Name string `json:"name"`
	Kind string `json:"kind"` // events, forms, users or pages
	source.Report
	Duplicates int `json:"duplicates"`        // stored already
	Replaced   int `json:"replaced,omitzero"` // events of an earlier reading of its lines
	Marks      int `json:"marks,omitzero"`    // of the events and duplicates, those that only say who is a robot
}

// An Import reads files into a site. Finish must end it, even after an error.
type Import struct {
	door     *Door
	options  ReadOptions
	patterns patternFinder
	emails   emailIndex
	items    itemIndex
	Reports  []FileReport

	replacement *store.Replacement  // during Replace
	readings    map[int64]reading   // decoded, by their ids in the store
	mark        *config.PoolingMark // each file is read by the patterns that it began with
}

// Import begins an import.
func (d *Door) Import(o ReadOptions) *Import {
	if m := o.Mapping; m != nil {
		o.Table.Columns = map[string]map[string]string{"users": m.Users, "pages": m.Pages, "forms": m.Forms}
	}
	return &Import{door: d, options: o, readings: map[int64]reading{}}
}

func (d *Door) eventOptions(ctx context.Context, settings *site.Settings, o ReadOptions) events.Options {
	return events.Options{
		Rules: settings.AddressRules(), Secret: d.store.Secret(), TrustedProxies: settings.Logs.TrustedProxies,
		LogFormat: o.LogFormat, Host: o.Host, Insist: o.Insist, Table: o.Table, AdmitHosts: d.admitHosts(ctx),
	}
}

func (im *Import) events(ctx context.Context, r archive.File) error {
	name := r.Name
	settings, err := im.door.config.Read(ctx)
	if err != nil {
		return err
	}
	file, err := im.openEventFile(ctx, "events", r, &settings)
	if err != nil {
		return err
	}
	defer file.Close()
	options := im.door.eventOptions(ctx, &settings, im.options)
	options.Mapping, options.UserOf = im.options.Mapping, func(email string) string { return im.emails.userOf(ctx, im.door.store.People, email) }
	n := normalize.FileEvents(options.Rules, site.Now())
	n.Resolve = func(address string) string { return im.items.resolve(ctx, im.door, address) }
	options.AdmitHosts, options.Normalizer = file.noteHosts(options.AdmitHosts), n
	marks := 0
	report, err := events.Read(ctx, name, file, options, func(batch []site.Event) error {
		if err := cmp.Or(im.emails.err, im.items.err); err != nil {
			return err
		}
		normalize.Scrub(batch, &settings)
		im.patterns.observe(batch)
		for i := range batch {
			if batch[i].Type == site.Mark {
				marks++
			}
		}
		return file.add(ctx, batch)
	})
	return im.commit(ctx, file, FileReport{Name: name, Kind: "events", Report: report, Marks: marks}, err)
}

func (im *Import) forms(ctx context.Context, r archive.File) error {
	name := r.Name
	settings, err := im.door.config.Read(ctx)
	if err != nil {
		return err
	}
	file, err := im.openEventFile(ctx, "forms", r, &settings)
	if err != nil {
		return err
	}
	defer file.Close()
	empty, dropped := 0, withheld{}
	report, err := records.Forms(name, file, im.options.Table, site.Now(), func(batch []site.Event) error {
		for i := range batch {
			sent := batch[i].Values
			normalize.Scrub(batch[i:i+1], &settings)
			dropped.count(sent, batch[i].Values)
		}
		kept := slices.DeleteFunc(batch, isEmptyForm)
		empty += len(batch) - len(kept)
		return file.add(ctx, kept)
	})
	reclassify(&report, "nothing to remember", empty)
	dropped.tell(&report, name+": values that look like secrets or client addresses, or that the form's rule does not list, were withheld")
	return im.commit(ctx, file, FileReport{Name: name, Kind: "forms", Report: report}, err)
}

// trimForms applies forms.history once all files are in, and says so on the last of them.
func (im *Import) trimForms(ctx context.Context) error {
	var last *FileReport
	for i := range im.Reports {
		if im.Reports[i].Kind == "forms" {
			last = &im.Reports[i]
		}
	}
	if last == nil {
		return nil
	}
	settings, err := im.door.config.Read(ctx)
	if err != nil {
		return err
	}
	before, err := im.door.store.Forms.Count(ctx)
	if err != nil {
		return err
	}
	if err := im.door.store.Forms.Trim(ctx, settings.Forms.HistoryOf); err != nil {
		return err
	}
	after, err := im.door.store.Forms.Count(ctx)
	if err == nil && after < before {
		last.Notices = append(last.Notices, fmt.Sprintf("Old form entries that were dropped: %d. The setting forms.history (%d), or a form's own rule, "+
			"says how many are kept for each user and form.", before-after, settings.Forms.History))
	}
	return err
}

// commit stores the rest of a file that was read to its end. Of one that was
// refused on the way, nothing more is stored.
func (im *Import) commit(ctx context.Context, file *eventFile, report FileReport, readErr error) error {
	if readErr == nil && im.replacement != nil && !im.options.Insist {
		readErr = checkReadable(report)
	}
	if readErr != nil {
		return readErr
	}
	if err := file.Flush(ctx); err != nil {
		return err
	}
	_, duplicates, erased := file.Counts()
	report.Events, report.Duplicates = report.Events-duplicates, duplicates
	reclassify(&report.Report, "erased person", erased)
	if err := im.supersede(ctx, file, &report); err != nil {
		return err
	}
	im.Reports = append(im.Reports, report)
	return nil
}

// reclassify counts lines that were read as skipped after all.
func reclassify(report *source.Report, reason string, lines int) {
	report.Lines, report.Events = report.Lines-lines, report.Events-lines
	for range lines {
		report.Skip(reason)
	}
}

func (im *Import) users(ctx context.Context, r archive.File) error {
	name := r.Name
	im.emails = emailIndex{}
	changed, dropped := 0, withheld{}
	scrub := func(attributes site.Attributes) site.Attributes {
		kept := normalize.Attributes(attributes)
		dropped.count(attributes, kept)
		return kept
	}
	report, err := records.Users(name, r, im.options.Table, scrub, func(rows []records.Registration) error {
		changes := make([]store.UserChange, len(rows))
		for i, row := range rows {
			changes[i] = store.UserChange{ID: row.ID, Apply: row.Update}
		}
		n, err := im.door.store.People.UpdateUsers(ctx, changes, true)
		changed += n
		return err
	})
	dropped.tell(&report, name+": values that look like secrets or client addresses were withheld")
	return im.upserted(name, "users", report, changed, err)
}

func (im *Import) pageTable(ctx context.Context, r archive.File) error {
	name := r.Name
	settings, err := im.door.config.Read(ctx)
	if err != nil {
		return err
	}
	stored, err := im.door.store.Catalogue.Outline(ctx, nil)
	if err != nil {
		return err
	}
	im.items = itemIndex{}
	n, attributes := normalize.NewPages(settings.AddressRules()), normalize.PageAttributes{Types: stored.Types()}
	n.Resolve = func(address string) string { return stored.Resolve(address, catalogue.Owner) }
	changed := 0
	report, err := records.Pages(name, r, im.options.Table, attributes.Types, n, func(pages []site.Page) error {
		for i := range pages {
			attributes.Skip(&pages[i])
		}
		stored, err := im.door.storePages(ctx, pages)
		changed += len(stored)
		return err
	})
	report.Notices = append(report.Notices, attributes.Notices()...)
	return im.upserted(name, "pages", report, changed, err)
}

func (im *Import) upserted(name, kind string, report source.Report, changed int, err error) error {
	if err == nil {
		unchanged := report.Events - changed
		report.Events = changed
		im.Reports = append(im.Reports, FileReport{Name: name, Kind: kind, Report: report, Duplicates: unchanged})
	}
	return err
}

// LastImport is what the latest import read, without any of its lines.
type LastImport struct {
	Time  time.Time    `json:"time"`
	Files []FileReport `json:"files"`
}

// Finish packs what was stored, and notes the import for the dashboard.
func (im *Import) Finish(ctx context.Context) error {
	if err := im.door.config.CatchUp(ctx, im.mark); err != nil || len(im.Reports) == 0 {
		return err
	}
	if err := im.trimForms(ctx); err != nil {
		return err
	}
	last := LastImport{Time: time.Now().UTC()}
	for _, report := range im.Reports {
		report.Unreadable = nil // those lines hold client addresses
		last.Files = append(last.Files, report)
	}
	return errors.Join(im.door.store.Events.Seal(ctx), store.WriteNote(ctx, im.door.store.Notes, lastImportNote, last), im.door.replica.Refresh(ctx))
}

// LastImport reports on the site's latest import. Without one, it has no files.
func (d *Door) LastImport(ctx context.Context) (LastImport, error) {
	return store.ReadNote[LastImport](ctx, d.store.Notes, lastImportNote)
}
