package client

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// A script is a server that gives each request the next of its statuses, and 200 after the last.
type script struct {
	statuses   []int
	retryAfter string
	bodies     []string
}

func (s *script) RoundTrip(r *http.Request) (*http.Response, error) {
	body, _ := io.ReadAll(r.Body)
	w := httptest.NewRecorder()
	if s.bodies = append(s.bodies, string(body)); len(s.bodies) > len(s.statuses) {
		w.WriteString(`{"stored":1}`)
	} else {
		w.Header().Set("Retry-After", s.retryAfter)
		w.WriteHeader(s.statuses[len(s.bodies)-1])
		w.WriteString("<h1>A proxy's page</h1>")
	}
	return w.Result(), nil
}

func TestRetries(t *testing.T) {
	for name, test := range map[string]struct {
		script
		deadline time.Duration
		attempts int
		waited   time.Duration
		status   int
	}{
		"busy, then free":    {script: script{statuses: []int{429, 503}, retryAfter: "2"}, attempts: 3, waited: 4 * time.Second},
		"until a date":       {script: script{statuses: []int{503}, retryAfter: "Sat, 01 Jan 2000 00:00:05 GMT"}, attempts: 2, waited: 5 * time.Second},
		"always busy":        {script: script{statuses: []int{503, 503, 503, 503, 503}}, attempts: 4, waited: 350 * time.Millisecond, status: 503},
		"too long a wait":    {script: script{statuses: []int{429}, retryAfter: "3600"}, attempts: 1, status: 429},
		"past the deadline":  {script: script{statuses: []int{429}, retryAfter: "2"}, deadline: time.Second, attempts: 1, status: 429},
		"not worth retrying": {script: script{statuses: []int{400}}, attempts: 1, status: 400},
	} {
		synctest.Test(t, func(t *testing.T) {
			c, err := New("http://127.0.0.1:8700", "key")
			if err != nil {
				t.Fatal(err)
			}
			c.HTTP = &http.Client{Transport: &test.script}
			ctx, start := t.Context(), time.Now()
			if test.deadline > 0 {
				var cancel func()
				ctx, cancel = context.WithTimeout(ctx, test.deadline)
				defer cancel()
			}
			events := []Event{{Page: "/"}}
			_, err = c.Record(ctx, events...)
			status, waited := 0, time.Since(start)
			if problem, ok := errors.AsType[*Problem](err); ok {
				status = problem.Status
			}
			if status != test.status || (err == nil) != (status == 0) || len(test.bodies) != test.attempts || waited < test.waited || waited > test.waited*5/4 {
				t.Errorf("%s: %v after %d attempts and %v", name, err, len(test.bodies), waited)
			}
			if first, last := test.bodies[0], test.bodies[len(test.bodies)-1]; first != last || strings.Contains(first, `"id":""`) || events[0].ID != "" {
				t.Errorf("%s: want one id throughout, on a copy of the event; sent %q", name, test.bodies)
			}
		})
	}
}

func TestMistakesAreCaughtEarly(t *testing.T) {
	second := func(_ any, err error) error { return err }
	for want, err := range map[string]error{
		"must be a URL":   second(New("localhost:8700", "key")),
		"key is empty":    second(New("http://localhost:8700", " ")),
		"an identity key": second(SignToken("usher_public_X", "u7", time.Hour)),
		"needs a user":    second(SignToken("usher_identity_X", "", time.Hour)),
		"not 25h":         second(SignToken("usher_identity_X", "u7", 25*time.Hour)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
