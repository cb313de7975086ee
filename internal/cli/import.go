package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"example.com/usher/internal/ingest"
	"example.com/usher/internal/service"
	"example.com/usher/internal/site"
	"example.com/usher/internal/source/mapping"
	"example.com/usher/internal/source/pages"
)

// inputs are the flags that import and learn share.
type inputs struct {
	pages, users, forms []string
	replace             bool
	read                readFlags
}

// readFlags say what a file can't say for itself.
type readFlags struct {
	ingest.ReadOptions
	timezone, mapping string
}

func (in *inputs) addFlags(c *cobra.Command) {
	flags := c.Flags()
	flags.StringArrayVar(&in.pages, "pages", nil, "a `source` of pages: a site's URL, a sitemap, a feed, a folder or a table")
	flags.StringArrayVar(&in.users, "users", nil, "a `table` of registered users")
	flags.StringArrayVar(&in.forms, "forms", nil, "a `table` of form entries")
	flags.BoolVar(&in.replace, "replace", false, "replace the events and form entries that were imported earlier for the same period")
	in.read.addLogFlags(c)
	flags.StringVar(&in.read.Table.Encoding, "encoding", "", "the tables' character `set`, if not UTF-8")
	flags.StringVar(&in.read.Table.DateOrder, "date-order", "", "`dmy` or mdy, where the dates could be either")
	flags.StringVar(&in.read.Table.Sheet, "sheet", "", "the `name` of the workbook's sheet to read")
	flags.StringVar(&in.read.mapping, "mapping", "", "a `file` that says which column is what, or one of "+strings.Join(mapping.BuiltInNames(), ", "))
}

func (r *readFlags) addLogFlags(c *cobra.Command) {
	flags := c.Flags()
	flags.StringVar(&r.LogFormat, "log-format", "", "the server's own LogFormat or log_format `string`, if the log is not recognized")
	flags.StringVar(&r.Host, "host", "", "the virtual `host` to take from a log that has several")
	flags.BoolVar(&r.Insist, "insist", false, "import even if a log has only a proxy's address, or earlier events would be lost or counted twice")
	flags.StringVar(&r.timezone, "timezone", "UTC", "the `zone` of times written without one, as in Europe/Rome")
}

func (r *readFlags) options() (_ ingest.ReadOptions, err error) {
	if r.Table.Zone, err = time.LoadLocation(r.timezone); err != nil {
		return r.ReadOptions, site.Errorf(site.ErrInvalid, "--timezone %q is not a zone such as Europe/Rome", r.timezone)
	}
	if r.Mapping, err = readMapping(r.mapping); err != nil {
		err = fmt.Errorf("--mapping %s: %w", r.mapping, err)
	}
	return r.ReadOptions, err
}

func readMapping(name string) (*mapping.Mapping, error) {
	if name == "" {
		return nil, nil
	} else if slices.Contains(mapping.BuiltInNames(), name) {
		return &mapping.Mapping{Include: name}, nil
	}
	text, err := os.ReadFile(name)
	if err != nil {
		return nil, fmt.Errorf("%w; the built-in ones are %s", err, strings.Join(mapping.BuiltInNames(), ", "))
	}
	return mapping.Parse(text)
}

func (a *app) importCommand() *cobra.Command {
	var in inputs
	c := &cobra.Command{
		Use:   "import [FILE...]",
		Short: "Store access logs, event tables, pages, users and form entries",
		Long: `Store access logs, event tables or other tools' exports, which are told apart by their content.
- is standard input. Any file may be compressed, or a ZIP archive.
Each event is stored only once, so files may be repeated or overlap.`,
		RunE: a.makingSite(func(ctx context.Context, s *service.Site, files []string) error {
			result, err := a.importAll(ctx, s, &in, files)
			if len(result.Files) == 0 {
				return err
			}
			return errors.Join(err, output(a, result, a.showImport))
		}),
	}
	in.addFlags(c)
	return a.reports(c)
}

type readFunc = func(ctx context.Context, name string, r io.Reader) error

// importAll goes on after a file that fails, and returns all the failures.
// Pages come first, since a site's address tells which lines of a log are its own.
func (a *app) importAll(ctx context.Context, s *service.Site, in *inputs, files []string) (importResult, error) {
	if len(files)+len(in.pages)+len(in.users)+len(in.forms) == 0 {
		return importResult{}, site.Errorf(site.ErrInvalid, "name an access log or an event table (- is standard input), or use --pages, --users or --forms")
	}
	if in.replace && len(files)+len(in.forms) == 0 {
		return importResult{}, site.Errorf(site.ErrInvalid, "--replace needs an access log, an event table or --forms")
	}
	options, err := in.read.options()
	if err != nil {
		return importResult{}, err
	}
	began, im := time.Now(), s.Ingest.Import(options)
	var failures []error
	for _, source := range in.pages {
		if source != "-" && pages.IsSource(source) {
			bar := a.progress(source, -1, progressbar.OptionShowCount())
			failures = append(failures, im.PageSource(ctx, source, func(done int) { bar.Set(done) }))
			bar.Close()
		} else {
			failures = append(failures, a.readFile(ctx, source, im.PageTable))
		}
	}
	failures = append(failures, a.readFiles(ctx, in.users, im.Users))
	readEvents := func() error {
		return errors.Join(a.readFiles(ctx, in.forms, im.Forms), a.readFiles(ctx, files, im.Events))
	}
	replaced := 0
	if in.replace {
		replaced, err = im.Replace(ctx, readEvents)
	} else {
		err = readEvents()
	}
	if ctx.Err() != nil {
		return importResult{}, ctx.Err()
	}
	failures = append(failures, err, im.Finish(ctx))
	result := newImportResult(im.Reports, time.Since(began))
	result.Replaced += replaced
	if len(im.Reports) > 0 {
		result.Proposals, err = im.Proposals(ctx)
		failures = append(failures, err)
	}
	a.showBadLines(result)
	return result, errors.Join(failures...)
}

func (a *app) readFiles(ctx context.Context, names []string, read readFunc) (failures error) {
	for _, name := range names {
		failures = errors.Join(failures, a.readFile(ctx, name, read))
	}
	return failures
}

func (a *app) readFile(ctx context.Context, name string, read readFunc) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	file, size := os.Stdin, int64(-1)
	if name == "-" {
		name = "standard input"
	} else {
		var err error
		if file, err = os.Open(name); err != nil {
			return err
		}
		defer file.Close()
	}
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder; name the files in it, or give it to --pages", name)
	} else if err == nil && info.Mode().IsRegular() && info.Size() > 0 && file != os.Stdin {
		size = info.Size()
	}
	bar := a.progress(name, size, progressbar.OptionShowBytes(true))
	defer bar.Close()
	if size < 0 {
		return read(ctx, name, io.TeeReader(file, bar))
	}
	return read(ctx, name, io.NewSectionReader(shownFile{file, bar}, 0, size))
}

// A shownFile moves a progress bar in whatever order it is read.
type shownFile struct {
	file *os.File
	bar  *progressbar.ProgressBar
}

func (f shownFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.file.ReadAt(p, offset)
	f.bar.Add(n)
	return n, err
}
