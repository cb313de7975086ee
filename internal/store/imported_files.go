package store

import (
	"context"
	"errors"

	json "github.com/go-json-experiment/json/v1"

	"example.com/usher/internal/site"
)

// rememberedFiles bounds the records that each import reads.
const rememberedFiles = 2000

// An ImportedFile is the record of an earlier import, finished or not.
type ImportedFile struct {
	ID          int64
	Description []byte // from ImportOptions.Describe
}

// Files lists the latest imports that stored or matched any event.
func (s *Imports) Files(ctx context.Context) (files []ImportedFile, err error) {
	var f ImportedFile
	err = s.db.reader(ctx).query(`SELECT id, description FROM imported_files WHERE site = $1 ORDER BY id`, s.id).each(func() error {
		files = append(files, f)
		return nil
	}, &f.ID, &f.Description)
	return files, err
}

// FootprintOf is where the events of some earlier imports are, or were.
func (s *Imports) FootprintOf(ctx context.Context, files []int64) (all Footprint, err error) {
	var data []byte
	for q := range among(s.db.reader(ctx), `SELECT * FROM imported_files WHERE site = $1 AND id IN %s`, s.id, files) {
		err := q.eachSound("imported_files", func() error {
			var one Footprint
			err := json.Unmarshal(data, &one)
			all = all.Union(one)
			return err
		}, new(int64), new(int64), new([]byte), &data)
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// footprint is where the file's committed events are, whichever import stored them.
func (im *Import) footprint() Footprint {
	return im.claims.footprint().without(im.notOwn.footprint())
}

// record writes the import's record, if it has a description and any events.
func (im *Import) record(c conn, events Footprint) error {
	if im.describe == nil || len(events) == 0 {
		return nil
	}
	data, err := json.Marshal(events)
	if err != nil {
		return err
	}
	_, err = c.put(`INSERT INTO imported_files VALUES %s ON CONFLICT (site, id) DO UPDATE
		SET description = excluded.description, footprint = excluded.footprint, checksum = excluded.checksum`, 4, im.site.id, im.id, im.describe(), data)
	return err
}

// Lacks reports whether any of the positions is of no event that the file has.
func (im *Import) Lacks(positions Footprint) bool { return len(positions.without(im.footprint())) > 0 }

// Shares reports whether any of the positions is of an event that the file has.
func (im *Import) Shares(positions Footprint) bool { return im.footprint().Intersects(positions) }

// Finish ends the import of a file that was read to its end, and flushed. The
// file may hold all the lines of some earlier imports, whose events are at the given
// positions. Those that it has not matched were read in another way then, and
// are removed and counted. In a Replacement, that is left to its Finish.
func (im *Import) Finish(ctx context.Context, earlier []int64, positions Footprint) (removed int, err error) {
	s, own := im.site, im.footprint()
	if im.replacement != nil {
		im.replacement.earlier = im.replacement.earlier.Union(positions)
		earlier, positions = nil, nil // their records are needed if it is undone
	}
	record := func(c conn) error {
		_, err := execAmong(c, `DELETE FROM imported_files WHERE site = $1 AND id IN %s`, s.id, earlier)
		return errors.Join(err, im.record(c, own), c.exec(`DELETE FROM imported_files WHERE site = $1 AND id <=
			(SELECT id FROM imported_files WHERE site = $1 ORDER BY id DESC LIMIT 1 OFFSET $2)`, s.id, rememberedFiles))
	}
	if outdated := positions.without(own); len(outdated) > 0 {
		return s.all.Imports.removePositions(ctx, outdated, record)
	}
	return 0, s.update(ctx, func(c conn, _ *siteRow) error { return record(c) })
}

// Undo removes what an import outside any Replacement has stored, in place of Finish.
func (im *Import) Undo(ctx context.Context) error {
	_, err := im.site.all.Imports.removePositions(ctx, im.stored, func(c conn) error {
		return c.exec(`DELETE FROM imported_files WHERE site = $1 AND id = $2`, im.site.id, im.id)
	})
	return err
}

func (s *Imports) removePositions(ctx context.Context, positions Footprint, also func(conn) error) (removed int, err error) {
	r, err := s.remover(ctx)
	if err != nil {
		return 0, err
	}
	defer r.release()
	return r.remove(&removal{Events: positions}, also)
}

// noteCommit is part of each commit, which stores the positions after base, so
// that an import which is interrupted can be replaced or taken back like any other.
func (im *Import) noteCommit(c conn, base, upTo site.Position) error {
	storing := Footprint{}.with(base+1, upTo)
	if im.replacement != nil {
		if err := im.replacement.planUndo(c, storing); err != nil {
			return err
		}
	}
	if im.describe == nil {
		return nil
	}
	return im.record(c, im.footprint().Union(storing))
}
