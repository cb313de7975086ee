package ingest

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	json "github.com/go-json-experiment/json/v1"

	"github.com/cespare/xxhash/v2"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
	"example.com/usher/internal/source/accesslog"
	"example.com/usher/internal/source/archive"
	"example.com/usher/internal/source/fingerprint"
	"example.com/usher/internal/store"
)

// A reading is what one import took from a file. The store keeps it with the
// positions of its events, so that a later reading of those lines can take its place.
type reading struct {
	Name  string            `json:"name"`
	Part  string            `json:"part"`  // events or forms, and the sheet
	Hosts []string          `json:"hosts"` // the virtual hosts that were taken
	How   uint64            `json:"how"`   // a hash of the options that bear on every event
	Lines fingerprint.Print `json:"lines"`
}

// covers reports whether r takes all that an earlier reading of the same lines took.
func (r *reading) covers(earlier *reading) bool {
	return len(r.Hosts) == 0 || !slices.ContainsFunc(earlier.Hosts, func(host string) bool { return !slices.Contains(r.Hosts, host) })
}

// mayRepeat reports whether r has some of an earlier reading's lines, and reads them in another way.
func (r *reading) mayRepeat(earlier *reading) bool {
	sameHost := len(r.Hosts) == 0 || len(earlier.Hosts) == 0 ||
		slices.ContainsFunc(earlier.Hosts, func(host string) bool { return slices.Contains(r.Hosts, host) })
	return r.How != earlier.How && sameHost && r.Lines.Overlaps(&earlier.Lines)
}

type earlierReading struct {
	id int64
	reading
}

// An eventFile is a file of events or form entries on its way into the store. Reading it unpacks it.
type eventFile struct {
	*store.Import
	io.Reader
	io.Closer
	replacement *store.Replacement // or nil

	reading    reading
	matcher    *fingerprint.Matcher
	earlier    []earlierReading // of the same part, as the matcher numbers them
	bytes      *xxhash.Digest   // of the file as it came, where there are firstFiles
	firstFiles []firstFile
}

// A firstFile is all that schema 1 kept of an import: the hash of the file's very bytes, and where its events are.
type firstFile struct {
	Hash   uint64          `json:"hash"`
	Stored store.Footprint `json:"stored"`
}

func (im *Import) openEventFile(ctx context.Context, kind string, r archive.File, settings *site.Settings) (f *eventFile, err error) {
	o, stored := &im.options, im.door.store
	if im.mark == nil {
		if im.mark, err = im.door.config.Mark(ctx, settings); err != nil {
			return nil, err
		}
	}
	f = &eventFile{replacement: im.replacement, bytes: xxhash.New(), reading: reading{
		Name: r.Name, Part: kind + " " + o.Table.Sheet,
		How: xxhash.Sum64String(fmt.Sprintln(o.Table.Zone, o.Table.DateOrder, o.LogFormat, settings.Logs.TrustedProxies)),
	}}
	if f.earlier, err = im.earlierReadings(ctx, f.reading.Part); err != nil {
		return nil, err
	}
	prints := make([]fingerprint.Print, len(f.earlier))
	for i := range f.earlier {
		prints[i] = f.earlier[i].Lines
	}
	f.matcher = fingerprint.NewMatcher(binary.BigEndian.Uint64(stored.Secret()), prints)
	if f.firstFiles, err = store.ReadNote[[]firstFile](ctx, stored.Notes, "imported files"); err != nil {
		return nil, err
	} else if len(f.firstFiles) > 0 {
		f.bytes.WriteString(o.Table.Sheet)
		r.Reader = io.TeeReader(r.Reader, f.bytes)
	}
	unpacked, err := source.Decompress(r)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.Name, err)
	}
	f.Reader, f.Closer = io.TeeReader(unpacked, f.matcher), unpacked
	if r.Parquet != nil { // whose lines have only the columns that this reading wants
		f.Reader = unpacked
		if _, err := io.Copy(f.matcher, r.Parquet); err != nil {
			return nil, fmt.Errorf("%s: %w", r.Name, err)
		}
	}
	f.Import = stored.Imports.Begin(store.ImportOptions{Describe: f.describe})
	return f, nil
}

func (im *Import) earlierReadings(ctx context.Context, part string) (readings []earlierReading, err error) {
	files, err := im.door.store.Imports.Files(ctx)
	for _, file := range files {
		r, decoded := im.readings[file.ID]
		if !decoded && json.Unmarshal(file.Description, &r) == nil {
			im.readings[file.ID] = r
		}
		if r.Part == part {
			readings = append(readings, earlierReading{file.ID, r})
		}
	}
	return readings, err
}

func (f *eventFile) describe() []byte {
	f.reading.Lines = f.matcher.Print()
	data, _ := json.Marshal(f.reading) // texts and whole numbers
	return data
}

// noteHosts adds to a check that it tells the file which hosts are taken.
func (f *eventFile) noteHosts(check accesslog.HostCheck) accesslog.HostCheck {
	return func(log string, hosts []string, chosen bool) error {
		f.reading.Hosts = append(f.reading.Hosts, hosts...)
		return check(log, hosts, chosen)
	}
}

func (f *eventFile) add(ctx context.Context, events []site.Event) error {
	if f.replacement != nil {
		return f.replacement.Add(ctx, f.Import, events)
	}
	return f.Add(ctx, events)
}

// supersede puts a file that is stored in the place of the earlier readings of its lines.
func (im *Import) supersede(ctx context.Context, f *eventFile, report *FileReport) error {
	f.reading.Lines = f.matcher.Print()
	var contained []int64
	var overlapped []earlierReading
	for i, earlier := range f.earlier {
		if f.matcher.Contains(i) && f.reading.covers(&earlier.reading) {
			contained = append(contained, earlier.id)
		} else if f.reading.mayRepeat(&earlier.reading) {
			overlapped = append(overlapped, earlier)
		}
	}
	positions, err := im.door.store.Imports.FootprintOf(ctx, contained)
	if err != nil {
		return err
	}
	if im.options.Host == "" || f.replacement != nil { // schema 1 does not say which host was taken, so another may be wanted now
		for _, first := range f.firstFiles {
			if first.Hash == f.bytes.Sum64() {
				positions = positions.Union(first.Stored)
			}
		}
	}

	if f.replacement == nil && !im.options.Insist {
		refusal := im.checkOverlaps(ctx, f, overlapped, positions)
		if refusal == nil && f.Lacks(positions) {
			refusal = checkReadable(*report)
		}
		if refusal != nil {
			return errors.Join(refusal, f.Undo(ctx))
		}
	}
	if report.Replaced, err = f.Finish(ctx, contained, positions); report.Replaced > 0 {
		report.Notices = append(report.Notices, report.Name+" was imported before, but gave different events then. "+
			"Those have been replaced by the events of this import.")
	}
	return err
}

// checkOverlaps refuses a file that would store anew what an earlier one holds
// too, since nothing says which of that one's events came from the same lines.
// Something does if they are among those that the file replaces.
func (im *Import) checkOverlaps(ctx context.Context, f *eventFile, overlapped []earlierReading, replaced store.Footprint) error {
	if stored, _, _ := f.Counts(); stored == 0 {
		return nil
	}
	for _, earlier := range overlapped {
		positions, err := im.door.store.Imports.FootprintOf(ctx, []int64{earlier.id})
		if err != nil {
			return err
		}
		if !f.Shares(positions) && !positions.Intersects(replaced) {
			return site.Errorf(site.ErrInvalid, "%s has some of the lines of %s, which was imported with another time zone, date order, log format "+
				"or list of proxies, so they would count twice. Import that file again in the new way first, or add --replace. To store both, add --insist",
				f.reading.Name, earlier.Name)
		}
	}
	return nil
}
