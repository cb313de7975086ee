package eval

import (
	"context"
	"maps"
	"math"
	"slices"
	"strconv"

	"example.com/usher/internal/site"
)

// A reading is how often someone asked for each category. A page in several shares its request among them.
type reading map[string]float64

// A reader is one person's reading, in the half that is learned and the half that is held out.
type reader struct {
	site.Person
	earlier, later reading
}

// scoreSegments trains on the earlier half of each person's views and feedback, and asks how much better their
// class predicts the categories of the later half than the whole site does. Only categories that the pages
// declare count, so that no method is scored on categories of its own making.
func scoreSegments(ctx context.Context, d *Dataset, withBaselines bool) ([]Table, error) {
	readers, past := d.halve()
	s, err := d.serve(ctx, past, formHistories{})
	if err != nil {
		return nil, err
	}
	methods, classes := []string{"Usher"}, [][]string{nil, nil}
	if withBaselines {
		methods = append(methods, "initial classes")
	}
	for _, r := range readers {
		initial := s.Model.Segments.InitialOf(s.profiles[r.Person].User.Attributes)
		classes[0], classes[1] = append(classes[0], s.segmentOf(r.Person)), append(classes[1], strconv.Itoa(initial))
	}
	alike := logLikelihoods(readers, make([]string, len(readers)))
	var gains [][]float64
	for method := range methods {
		own := logLikelihoods(readers, classes[method])
		for i := range own {
			own[i] -= alike[i]
		}
		gains = append(gains, own)
	}
	gain := meanOf("gain in nats", func(gain float64) float64 { return gain })
	ids, err := scoreIDs(ctx, *d, readers)
	return []Table{tabulate("categories", "the later half of each person's requests", methods, gains, gain), ids}, err
}

// scoreIDs trains on the first four fifths of the events, and then on all. It follows
// the people who had five requests or more by then, and a segment.
func scoreIDs(ctx context.Context, d Dataset, readers []*reader) (Table, error) {
	const leastRequests = 5
	first := d.Events[:lastFifth(len(d.Events), len(d.Events))]
	before, err := d.serve(ctx, first, formHistories{})
	if err != nil {
		return Table{}, err
	}
	d.lineage = before.Model.Lineage()
	after, err := d.serve(ctx, d.Events, formHistories{})
	if err != nil {
		return Table{}, err
	}
	var kept []float64
	requests := countRequests(first)
	for _, r := range readers {
		if was, now := before.segmentOf(r.Person), after.segmentOf(r.Person); requests[r.Key()] >= leastRequests && was != "" {
			if kept = append(kept, 0); was == now {
				kept[len(kept)-1] = 1
			}
		}
	}
	same := meanOf("same id", func(kept float64) float64 { return kept })
	return tabulate("ids", "each person's segment after the last fifth of the events", []string{"Usher"}, [][]float64{kept}, same), nil
}

// segmentOf returns the id of a person's segment, or "".
func (s *server) segmentOf(p site.Person) string {
	profile := s.profiles[p]
	profile.User.ID = p.User
	if segment := s.SegmentOf(&profile); segment != nil {
		return segment.ID
	}
	return ""
}

func isRequest(e *site.Event) bool { return isView(e) || e.Type.IsFeedback() && !e.Nobody() }

func countRequests(events []site.Event) map[site.PersonKey]int {
	counts := map[site.PersonKey]int{}
	for i := range events {
		if isRequest(&events[i]) {
			counts[events[i].Key()]++
		}
	}
	return counts
}

// halve returns everyone's reading, and the events that come before what is held out.
func (d *Dataset) halve() (readers []*reader, past []site.Event) {
	categories, total, seen := map[string][]string{}, countRequests(d.Events), map[site.PersonKey]int{}
	for _, page := range d.Pages {
		categories[page.URL] = page.Categories
	}
	byKey := map[site.PersonKey]*reader{}
	for i := range d.Events {
		e := &d.Events[i]
		if isRequest(e) {
			seen[e.Key()]++
		}
		heldOut := 2*seen[e.Key()] > total[e.Key()]+1
		if !heldOut {
			past = append(past, *e)
		}
		if !isRequest(e) {
			continue
		}
		if byKey[e.Key()] == nil {
			byKey[e.Key()] = &reader{site.Links{}.Owner(e), reading{}, reading{}}
			readers = append(readers, byKey[e.Key()])
		}
		half := byKey[e.Key()].earlier
		if heldOut {
			half = byKey[e.Key()].later
		}
		for _, category := range categories[e.Page] {
			half[category] += 1 / float64(len(categories[e.Page]))
		}
	}
	return readers, past
}

// logLikelihoods returns the mean log probability of each reader's later requests, for those who have any.
// A class's categories are those of its members' earlier requests, with 200 more that follow the whole site's.
func logLikelihoods(readers []*reader, classOf []string) (means []float64) {
	const borrowed = 200
	all, counts, sums, sum := reading{}, map[string]reading{}, map[string]float64{}, 0.0
	for i, r := range readers {
		class := classOf[i]
		if counts[class] == nil {
			counts[class] = reading{}
		}
		for _, category := range slices.Sorted(maps.Keys(r.earlier)) {
			n := r.earlier[category]
			all[category], counts[class][category], sums[class], sum = all[category]+n, counts[class][category]+n, sums[class]+n, sum+n
		}
	}
	for i, r := range readers {
		var own, requests float64
		for _, category := range slices.Sorted(maps.Keys(r.later)) {
			p := (counts[classOf[i]][category] + borrowed*(all[category]+0.5)/max(sum, 1)) / (sums[classOf[i]] + borrowed)
			own, requests = own+r.later[category]*math.Log(p), requests+r.later[category]
		}
		if requests > 0 {
			means = append(means, own/requests)
		}
	}
	return means
}
