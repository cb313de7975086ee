package segments

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"example.com/usher/internal/mining/autoclass"
	"example.com/usher/internal/mining/cindex"
	"example.com/usher/internal/mining/mixed"
	"example.com/usher/internal/mining/parallel"
	"example.com/usher/internal/mining/rpcl"
	"example.com/usher/internal/mining/softmax"
	"example.com/usher/internal/model/segments/attribute"
	"example.com/usher/internal/site"
)

// The classes are found on at most so many users.
const sampleUsers = 10_000

// clusterRegistrations finds the initial classes, or reports why there are none.
func (t *training) clusterRegistrations(ctx context.Context) error {
	r, last := t.report, t.lineage.Classifier
	t.lineage.Classifier = nil
	var registrations []site.Attributes
	for _, u := range t.users {
		if len(u.attributes) > 0 && len(registrations) < sampleUsers {
			registrations = append(registrations, u.attributes)
		}
	}
	var schema attribute.Schema
	schema, r.Attributes = attribute.Infer(registrations, t.Settings.Attributes, t.Settings.FilledShare)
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

	var members members
	for _, u := range t.users {
		var ok bool
		if u.point, ok = schema.Encode(u.attributes); ok {
			members = append(members, u)
		}
	}
	sample := members[:min(len(members), sampleUsers)]
	candidates, err := t.tryCandidates(ctx, schema, sample, last)
	if err != nil {
		return err
	}
	chosen := t.choose(candidates)
	if chosen == nil {
		r.MethodWhy = fmt.Sprintf("the registrations do not fall into %d to %d classes of at least %d users each",
			t.Settings.MinClasses, t.Settings.MaxClasses, leastSize(t.Settings, len(sample)))
		return nil
	}
	t.model.Classifier, t.lineage.Classifier = *chosen.classifier, chosen.classifier
	t.schema, t.classes, t.members = schema, chosen.classifier.classes(), members
	t.initial = chosen.classify(members)
	return nil
}

func leftOut(findings []attribute.Finding) string {
	text := fmt.Sprintf("%q was left out (%s)", findings[0].Name, findings[0].Note)
	switch others := len(findings) - 1; {
	case others == 1:
		text += fmt.Sprintf(", and so was %q", findings[1].Name)
	case others > 1:
		text += fmt.Sprintf(", and so were the other %d", others)
	}
	return text
}

// A candidate is a clustering, with what it takes to use it.
type candidate struct {
	Candidate
	classifier *Classifier
	inherited  bool  // from the last training
	labels     []int // the class of each of the sample
}

// tryCandidates clusters the sample by each method and class count that the
// settings allow. The last training's classes follow, if the settings allow them.
func (t *training) tryCandidates(ctx context.Context, schema attribute.Schema, sample []user, last *Classifier) ([]*candidate, error) {
	methods := []string{site.AutoClass, site.RPCL}
	if slices.Contains(methods, t.Settings.Method) {
		methods = []string{t.Settings.Method}
	}
	var candidates []*candidate
	for _, method := range methods {
		for classes := t.Settings.MinClasses; classes <= t.Settings.MaxClasses; classes++ {
			candidates = append(candidates, &candidate{Candidate: Candidate{Method: method, Classes: classes}, classifier: &Classifier{Schema: schema}})
		}
	}
	if last != nil && (last.Schema.SameColumns(&schema) || t.lineage.initialIn(t.inUse) && len(t.Settings.Attributes) == 0) {
		if c := (&candidate{Candidate: Candidate{Method: last.method(), Classes: last.classes()}, classifier: last, inherited: true}); slices.ContainsFunc(candidates, c.samePlace) {
			candidates = append(candidates, c)
		}
	}

	table := schema.Table()
	for _, u := range sample {
		table.Points = append(table.Points, u.point)
	}
	t.report.Formless = !table.HasGroups()
	labellings := make([][]int, len(candidates))
	group, _ := parallel.NewGroup(ctx, runtime.GOMAXPROCS(0))
	for i, c := range candidates {
		group.Go(func() error {
			if ctx.Err() == nil {
				c.fit(table)
				c.labels = c.classify(sample)
				labellings[i] = c.labels
				c.checkSizes(leastSize(t.Settings, len(sample)))
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for i, index := range cindex.Of(table, labellings...) {
		candidates[i].CIndex = index
	}
	return candidates, nil
}

// samePlace reports whether two candidates have one place in the report's table.
func (c *candidate) samePlace(other *candidate) bool {
	return c.Method == other.Method && c.Classes == other.Classes
}

func (c *candidate) fit(table mixed.Table) {
	switch {
	case c.inherited:
	case c.Method == site.AutoClass:
		c.classifier.AutoClass = autoclass.Fit(table, c.Classes, seeded(c.Classes))
		c.Score = c.classifier.AutoClass.Score
	default:
		c.classifier.RPCL = rpcl.Fit(table, c.Classes, seeded(c.Classes))
	}
}

func (c *candidate) classify(users []user) []int {
	classes := make([]int, len(users))
	for i, u := range users {
		if c.inherited { // its schema scales and numbers the values in its own way
			u.point, _ = c.classifier.Schema.Encode(u.attributes)
		}
		classes[i] = c.classifier.ofPoint(u.point)
	}
	return classes
}

func (c *candidate) checkSizes(leastSize int) {
	sizes := slices.DeleteFunc(softmax.Sizes(c.labels, c.Classes), func(size int) bool { return size == 0 })
	c.Found = len(sizes)
	if smallest := slices.Min(sizes); smallest < leastSize {
		c.Refused = fmt.Sprintf("a class of %d is too small to use", smallest)
	} else if c.Found == 1 && c.Classes > 1 {
		c.Refused = "it found only one class"
	}
}
