package block

import (
	"encoding/hex"
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"example.com/usher/internal/site"
	"example.com/usher/internal/testenv/property"
)

func newCodec(t testing.TB) *Codec {
	c, err := NewCodec()
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func anyEvent(t *rapid.T) site.Event {
	text := rapid.OneOf(rapid.SampledFrom([]string{"", "a", "b", "\x00\xff"}), rapid.String())
	var feedback site.Feedback
	if rapid.IntRange(0, 9).Draw(t, "feedback") == 0 {
		feedback = site.Feedback{Order: text.Draw(t, "order"), Quantity: rapid.Float32().Draw(t, "quantity")}
		if rapid.Bool().Draw(t, "valued") {
			feedback.SetValue(rapid.Float64().Draw(t, "value"))
		}
	}
	source, frequency := site.Source(rapid.IntRange(0, int(site.FromBrowser)).Draw(t, "source")), site.Uncapped
	if source == site.FromBrowser {
		frequency = site.Frequency(rapid.IntRange(0, int(site.OverCap)).Draw(t, "frequency"))
	}
	return site.Event{
		Feedback:  feedback,
		Frequency: frequency,
		Position:  site.Position(rapid.Int64().Draw(t, "position")),
		ID:        text.Draw(t, "id"),
		Time:      site.Time(rapid.Int64().Draw(t, "time")),
		Type:      site.EventType(rapid.IntRange(0, len(site.EventTypeNames())).Draw(t, "type")),
		Source:    source,
		Person:    site.Person{Visitor: text.Draw(t, "visitor"), User: text.Draw(t, "user")},
		Page:      text.Draw(t, "page"),
		Referrer:  text.Draw(t, "referrer"),
		Name:      text.Draw(t, "name"),
		Variant:   rapid.SampledFrom([]site.VariantID{"", "", "", "loans/a"}).Draw(t, "variant"),
	}
}

func TestEventsComeBack(t *testing.T) {
	c := newCodec(t)
	property.Check(t, func(t *rapid.T) {
		events := rapid.SliceOfN(rapid.Custom(anyEvent), 1, 200).Draw(t, "events")
		packed, filter := c.Compressed(events)
		wanted := func(p site.Person) bool { return p.Visitor == events[0].Visitor }
		some := slices.DeleteFunc(slices.Clone(events), func(e site.Event) bool { return !wanted(e.Person) })
		for _, data := range [][]byte{c.Plain(events), packed} {
			if got, err := c.Decode(nil, data, events[0].Position, nil); err != nil || !reflect.DeepEqual(got, events) {
				t.Fatalf("all events: got %v, %v", got, err)
			}
			if got, err := c.Decode(nil, data, events[0].Position, wanted); err != nil || !reflect.DeepEqual(got, some) {
				t.Fatalf("one visitor's: got %v, %v", got, err)
			}
			// A block may end before its variants, so a cut just there is for the row's checksum to find.
			cut := rapid.IntRange(0, len(data)-1).Draw(t, "cut")
			if got, err := c.Decode(nil, data[:cut], events[0].Position, nil); !errors.Is(err, ErrDamaged) && !reflect.DeepEqual(got, withoutVariants(events)) {
				t.Fatalf("a block cut at %d of %d: got %v, %v", cut, len(data), got, err)
			}
		}
		for _, e := range events {
			for _, id := range []site.Person{{Visitor: e.Visitor}, {User: e.User}} {
				if !id.Nobody() && !filter.MayHold(uint64(id.Key())) {
					t.Fatalf("the filter lacks %v", id)
				}
			}
		}
	})
}

func withoutVariants(events []site.Event) []site.Event {
	events = slices.Clone(events)
	for i := range events {
		events[i].Variant = ""
	}
	return events
}

func sample() []site.Event {
	return []site.Event{
		{Position: 7, Time: 1000, Person: site.Person{Visitor: "v"}, Page: "/a", ID: "x"},
		{Position: 9, Time: 999, Type: site.Goal, Source: site.FromBrowser, Person: site.Person{Visitor: "v", User: "u"}, Referrer: "/a", Name: "n"},
	}
}

// The bytes are worked out by hand from the package's description of the format.
func TestFormatIsStable(t *testing.T) {
	const want = "0100" + "0401000101" + "03767675" + "020201" + "032f616e" + "020002" + "03d00f01" +
		"020033" + "020001" + "020100" + "020001" + "020002" + "020100" + "0178"
	if got := hex.EncodeToString(newCodec(t).Plain(sample())); got != want {
		t.Fatalf("got  %s\nwant %s", got, want)
	}
}

func TestFeedbackColumnsAreStable(t *testing.T) {
	const want = "0100" + "020001" + "0175" + "020102" + "036f2f61" + "0100" + "0102" +
		"0199" + "0100" + "0102" + "0100" + "0100" + "0100" + "00" +
		"0101" + "02c001" + "0101" + "0140"
	line := site.Event{
		Time: 1, Type: site.Purchase, Source: site.FromTable, Person: site.Person{User: "u"}, Page: "/a",
		Feedback: site.Feedback{Order: "o", Quantity: -2, Value: 2, HasValue: true},
	}
	if got := hex.EncodeToString(newCodec(t).Plain([]site.Event{line})); got != want {
		t.Fatalf("got  %s\nwant %s", got, want)
	}
}

func TestEveryTypeFitsItsFourBits(t *testing.T) {
	if site.EventType(16).Known() {
		t.Fatal("there are more than 16 types of event")
	}
}

func TestUnknownVersionIsRefused(t *testing.T) {
	c := newCodec(t)
	data := c.Plain(sample())
	data[0]++
	if _, err := c.Decode(nil, data, 0, nil); !errors.Is(err, ErrDamaged) {
		t.Fatalf("got error %v", err)
	}
}

func FuzzDecode(f *testing.F) {
	c := newCodec(f)
	packed, _ := c.Compressed(sample())
	f.Add(packed)
	f.Add(c.Plain(sample()))
	f.Fuzz(func(t *testing.T, data []byte) {
		events, err := c.Decode(nil, data, 0, nil)
		if err != nil || len(events) == 0 {
			return
		}
		if again, err := c.Decode(nil, c.Plain(events), events[0].Position, nil); err != nil || !slices.Equal(c.Plain(again), c.Plain(events)) {
			t.Fatalf("%v came back as %v, %v", events, again, err)
		}
	})
}

func TestFilterIsRarelyWrong(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	ofOneShard := func() uint64 { return random.Uint64() >> 6 }
	hashes := make([]uint64, 5000)
	for i := range hashes {
		hashes[i] = ofOneShard()
	}
	filter := NewFilter(hashes)
	wrong := 0
	for range 1_000_000 {
		if filter.MayHold(ofOneShard()) {
			wrong++
		}
	}
	if wrong > 300 {
		t.Fatalf("%d of a million absent hashes passed", wrong)
	}
}
