package service_test

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/service"
	"example.com/usher/internal/site"
	"example.com/usher/internal/trainer"
	"example.com/usher/internal/web/webtest"
)

const teaAndBikes = `{"pages": [
	{"url": "/tea/green", "title": "Green tea", "categories": ["Tea"]},
	{"url": "/tea/black", "title": "Black tea", "categories": ["Tea"]},
	{"url": "/bikes/chain", "title": "Chains", "categories": ["Bikes"]},
	{"url": "/bikes/brakes", "title": "Brakes", "categories": ["Bikes"]}]}`

// idleNode loads a database, and takes in its changes only when told to.
func idleNode(t *testing.T, database string, o service.Options) *service.Site {
	node, err := service.Open(t.Context(), database, o)
	webtest.Must(t, err)
	t.Cleanup(func() { node.Close() })
	loaded, err := node.Site(t.Context(), "default")
	webtest.Must(t, err)
	webtest.Must(t, loaded.Load(t.Context()))
	return loaded
}

func answerOf(t *testing.T, s *service.Site, user, page string) engine.Answer {
	answer, err := s.AsOwner().Personalize(t.Context(), engine.Request{Person: site.Person{User: user}, Page: page})
	webtest.Must(t, err)
	return answer
}

func isOffered(t *testing.T, s *service.Site, user, page string) bool {
	return slices.ContainsFunc(answerOf(t, s, user, "/tea/green").Recommendations, func(r engine.Recommendation) bool { return r.Page == page })
}

func TestRestartCountsStepsFromPagesImportedSinceTraining(t *testing.T) {
	s := webtest.Start(t)
	s.Learn("time,visitor,page\n2025-03-01T10:00:00Z,v,/\n")
	s.OK(s.Secret, "PUT /v1/pages", teaAndBikes)
	for range 20 {
		s.OK(s.Secret, "POST /v1/events", `{"events": [{"page": "/bikes/chain", "referrer": "/tea/green"}, {"page": "/bikes/brakes"}, {"page": "/bikes/brakes"}]}`)
	}
	before, after := answerOf(t, s.Site.Site, "", "/tea/green").Next, answerOf(t, idleNode(t, s.Database, service.Options{}), "", "/tea/green").Next
	if before[0].Page != "/bikes/chain" || fmt.Sprint(after[0]) != fmt.Sprint(before[0]) {
		t.Errorf("before a restart %v, and after it %v", before, after)
	}
}

func TestNewModelBringsTheRegistrationsThatItWasTrainedOn(t *testing.T) {
	s := webtest.Start(t)
	s.OK(s.Secret, "PUT /v1/pages", teaAndBikes)
	s.Learn("")
	other := idleNode(t, s.Database, service.Options{})
	for _, interest := range []string{"Tea", "Bikes"} {
		s.OK(s.Secret, "PUT /v1/users/u7", fmt.Sprintf(`{"interests": {%q: 1}}`, interest))
		s.Learn("")
		webtest.Must(t, other.Load(t.Context()))
		home, err := other.AsOwner().Home(t.Context(), "u7", 3)
		if err != nil || home.Categories[0] != interest {
			t.Errorf("with an interest in %s, the home page has %v (%v)", interest, home.Categories, err)
		}
	}
}

func TestViewThatArrivesAfterTheSignInCountsForTheUser(t *testing.T) {
	s := webtest.Start(t)
	s.OK(s.Secret, "PUT /v1/pages", teaAndBikes)
	s.Learn("")
	post := func(user, page string, ago time.Duration) {
		s.OK(s.Secret, "POST /v1/events", fmt.Sprintf(`{"events": [{"visitor": "a", "user": %q, "page": %q, "time": %q}]}`,
			user, page, time.Now().Add(-ago).Format(time.RFC3339)))
	}
	post("u7", "/tea/green", 2*time.Minute)
	if !isOffered(t, s.Site.Site, "u7", "/tea/black") {
		t.Fatal("an unseen page is not offered")
	}
	post("", "/tea/black", 3*time.Minute)
	post("", "/bikes/chain", time.Minute)
	if isOffered(t, s.Site.Site, "u7", "/tea/black") || !isOffered(t, s.Site.Site, "u7", "/bikes/chain") {
		t.Error("want the view from before the sign-in to count as seen, and not the one after it")
	}
}

// panicAt is a log that panics at one message, which puts a panic at a chosen place.
type panicAt string

func (p panicAt) Write(line []byte) (int, error) {
	if strings.Contains(string(line), string(p)) {
		panic("odd data")
	}
	return len(line), nil
}

func TestPanicInTrainingLeavesTheNodeServing(t *testing.T) {
	s := webtest.Start(t)
	s.OK(s.Secret, "PUT /v1/pages", teaAndBikes)
	s.Learn("")
	node := idleNode(t, s.Database, service.Options{Log: slog.New(slog.NewTextHandler(panicAt("msg=training"), nil))})
	err := node.Trainer.Train(t.Context(), trainer.Options{})
	if status := node.Trainer.Status(); err == nil || !strings.Contains(err.Error(), "odd data") || status.Running || status.Err == nil {
		t.Errorf("the training returned %v, and its status is %+v", err, status)
	}
	if model := answerOf(t, node, "", "/tea/green").Model; model != 1 {
		t.Errorf("model %d answers", model)
	}
	s.Learn("") // which needs the lock to be free
}
