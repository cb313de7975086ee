package replica

import (
	"fmt"
	"strings"
	"testing"

	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
)

// onManyDevices is a user who has viewed one page under each of many visitor ids.
func onManyDevices(visitors int, page string) (stored store.PersonEvents) {
	for i := range visitors {
		stored.Events = append(stored.Events, site.Event{Person: site.Person{Visitor: fmt.Sprint("v", i), User: "u"}, Time: site.Time(i), Page: page})
	}
	return stored
}

func TestHistoryWeighsItsTextAndItsVisitors(t *testing.T) {
	const visitors = 5000
	long := "/" + strings.Repeat("a", 2000)
	h := newHistory(onManyDevices(visitors, long))
	if got, least := int(h.weigh()), site.MaxTrailSteps*len(long)+visitors*visitorBytes; got < least || got > 2*least {
		t.Errorf("it weighs %d bytes; want about %d", got, least)
	}
	if len(h.profile().Views) != site.MaxTrailSteps || h.outgrewWeight() {
		t.Errorf("it has %d views, or wants weighing again at once", len(h.profile().Views))
	}
}

func BenchmarkHistoryOfFortyThousandVisitors(b *testing.B) {
	stored := onManyDevices(40_000, "/")
	for b.Loop() {
		newHistory(stored)
	}
}
