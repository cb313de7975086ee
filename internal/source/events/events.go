// Package events reads any file of events, and tells an access log from a table by its content.
package events

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
	"example.com/usher/internal/source/accesslog"
	"example.com/usher/internal/source/accesslog/format"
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
	Normalizer     source.Normalizer[site.Event] // of a table's events
	Mapping        *mapping.Mapping              // see records.EventOptions
	UserOf         func(email string) string
}

// Log picks the options of an access log.
func (o Options) Log() accesslog.Options {
	return accesslog.Options{
		Rules: o.Rules, Secret: o.Secret, TrustedProxies: o.TrustedProxies,
		LogFormat: o.LogFormat, Host: o.Host, Insist: o.Insist, Zone: o.Table.Zone, Now: o.Now, AdmitHosts: o.AdmitHosts,
	}
}

// Read emits a file's events in its order, from the calling goroutine. They are valid
// until emit returns. The file may be compressed. Errors and notices call it name.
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
	emitLog := func(events []site.Event, _ int64) error { return emitSome(events) }
	now := cmp.Or(o.Now, site.Now())
	readTable := func() (source.Report, error) {
		return records.Events(name, in, records.EventOptions{Table: o.Table, Normalizer: o.Normalizer, Now: now, Mapping: o.Mapping, UserOf: o.UserOf}, emitSome)
	}
	switch {
	case o.LogFormat == "" && records.LooksLikeExport(start, o.Mapping): // whose first row may be long
		return readTable()
	case log.Recognizes(head):
		return log.ReadAll(ctx, in, emitLog)
	case records.LooksLikeRequests(head):
		return log.ReadRequests(ctx, func(take func([]format.Request) error) (source.Report, error) {
			return records.Requests(name, in, o.Table, now, take)
		}, emitLog)
	}
	holds := records.Misplaced(head)
	misplaced := site.Errorf(site.ErrInvalid, "%s is neither an access log nor a table of events, which has a column for time, for visitor or user, "+
		"and for page. If it holds %s", name, holds)
	if !records.LooksLikeEvents(head) {
		report, err := log.ReadAll(ctx, in, emitLog)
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
