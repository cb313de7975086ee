package segments

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"example.com/usher/internal/mining/autoclass"
	"example.com/usher/internal/mining/cindex"
	"example.com/usher/internal/mining/mixed"
	"example.com/usher/internal/mining/reclassify"
	"example.com/usher/internal/mining/rpcl"
	"example.com/usher/internal/model/segments/attribute"
	"example.com/usher/internal/site"
)

const (
	sampleUsers = 10_000 // the classes are found on at most so many
	// The C index tends to keep falling as classes are added, so one that is
	// within this of the least is as good.
	nearTie = 0.01
)

// A Classifier gives a registration its initial class. It has at most one of the two models.
type Classifier struct {
	Schema    attribute.Schema
	AutoClass *autoclass.Model
	RPCL      *rpcl.Model
}

func (c *Classifier) ofAttributes(a site.Attributes) (class int, ok bool) {
	p, ok := c.Schema.Encode(a)
	if !ok {
		return 0, false
	}
	return c.ofPoint(p), true
}

func (c *Classifier) ofPoint(p mixed.Point) int {
	if c.AutoClass != nil {
		return c.AutoClass.Classify(p)
	}
	return c.RPCL.Classify(p)
}

func (c *Classifier) classes() int {
	if c.AutoClass != nil {
		return c.AutoClass.Classes()
	}
	return c.RPCL.Classes()
}

// clusterRegistrations finds the initial classes, or reports why there are none.
func (t *training) clusterRegistrations(ctx context.Context, users []user) error {
	r := t.report
	var registrations []site.Attributes
	for _, u := range users {
		if len(u.attributes) > 0 && len(registrations) < sampleUsers {
			registrations = append(registrations, u.attributes)
		}
	}
	var schema attribute.Schema
	schema, r.Attributes = attribute.Infer(registrations, t.Settings.Attributes, t.Settings.FilledShare)
	r.Method = ByNavigation
	switch n := len(registrations); {
	case n == 0:
		r.MethodWhy = "no user has registration attributes"
		return nil
	case n < 2*attribute.Few:
		r.MethodWhy = fmt.Sprintf("it takes %d registrations with attributes to form classes, and the site has %d", 2*attribute.Few, n)
		return nil
	case schema.Empty():
		r.MethodWhy = "no attribute tells groups of users apart; " + leftOut(r.Attributes)
		return nil
	}

	var members, others []user
	for _, u := range users {
		var ok bool
		if u.point, ok = schema.Encode(u.attributes); ok {
			members = append(members, u)
		} else {
			others = append(others, u)
		}
	}
	sample := schema.Table()
	for _, u := range members[:min(len(members), sampleUsers)] {
		sample.Points = append(sample.Points, u.point)
	}
	classifiers, err := t.tryCandidates(ctx, sample)
	if err != nil {
		return err
	}
	chosen := t.choose()
	if chosen < 0 {
		r.MethodWhy = fmt.Sprintf("the registrations do not fall into %d to %d classes of at least %d users each",
			t.Settings.MinClasses, t.Settings.MaxClasses, t.leastSize(len(sample.Points)))
		return nil
	}
	c := classifiers[chosen]
	c.Schema = schema
	t.model.Classifier, t.classes, t.members, t.others = c, c.classes(), members, others
	for _, u := range members {
		t.initial = append(t.initial, c.ofPoint(u.point))
	}
	return nil
}

func leftOut(findings []attribute.Finding) string {
	text := fmt.Sprintf("%q was left out (%s)", findings[0].Name, findings[0].Note)
	if len(findings) > 1 {
		text += fmt.Sprintf(", and so were %d more", len(findings)-1)
	}
	return text
}

// tryCandidates clusters the sample by each method and class count that the settings allow.
func (t *training) tryCandidates(ctx context.Context, sample mixed.Table) ([]Classifier, error) {
	methods := []string{site.AutoClass, site.RPCL}
	if slices.Contains(methods, t.Settings.Method) {
		methods = []string{t.Settings.Method}
	}
	var candidates []Candidate
	for _, method := range methods {
		for classes := t.Settings.MinClasses; classes <= t.Settings.MaxClasses; classes++ {
			candidates = append(candidates, Candidate{Method: method, Classes: classes})
		}
	}
	classifiers, labellings := make([]Classifier, len(candidates)), make([][]int, len(candidates))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range candidates {
		group.Go(func() error {
			if ctx.Err() == nil {
				classifiers[i], labellings[i] = candidates[i].fit(sample, t.leastSize(len(sample.Points)))
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for i, index := range cindex.Of(sample, labellings...) {
		candidates[i].CIndex = index
	}
	t.report.Candidates = candidates
	return classifiers, nil
}

func (c *Candidate) fit(sample mixed.Table, leastSize int) (classifier Classifier, labels []int) {
	if c.Method == site.AutoClass {
		classifier.AutoClass = autoclass.Fit(sample, c.Classes, seeded(c.Classes))
		c.Score = classifier.AutoClass.Score
	} else {
		classifier.RPCL = rpcl.Fit(sample, c.Classes, seeded(c.Classes))
	}
	for _, p := range sample.Points {
		labels = append(labels, classifier.ofPoint(p))
	}
	sizes := slices.DeleteFunc(reclassify.Sizes(labels, c.Classes), func(size int) bool { return size == 0 })
	c.Found = len(sizes)
	if smallest := slices.Min(sizes); smallest < leastSize {
		c.Refused = fmt.Sprintf("a class of %d is too small to use", smallest)
	} else if c.Found == 1 && c.Classes > 1 {
		c.Refused = "it found only one class"
	}
	return classifier, labels
}

// choose marks the best candidates, and returns the best of all or -1.
func (t *training) choose() int {
	r := t.report
	for _, method := range []string{site.AutoClass, site.RPCL} {
		if i := best(r.Candidates, func(c Candidate) bool { return c.Method == method && c.Refused == "" }); i >= 0 {
			r.Candidates[i].Best = true
		}
	}
	chosen := best(r.Candidates, func(c Candidate) bool { return c.Refused == "" })
	if chosen < 0 && t.fixedCount() {
		if chosen = best(r.Candidates, func(c Candidate) bool { return c.Found > 1 }); chosen >= 0 {
			r.notice("The settings fix the number of classes at %d, though %s.", t.Settings.MaxClasses, r.Candidates[chosen].Refused)
		}
	}
	if chosen < 0 {
		return -1
	}
	c := &r.Candidates[chosen]
	c.Chosen, r.Method = true, c.Method
	r.MethodWhy = fmt.Sprintf("its %d classes are the fewest with a C index (%.3f) within %g of the least", c.Found, c.CIndex, nearTie)
	if t.fixedCount() {
		r.MethodWhy = fmt.Sprintf("the settings ask for %d classes; the C index is %.3f", c.Classes, c.CIndex)
		if c.Found < c.Classes {
			r.notice("The settings ask for %d classes, but the registrations fill only %d.", c.Classes, c.Found)
		}
	}
	if c.Method == t.Settings.Method {
		r.MethodWhy = "the settings name this method, and " + r.MethodWhy
	}
	return chosen
}

func (t *training) fixedCount() bool { return t.Settings.MinClasses == t.Settings.MaxClasses }

// best returns the allowed candidate with the fewest classes among those that
// nearly tie for the least C index, or -1.
func best(candidates []Candidate, allowed func(Candidate) bool) int {
	pool := slices.DeleteFunc(slices.Clone(candidates), func(c Candidate) bool { return !allowed(c) })
	if len(pool) == 0 {
		return -1
	}
	byIndex := func(a, b Candidate) int { return cmp.Compare(a.CIndex, b.CIndex) }
	least := slices.MinFunc(pool, byIndex).CIndex
	pool = slices.DeleteFunc(pool, func(c Candidate) bool { return c.CIndex > least+nearTie })
	return slices.Index(candidates, slices.MinFunc(pool, func(a, b Candidate) int {
		return cmp.Or(cmp.Compare(a.Found, b.Found), cmp.Compare(a.Classes, b.Classes), byIndex(a, b))
	}))
}
