package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"

	"github.com/pelletier/go-toml/v2"

	"example.com/usher/internal/site"
)

// Read returns what the owner has set, laid over the defaults.
func (s *Settings) Read(ctx context.Context) (site.Settings, error) {
	settings, _, err := s.readSettings(s.db.reader(ctx))
	return settings, err
}

// Update lets change alter the settings, as their only writer. If it
// returns an error, nothing changes. It must not write to the store itself.
func (s *Settings) Update(ctx context.Context, change func(*site.Settings) error) error {
	return s.update(ctx, func(c conn, row *siteRow) error {
		settings, before, err := s.readSettings(c)
		if err != nil {
			return err
		}
		// A hold-out from before experiments had records gets one, even if this change ends it.
		if err := s.all.Experiments.follow(c, row, &settings); err != nil {
			return err
		}
		if err := change(&settings); err != nil {
			return err
		}
		if err := s.all.Experiments.follow(c, row, &settings); err != nil {
			return err
		}
		text, err := departures(settings)
		if err != nil || text == before {
			return err
		}
		row.Settings++
		_, err = c.put(`INSERT INTO settings VALUES %s ON CONFLICT (site) DO UPDATE SET toml = excluded.toml, checksum = excluded.checksum`, 2, s.id, text)
		return err
	})
}

func (s *Settings) readSettings(c conn) (settings site.Settings, text string, err error) {
	err = c.query(`SELECT * FROM settings WHERE site = $1`, s.id).oneSound("settings", new(int64), &text)
	if err != nil && !errors.Is(err, site.ErrNotFound) {
		return site.Settings{}, "", err
	}
	settings, err = parseSettings(text)
	return settings, text, err
}

func parseSettings(text string) (site.Settings, error) {
	settings := site.DefaultSettings()
	if err := toml.Unmarshal([]byte(text), &settings); err != nil {
		return site.Settings{}, fmt.Errorf("%w: %v", damagedRow("settings"), err)
	}
	return settings, nil
}

// departures writes as TOML only what differs from the defaults, so that a
// later version's better defaults reach every site.
func departures(settings site.Settings) (string, error) {
	chosen, err1 := sections(settings)
	defaults, err2 := sections(site.DefaultSettings())
	if err := errors.Join(err1, err2); err != nil {
		return "", site.Errorf(site.ErrInvalid, "the settings cannot be written as TOML: %v", err)
	}
	for name, section := range chosen {
		maps.DeleteFunc(section, func(key string, value any) bool { return reflect.DeepEqual(value, defaults[name][key]) })
		if len(section) == 0 {
			delete(chosen, name)
		}
	}
	text, err := toml.Marshal(chosen)
	return string(text), err
}

func sections(settings site.Settings) (tree map[string]map[string]any, err error) {
	text, err := toml.Marshal(settings)
	if err == nil {
		err = toml.Unmarshal(text, &tree)
	}
	return tree, err
}
