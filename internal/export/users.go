package export

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"
	"strings"

	"example.com/usher/internal/site"
)

// usersAtOnce bounds the memory of an export. A site with more is read more than once.
const usersAtOnce = 1 << 18

// everyUser yields the registered users and those that only events name, by id, with their attributes.
func (x *Exporter) everyUser(ctx context.Context, atOnce int) iter.Seq2[site.User, error] {
	return func(yield func(site.User, error) bool) {
		for after := ""; ; {
			users, err := x.usersAfter(ctx, after, atOnce)
			if err != nil {
				yield(site.User{}, err)
				return
			}
			for _, after = range slices.Sorted(maps.Keys(users))[:min(atOnce, len(users))] {
				if !yield(site.User{ID: after, Attributes: users[after]}, nil) {
					return
				}
			}
			if len(users) < atOnce {
				return
			}
		}
	}
}

// usersAfter finds the first n users after an id, and maybe as many more.
func (x *Exporter) usersAfter(ctx context.Context, after string, n int) (map[string]site.Attributes, error) {
	users, last := map[string]site.Attributes{}, "" // the greatest id that can still be among the first
	add := func(id string, attributes site.Attributes) {
		if _, known := users[id]; known || id <= after || last != "" && id > last {
			return
		}
		// An event's id would keep all the ids of its block in memory.
		if users[strings.Clone(id)] = attributes; len(users) == 2*n {
			last = slices.Sorted(maps.Keys(users))[n-1]
			maps.DeleteFunc(users, func(id string, _ site.Attributes) bool { return id > last })
		}
	}
	_, err1 := x.people.Users(ctx, 0, func(u site.User) error { add(u.ID, u.Attributes); return nil })
	_, err2 := x.events.Scan(ctx, func(events []site.Event) error {
		for i := range events {
			add(events[i].User, nil)
		}
		return nil
	})
	return users, cmp.Or(err1, err2)
}
