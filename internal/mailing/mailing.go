// Package mailing keeps a site's mailing lists, and sends their personal digests.
package mailing

import (
	"cmp"
	"context"
	"crypto/cipher"
	"errors"
	"net/mail"
	"slices"
	"strings"

	"example.com/usher/internal/campaign"
	"example.com/usher/internal/engine"
	"example.com/usher/internal/experiment/tracker"
	"example.com/usher/internal/mailing/outbox"
	"example.com/usher/internal/render"
	"example.com/usher/internal/replica"
	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
)

const reportedFailures = 20

// A Mailer has one site's mail. The site must be loaded.
type Mailer struct {
	store       *store.Site
	replica     *replica.Replica
	experiments *tracker.Tracker
}

// New returns a site's mailer.
func New(stored *store.Site, r *replica.Replica, experiments *tracker.Tracker) *Mailer {
	return &Mailer{stored, r, experiments}
}

// Options say what to mail.
type Options struct {
	List      string    // AllLists by default
	Recommend string    // the engine's list that fills the mail; by default the newest articles do
	Mailing   string    // nobody gets the same one twice; by default the list and the date
	Slots     []string  // whose campaigns head the mail; site.MailSlot by default
	Preview   bool      // records nothing, and so passes over nobody who had the mailing
	Now       site.Time // dates the default name; the wall clock by default
}

// A Report counts a list's subscribers by what became of their mail.
type Report struct {
	List      string    `json:"list"`
	Mailing   string    `json:"mailing"`
	Sent      int       `json:"sent"`
	Earlier   int       `json:"earlier"` // recorded by another run
	Empty     int       `json:"empty"`
	HeldOut   int       `json:"held_out"`
	Refused   int       `json:"refused"`
	Deferred  int       `json:"deferred"`
	Uncertain int       `json:"uncertain"` // stay recorded, since they may have arrived
	Failures  []Failure `json:"failures"`  // the first few of the last three kinds
}

// A Failure is a mail that the relay did not confirm.
type Failure struct {
	User string `json:"user"`
	Why  string `json:"why"`
}

// A run is one call of Send.
type run struct {
	*Mailer
	engine    *engine.Engine
	renderer  *render.Renderer
	out       outbox.Outbox
	preview   bool
	now       site.Time
	lists     listSet
	list      List
	recommend string
	campaigns *campaign.Set
	slots     []string
	languages map[string]int // the catalogue's pages in each
	from      *mail.Address
	linkBase  string
	sealer    cipher.AEAD
	report    Report
}

// Send puts a personal digest for each of a list's subscribers in an outbox.
// Each is recorded first, so a crash can lose one mail but never repeat it.
// The report holds after an error too.
func (m *Mailer) Send(ctx context.Context, out outbox.Outbox, o Options) (Report, error) {
	r, err := m.newRun(ctx, out, o)
	if err != nil {
		return Report{}, err
	}
	if err := r.credit(ctx); err != nil {
		return Report{}, err
	}
	users, err := m.optedIn(ctx)
	mailboxes := byMailbox(users)
	for i := 0; i < len(mailboxes) && err == nil; i++ {
		err = r.serve(ctx, mailboxes[i])
	}
	return r.report, errors.Join(err, r.credit(context.WithoutCancel(ctx)))
}

// credit notes the mails sent so far in the mailing's record. That must exist before the first reader follows a link.
func (r *run) credit(ctx context.Context) error {
	if r.preview || !r.engine.Settings.Mail.CampaignParameters {
		return nil
	}
	return r.store.Experiments.Mailed(ctx, r.report.Mailing, r.list.Name, r.report.Sent)
}

// A mailbox is a mail address with the users who gave it. It gets one digest.
type mailbox struct {
	address string
	users   []string
}

func byMailbox(users []site.User) (mailboxes []mailbox) {
	indexes := map[string]int{}
	for i := range users {
		address := users[i].Mailbox()
		if _, ok := indexes[address]; !ok {
			indexes[address], mailboxes = len(mailboxes), append(mailboxes, mailbox{address: address})
		}
		box := &mailboxes[indexes[address]]
		box.users = append(box.users, users[i].ID)
	}
	return slices.DeleteFunc(mailboxes, func(box mailbox) bool { return box.address == "" })
}

func (m *Mailer) newRun(ctx context.Context, out outbox.Outbox, o Options) (r *run, err error) {
	current := m.replica.Current()
	r = &run{Mailer: m, engine: current.Engine, renderer: current.Renderer, out: out, preview: o.Preview, lists: listsOf(current)}
	r.campaigns, r.slots, r.languages = current.Campaigns, o.Slots, r.engine.Languages()
	if len(r.slots) == 0 {
		r.slots = []string{site.MailSlot}
	}
	for _, slot := range o.Slots {
		if known := r.campaigns.Slots(); !slices.Contains(known, slot) {
			return nil, site.Errorf(site.ErrNotFound, "no campaign has the slot %q; they have %q", slot, known)
		}
	}
	if err := m.experiments.ReadSplits(ctx); err != nil {
		return nil, err
	}
	if current.Engine.Model.Live.CatalogueSize() == 0 {
		return nil, site.Errorf(site.ErrInvalid, "mail recommends only imported pages, and the site has none: run `usher learn --pages URL`")
	}
	if r.list, err = r.lists.find(cmp.Or(o.List, AllLists)); err != nil {
		return nil, err
	}
	if r.recommend = o.Recommend; o.Recommend != "" {
		if _, err := r.engine.InputOf(o.Recommend); err != nil {
			return nil, err
		}
	}
	if r.from, err = mail.ParseAddress(current.Engine.Settings.Mail.From); err != nil {
		return nil, site.Errorf(site.ErrInvalid, "mail needs a sender: set mail.from, as in Example <news@example.com>")
	}
	if r.linkBase, err = unsubscribeBase(current.Engine.Settings.Site.UsherURL); err != nil && !o.Preview {
		return nil, err
	}
	if r.sealer, err = unsubscribeCipher(m.store.Secret()); err != nil {
		return nil, err
	}
	r.now = cmp.Or(o.Now, site.Now())
	subject := strings.TrimSuffix(m.publicName(r.list)+"+"+o.Recommend, "+")
	r.report = Report{List: r.list.ID, Mailing: cmp.Or(o.Mailing, dailyName(subject, r.now))}
	if o.Mailing == "" && !o.Preview {
		r.report.Mailing, err = m.nameMailing(ctx, subject, r.now)
	}
	return r, cmp.Or(err, site.CheckText("the mailing's name", o.Mailing, site.MaxIDBytes))
}
