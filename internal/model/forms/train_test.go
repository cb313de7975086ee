package forms

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync"
	"testing"

	"example.com/usher/internal/site"
)

// simulatedUser pays three payees in turn, now and then skipping one. No share of
// the history shows who is next, but the order does. Amounts never repeat.
func simulatedUser(random *rand.Rand, user string, n int) []site.Event {
	values, payee := make([]site.Values, n), 0
	for i := range values {
		payee = (payee + 1 + random.IntN(10)/9) % 3
		values[i] = site.Values{
			"payee": fmt.Sprint("payee of ", user, payee), "iban": fmt.Sprint("account of ", user, payee),
			"amount": fmt.Sprint(random.IntN(99_999)), "currency": []string{"EUR", "GBP"}[min(random.IntN(20), 1)],
		}
	}
	entries := daily(values...)
	for i := range entries {
		entries[i].User = user
	}
	return entries
}

func simulatedSite(seed uint64, users int) (histories [][]site.Event) {
	random := rand.New(rand.NewPCG(seed, 0))
	for user := range users {
		histories = append(histories, simulatedUser(random, fmt.Sprint("customer", user), 40))
	}
	return histories
}

func train(ctx context.Context, histories [][]site.Event) (*Model, error) {
	return Train(ctx, func(each func([]site.Event) error) error {
		for _, entries := range histories {
			if err := each(entries); err != nil {
				return err
			}
		}
		return nil
	}, defaults())
}

var trainOnce = sync.OnceValues(func() (*Model, error) { return train(context.Background(), simulatedSite(1, 40)) })

func trainedModel(t testing.TB) *Model {
	m, err := trainOnce()
	if err != nil || len(m.Learner.Trees) == 0 {
		t.Fatalf("nothing learned: %v", err)
	}
	return m
}

func TestTrainingFindsTheSitesPatternAndIsCalibrated(t *testing.T) {
	score := func(m *Model) (net, said, right float64) {
		var fields, filled float64
		for _, entries := range simulatedSite(2, 30) {
			for i := 10; i < len(entries); i++ {
				p := fillNext(m, entries[:i], nil, defaults())
				fields += 4
				for field, value := range p.Values {
					filled, said = filled+1, said+p.Confidence[field]
					right += float64(one(value == entries[i].Values[field]))
				}
			}
		}
		return (right - 2*(filled-right)) / fields, said / filled, right / filled
	}
	builtIn, _, _ := score(&Model{})
	net, said, right := score(trainedModel(t))
	// Knowing the rule would give (0.7 + 0.7 + 0.85) / 4 = 0.56.
	if net < 0.48 || builtIn > 0.3 {
		t.Errorf("net %.3f after training and %.3f before", net, builtIn)
	}
	if math.Abs(said-right) > 0.04 {
		t.Errorf("mean confidence %.3f, but %.3f were right", said, right)
	}
}

func TestUnknownFormsGetTheBuiltInConfidence(t *testing.T) {
	entries := bills()
	for i := range entries {
		entries[i].Name = "standing order"
	}
	typed := site.Values{"payee": "Gym"}
	if got, want := fillNext(trainedModel(t), entries, typed, defaults()), fillNext(&Model{}, entries, typed, defaults()); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestModelIsReproducibleAndHoldsNothingPersonal(t *testing.T) {
	histories := simulatedSite(1, 40)
	slices.Reverse(histories)
	m, err := train(t.Context(), histories)
	if err != nil {
		t.Fatal(err)
	}
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(m); err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{"customer", "payee of", "account of", "GBP"} {
		if bytes.Contains(data.Bytes(), []byte(text)) {
			t.Errorf("the model holds %q", text)
		}
	}
	var read Model
	if err := gob.NewDecoder(&data).Decode(&read); err != nil || !reflect.DeepEqual(&read, trainedModel(t)) {
		t.Errorf("the model differs when users come in another order (%v)", err)
	}
}

func TestTrainOnTooLittle(t *testing.T) {
	for _, histories := range [][][]site.Event{nil, {nil}, {daily(nil, nil)}, simulatedSite(1, minFieldUsers-1)} {
		if m, err := train(t.Context(), histories); err != nil || len(m.Learner.Trees) > 0 || len(m.Fields) > 0 {
			t.Errorf("got %v, %v", m, err)
		}
	}
}

func TestTrainStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := train(ctx, simulatedSite(1, 2)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestTrainingFindsTheCalendar(t *testing.T) {
	// Simulated users pay the rent on the first of each month, and shop on some other days.
	random := rand.New(rand.NewPCG(3, 0))
	histories := make([][]site.Event, 21)
	for user := range histories {
		for at := start; at < start+300*site.Day; at += site.Day {
			payee := fmt.Sprint("shop ", random.IntN(3))
			if day := at.UTC().Day(); day == 1 {
				payee = "landlord"
			} else if day < 4 || day > 26 || random.IntN(4) > 0 {
				continue
			}
			histories[user] = append(histories[user], site.Event{Name: "transfer", Time: at, Values: site.Values{"payee": payee}, Person: site.Person{User: fmt.Sprint(user)}})
		}
	}
	m, err := train(t.Context(), histories[1:])
	if err != nil {
		t.Fatal(err)
	}
	entries := histories[0]
	for i := len(entries) / 2; i < len(entries); i++ {
		got, want := m.Fill(NewHistory(entries[:i], defaults()), Draft{}, entries[i].Time, defaults()).Values["payee"], entries[i].Values["payee"]
		if (got == "landlord") != (want == "landlord") {
			t.Errorf("on %s got %q for %q", entries[i].Time, got, want)
		}
	}
}
