package service

import (
	"cmp"
	"context"
	"crypto/cipher"
	"errors"
	"net/mail"
	"slices"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/render"
	"example.com/usher/internal/service/outbox"
	"example.com/usher/internal/site"
)

const reportedFailures = 20

// MailOptions say what to mail.
type MailOptions struct {
	List    string    // AllLists by default
	Mailing string    // nobody gets the same one twice; by default the list and the date
	Preview bool      // records nothing, and so passes over nobody who had the mailing
	Now     site.Time // dates the default name; the wall clock by default
}

// A MailReport counts a list's subscribers by what became of their mail.
type MailReport struct {
	List      string        `json:"list"`
	Mailing   string        `json:"mailing"`
	Sent      int           `json:"sent"`
	Earlier   int           `json:"earlier"` // recorded by another run
	Empty     int           `json:"empty"`
	HeldOut   int           `json:"held_out"`
	Refused   int           `json:"refused"`
	Deferred  int           `json:"deferred"`
	Uncertain int           `json:"uncertain"` // stay recorded, since they may have arrived
	Failures  []MailFailure `json:"failures"`  // the first few of the last three kinds
}

// A MailFailure is a mail that the relay did not confirm.
type MailFailure struct {
	User string `json:"user"`
	Why  string `json:"why"`
}

// A mailing is one run of Mail.
type mailing struct {
	site     *Site
	engine   *engine.Engine
	renderer *render.Renderer
	out      outbox.Outbox
	preview  bool
	now      site.Time
	lists    mailingLists
	list     MailingList
	from     *mail.Address
	linkBase string
	sealer   cipher.AEAD
	report   MailReport
}

// Mail puts a personal digest for each of a list's subscribers in an outbox.
// Each is recorded first, so a crash can lose one mail but never repeat it.
// The report holds after an error too. The site must be loaded.
func (s *Site) Mail(ctx context.Context, out outbox.Outbox, o MailOptions) (MailReport, error) {
	m, err := s.newMailing(ctx, out, o)
	if err != nil {
		return MailReport{}, err
	}
	users, err := s.optedIn(ctx)
	mailboxes := byMailbox(users)
	for i := 0; i < len(mailboxes) && err == nil; i++ {
		err = m.serve(ctx, mailboxes[i])
	}
	return m.report, err
}

// A mailbox is a mail address with the users who gave it. It gets one digest.
type mailbox struct {
	address string
	users   []string
}

func byMailbox(users []site.User) (mailboxes []mailbox) {
	places := map[string]int{}
	for i := range users {
		address := users[i].Mailbox()
		if _, ok := places[address]; !ok {
			places[address], mailboxes = len(mailboxes), append(mailboxes, mailbox{address: address})
		}
		box := &mailboxes[places[address]]
		box.users = append(box.users, users[i].ID)
	}
	return slices.DeleteFunc(mailboxes, func(box mailbox) bool { return box.address == "" })
}

func (s *Site) newMailing(ctx context.Context, out outbox.Outbox, o MailOptions) (m *mailing, err error) {
	v := s.view.Load()
	m = &mailing{site: s, engine: v.engine, renderer: v.renderer, out: out, preview: o.Preview, lists: listsOf(v.engine)}
	if v.engine.Model.Live.CatalogueSize() == 0 {
		return nil, site.Errorf(site.ErrInvalid, "mail names only the site's imported pages, and it has none: run `usher learn --pages URL`")
	}
	if m.list, err = m.lists.find(cmp.Or(o.List, AllLists)); err != nil {
		return nil, err
	}
	if m.from, err = mail.ParseAddress(v.engine.Settings.Mail.From); err != nil {
		return nil, site.Errorf(site.ErrInvalid, "mail needs a sender: set mail.from, as in Example <news@example.com>")
	}
	if m.linkBase, err = unsubscribeBase(v.engine.Settings.Site.UsherURL); err != nil && !o.Preview {
		return nil, err
	}
	if m.sealer, err = s.unsubscribeCipher(); err != nil {
		return nil, err
	}
	m.now = cmp.Or(o.Now, site.Now())
	m.report = MailReport{List: m.list.ID, Mailing: cmp.Or(o.Mailing, dailyName(m.list.ID, m.now))}
	if o.Mailing == "" && !o.Preview {
		m.report.Mailing, err = s.nameMailing(ctx, m.list.ID, m.now)
	}
	return m, cmp.Or(err, site.CheckText("the mailing's name", o.Mailing, site.MaxIDBytes))
}

// serve sends the digest of the mailbox's first user who has anything to read.
func (m *mailing) serve(ctx context.Context, box mailbox) error {
	readers, err := m.readers(ctx, box)
	if err != nil || len(readers) == 0 {
		return err
	}
	if slices.ContainsFunc(readers, func(r subscriber) bool { return m.engine.HeldOut(site.Person{User: r.ID}) }) {
		m.report.HeldOut++
		return nil
	}
	for _, reader := range readers {
		items, err := m.digest(ctx, &reader, box)
		if err != nil {
			return err
		}
		if len(items) == 0 {
			continue
		}
		message, err := m.write(&reader.User, items)
		if err != nil {
			return err
		}
		sent := m.report.Sent
		if err := m.deliver(ctx, message, box); err != nil || m.preview || m.report.Sent == sent {
			return err
		}
		return m.noteMailed(context.WithoutCancel(ctx), reader.ID, items)
	}
	m.report.Empty++
	return nil
}

// readers are the mailbox's users who are on the list. It reads them anew, since they may have left during a long run.
func (m *mailing) readers(ctx context.Context, box mailbox) (readers []subscriber, err error) {
	optedOut, err := m.site.store.OptedOut(ctx, box.address)
	if err != nil {
		return nil, err
	}
	for _, id := range box.users {
		user, err := m.site.store.User(ctx, id)
		if err != nil && !errors.Is(err, site.ErrNotFound) {
			return nil, err
		}
		reader, err := m.site.subscriber(ctx, m.engine, m.lists, user)
		if err != nil {
			return nil, err
		}
		if reader.isOn(m.list) && user.Mailbox() == box.address && !optedOut(&user) {
			readers = append(readers, reader)
		}
	}
	return readers, nil
}

// noteMailed records a digest's pages as impressions, which are erased and expire with the user's other events.
func (m *mailing) noteMailed(ctx context.Context, user string, items []engine.Recommendation) error {
	events := make([]site.Event, len(items))
	for i, item := range items {
		page := cmp.Or(m.engine.Rules.Local(item.Page, ""), item.Page) // a link may name the main origin
		events[i] = site.Event{Time: m.now, Type: site.Impression, Source: site.FromBackEnd, Person: site.Person{User: user}, Page: page, Name: site.MailSlot}
	}
	_, err := m.site.store.Append(ctx, events)
	return err
}

// mailedBefore lists the pages of a mailbox's earlier mailings. A rerun's own are left out, so that it makes the same digest.
func (m *mailing) mailedBefore(ctx context.Context, box mailbox) (pages []engine.View, err error) {
	for _, user := range box.users {
		stored, err := m.site.store.Person(ctx, site.Person{User: user})
		if err != nil {
			return nil, err
		}
		for _, e := range stored.Events {
			if e.Type == site.Impression && e.Name == site.MailSlot && m.now-e.Time >= resumeWithin {
				pages = append(pages, engine.View{Page: e.Page})
			}
		}
	}
	return pages, nil
}

// digest takes the newest unseen articles of the list's categories. For
// AllLists those are the categories of the lists that the reader chose.
func (m *mailing) digest(ctx context.Context, reader *subscriber, box mailbox) ([]engine.Recommendation, error) {
	profile, err := m.site.profiles.of(ctx, site.Person{User: reader.ID}, false)
	if err != nil {
		return nil, err
	}
	lists := mailingLists{m.list}
	if m.list.Kind == EveryoneList {
		lists = reader.chosen
	}
	var categories []string
	for _, list := range lists {
		if len(list.categories) == 0 { // AllLists, or a segment without a subject of its own
			home, err := m.engine.Home(&profile, engine.Browser, 1)
			if err != nil {
				return nil, err
			}
			list.categories = home.Categories
		}
		for _, category := range list.categories {
			if !slices.Contains(categories, category) {
				categories = append(categories, category)
			}
		}
	}
	mailed, err := m.mailedBefore(ctx, box)
	profile.Views = append(mailed, profile.Views...)
	return m.engine.NewestIn(categories, &profile, m.engine.Settings.Mail.Items), err
}

func (m *mailing) write(user *site.User, items []engine.Recommendation) (*outbox.Message, error) {
	to, err := mail.ParseAddress(user.Email)
	if err != nil {
		return nil, err
	}
	digest := render.Digest{Items: items}
	if m.list.Kind == CategoryList { // a segment's name is the owner's business
		digest.Heading = m.list.Name
	}
	if m.linkBase != "" {
		digest.UnsubscribeURL = m.linkBase + unsubscribeToken(m.sealer, user)
	}
	rendered, err := m.renderer.Digest(digest)
	return &outbox.Message{
		Mailing: m.report.Mailing, User: user.ID, From: m.from, To: to,
		Subject: rendered.Subject, Text: rendered.Text, HTML: rendered.HTML, UnsubscribeURL: digest.UnsubscribeURL,
	}, err
}

// deliver records a message for each of the mailbox's users, hands it over, and takes the records back if it surely did not go.
func (m *mailing) deliver(ctx context.Context, message *outbox.Message, box mailbox) error {
	steady := context.WithoutCancel(ctx) // an interruption must not leave a record without its mail
	if !m.preview {
		first, err := m.site.store.ClaimMail(steady, message.Mailing, box.users...)
		if err != nil {
			return err
		}
		if !first {
			m.report.Earlier++
			return nil
		}
	}
	err := m.out.Put(ctx, message)
	switch {
	case err == nil:
		m.report.Sent++
		return nil
	case errors.Is(err, outbox.ErrUncertain):
		m.report.fail(&m.report.Uncertain, message.User, err)
		return err
	case errors.Is(err, outbox.ErrRefused):
		m.report.fail(&m.report.Refused, message.User, err)
		err = nil
	case errors.Is(err, outbox.ErrDeferred):
		m.report.fail(&m.report.Deferred, message.User, err)
		err = nil
	}
	if m.preview {
		return err
	}
	return errors.Join(err, m.site.store.ReleaseMail(steady, message.Mailing, box.users...))
}

func (r *MailReport) fail(count *int, user string, why error) {
	*count++
	if len(r.Failures) < reportedFailures {
		r.Failures = append(r.Failures, MailFailure{user, why.Error()})
	}
}
