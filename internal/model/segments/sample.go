package segments

import (
	"cmp"
	"slices"

	"example.com/usher/internal/mining/tastes"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// These bound the work of finding and testing classes, whatever the site's size.
const (
	sampleReaders = 6000
	sampleWants   = 100_000
	personWants   = 200 // the latest of one person's

	mostPeriods    = 32
	periodRequests = 1500 // the fewest that show what everyone was reading
)

// A want is the first time that someone asked for a page, or searched for a category.
// Later times say little: going back to a page is no sign of a taste for it.
type want struct {
	time     site.Time
	page     site.PageID // NoPage for a search
	category int32
}

// A reader is one of the sample.
type reader struct {
	past   *session.Person
	member int // their place among the members, or None
	wants  []want
	cut    site.Time // from when their requests are held out
}

// A sample is the people on whom classes are fitted and tested. Its lists are parallel.
type sample struct {
	readers             []reader
	all, earlier, later []tastes.Person // their requests; the later third are held out
	ends                []site.Time     // of the corpus's periods but the last
	vocabulary          *vocabulary
	corpus              *tastes.Corpus
}

// A wantLister takes each page once for each person, without a set of their own.
type wantLister struct {
	topics   *Topics
	unlisted site.PageID
	stamps   []uint32 // by page, the stamp of the last list that had it
	stamp    uint32
}

// of lists a person's latest wants in order of time, in the memory of buffer.
func (l *wantLister) of(p *session.Person, mute bool, buffer []want) []want {
	wants := buffer[:0]
	l.stamp++
	wanted(p, mute, func(at site.Time, page site.PageID) {
		if l.stamps = site.Pad(l.stamps, int(page)+1); l.stamps[page] != l.stamp && page != l.unlisted {
			l.stamps[page], wants = l.stamp, append(wants, want{at, page, 0})
		}
	})
	pages := len(wants)
	l.topics.searched(p, func(at site.Time, category int) {
		if !slices.ContainsFunc(wants[pages:], func(w want) bool { return w.category == int32(category) }) {
			wants = append(wants, want{at, site.NoPage, int32(category)})
		}
	})
	if len(p.Feedback)+len(p.Actions) > 0 {
		slices.SortStableFunc(wants, func(a, b want) int { return cmp.Compare(a.time, b.time) })
	}
	return append(wants[:0], wants[max(0, len(wants)-personWants):]...)
}

// requestsOf keeps the wants that have features.
func (s *sample) requestsOf(wants []want) (requests []tastes.Request) {
	for _, w := range wants {
		if item := s.vocabulary.itemOf(w); item != 0 {
			requests = append(requests, tastes.Request{Item: item, Period: int32(periodOf(s.ends, w.time))})
		}
	}
	return requests
}

// drawSample takes the first people who asked for several things.
func (t *training) drawSample() {
	s := &t.sample
	var wants []want
	for i, room := 0, sampleWants; i < len(t.History.People) && room > 0 && len(s.readers) < sampleReaders; i++ {
		p := &t.History.People[i]
		if wants = t.wants.of(p, true, wants); len(wants) >= leastPages {
			s.readers, room = append(s.readers, reader{past: p, member: t.members.indexOf(p.Key), wants: slices.Clone(wants)}), room-len(wants)
		}
	}
	s.vocabulary = newVocabulary(&t.Input, s.readers)
	for i := range s.readers {
		s.readers[i].wants = slices.DeleteFunc(s.readers[i].wants, func(w want) bool { return s.vocabulary.itemOf(w) == 0 })
	}
	s.readers = slices.DeleteFunc(s.readers, func(r reader) bool { return len(r.wants) < leastPages })
	s.ends = evenPeriods(s.readers)
	for i, r := range s.readers {
		requests, group := s.requestsOf(r.wants), groupOf(t.initialOf(r.member))
		cut := len(requests) - max(1, len(requests)/3)
		s.readers[i].cut = r.wants[cut].time
		s.all = append(s.all, tastes.Person{Group: group, Requests: requests})
		s.earlier = append(s.earlier, tastes.Person{Group: group, Requests: requests[:cut]})
		s.later = append(s.later, tastes.Person{Group: group, Requests: requests[cut:]})
	}
	s.corpus = tastes.NewCorpus(s.vocabulary.items, len(s.vocabulary.features), len(s.ends)+1, groupOf(t.classes), s.all)
}

// evenPeriods cuts time at midnights, into periods with about as many wants each.
func evenPeriods(readers []reader) (ends []site.Time) {
	var times []site.Time
	for _, r := range readers {
		for _, w := range r.wants {
			times = append(times, w.time)
		}
	}
	slices.Sort(times)
	size := max(periodRequests, len(times)/mostPeriods)
	for len(times) >= 2*size {
		end := times[size-1] - times[size-1]%site.Day + site.Day
		next, _ := slices.BinarySearch(times, end)
		if times = times[next:]; len(times) >= size/2 {
			ends = append(ends, end)
		}
	}
	return ends
}

// score tests a way of sorting the sample on its held-out requests.
func (s *sample) score(classOf []int, classes int) tastes.Score {
	return s.corpus.Score(s.earlier, s.later, classOf, classes)
}

// scoreReturns is score for the held-out requests that were made in a later visit than all the earlier ones.
// The rest of a visit is far easier to predict, since it stays near the subject with which it began.
func (s *sample) scoreReturns(classOf []int, classes int) tastes.Score {
	returns := slices.Clone(s.later)
	for i, r := range s.readers {
		next := len(s.earlier[i].Requests)
		for next < len(r.wants) && r.wants[next].time-r.wants[next-1].time < site.SessionGap {
			next++
		}
		returns[i].Requests = s.all[i].Requests[next:]
	}
	return s.corpus.Score(s.earlier, returns, classOf, classes)
}
