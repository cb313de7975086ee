package features

import "example.com/usher/internal/site"

// recentSize bounds the steps that are kept, and with them the open sessions.
const recentSize = 1 << 18

// recentSteps is a ring of the site's latest steps, numbered from 1. Threads run
// through it by person, by page and by move. It holds the open sessions, and
// finds the people who were lately where a visitor is now.
type recentSteps struct {
	Entries []entry
	Total   int64 // the serial number of the latest step
}

type entry struct {
	Time       site.Time // of the step's last view
	Person     site.PersonKey
	Page, From site.PageID
	Muted      bool
	Fresh      bool // it is evidence of what is going on right now

	// The threads, as distances in steps. 0 ends a thread.
	Before, After int32 // the same person's steps, across sessions
	SamePage      int32 // the page's view before this one
	SameMove      int32 // the step before this one whose move has the same hash
}

func (j *recentSteps) at(serial int64) *entry { return &j.Entries[(serial-1)&(recentSize-1)] }

func (j *recentSteps) holds(serial int64) bool { return serial > 0 && serial > j.Total-recentSize }

// back follows a thread. Where that ends, it returns a serial number that the recent steps does not hold.
func back(serial int64, distance int32) int64 {
	if distance == 0 {
		return 0
	}
	return serial - int64(distance)
}

// follow returns a person's step after one of theirs, or 0, and its page, which is NoPage if it is no evidence.
func (j *recentSteps) follow(serial int64, sameSession *bool) (int64, site.PageID) {
	distance := j.at(serial).After
	if distance == 0 {
		return 0, site.NoPage
	}
	e := j.at(serial + int64(distance))
	if *sameSession = *sameSession && e.From != site.NoPage; e.Muted {
		return serial + int64(distance), site.NoPage
	}
	return serial + int64(distance), e.Page
}

// within counts a person's steps among so many of the site's, up to one of theirs.
func (j *recentSteps) within(last, steps int64) (n int) {
	for serial := last; j.holds(serial) && serial > last-steps; serial = back(serial, j.at(serial).Before) {
		n++
	}
	return n
}

// session writes the steps of a session that lead up to last at the end of memory, as many as fit.
func (j *recentSteps) session(last int64, memory site.Trail) site.Trail {
	first := len(memory)
	for serial := last; first > 0 && j.holds(serial); {
		e := j.at(serial)
		first--
		memory[first] = site.Step{Time: e.Time, Page: e.Page, From: e.From}
		if e.From == site.NoPage {
			break
		}
		serial = back(serial, e.Before)
	}
	return memory[first:]
}

// A recentIndex holds the latest step of each thread. It can be rebuilt from the recent steps.
type recentIndex struct {
	people map[site.PersonKey]int64
	moves  []int64 // by moveHash
}

const moveHashBits = 16

func moveHash(from, to site.PageID) uint64 {
	return (uint64(uint32(from))<<32 | uint64(uint32(to))) * 0x9e3779b97f4a7c15 >> (64 - moveHashBits)
}

func (x *recentIndex) lastMove(from, to site.PageID) int64 {
	if x.moves == nil {
		return 0
	}
	return x.moves[moveHash(from, to)]
}

func (x *recentIndex) add(serial int64, e *entry) {
	if x.moves == nil {
		x.people, x.moves = map[site.PersonKey]int64{}, make([]int64, 1<<moveHashBits)
	}
	if e.Person != 0 {
		x.people[e.Person] = serial
		x.moves[moveHash(e.From, e.Page)] = serial
	}
}

// record appends a step, given the last of its person and of its page, and returns its serial number.
func (c *Counts) record(person site.PersonKey, step site.Step, lastOfPerson, lastOfPage int64) int64 {
	j := &c.Recent
	j.Total++
	if len(j.Entries) < recentSize {
		j.Entries = append(j.Entries, entry{})
	}
	e := j.at(j.Total)
	if e.After == 0 {
		delete(c.index.people, e.Person)
	}
	distance := func(serial int64) int32 {
		if !j.holds(serial) {
			return 0
		}
		return int32(j.Total - serial)
	}
	*e = entry{
		Time: step.End(), Person: person, Page: step.Page, From: step.From, Muted: step.Muted,
		Before: distance(lastOfPerson), SamePage: distance(lastOfPage), SameMove: distance(c.index.lastMove(step.From, step.Page)),
	}
	if e.Before > 0 {
		j.at(lastOfPerson).After = e.Before
	}
	c.index.add(j.Total, e)
	return j.Total
}
