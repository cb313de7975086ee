package segments

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"example.com/usher/internal/mining/softmax"
	"example.com/usher/internal/mining/tastes"
)

// leastTested is how many of a class's people it takes to tell whether it predicts anything.
const leastTested = 10

// publish turns a plan's classes into the model's segments, and leaves the lineage ready for the next training.
func (t *training) publish(p *plan) error {
	m, r := t.model, t.report
	if p == nil {
		p = &plan{basis: OnReading, classes: 1, evidence: 1, start: make([]int, len(t.sample.readers)), cycles: 1, score: tastes.Score{ByClass: make([]tastes.Mean, 1)}}
	}
	r.Basis, r.Gain = p.basis, gainOf(p.score.All)
	if p.tested {
		r.ReturnGain = gainOf(t.sample.scoreReturns(p.classOf, p.classes).All)
	}
	mixture, classOf := t.fit(p)
	m.Tastes = t.sample.tastesOf(mixture)
	newcomers := make([]int, t.classes)
	for initial := range newcomers {
		newcomers[initial] = t.newcomersClass(p, initial, softmax.Sizes(classOf, p.classes))
	}
	all, err := t.sortEveryone(p, newcomers)
	if err != nil {
		return err
	}
	succession, descriptions := t.succeed(p, classOf), t.describe(p, all)

	ids, segmentOf := succession.heirs(t.inUse), slices.Repeat([]int{None}, p.classes)
	if all.Segments, all.Rejected = segmentOf, tooLittle; p.tested {
		all.Rejected = unlikeAny
	}
	var parts []nameParts
	for _, class := range all.largestFirst() {
		d := &descriptions[class]
		if !t.stands(p, class, ids[class], all, d) {
			ids[class] = ""
			continue
		}
		if ids[class] == "" {
			ids[class] = t.lineage.issue()
			if origin := succession.origin(class); origin != "" && slices.Contains(ids, origin) {
				r.Changes = append(r.Changes, Change{Split, origin, ids[class]})
			} else if len(t.lineage.Classes) > 0 {
				r.Changes = append(r.Changes, Change{Kind: Appeared, ID: ids[class]})
			}
		}
		d.ID, d.Gain = ids[class], gainOf(p.score.ByClass[class])
		segmentOf[class], m.Segments, parts = len(m.Segments), append(m.Segments, d.Segment), append(parts, d.parts)
	}
	all.Report(m)
	name(m.Segments, parts)
	r.Verdict = t.verdict(p)
	if m.Tastes.Segments = segmentOf; len(m.Segments) == 0 {
		m.Tastes = Tastes{}
	}
	t.recordInitial(p, segmentOf, newcomers)
	t.reportRounds()

	dormant, changes := succession.ended(ids, t.inUse)
	t.keepInUse(changes)
	r.Changes = append(r.Changes, changes...)
	t.lineage.generation = generation{p.basis, p.evidence, append(t.ancestorsOf(p, mixture, all, ids), dormant...)}
	if t.Counted != nil {
		t.Counted(all.Population)
	}
	return nil
}

func (all *sorting) largestFirst() []int {
	var order []int
	for class, p := range all.classes {
		if p.Size > 0 {
			order = append(order, class)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(all.classes[b].Size, all.classes[a].Size) })
	return order
}

// stands reports whether a class is a segment. One that already has an id needs less proof
// than a new one, or segments near the line would come and go with each training.
func (t *training) stands(p *plan, class int, id string, all *sorting, d *description) bool {
	gain := p.score.ByClass[class]
	switch {
	case t.inUse[id]:
		return true
	case p.basis == OnRegistration && (fixesCount(t.Settings) || fixesRule(t.Settings)): // the owner asked for just these
		return true
	case len(d.Traits) == 0:
		return false
	case p.basis == OnRegistration && all.classes[class].Size < leastSize(t.Settings, len(t.members))/2:
		return false
	case p.basis == OnRegistration && !p.tested:
		return !t.report.Formless
	case id != "":
		return p.gain() > 0 && gain.Value() >= -gain.Error()
	case p.basis == OnRegistration:
		return p.predicts() && (gain.Count < leastTested || gain.Value() > 0)
	}
	return p.predicts() && gain.Count >= leastTested && gain.Value() > 2*gain.Error()
}

// keepInUse leaves a segment that is in use in the model when it has ended, without members, and says so.
func (t *training) keepInUse(endings []Change) {
	for _, ending := range endings {
		if t.inUse[ending.ID] {
			name := "Former segment " + ending.ID
			t.model.Segments = append(t.model.Segments, Segment{ID: ending.ID, Name: name, PublicName: name})
			t.report.Alerts = append(t.report.Alerts, fmt.Sprintf("The segment %q has no members now: %s. It keeps its id and its name, and gets its people back if they stand apart again.",
				cmp.Or(t.Settings.Names[ending.ID], ending.ID), ending))
		}
	}
}

// recordInitial gives the model its initial classes.
func (t *training) recordInitial(p *plan, segmentOf, newcomers []int) {
	m := t.model
	for initial, class := range newcomers {
		c := InitialClass{"r" + strconv.Itoa(initial+1), None}
		if class != None && segmentOf[class] != None {
			if c.Segment = segmentOf[class]; p.basis == OnRegistration {
				c.ID = m.Segments[c.Segment].ID
			}
		}
		m.Initial = append(m.Initial, c)
	}
}

// ancestorsOf describes the classes for the next training. A class of registrations
// goes by its first members' registrations, which the rounds do not disturb.
func (t *training) ancestorsOf(p *plan, m *tastes.Mixture, all *sorting, ids []string) (ancestors []ancestor) {
	censuses, _ := t.members.censuses(&t.schema, t.initial, t.classes)
	placed := 0
	for _, class := range all.classes {
		placed += class.Size
	}
	for _, class := range all.largestFirst() {
		a := ancestor{ID: ids[class]}
		if p.basis == OnRegistration {
			a.signature = registrationSignature(&t.schema, censuses[class])
		}
		a.Share, a.Lifts = share(all.classes[class].Size, placed), t.sample.liftsOf(m, class)
		ancestors = append(ancestors, a)
	}
	return ancestors
}
