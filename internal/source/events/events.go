// Package events reads any file of events, and tells an access log from a table by its content.
package events

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/go-json-experiment/json"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
	"example.com/usher/internal/source/accesslog"
	"example.com/usher/internal/source/mapping"
	"example.com/usher/internal/source/records"
	"example.com/usher/internal/source/table"
)

// Options say how to read a site's files. See accesslog.Options for those that bear on logs.
type Options struct {
	Rules          *site.AddressRules
	Secret         []byte
	TrustedProxies []string
	LogFormat      string
	Host           string
	Insist         bool
	Table          table.Options // its Zone holds for logs too
	Now            site.Time     // 0 is the wall clock
	AdmitHosts     accesslog.HostCheck
	Mapping        *mapping.Mapping // see records.EventOptions
	UserOf         func(email string) string
}

// Log picks the options of an access log.
func (o Options) Log() accesslog.Options {
	return accesslog.Options{
		Rules: o.Rules, Secret: o.Secret, TrustedProxies: o.TrustedProxies,
		LogFormat: o.LogFormat, Host: o.Host, Insist: o.Insist, Zone: o.Table.Zone, Now: o.Now, AdmitHosts: o.AdmitHosts,
	}
}

// Read emits a file's events in its order, from the calling goroutine; emit may
// keep them. The file may be compressed. Errors and notices call it name.
func Read(ctx context.Context, name string, r io.Reader, o Options, emit func([]site.Event) error) (source.Report, error) {
	const headBytes = 64 << 10
	log, err := accesslog.NewReader(name, o.Log())
	if err != nil {
		return source.Report{}, err
	}
	unpacked, err := source.Decompress(r)
	if err != nil {
		return source.Report{}, fmt.Errorf("%s: %w", name, err)
	}
	defer unpacked.Close()
	in := bufio.NewReaderSize(source.Sticky(unpacked), site.MaxLineBytes)
	start, _ := in.Peek(site.MaxLineBytes) // the next read meets the same error
	head := start[:min(len(start), headBytes)]

	emitSome := func(events []site.Event) error {
		if err := ctx.Err(); err != nil || len(events) == 0 {
			return err
		}
		return emit(events)
	}
	readLog := func(lines io.Reader) (source.Report, error) {
		return log.ReadAll(ctx, lines, func(events []site.Event, _ int64) error { return emitSome(events) })
	}
	now := cmp.Or(o.Now, site.Now())
	readTable := func() (source.Report, error) {
		return records.Events(name, in, records.EventOptions{Table: o.Table, Rules: o.Rules, Now: now, Mapping: o.Mapping, UserOf: o.UserOf}, emitSome)
	}
	switch {
	case o.LogFormat == "" && records.LooksLikeExport(start, o.Mapping): // whose first row may be long
		return readTable()
	case log.Recognizes(head):
		return readLog(in)
	case records.LooksLikeRequests(head):
		return readRequests(name, in, o.Table, now, readLog)
	}
	holds := records.Misplaced(head)
	misplaced := site.Errorf(site.ErrInvalid, "%s is no access log, and no table of events, which has a column for time, for visitor or user, "+
		"and for page. If it holds %s", name, holds)
	if !records.LooksLikeEvents(head) {
		report, err := readLog(in)
		if err != nil && report.Format == "" && o.LogFormat == "" {
			if holds != "" {
				err = misplaced
			}
			if errors.Is(err, site.ErrInvalid) {
				err = source.OtherKind(err)
			}
		}
		return report, err
	}
	if holds != "" {
		return source.Report{}, source.OtherKind(misplaced)
	}
	return readTable()
}

// readRequests has a table of requests judged as any other log is, by writing it out as one.
func readRequests(name string, in io.Reader, o table.Options, now site.Time, readLog func(io.Reader) (source.Report, error)) (source.Report, error) {
	lines, out := io.Pipe()
	var rows source.Report
	var rowsErr error
	var writing sync.WaitGroup
	writing.Go(func() {
		rows, rowsErr = records.Requests(name, in, o, now, func(requests []records.Request) error {
			var text bytes.Buffer
			for i := range requests {
				if err := json.MarshalWrite(&text, &requests[i]); err != nil {
					return err
				}
				text.WriteByte('\n')
			}
			_, err := text.WriteTo(out)
			return err
		})
		out.CloseWithError(rowsErr)
	})
	report, err := readLog(lines)
	lines.Close()
	writing.Wait()
	if rowsErr != nil && !errors.Is(rowsErr, io.ErrClosedPipe) {
		return rows, rowsErr
	} else if err != nil {
		return report, err
	}
	report.Format, report.Lines, report.Unreadable = rows.Format+" access log", rows.Lines, rows.Unreadable
	report.Notices = append(rows.Notices, report.Notices...)
	for reason, lines := range report.Skipped {
		rows.Skipped[reason] += lines
	}
	report.Skipped = rows.Skipped
	return report, nil
}
