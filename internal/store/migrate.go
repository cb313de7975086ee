package store

import (
	"context"
	"database/sql"
	"embed"
	"slices"
	"time"

	"github.com/pressly/goose/v3"

	"example.com/usher/internal/site"
)

// migrations holds one file for each version of the schema. A released file never changes.
//
//go:embed migrations/*.sql
var migrations embed.FS

const (
	schemaVersion = 5
	versionTable  = "usher_migrations"
	migrationLock = 0x7573686572 // "usher"
)

var errForeign = site.Errorf(site.ErrInvalid, "it is not an Usher database")

// migrate brings the schema up to date. It writes nothing to a database that is
// not Usher's, or is a newer Usher's.
func (db *database) migrate(ctx context.Context, mustExist bool) error {
	version, err := db.version(ctx)
	if err != nil {
		return err
	}
	if version == 0 && mustExist {
		return site.Errorf(site.ErrNotFound, "Usher has stored nothing there")
	}
	if version < schemaVersion {
		unlock, err := db.awaitLock(ctx, migrationLock)
		if err != nil {
			return err
		}
		defer unlock()
		// A connection would prepare statements by the schema that it has read.
		defer db.reads.closeIdle()
		defer db.writes.closeIdle()
		if version, err = db.version(ctx); err != nil { // another process may have been first
			return err
		}
	}
	if err := db.dialect.setUp(conn{ctx: ctx, db: db, pool: db.writes}); err != nil || version == schemaVersion {
		return err
	}
	if version == 1 {
		// That version did not overwrite the pages that it freed, which no later erasure would reach.
		if err := db.dialect.compact(ctx, db); err != nil {
			return err
		}
	}
	provider, err := db.migrator()
	if err == nil {
		_, err = provider.Up(ctx)
	}
	return db.explain(ctx, err)
}

// version is 0 for an empty database.
func (db *database) version(ctx context.Context) (version int64, err error) {
	c := db.reader(ctx)
	tables, err := db.dialect.tables(c)
	if err != nil || len(tables) == 0 {
		return 0, err
	}
	if !slices.Contains(tables, versionTable) {
		return 0, errForeign
	}
	if version, err = appliedVersion(c); err != nil {
		return 0, err
	}
	return version, checkVersion(version)
}

func appliedVersion(c conn) (version int64, err error) {
	err = c.query(`SELECT coalesce(max(version_id), 0) FROM ` + versionTable).one(&version)
	return version, err
}

func checkVersion(version int64) error {
	if version > schemaVersion {
		return site.Errorf(site.ErrInvalid, "it is from a newer Usher (schema %d, and this one knows %d); upgrade to use it", version, schemaVersion)
	}
	return nil
}

func (db *database) awaitLock(ctx context.Context, key int64) (unlock func(), err error) {
	const gap = 20 * time.Millisecond
	for range 10 * patience / gap {
		if unlock, err := db.dialect.tryLock(ctx, key, func() {}); unlock != nil || err != nil {
			return unlock, db.explain(ctx, err)
		}
		if err := pause(ctx, gap); err != nil {
			return nil, err
		}
	}
	return nil, site.Errorf(site.ErrBusy, "another process is still migrating it")
}

// migrator hands goose the files as functions, since each needs translating.
func (db *database) migrator() (*goose.Provider, error) {
	files, err := migrations.ReadDir("migrations")
	if err != nil {
		return nil, err
	}
	var steps []*goose.Migration
	for i, file := range files {
		text, err := migrations.ReadFile("migrations/" + file.Name())
		if err != nil {
			return nil, err
		}
		steps = append(steps, goose.NewGoMigration(int64(i+1), &goose.GoFunc{RunTx: func(ctx context.Context, tx *sql.Tx) error {
			if _, err := tx.ExecContext(ctx, db.dialect.translate(string(text))); err != nil || i+1 != checksumsVersion {
				return err
			}
			return addChecksums(conn{ctx: ctx, db: db, tx: tx})
		}}, nil))
	}
	kind := goose.DialectSQLite3
	if _, ok := db.dialect.(postgresDialect); ok {
		kind = goose.DialectPostgres
	}
	return goose.NewProvider(kind, db.writes.DB, nil,
		goose.WithTableName(versionTable), goose.WithGoMigrations(steps...), goose.WithDisableGlobalRegistry(true))
}
