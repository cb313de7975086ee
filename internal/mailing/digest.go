package mailing

import (
	"cmp"
	"context"
	"errors"
	"net/mail"
	"net/url"
	"slices"

	"example.com/usher/internal/audience"
	"example.com/usher/internal/campaign"
	"example.com/usher/internal/engine"
	"example.com/usher/internal/mailing/outbox"
	"example.com/usher/internal/render"
	"example.com/usher/internal/site"
)

// serve sends the digest of the mailbox's first user who has anything to read.
func (r *run) serve(ctx context.Context, box mailbox) error {
	readers, err := r.readers(ctx, box)
	if err != nil || len(readers) == 0 {
		return err
	}
	if slices.ContainsFunc(readers, func(s subscriber) bool { return r.engine.HeldOut(site.Person{User: s.ID}) }) {
		r.report.HeldOut++
		return nil
	}
	for _, reader := range readers {
		digest, err := r.digest(ctx, &reader, box)
		if err != nil {
			return err
		}
		if len(digest.Items) == 0 {
			continue
		}
		message, err := r.write(&reader.User, digest)
		if err != nil {
			return err
		}
		sent := r.report.Sent
		if err := r.deliver(ctx, message, box); err != nil || r.preview || r.report.Sent == sent {
			return err
		}
		return r.noteMailed(context.WithoutCancel(ctx), reader.ID, digest)
	}
	r.report.Empty++
	return nil
}

// readers are the mailbox's users who are on the list. It reads them anew, since they may have left during a long run.
func (r *run) readers(ctx context.Context, box mailbox) (readers []subscriber, err error) {
	optedOut, err := r.store.Mail.OptedOut(ctx, box.address)
	if err != nil {
		return nil, err
	}
	for _, id := range box.users {
		user, err := r.store.People.User(ctx, id)
		if err != nil && !errors.Is(err, site.ErrNotFound) {
			return nil, err
		}
		reader, err := r.subscriber(ctx, r.engine, r.lists, listSet{r.list}, user)
		if err != nil {
			return nil, err
		}
		if reader.isOn(r.list) && user.Mailbox() == box.address && !optedOut(&user) {
			readers = append(readers, reader)
		}
	}
	return readers, nil
}

// noteMailed records a digest's pages as impressions, which are erased and expire with the user's other events.
func (r *run) noteMailed(ctx context.Context, user string, digest render.Digest) error {
	events := make([]site.Event, len(digest.Items))
	for i, item := range digest.Items {
		page := cmp.Or(r.engine.Rules.Local(item.Page, ""), item.Page) // a link may name the main origin
		events[i] = site.Event{Time: r.now, Type: site.Impression, Source: site.FromBackEnd, Person: site.Person{User: user}, Page: page, Name: site.MailSlot}
	}
	_, err := r.store.Events.Append(ctx, append(events, campaign.Impressions(site.Person{User: user}, digest.Slots, r.now)...))
	return err
}

// mailedBefore lists the pages of a mailbox's earlier mailings. A rerun's own are left out, so that it makes the same digest.
func (r *run) mailedBefore(ctx context.Context, box mailbox) (pages []engine.View, err error) {
	for _, user := range box.users {
		stored, err := r.store.Events.OfPerson(ctx, site.Person{User: user})
		if err != nil {
			return nil, err
		}
		for _, e := range stored.Events {
			if e.Type == site.Impression && e.Name == site.MailSlot && e.Page != "" && r.now-e.Time >= resumeWithin {
				pages = append(pages, engine.View{Time: e.Time, Page: e.Page})
			}
		}
	}
	return pages, nil
}

// digest picks a reader's pages and campaigns. A campaign's list leaves out the pages that the digest has.
func (r *run) digest(ctx context.Context, reader *subscriber, box mailbox) (d render.Digest, err error) {
	profile, err := r.replica.Profile(ctx, site.Person{User: reader.ID}, false)
	if err != nil {
		return d, err
	}
	mailed, err := r.mailedBefore(ctx, box)
	if err != nil {
		return d, err
	}
	person := audience.AtLastView(r.engine, site.Person{User: reader.ID}, &profile, r.now)
	r.campaigns.Place(person)
	if d.Language, d.Items, err = r.pagesInOneLanguage(reader, profile, mailed); err != nil {
		return d, err
	}
	person.Request.Slots, person.Request.Language, person.Request.Filter = r.slots, d.Language, r.onlyIn(d.Language)
	d.Slots = r.campaigns.Fill(person, r.experiments.Splits())
	for slot, content := range d.Slots {
		content.Items = slices.DeleteFunc(content.Items, func(offered engine.Recommendation) bool {
			return slices.ContainsFunc(d.Items, func(item engine.Recommendation) bool { return item.Page == offered.Page })
		})
		d.Slots[slot] = content
	}
	return d, nil
}

// pagesInOneLanguage takes the reader's own, unless the list has nothing in that for anyone.
func (r *run) pagesInOneLanguage(reader *subscriber, profile engine.Profile, mailed []engine.View) (language string, pages []engine.Recommendation, err error) {
	for _, language = range r.languagesFor(&profile) {
		if pages, err = r.pages(reader, profile, mailed, r.onlyIn(language)); err != nil || len(pages) > 0 || len(r.languages) < 2 {
			break
		}
		// Somebody who has read it all does not want its translations.
		if forNewcomer, err := r.pages(reader, engine.Profile{User: profile.User}, nil, r.onlyIn(language)); err != nil || len(forNewcomer) > 0 {
			return language, nil, err
		}
	}
	return language, pages, err
}

// pages takes the newest unseen articles of the list's categories. For
// AllLists those are the categories of the lists that the reader chose.
func (r *run) pages(reader *subscriber, profile engine.Profile, mailed []engine.View, filter string) ([]engine.Recommendation, error) {
	if r.recommend != "" {
		return r.recommended(reader, &profile, mailed, filter)
	}
	lists := listSet{r.list}
	if r.list.Kind == EveryoneList {
		lists = reader.chosen
	}
	var categories []string
	for _, list := range lists {
		if len(list.categories) == 0 { // AllLists, or a segment without a subject of its own
			home, err := r.engine.Home(&profile, engine.Browser, 1)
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
	profile.Views = slices.Concat(mailed, profile.Views)
	for i := range mailed {
		profile.Views[i].Time = 0 // before all that the reader viewed
	}
	return r.engine.NewestIn(categories, filter, &profile, r.engine.Settings.Mail.Items)
}

// recommended takes one of the engine's lists, less what was mailed lately.
func (r *run) recommended(reader *subscriber, profile *engine.Profile, mailed []engine.View, filter string) ([]engine.Recommendation, error) {
	const rest = 30 * site.Day
	request := engine.Request{List: r.recommend, Person: site.Person{User: reader.ID}, Time: r.now, Filter: filter, Limit: r.engine.Settings.Mail.Items}
	if r.list.Kind == CategoryList {
		request.Category = r.list.Name
	}
	for _, view := range slices.Backward(mailed) {
		if r.now-view.Time < rest && len(request.Exclude) < site.MaxRequestLinks {
			request.Exclude = append(request.Exclude, view.Page)
		}
	}
	// A list about pages is about the one that the reader last wanted, or else last viewed.
	if input, _ := r.engine.InputOf(r.recommend); input.Pages {
		if request.Pages = lastPage(profile); request.Pages == nil {
			return nil, nil
		}
	}
	list, err := r.engine.Recommend(&request, profile)
	return list.Items, err
}

func lastPage(p *engine.Profile) []string {
	for _, f := range slices.Backward(p.Feedback) {
		if f.Wanted() {
			return []string{f.Page}
		}
	}
	if n := len(p.Views); n > 0 {
		return []string{p.Views[n-1].Page}
	}
	return nil
}

func (r *run) write(user *site.User, digest render.Digest) (*outbox.Message, error) {
	to, err := mail.ParseAddress(user.Email)
	if err != nil {
		return nil, err
	}
	if r.engine.Settings.Mail.CampaignParameters {
		digest.Tracking = url.Values{"utm_source": {"digest"}, "utm_medium": {"email"}, "utm_campaign": {r.report.Mailing}}
	}
	if r.list.Kind == CategoryList { // a segment's name is the owner's business
		digest.Heading = r.list.Name
	}
	digest.Heading = cmp.Or(r.engine.Settings.Lists[r.recommend].Title, digest.Heading)
	if r.linkBase != "" {
		digest.UnsubscribeURL = r.linkBase + unsubscribeToken(r.sealer, user)
	}
	rendered, err := r.renderer.Digest(digest)
	return &outbox.Message{
		Mailing: r.report.Mailing, User: user.ID, From: r.from, To: to,
		Subject: rendered.Subject, Text: rendered.Text, HTML: rendered.HTML, UnsubscribeURL: digest.UnsubscribeURL,
	}, err
}

// deliver records a message for each of the mailbox's users, hands it over, and takes the records back if it surely did not go.
func (r *run) deliver(ctx context.Context, message *outbox.Message, box mailbox) error {
	steady := context.WithoutCancel(ctx) // an interruption must not leave a record without its mail
	if !r.preview {
		first, err := r.store.Mail.Claim(steady, message.Mailing, box.users...)
		if err != nil {
			return err
		}
		if !first {
			r.report.Earlier++
			return nil
		}
	}
	err := r.out.Put(ctx, message)
	switch {
	case err == nil:
		r.report.Sent++
		return nil
	case errors.Is(err, outbox.ErrUncertain):
		r.report.fail(&r.report.Uncertain, message.User, err)
		return err
	case errors.Is(err, outbox.ErrRefused):
		r.report.fail(&r.report.Refused, message.User, err)
		err = nil
	case errors.Is(err, outbox.ErrDeferred):
		r.report.fail(&r.report.Deferred, message.User, err)
		err = nil
	}
	if r.preview {
		return err
	}
	return errors.Join(err, r.store.Mail.Release(steady, message.Mailing, box.users...))
}

func (r *Report) fail(count *int, user string, why error) {
	*count++
	if len(r.Failures) < reportedFailures {
		r.Failures = append(r.Failures, Failure{user, why.Error()})
	}
}
