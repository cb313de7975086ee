package mailing

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"example.com/usher/internal/audience"
	"example.com/usher/internal/engine"
	"example.com/usher/internal/replica"
	"example.com/usher/internal/report"
	"example.com/usher/internal/site"
)

// AllLists, among a user's lists, opts in to every category and to their own
// segment. As a list to mail, it is one digest for everyone who is on any.
const AllLists = "all"

// AudiencePrefix starts the id of an audience's list, since a category or a segment may have the same name.
const AudiencePrefix = "audience:"

// A ListKind says what a mailing list is about.
type ListKind string

const (
	EveryoneList ListKind = "all"
	CategoryList ListKind = "category"
	SegmentList  ListKind = "segment"
	AudienceList ListKind = "audience"
)

// A List exists for each content category, segment and audience.
type List struct {
	ID          string   `json:"id"` // as users' lists and `usher mail --list` name it
	Name        string   `json:"name"`
	Kind        ListKind `json:"kind"`
	Subscribers int      `json:"subscribers"`

	categories []string
	rule       *audience.Rule
}

type listSet []List

func listsOf(now *replica.Snapshot) listSet {
	e := now.Engine
	lists := listSet{{ID: AllLists, Name: "All subscribers", Kind: EveryoneList}}
	for _, c := range e.Model.Live.Categories() {
		if c.Pages > 0 {
			lists = append(lists, List{ID: c.Name, Name: c.Name, Kind: CategoryList, categories: []string{c.Name}})
		}
	}
	for _, card := range report.Of(e).SegmentCards() {
		lists = append(lists, List{ID: card.ID, Name: card.Name, Kind: SegmentList, categories: card.Categories})
	}
	for _, name := range slices.Sorted(maps.Keys(now.Campaigns.Audiences)) {
		lists = append(lists, List{ID: AudiencePrefix + name, Name: name, Kind: AudienceList, rule: now.Campaigns.Audiences[name]})
	}
	return lists
}

// find takes an id, or else a name that only one list has.
func (lists listSet) find(asked string) (List, error) {
	var ids, named []string
	for _, list := range lists {
		if strings.EqualFold(list.ID, asked) {
			return list, nil
		}
		ids = append(ids, list.ID)
		if strings.EqualFold(list.Name, asked) {
			named = append(named, list.ID)
		}
	}
	switch len(named) {
	case 0:
		return List{}, site.Errorf(site.ErrNotFound, "the site has no list %q; it has %s", asked, strings.Join(ids, ", "))
	case 1:
		return lists.find(named[0])
	}
	return List{}, site.Errorf(site.ErrInvalid, "several lists are named %q; give one of the ids %q", asked, named)
}

// A subscriber is a user with a mail address who chose at least one list that exists.
type subscriber struct {
	site.User
	chosen    listSet
	segment   string   // looked up only for those who chose all lists
	audiences []string // the ids of those among the asked ones that they are in
}

func (s *subscriber) chose(id string) bool {
	return slices.ContainsFunc(s.chosen, func(list List) bool { return list.ID == id })
}

func (s *subscriber) isOn(list List) bool {
	if list.Kind == EveryoneList {
		return len(s.chosen) > 0
	}
	if list.Kind == AudienceList { // the owner picks from those who asked for everything
		return s.chose(AllLists) && slices.Contains(s.audiences, list.ID)
	}
	return s.chose(list.ID) || s.chose(AllLists) && (list.Kind == CategoryList || list.ID == s.segment)
}

// subscriber reads a user's choices. Someone who can't be mailed has none. It tests the audiences of the asked lists.
func (m *Mailer) subscriber(ctx context.Context, e *engine.Engine, lists, asked listSet, user site.User) (found subscriber, err error) {
	found.User = user
	for _, list := range lists {
		named := slices.ContainsFunc(user.Lists, func(id string) bool { return strings.EqualFold(id, list.ID) })
		if named && user.Email != "" && list.Kind != AudienceList {
			found.chosen = append(found.chosen, list)
		}
	}
	if !found.chose(AllLists) {
		return found, nil
	}
	if found.audiences, err = m.audiencesOf(ctx, e, user, asked); err != nil {
		return found, err
	}
	found.segment, err = m.segmentOf(ctx, e, user)
	return found, err
}

// audiencesOf gives the ids of those of the lists whose audience a user is in.
func (m *Mailer) audiencesOf(ctx context.Context, e *engine.Engine, user site.User, lists listSet) (ids []string, err error) {
	person := site.Person{User: user.ID}
	for _, list := range lists {
		if list.Kind != AudienceList {
			continue
		}
		profile, err := m.replica.Profile(ctx, person, list.rule.ByRegistration)
		if err != nil {
			return nil, err
		}
		if profile.User = user; list.rule.Holds(audience.AtLastView(e, person, &profile, site.Now())) {
			ids = append(ids, list.ID)
		}
	}
	return ids, nil
}

// segmentOf reads a user's history only if neither training nor their registration places them.
func (m *Mailer) segmentOf(ctx context.Context, e *engine.Engine, user site.User) (id string, err error) {
	if segment := e.Segment(e.Model.Segments.OfUser(user), engine.Owner); segment != nil {
		return segment.ID, nil
	}
	profile, err := m.replica.Profile(ctx, site.Person{User: user.ID}, false)
	return cmp.Or(e.SegmentOf(&profile), &engine.Segment{}).ID, err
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

func (m *Mailer) eachSubscriber(ctx context.Context, e *engine.Engine, lists, asked listSet, each func(*subscriber)) error {
	users, err := m.optedIn(ctx)
	if err != nil {
		return err
	}
	for _, user := range users {
		found, err := m.subscriber(ctx, e, lists, asked, user)
		if err != nil {
			return err
		}
		each(&found)
	}
	return nil
}

// Lists counts the subscribers of every list but the audiences', which would take their histories.
func (m *Mailer) Lists(ctx context.Context) ([]List, error) {
	now := m.replica.Current()
	lists := slices.DeleteFunc(listsOf(now), func(list List) bool { return list.Kind == AudienceList })
	return lists, m.eachSubscriber(ctx, now.Engine, lists, nil, func(found *subscriber) {
		for i := range lists {
			if found.isOn(lists[i]) {
				lists[i].Subscribers++
			}
		}
	})
}

// Subscribers returns the users on a list, by id.
func (m *Mailer) Subscribers(ctx context.Context, listID string) (users []site.User, err error) {
	now := m.replica.Current()
	lists := listsOf(now)
	list, err := lists.find(listID)
	if err != nil {
		return nil, err
	}
	err = m.eachSubscriber(ctx, now.Engine, lists, listSet{list}, func(found *subscriber) {
		if found.isOn(list) {
			users = append(users, found.User)
		}
	})
	return users, err
}
