package mailing

import (
	"context"
	"slices"
	"strings"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/report"
	"example.com/usher/internal/site"
)

// AllLists, among a user's lists, opts in to every category and to their own
// segment. As a list to mail, it is one digest for everyone who is on any.
const AllLists = "all"

// A ListKind says what a mailing list is about.
type ListKind string

const (
	EveryoneList ListKind = "all"
	CategoryList ListKind = "category"
	SegmentList  ListKind = "segment"
)

// A List exists for each content category and each segment.
type List struct {
	ID          string   `json:"id"` // as users' lists and `usher mail --list` name it
	Name        string   `json:"name"`
	Kind        ListKind `json:"kind"`
	Subscribers int      `json:"subscribers"`

	categories []string
}

type listSet []List

func listsOf(e *engine.Engine) listSet {
	lists := listSet{{ID: AllLists, Name: "All subscribers", Kind: EveryoneList}}
	for _, c := range e.Model.Live.Categories() {
		if c.Pages > 0 {
			lists = append(lists, List{ID: c.Name, Name: c.Name, Kind: CategoryList, categories: []string{c.Name}})
		}
	}
	for _, card := range report.Of(e).SegmentCards() {
		lists = append(lists, List{ID: card.ID, Name: card.Name, Kind: SegmentList, categories: card.Categories})
	}
	return lists
}

func (lists listSet) find(id string) (List, error) {
	var ids []string
	for _, list := range lists {
		if strings.EqualFold(list.ID, id) {
			return list, nil
		}
		ids = append(ids, list.ID)
	}
	return List{}, site.Errorf(site.ErrNotFound, "the site has no list %q; it has %s", id, strings.Join(ids, ", "))
}

// A subscriber is a user with a mail address who chose at least one list that exists.
type subscriber struct {
	site.User
	chosen  listSet
	segment string // looked up only for those who chose all lists
}

func (s *subscriber) chose(id string) bool {
	return slices.ContainsFunc(s.chosen, func(list List) bool { return list.ID == id })
}

func (s *subscriber) isOn(list List) bool {
	if list.Kind == EveryoneList {
		return len(s.chosen) > 0
	}
	return s.chose(list.ID) || s.chose(AllLists) && (list.Kind == CategoryList || list.ID == s.segment)
}

// subscriber reads a user's choices. Someone who can't be mailed has none.
func (m *Mailer) subscriber(ctx context.Context, e *engine.Engine, lists listSet, user site.User) (subscriber, error) {
	found := subscriber{User: user}
	for _, list := range lists {
		if user.Email != "" && slices.ContainsFunc(user.Lists, func(id string) bool { return strings.EqualFold(id, list.ID) }) {
			found.chosen = append(found.chosen, list)
		}
	}
	if !found.chose(AllLists) {
		return found, nil
	}
	if segment := e.Segment(e.Model.Segments.OfUser(user), engine.Owner); segment != nil {
		found.segment = segment.ID // which spares reading their history
		return found, nil
	}
	profile, err := m.replica.Profile(ctx, site.Person{User: user.ID}, false)
	if segment := e.SegmentOf(&profile); segment != nil {
		found.segment = segment.ID
	}
	return found, err
}

// optedIn lists the users who name any list and whose mailbox has not opted out, by id.
func (m *Mailer) optedIn(ctx context.Context) (users []site.User, err error) {
	optedOut, err := m.store.Mail.OptedOut(ctx, "")
	if err != nil {
		return nil, err
	}
	_, err = m.store.People.Users(ctx, 0, func(user site.User) error {
		if len(user.Lists) > 0 && !optedOut(&user) {
			users = append(users, user)
		}
		return nil
	})
	return users, err
}

func (m *Mailer) eachSubscriber(ctx context.Context, e *engine.Engine, lists listSet, each func(*subscriber)) error {
	users, err := m.optedIn(ctx)
	if err != nil {
		return err
	}
	for _, user := range users {
		found, err := m.subscriber(ctx, e, lists, user)
		if err != nil {
			return err
		}
		each(&found)
	}
	return nil
}

// Lists counts the subscribers of every list.
func (m *Mailer) Lists(ctx context.Context) ([]List, error) {
	e := m.replica.Engine()
	lists := listsOf(e)
	return lists, m.eachSubscriber(ctx, e, lists, func(found *subscriber) {
		for i := range lists {
			if found.isOn(lists[i]) {
				lists[i].Subscribers++
			}
		}
	})
}

// Subscribers returns the users on a list, by id.
func (m *Mailer) Subscribers(ctx context.Context, listID string) (users []site.User, err error) {
	e := m.replica.Engine()
	lists := listsOf(e)
	list, err := lists.find(listID)
	if err != nil {
		return nil, err
	}
	err = m.eachSubscriber(ctx, e, lists, func(found *subscriber) {
		if found.isOn(list) {
			users = append(users, found.User)
		}
	})
	return users, err
}
