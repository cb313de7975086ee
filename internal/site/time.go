// Package site is the vocabulary that the rest of Usher shares: events, pages,
// people, settings and page addresses. It imports nothing else of Usher.
package site

import "time"

// Time is a moment, in milliseconds since the Unix epoch, or a span of
// milliseconds. Millions are held at once, and time.Time is three times the size.
type Time int64

// Spans of Time.
const (
	Second Time = 1000
	Minute      = 60 * Second
	Hour        = 60 * Minute
	Day         = 24 * Hour
)

// Dawn, 1 January 1990, is the earliest time that an event may have.
const Dawn Time = 631152000 * Second

// TimeOf converts t, dropping what is finer than a millisecond.
func TimeOf(t time.Time) Time { return Time(t.UnixMilli()) }

// Now reads the wall clock.
func Now() Time { return TimeOf(time.Now()) }

// UTC converts t to the standard library's type.
func (t Time) UTC() time.Time { return time.UnixMilli(int64(t)).UTC() }

// String writes t in RFC 3339, with a fraction only where it has one.
func (t Time) String() string { return t.UTC().Format(time.RFC3339Nano) }
