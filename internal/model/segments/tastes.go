package segments

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/usher/internal/mining/reclassify"
	"example.com/usher/internal/site"
)

// These bound the work of finding tastes, whatever the site's size.
const (
	mostTastes     = 12
	tastePeople    = 3000      // in the sample
	tasteRequests  = 60_000    // in the sample
	tasteLooks     = 20_000    // people looked at for the sample, and visitors for the sizes
	tasteRoundWork = 3_000_000 // users' categories, times classes, times periods
)

const (
	leastViews  = 4  // with a category, for a person to be in the sample
	leastSample = 60 // in the sample

	// Tastes are real if they gain so many nats a request, and so many standard errors.
	leastTasteGain, leastTasteErrors = 0.02, 3
	// A further taste nearly always gains a little, so one within this share of the best gain is as good.
	tasteTie = 0.05
)

// startFromTastes makes tastes in categories the initial classes, or reports why there are none.
func (t *training) startFromTastes(users []user) {
	r := t.report
	if len(t.Topics.Names) < 2 || t.Settings.MaxClasses == 1 {
		return
	}
	fitted, held := t.sampleReaders()
	if n := fitted.Members() + held.Members(); n < leastSample {
		r.notice("Navigation finds one kind of visitor. To tell tastes apart takes %d people with %d or more views in content categories, and the site has %d.",
			leastSample, leastViews, n)
		return
	}
	limits := reclassify.Limits{LeastSize: t.leastSize(fitted.Members()), MostClasses: min(t.Settings.MaxClasses, mostTastes)}
	fits := reclassify.Discover(fitted, held, limits, seeded(0))
	classes, why := t.countTastes(fits)
	for i, fit := range fits {
		r.Tastes = append(r.Tastes, TasteCount{i + 1, fit.Gain, i+1 == classes})
	}
	if classes == 1 {
		r.notice("Navigation finds one kind of visitor, and people do not clearly differ in the categories that they read: several tastes predict %d held-out people little better than one, if at all.",
			held.Members())
		return
	}
	r.Method = ByTastes
	r.MethodWhy += ", and navigation finds one kind of visitor, but people differ in the categories that they read; " + why
	t.classes, t.tastes = classes, fits[classes-1].Mixture
	t.enrol(users)
}

// enrol gives users their initial class by their first views, for as many as
// the rounds have time for. The rest are classified as visitors are.
func (t *training) enrol(users []user) {
	const perUser = 2 // the work that a user takes besides their categories
	days := max(0, int((t.History.End-t.History.Start)/site.Day))
	room := tasteRoundWork / t.classes / min(1+days/t.Settings.RoundDays, maxRounds)
	for _, u := range users {
		if room <= 0 || len(t.members) == trialUsers {
			t.report.notice("The rounds follow a sample of %d users. The others are classified at each request by what they have read, as visitors are.", len(t.members))
			return
		}
		first := u.past.Trail[:min(len(u.past.Trail), tellingViews)]
		if class, ok := t.Topics.likeliest(t.tastes, first); ok {
			t.members, t.initial = append(t.members, u), append(t.initial, class)
			room -= perUser + min(len(u.past.Trail), len(t.Topics.Names))
		}
	}
}

// sampleReaders deals some people's views alternately into two periods, so that
// both cover the same time: what everyone reads drifts as the site changes.
// Who is held out goes by their key, so that it stays so in the next training.
func (t *training) sampleReaders() (fitted, held *reclassify.Log) {
	fitted, held = reclassify.NewLog(len(t.Topics.Names), 2), reclassify.NewLog(len(t.Topics.Names), 2)
	var requests []reclassify.Request
	var pages []site.PageID
	looks, room := tasteLooks, tasteRequests
	for i := range t.History.People {
		person := &t.History.People[i]
		if len(person.Trail) < leastViews {
			continue
		}
		if looks--; looks < 0 || room <= 0 || fitted.Members()+held.Members() == tastePeople {
			break
		}
		pages, requests = pages[:0], requests[:0]
		for _, step := range latest(person.Trail) {
			if t.Topics.hasCategory(step.Page) {
				pages = append(pages, step.Page)
			}
		}
		// A reload says nothing about taste.
		if pages = slices.Compact(pages); len(pages) < leastViews {
			continue
		}
		for view, page := range pages {
			t.Topics.ofPage(page, func(topic reclassify.Topic) {
				requests = append(requests, reclassify.Request{Topic: topic, Period: int32(view % 2)})
			})
		}
		if room -= len(requests); person.Key%3 == 0 {
			held.Add(requests)
		} else {
			fitted.Add(requests)
		}
	}
	return fitted, held
}

// countTastes chooses among the fits of one taste, two, and so on.
func (t *training) countTastes(fits []reclassify.Fit) (classes int, why string) {
	best := slices.MaxFunc(fits, func(a, b reclassify.Fit) int { return cmp.Compare(a.Gain, b.Gain) })
	if best.Gain < max(leastTasteGain, leastTasteErrors*best.Error) {
		return 1, ""
	}
	classes = 1 + slices.IndexFunc(fits, func(f reclassify.Fit) bool { return f.Gain >= (1-tasteTie)*best.Gain })
	if asked := t.Settings.MinClasses; classes < asked {
		classes = min(asked, len(fits))
		return classes, fmt.Sprintf("the settings ask for at least %d classes, and %d were found", asked, classes)
	}
	return classes, fmt.Sprintf("%d tastes are the fewest that predict held-out people's reading within %g%% of the best gain", classes, 100*tasteTie)
}

// paintByTaste adds those who are not members to their classes' portraits. A sample
// stands for them all, and whoever has read no category joins the largest class.
func (t *training) paintByTaste(classes []*portrait) {
	var people, visitors int
	var lastMember site.PersonKey
	if len(t.members) > 0 {
		lastMember = t.members[len(t.members)-1].key
	}
	sampled := make([]int, len(classes))
	for i := range t.History.People {
		person := &t.History.People[i]
		if len(person.Trail) == 0 {
			continue
		}
		if people++; person.Key.IsUser() && person.Key <= lastMember {
			continue
		}
		if visitors++; visitors > tasteLooks {
			continue
		}
		if class, ok := t.Topics.likeliest(t.tastes, latest(person.Trail)); ok {
			t.paint(classes[class], person)
			sampled[class]++
		}
	}
	for class, p := range classes {
		unseen := sampled[class] * max(0, visitors-tasteLooks) / tasteLooks
		p.size, p.active = p.size+unseen, p.active+unseen
		people -= p.size
	}
	slices.MaxFunc(classes, func(a, b *portrait) int { return cmp.Compare(a.size, b.size) }).size += people
}
