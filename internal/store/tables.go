package store

import (
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"example.com/usher/internal/experiment"
	"example.com/usher/internal/site"
)

// A table is one kind of stored thing, as backups and checks see it.
type table struct {
	name  string
	key   []string
	holds string // for the owner
	loss  string // what setting a row aside means for the owner
	// read tries to use a row, which may have been damaged before it had a checksum. It is optional.
	read func(*Store, rawRow) error
}

func tables() []table {
	bySite := func(columns ...string) []string { return append([]string{"site"}, columns...) }
	return []table{
		{"sites", []string{"id"}, "the site's counters and secret",
			"The counters are worked out again. If it was the secret, a log's visitors get new ids, and earlier erasures must be repeated.", nil},
		{"blocks", bySite("id"), "blocks of events",
			"Import the files of that period again; what is still stored counts once. Posted events must be posted again, or come from a backup.", (*Store).readBlockRow},
		{"links", []string{"visitor", "site"}, "links from visitors to users",
			"Those visitors are linked again when they next sign in.", nil},
		{"forms", bySite("position"), "form entries",
			"Import the tables of form entries again. Posted entries are lost.", (*Store).readFormRow},
		{"form_key", []string{"id"}, "the salt of the form key",
			"No encrypted form entry can be read without it, so restore a backup if there is one.", nil},
		{"tombstones", bySite("digest"), "records of erased people",
			"Repeat the earlier erasures before importing old files.", nil},
		{"users", []string{"id", "site"}, "registrations",
			"Import the users again, and leave off the mailing lists any of these who had unsubscribed.", readJSON[registration]},
		{"pages", bySite("url"), "pages",
			"Import the pages again.", readJSON[site.Page]},
		{"settings", bySite(), "the settings",
			"The site goes back to the defaults. Apply its settings again before importing or serving.", readSettingsRow},
		{"keys", bySite("id"), "keys",
			"Create new keys in their place.", nil},
		{"models", bySite("part"), "parts of the model",
			"A server trains a new model by itself; without one, run `usher train`.", nil},
		{"checkpoints", bySite("id", "part"), "parts of the training's checkpoints",
			"The next training makes them again.", nil},
		{"notes", bySite("name"), "notes",
			"Usher starts those notes anew. If one is \"page sources\", import the pages again. An \"opt-out\" was a mailbox's unsubscribe.", nil},
		{"mailed", bySite("user_id", "mailing"), "records of mail sent",
			"Those users may get the same mailing again.", nil},
		{"erasures", bySite("revision"), "lists of erased addresses",
			"The model goes too. A server trains a new one by itself; without one, run `usher train`.", nil},
		{"imported_files", bySite("id"), "records of imported files",
			"To import those files with other settings, add --replace.", nil},
		{"experiments", bySite("id"), "experiments with their results",
			"Those results are lost unless a backup has them. An experiment that is running begins again.", readJSON[experiment.Record]},
		{"participants", []string{"person", "site"}, "records of people in running experiments",
			"Those people count once more if they come again.", readJSON[experiment.Participant]},
	}
}

// A rawRow is a whole row of any table. Unless it is damaged, each value is an
// int64, a string or a []byte, which both kinds of database hold alike.
type rawRow struct {
	columns []string
	values  []any
}

func (r rawRow) value(column string) any { return r.values[slices.Index(r.columns, column)] }

func (r rawRow) pick(columns []string) (values []any) {
	for _, name := range columns {
		values = append(values, r.value(name))
	}
	return values
}

// column is the zero value for one of another type.
func column[T int64 | string | []byte](r rawRow, name string) T {
	value, _ := r.value(name).(T)
	return value
}

// eachRaw passes on rows that the caller may keep.
func (q query) eachRaw(each func(rawRow) error) error {
	return q.rows(func(rows *sql.Rows) error {
		columns, err := rows.Columns()
		values, fields := make([]any, len(columns)), make([]any, len(columns))
		for i := range values {
			fields[i] = &values[i]
		}
		for err == nil && rows.Next() {
			if err = q.db.explain(q.ctx, rows.Scan(fields...)); err == nil {
				err = each(rawRow{columns, slices.Clone(values)})
			}
		}
		return err
	})
}

func (s *Store) isSound(t *table, r rawRow) bool {
	last := len(r.values) - 1
	stored, ok := r.values[last].(int64)
	return ok && stored == checksum(r.values[:last]) && (t.read == nil || t.read(s, r) == nil)
}

func (s *Store) readBlockRow(r rawRow) error {
	if blockKind(column[int64](r, "kind")) == eventIDs {
		return nil
	}
	_, err := s.codec.Decode(nil, column[[]byte](r, "data"), 0, func(site.Person) bool { return false })
	return err
}

func (s *Store) readFormRow(r rawRow) (err error) {
	if data := column[[]byte](r, "data"); len(data) > 0 {
		_, err = s.cipher.Load().open(data, formOwner(column[int64](r, "site"), column[string](r, "user_id"), column[string](r, "form")))
	}
	if errors.Is(err, errKeyChanged) && s.cipher.Load() != nil {
		return nil // a rotation since this process began is no damage
	}
	return err
}

func readJSON[T any](_ *Store, r rawRow) error {
	return json.Unmarshal(column[[]byte](r, "data"), new(T))
}

func readSettingsRow(_ *Store, r rawRow) error {
	_, err := parseSettings(column[string](r, "toml"))
	return err
}

// describe tells the owner which row this is, or nothing where its key would not.
func (t *table) describe(r rawRow) string {
	switch t.name {
	case "blocks":
		items, kind := column[int64](r, "items"), blockKind(column[int64](r, "kind"))
		if kind == eventIDs {
			return fmt.Sprintf("the ids of %d posted events", items)
		}
		how := map[blockKind]string{posted: "posted", followed: "followed", imported: "imported"}[kind]
		return fmt.Sprintf("%d %s events from %s to %s", items, how, site.Time(column[int64](r, "oldest")), site.Time(column[int64](r, "newest")))
	case "forms":
		return fmt.Sprintf("form %q of user %q", column[string](r, "form"), column[string](r, "user_id"))
	case "links", "mailed":
		return fmt.Sprintf("user %q", column[string](r, "user_id"))
	case "users", "keys":
		return fmt.Sprintf("%q", column[string](r, "id"))
	case "pages", "notes":
		return fmt.Sprintf("%q", column[string](r, t.key[1]))
	}
	return ""
}
