// Package events reads any file of events, and tells an access log from a table by its content.
package events

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
	"example.com/usher/internal/source/accesslog"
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
}

// Log picks the options of an access log.
func (o Options) Log() accesslog.Options {
	return accesslog.Options{
		Rules: o.Rules, Secret: o.Secret, TrustedProxies: o.TrustedProxies,
		LogFormat: o.LogFormat, Host: o.Host, Insist: o.Insist, Zone: o.Table.Zone, Now: o.Now,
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
	in := bufio.NewReaderSize(&stickyReader{in: unpacked}, headBytes)
	head, _ := in.Peek(headBytes) // the next read meets the same error

	if log.Recognizes(head) || !records.LooksLikeEvents(head) {
		return log.ReadAll(ctx, in, func(events []site.Event, _ int64) error {
			if len(events) == 0 {
				return nil
			}
			return emit(events)
		})
	}
	return records.Events(name, in, o.Table, o.Rules, cmp.Or(o.Now, site.Now()), func(events []site.Event) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return emit(events)
	})
}

// A stickyReader repeats its first error, which bufio.Reader.Peek would use up.
type stickyReader struct {
	in  io.Reader
	err error
}

func (s *stickyReader) Read(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.in.Read(p)
	}
	return n, s.err
}
