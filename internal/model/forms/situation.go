package forms

import (
	"slices"
	"strings"

	"example.com/usher/internal/site"
)

// A situation is a form being filled in: the user's earlier submissions, what
// they have typed, and when. Serving and training both see it through this type.
type situation struct {
	ledger
	shown []typedValue // all that the form holds, other than what Usher filled
	typed []typedValue // the part of that which says what kind of entry this is
	now   site.Time

	// given is what rows are matched on: all that is typed, or, if no row holds all
	// of that, as much as some row does.
	given    []typedValue
	matching []int // the rows that agree with given, oldest first
	// precedent is, for each row, the last one before it that is equal in the given fields, or -1.
	precedent []int
	weights   []lenses // of each row
	totals    lenses

	unchanging *habit // that of any field with a single value, once it is needed
}

// A typedValue is a field that the user has filled in already.
type typedValue struct {
	*column
	id   valueID
	text string
	// A preset value is the page's own, and seems to be no more than a default.
	preset bool
}

// A lens is a way to weigh the rows. A value's share under each is a signal.
const (
	lensLatest = iota // half-lives of 1, 3, 10 and 50 rows
	lensRecent
	lensSettled
	lensEver
	lensMatchLatest // the same, over matching rows only
	lensMatchRecent
	lensMatchSettled
	lensMatchEver
	lensWeeks // by age in time
	lensMatchWeeks
	lensToday
	lensWeekday  // the same day of the week
	lensMonthDay // about the same day of an earlier month
	lensPace     // made, like this one, on the day of the entry before or not
	lensKin      // the typed fields started alike, as do two branches of a shop
	lensNovel    // the typed fields held something new
	lensCount
)

type lenses [lensCount]float32

// decays are the factors for half-lives of 1, 3, 10 and 50 rows.
var decays = [4]float32{0.5, 0.7937, 0.9330, 0.9862}

// faint ends a decay before it reaches the denormal numbers, which are slow.
const faint = 1e-12

func newSituation(l ledger, shown []typedValue, now site.Time) *situation {
	s := &situation{ledger: l, shown: shown, now: now, precedent: make([]int, len(l.times))}
	s.match()
	latest := map[uint64]int{}
	for row := range l.times {
		key := uint64(0)
		for _, t := range s.given {
			key = key*0x9e3779b97f4a7c15 + uint64(t.cells[row])
		}
		s.precedent[row], latest[key] = latest[key]-1, row+1
		if agrees(s.given, row) {
			s.matching = append(s.matching, row)
		}
	}
	s.weigh()
	return s
}

// match takes typed values as given for as long as some row holds them all, names
// first. An amount or a remark that does not fit says nothing of the rest, and
// is passed over. If no row holds any of the others, they are all given.
func (s *situation) match() {
	for _, names := range []bool{true, false} {
		for _, t := range s.shown {
			if t.preset || t.names() != names {
				continue
			}
			fits := submittedWith(t.column, t.id, s.given)
			if fits {
				s.given = append(s.given, t)
			}
			if fits || s.tells(t.column) {
				s.typed = append(s.typed, t)
			}
		}
	}
	if len(s.given) == 0 {
		s.given = s.typed
	}
}

// tells reports whether a field says what kind of entry this is. A text that identifies
// no more than other such texts does not, if the form has a party to go by.
func (l ledger) tells(by *column) bool {
	return by.names() && (by.role != freeText || !slices.ContainsFunc(l.columns, func(c column) bool { return c.role == party }))
}

// familiar reports whether some row agrees with all that is typed.
func (s *situation) familiar() bool { return len(s.matching) > 0 && len(s.given) == len(s.typed) }

func agrees(typed []typedValue, row int) bool {
	for _, t := range typed {
		if t.cells[row] != t.id {
			return false
		}
	}
	return true
}

func (s *situation) isShown(c *column) bool { return holdsField(s.shown, c) }
func (s *situation) isGiven(c *column) bool { return holdsField(s.given, c) }

func holdsField(values []typedValue, c *column) bool {
	return slices.ContainsFunc(values, func(t typedValue) bool { return t.field == c.field })
}

func (s *situation) weigh() {
	s.weights = make([]lenses, len(s.times))
	all, matched := [4]float32{1, 1, 1, 1}, [4]float32{1, 1, 1, 1}
	today, monthDay := s.now/site.Day, s.now.UTC().Day()
	hurried := s.times[len(s.times)-1]/site.Day == today
	for row, at := range slices.Backward(s.times) {
		w, day := &s.weights[row], at/site.Day
		copy(w[lensLatest:], all[:])
		fade(&all)
		weeks := 1 + s.daysSince(row)/7
		w[lensWeeks] = 1 / (weeks * weeks)
		w[lensKin] = w[lensEver] * one(len(s.typed) > 0 && s.isKin(row))
		w[lensNovel] = w[lensEver] * one(len(s.typed) > 0 && s.precedent[row] < 0)
		if agrees(s.given, row) {
			copy(w[lensMatchLatest:], matched[:])
			fade(&matched)
			w[lensMatchWeeks] = w[lensWeeks]
		}
		// Where nothing matches, the calendar can still speak through the other rows.
		weight := w[lensMatchEver]
		if len(s.matching) == 0 {
			weight = w[lensEver]
		}
		if weight > 0 {
			apart := at.UTC().Day() - monthDay
			w[lensToday] = weight * one(day == today)
			w[lensWeekday] = weight * one(day != today && (today-day)%7 == 0)
			w[lensMonthDay] = weight * one(today-day > 20 && (apart*apart <= 2*2 || apart*apart >= 29*29))
			w[lensPace] = weight * one(row > 0 && hurried == (s.times[row-1]/site.Day == day))
		}
		s.totals.add(w)
	}
}

func fade(weights *[4]float32) {
	for i, decay := range decays {
		if weights[i] > faint {
			weights[i] *= decay
		}
	}
}

func (l *lenses) add(other *lenses) {
	for i := range l {
		l[i] += other[i]
	}
}

// kinLength is how many bytes two values must start with to be akin.
const kinLength = 5

func (s *situation) isKin(row int) bool {
	for _, t := range s.typed {
		text := t.texts[t.cells[row]]
		if !strings.EqualFold(text[:min(len(text), kinLength)], t.text[:min(len(t.text), kinLength)]) {
			return false
		}
	}
	return true
}

func (s *situation) daysSince(row int) float32 {
	return float32(max(s.now-s.times[row], 0)) / float32(site.Day)
}

func one(condition bool) float32 {
	if condition {
		return 1
	}
	return 0
}
