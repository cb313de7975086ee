package ingest

import (
	"context"
	"slices"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
	"example.com/usher/internal/source/accesslog"
	"example.com/usher/internal/store"
)

const logHostsNote = "log hosts"

// admitHosts remembers the virtual hosts that the site's logs have named, and
// refuses a log of another, unless the owner chose that host.
func (d *Door) admitHosts(ctx context.Context) accesslog.HostCheck {
	return func(log string, hosts []string, chosen bool) error {
		known, err := store.ReadNote[[]string](ctx, d.store.Notes, logHostsNote)
		if err != nil {
			return err
		}
		others := slices.DeleteFunc(slices.Clone(hosts), func(host string) bool { return slices.Contains(known, host) })
		switch {
		case len(others) == 0:
			return nil
		case len(known) > 0 && !chosen:
			return site.Errorf(site.ErrInvalid, "%s has the page views of %s, but this site's logs so far were of %s. "+
				"Give another site its own --site NAME; if they are one site, add --host %[2]s", log, others[0], source.FirstFew(known, 8))
		}
		return store.WriteNote(ctx, d.store.Notes, logHostsNote, append(known, others...))
	}
}
