// Bench builds Usher, times each feature through the interface that people
// call, beside a peer or a baseline, and prints a Markdown table.
//
//	go run ./bench
//	go run ./bench -run 'import.*SQLite' -log access.log.gz -copies 10
//
// Data that no flag gives is simulated. It needs wrk, GoAccess and PostgreSQL,
// and skips the rows of any that is missing. The CPU time of servers and all
// memory figures are read from Linux's /proc.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], os.Stdout)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

type options struct {
	logs                               []accessLog
	clicks, pages, large, small, forms string
	orders, products                   string
	usher, rows, keep                  string
	seconds, events                    int
	scale                              float64
}

type accessLog struct {
	path   string
	copies int
}

func parseFlags(args []string) (o options, err error) {
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	flags.Func("log", "an access log in common or combined format, for the import and learn rows (repeatable)", func(path string) error {
		o.logs = append(o.logs, accessLog{path, 1})
		return nil
	})
	flags.Func("copies", "multiply the -log before it, with fresh visitors in each copy", func(text string) error {
		copies, err := strconv.Atoi(text)
		if err != nil || copies < 1 || len(o.logs) == 0 {
			return errors.New("it takes a positive number, after a -log")
		}
		o.logs[len(o.logs)-1].copies = copies
		return nil
	})
	flags.StringVar(&o.clicks, "clicks", "", "an event `table` of visitors, for the serving rows")
	flags.StringVar(&o.pages, "pages", "", "the `table` of pages that goes with -clicks")
	flags.StringVar(&o.large, "large", "", "an event `table` for the scaling rows")
	flags.StringVar(&o.small, "small", "", "a tenth of the -large `table`")
	flags.StringVar(&o.forms, "forms", "", "a `table` of form entries")
	flags.StringVar(&o.orders, "orders", "", "a `table` of users' purchases, for the rows of a shop's lists")
	flags.StringVar(&o.products, "products", "", "the `table` of pages, with prices, that goes with -orders")
	flags.StringVar(&o.usher, "usher", "", "time this `binary`, rather than build one")
	flags.StringVar(&o.rows, "run", "", "run only the rows whose \"work, database\" matches this `regexp`")
	flags.IntVar(&o.seconds, "seconds", 2, "the length of each load")
	flags.Float64Var(&o.scale, "scale", 1, "a factor on the size of simulated data")
	flags.IntVar(&o.events, "events", 0, "run only the rows of one very large site, with this many simulated events")
	flags.StringVar(&o.keep, "keep", "", "a backup `file` of that site, which is made if it is missing")
	flags.Parse(args)
	if flags.NArg() > 0 || o.seconds < 1 || o.scale <= 0 || (o.clicks == "") != (o.pages == "") || (o.orders == "") != (o.products == "") || (o.large == "") != (o.small == "") {
		err = errors.New("-clicks goes with -pages, -orders with -products, -large with -small, numbers are positive, and there are no arguments; see -help")
	}
	return o, err
}

// A bench is one run. Its helpers end a row early by [must] and [skip].
type bench struct {
	options
	ctx      context.Context
	out      io.Writer
	folder   string // for all that it makes
	chosen   func(row string) bool
	cleanups []func()
	failures int

	baselines map[string]result // each is measured once, for both databases
}

func run(ctx context.Context, args []string, out io.Writer) (err error) {
	b := &bench{ctx: ctx, out: out, baselines: map[string]result{}}
	if b.options, err = parseFlags(args); err != nil {
		return err
	}
	rows, err := regexp.Compile(b.rows)
	if err != nil {
		return err
	}
	b.chosen = rows.MatchString
	if b.folder, err = os.MkdirTemp("", "usher-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.folder)
	defer b.cleanUp(0)
	if b.usher == "" {
		b.usher = filepath.Join(b.folder, "usher.exe")
		build := exec.CommandContext(ctx, "go", "build", "-o", b.usher, "example.com/usher/cmd/usher")
		build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
		if err := build.Run(); err != nil {
			return fmt.Errorf("building usher: %w", err)
		}
	}

	began, d := time.Now(), b.data()
	fmt.Fprintf(out, heading, runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), b.seconds, connections, d.clicks.name, d.pages.name, d.forms.name)
	groups := []func(database, *data){b.logRows, b.scalingRows, b.siteRows, b.memberRows, b.catalogueRows, b.shopRows, b.fleetRows}
	if b.events > 0 {
		groups = []func(database, *data){b.historyRows}
	}
	for _, group := range groups {
		for _, db := range d.databases {
			before := len(b.cleanups)
			group(db, d)
			b.cleanUp(before)
		}
	}
	fmt.Fprintf(out, "\nThe run took %s.\n", time.Since(began).Round(time.Second))
	if b.failures > 0 {
		return fmt.Errorf("%d rows failed", b.failures)
	}
	return ctx.Err()
}

// cleanUp undoes all but the first few things that were set up.
func (b *bench) cleanUp(keep int) {
	for len(b.cleanups) > keep {
		last := len(b.cleanups) - 1
		b.cleanups[last]()
		b.cleanups = b.cleanups[:last]
	}
}

// row measures and prints one row, if it is chosen.
func (b *bench) row(work string, db database, measure func() result, targets ...target) {
	if b.ctx.Err() != nil || !b.chosen(work+", "+db.name) {
		return
	}
	defer func() {
		switch end := recover().(type) {
		case nil:
		case skipped:
			printRow(b.out, work, db.name, "skipped: "+string(end))
		case failed:
			b.failures++
			printRow(b.out, work, db.name, "failed: "+strings.Join(strings.Fields(end.Error()), " "))
		default:
			panic(end)
		}
	}()
	printRow(b.out, append([]string{work, db.name}, measure().cells(targets)...)...)
}

// A row that can't go on panics with one of these.
type (
	skipped string
	failed  struct{ error }
)

func skip(format string, args ...any) { panic(skipped(fmt.Sprintf(format, args...))) }
func fail(format string, args ...any) { check(fmt.Errorf(format, args...)) }

func check(err error) {
	if err != nil {
		panic(failed{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// baseline measures something the first time that it is asked for.
func (b *bench) baseline(key string, measure func() result) result {
	if _, ok := b.baselines[key]; !ok {
		b.baselines[key] = measure()
	}
	return b.baselines[key]
}
