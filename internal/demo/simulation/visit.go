package simulation

import (
	"cmp"
	"slices"
	"time"

	"example.com/usher/client"
	"example.com/usher/internal/demo/content"
)

const (
	maxErrands  = 4
	maxReadings = 5 // in a row
	slotLength  = 3
)

// A visit is one session, and the page that it has come to.
type visit struct {
	*person
	clock time.Time
	page  string
}

func (p *person) visit(start time.Time) *visit { return &visit{person: p, clock: start} }

func (v *visit) record(e client.Event) {
	e.Visitor, e.User, e.Time = v.visitor, v.user, v.clock
	v.Events = append(v.Events, e)
}

func (v *visit) open(pages ...string) {
	for _, page := range pages {
		if page != v.page {
			v.clock = v.clock.Add(time.Duration(8+v.IntN(70)) * time.Second)
			v.record(client.Event{Page: page, Referrer: v.page})
			v.page = page
		}
	}
}

// lookAround is a stranger's visit, which often begins at a page that a search engine found.
func (v *visit) lookAround() {
	if v.chance(0.45) {
		v.read(v.choose(slices.Concat(v.topic().News, v.topic().Products)))
		return
	}
	if v.open(content.Home); v.seeOffer() {
		return
	}
	v.runErrand(v.weighted(map[string]float64{"browse": 6, "news": 2, "search": 1}))
}

func (v *visit) runErrands() {
	v.open(content.Home)
	if next := v.suggest("home", 0.2); next != nil {
		v.read(next)
	}
	for range maxErrands {
		if v.runErrand(v.weighted(v.taste.Errands)); v.chance(0.6) {
			return
		}
	}
}

func (v *visit) runErrand(errand string) {
	topic := v.topic()
	switch errand {
	case "balance":
		v.open(content.Accounts)
		if v.chance(0.05) {
			v.open(content.Interests)
		}
	case "statement":
		v.open(content.Accounts, content.Statements)
	case "browse":
		v.open(topic.Path)
		v.read(v.choose(slices.Concat(topic.Products, topic.Products, topic.News)))
	case "news":
		v.open(content.News)
		v.read(cmp.Or(v.suggest("news", 0.5), v.choose(topic.News)))
	case "search":
		v.search(topic)
	}
}

func (v *visit) search(topic *content.Category) {
	if v.chance(0.12) { // for what the bank has no page about
		v.record(client.Event{Type: client.Query, Page: content.Search, Query: v.weighted(map[string]float64{
			"bitcoin": 5, "cheque": 4, "swift bic": 3, "probate": 2, "morgage": 2, "attorney": 1,
		})})
		return
	}
	v.record(client.Event{Type: client.Query, Page: content.Search, Query: pick(v.person, topic.Searches)})
	v.page = content.Search
	v.read(v.choose(topic.Products))
}

func (v *visit) pay(due payment) {
	v.open(content.Home)
	if v.chance(0.3) {
		v.open(content.Accounts)
	}
	if due.form == BillForm {
		v.open(content.Bills)
	} else {
		v.open(content.Transfer)
	}
	v.record(client.Event{Type: client.Form, Form: due.form, Values: due.values})
	v.open(content.Accounts)
}

// read opens a page, if there is one, and goes on by its links or by suggestions.
func (v *visit) read(page *content.Page) {
	for n := 0; page != nil && n < maxReadings; n++ {
		v.open(page.Path)
		if page.Published.IsZero() && v.chance(0.16) {
			v.record(client.Event{Type: client.Goal, Page: page.Path, Goal: "apply: " + page.Category.Name})
			return
		}
		next := v.suggest("read next", 0.42)
		if next == nil && len(page.Links) > 0 && v.chance(0.35) {
			next = v.choose([]*content.Page{v.library.Pages[pick(v.person, page.Links)]})
		}
		page = next
	}
}

// suggest shows a slot, and returns the page that was clicked in it, if any.
// Those clicks are all the effect that the hold-out has to find.
func (v *visit) suggest(slot string, appeal float64) *content.Page {
	if v.plain || v.clock.Before(Launch(v.now)) {
		return nil
	}
	var shown []*content.Page
	for range slotLength {
		topic := v.topic()
		if page := v.choose(slices.Concat(topic.News, topic.Products)); page != nil && !slices.Contains(shown, page) {
			shown = append(shown, page)
			v.record(client.Event{Type: client.Impression, Slot: slot, Page: page.Path})
		}
	}
	if len(shown) == 0 || !v.chance(appeal) {
		return nil
	}
	v.record(client.Event{Type: client.Click, Slot: slot, Page: shown[0].Path})
	return shown[0]
}

func (v *visit) topic() *content.Category { return v.library.Category(v.weighted(v.taste.Topics)) }

// choose draws one of the pages that are out by now, favouring the first and the fresh. It may find none.
func (v *visit) choose(pages []*content.Page) *content.Page {
	weights := map[string]float64{}
	for i, page := range pages {
		if age := v.clock.Sub(page.Published); age > 0 && page.Path != v.page && !v.avoided[page.Path] {
			weights[page.Path] += 1/float64(i+2) + float64(5*day)/(float64(age)+float64(5*day))
		}
	}
	return v.library.Pages[v.weighted(weights)]
}
