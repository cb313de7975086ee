package store

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"example.com/usher/internal/batch"
	"example.com/usher/internal/site"
	"example.com/usher/internal/store/block"
)

// A Site is one site's data, in parts that callers take one by one.
type Site struct {
	*scope
	Events      *Events
	Imports     *Imports
	Forms       *Forms
	People      *People
	Catalogue   *Catalogue
	Mail        *Mail
	Models      *Models
	Checkpoints *Checkpoints
	Settings    *Settings
	Keys        *Keys
	Notes       *Notes
	Locks       *Locks
	Experiments *Experiments
}

// Events are what people did, but for form entries.
type Events struct {
	*scope
	queue     batch.Queue[*appending]
	readAhead atomic.Pointer[stretch]
	sealing   sync.Mutex
}

type (
	Imports     struct{ *scope } // files on their way in, and those read before
	Forms       struct{ *scope } // users' form entries
	People      struct{ *scope } // registrations, erasure and the export of personal data
	Catalogue   struct{ *scope } // imported pages
	Mail        struct{ *scope } // who had which mailing, and who wants none
	Models      struct{ *scope } // the latest trained model
	Checkpoints struct{ *scope } // what one training keeps for the next
	Settings    struct{ *scope }
	Keys        struct{ *scope }
	Notes       struct{ *scope } // small named records
	Locks       struct{ *scope } // one process at a time for each job
	Experiments struct{ *scope } // their sums, and what they remember of each person
)

// A scope is what the parts share: the site's row, its transactions, and each other.
type scope struct {
	store  *Store
	db     *database
	codec  *block.Codec
	id     int64
	name   string
	secret []byte
	seen   *watermark

	blocks *blockStore
	all    *Site
}

func newSite(store *Store, name string, known *knownSite) *Site {
	s := &scope{store: store, db: store.db, codec: store.codec, name: name, id: known.id, secret: known.secret, seen: &known.seen}
	s.blocks = &blockStore{scope: s, filters: filterCache{shardBytes: shardFilterBytes}}
	s.all = &Site{s, &Events{scope: s}, &Imports{s}, &Forms{s}, &People{s}, &Catalogue{s}, &Mail{s}, &Models{s}, &Checkpoints{s}, &Settings{s}, &Keys{s}, &Notes{s}, &Locks{s}, &Experiments{s}}
	return s.all
}

// A State tells whether anything has changed: each revision grows with every
// change of its kind.
type State struct {
	Site     string
	Position site.Position // of the last committed event or form entry

	Settings, Keys, Pages, Users int64
	Imports                      int64 // imports that are not Live, Rewrite and Expire
	Forms                        int64
	Erasures                     int64 // of people who had any data, and of addresses by Rewrite

	ErasuresInModel int64 // what Erasures was when the stored model's training began
	Model           int64 // the model's version, or 0 for none
	LastModel       int64 // outlives the model, so that no version is used twice
}

// A siteRow is the part of a row of sites that changes.
type siteRow struct {
	State
	tombstones int64 // their revision
	layout
}

// firstCounter is the column of sites after the id, the name and the secret.
const firstCounter = 3

func (r *siteRow) counters() []*int64 {
	return []*int64{(*int64)(&r.Position), &r.Settings, &r.Keys, &r.Pages, &r.Users, &r.Imports, &r.Forms,
		&r.tombstones, &r.Model, &r.LastModel, &r.lastBlock, &r.removals, &r.Erasures, &r.ErasuresInModel}
}

func (r *siteRow) fields(id *int64, secret *[]byte) []any {
	fields := append(make([]any, 0, 20), id, &r.Site, secret)
	for _, counter := range r.counters() {
		fields = append(fields, counter)
	}
	return fields
}

func (r *siteRow) values(id int64, secret []byte) []any {
	values := append(make([]any, 0, 20), id, r.Site, secret)
	for _, counter := range r.counters() {
		values = append(values, *counter)
	}
	return values
}

func (r *siteRow) write(c conn, id int64, secret []byte) error {
	values := r.values(id, secret)
	return c.exec(`UPDATE sites SET name = $2, secret = $3, position = $4, settings = $5, keys = $6, pages = $7, users = $8,
		imports = $9, forms = $10, tombstones = $11, model = $12, last_model = $13, last_block = $14, removals = $15,
		erased = $16, erased_in_model = $17, checksum = $18 WHERE id = $1`, append(values, checksum(values))...)
}

// Name is the site's name.
func (s *scope) Name() string { return s.name }

// Secret is 32 random bytes that were made with the site, for keyed hashes.
func (s *scope) Secret() []byte { return slices.Clone(s.secret) }

// State returns the site's present state.
func (s *scope) State(ctx context.Context) (State, error) {
	row, err := s.row(s.db.reader(ctx))
	return row.State, err
}

func (s *scope) row(c conn) (siteRow, error) { return s.readRow(c, "") }

// readRow must be its transaction's first query, or an older snapshot would pass for a rollback.
func (s *scope) readRow(c conn, locking string) (row siteRow, err error) {
	known := s.seen.Load()
	err = c.query(`SELECT * FROM sites WHERE id = $1`+locking, s.id).oneSound("sites", row.fields(new(int64), new([]byte))...)
	if errors.Is(err, site.ErrNotFound) || err == nil && row.age() < known {
		return siteRow{}, s.seen.rolledBack()
	}
	if err == nil {
		s.seen.raise(row.age())
	}
	return row, err
}

// snapshot runs read in a transaction that sees one moment of the site.
func (s *scope) snapshot(ctx context.Context, read func(conn, siteRow) error) error {
	return s.db.snapshot(ctx, func(c conn) error {
		row, err := s.row(c)
		if err != nil {
			return err
		}
		return read(c, row)
	})
}

// update runs change in a transaction, as the site's only writer, and stores
// what it did to the site's row.
func (s *scope) update(ctx context.Context, change func(conn, *siteRow) error) error {
	var r siteRow
	err := s.db.write(ctx, func(c conn) (err error) {
		if r, err = s.readRow(c, " FOR UPDATE"); err != nil {
			return err
		}
		before := r
		if err := change(c, &r); err != nil || r == before {
			return err
		}
		return r.write(c, s.id, s.secret)
	})
	if err == nil {
		s.seen.raise(r.age())
	}
	return err
}

// step is update for one of many transactions in a row. It leaves a gap after
// itself, because other processes poll for SQLite's lock and would never get it.
func (s *scope) step(ctx context.Context, change func(conn, *siteRow) error) error {
	var began time.Time
	err := s.update(ctx, func(c conn, row *siteRow) error {
		began = time.Now()
		return change(c, row)
	})
	if took := time.Since(began); err == nil && took > 2*time.Millisecond {
		time.Sleep(min(took/4, 5*time.Millisecond))
	}
	return err
}

// digest is a keyed hash of a list of texts. It is never 0.
func digest(key []byte, texts ...string) int64 {
	mac := hmac.New(sha256.New, key)
	for _, text := range texts {
		fmt.Fprintf(mac, "%d:%s", len(text), text)
	}
	return int64(binary.BigEndian.Uint64(mac.Sum(nil)) | 1)
}

// HasData reports whether there is anything to train on.
func (s State) HasData() bool {
	return s.Position > 0 || s.Pages > 0 || s.Users > 0 || s.Forms > 0
}
