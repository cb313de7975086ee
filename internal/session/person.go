package session

import "example.com/usher/internal/site"

// set is add for a Person who has been someone else, and whose memory it reuses.
func (p *Person) set(key site.PersonKey, events []event, pages *renumbering) bool {
	*p = Person{Trail: p.Trail[:0], Reloads: p.Reloads[:0], Actions: p.Actions[:0], Feedback: p.Feedback[:0]}
	return p.add(key, events, pages)
}

// add turns a person's events into their trail, actions and feedback. It reports whether they have any.
func (p *Person) add(key site.PersonKey, events []event, pages *renumbering) bool {
	p.Key, p.Nobody, p.FromLog = key, key == 0, true
	for i := range events {
		e := &events[i]
		if e.onlyVouches {
			continue
		}
		p.FromLog = p.FromLog && e.source == site.FromLog
		page, repeated := pages.of(e.page, e.time), e.frequency == site.Repeated
		switch {
		case e.kind == site.View && page == site.NoPage: // it was over site.MaxPersonEvents when the pages were counted
		case e.kind == site.View:
			p.view(e.time, page, pages.of(e.referrer, e.time), repeated)
		case e.kind == site.Mark, e.kind == site.Identify:
		case e.kind.IsFeedback():
			p.Feedback = append(p.Feedback, site.Interaction{Time: e.time, Order: e.order, Page: page, Value: e.value, Quantity: e.quantity, Type: e.kind, Muted: repeated})
		default:
			p.Actions = append(p.Actions, Action{Time: e.time, Type: e.kind, Page: page, Name: e.name, Value: e.value, Repeated: repeated})
		}
	}
	return len(p.Trail)+len(p.Actions)+len(p.Feedback) > 0
}

func (p *Person) view(at site.Time, page, referrer site.PageID, muted bool) {
	if p.Nobody {
		if referrer == page {
			referrer = site.NoPage
		}
		p.Trail = append(p.Trail, site.Step{Time: at, Page: page, From: referrer, Muted: muted})
		return
	}
	before := len(p.Trail)
	if p.Trail = p.Trail.Extend(at, page, referrer); len(p.Trail) > before {
		p.Trail[before].Muted = muted
	} else {
		p.Reloads = append(p.Reloads, at)
	}
}
