// Package source holds what the readers of logs, tables and pages share.
package source

import (
	"fmt"
	"strings"

	"example.com/usher/internal/site"
)

// Unreadable is the reason counted for a line that could not be understood.
const Unreadable = "unreadable"

const (
	maxBadLines    = 5
	maxBadLineText = 200 // bytes
)

// Report says what became of each line of a file: Lines = Events + the sum of Skipped.
type Report struct {
	Format     string         `json:"format"`
	Lines      int            `json:"lines"`
	Events     int            `json:"events"`               // or users, or pages
	Skipped    map[string]int `json:"skipped"`              // by reason
	Unreadable []BadLine      `json:"unreadable,omitempty"` // the first few
	Notices    []string       `json:"notices,omitempty"`
	Parameters []Parameter    `json:"-"`
	Fields     []string       `json:"-"` // of a table of form entries, in the order of its first row
}

// BadLine shows a line that could not be read.
type BadLine struct {
	Number int    `json:"number"`         // counted from 1
	Text   string `json:"text,omitempty"` // left out where it may be private
	Why    string `json:"why"`
}

// A SkipReason is the error for a record that could be read, but is left out. Reports count by it.
type SkipReason string

func (s SkipReason) Error() string { return string(s) }
func (s SkipReason) Unwrap() error { return site.ErrInvalid }

// A Normalizer sees each record as it is parsed, so that a refusal can name its line, and then the report.
type Normalizer[T any] interface {
	Normalize(*T) error
	Report(*Report)
}

// Notice adds a remark on the whole file.
func (r *Report) Notice(format string, args ...any) {
	r.Notices = append(r.Notices, fmt.Sprintf(format, args...))
}

// Keep counts a line that gave an event.
func (r *Report) Keep() {
	r.Lines++
	r.Events++
}

// Skip counts a line that was left out for the reason given.
func (r *Report) Skip(reason string) {
	if r.Skipped == nil {
		r.Skipped = map[string]int{}
	}
	r.Lines++
	r.Skipped[reason]++
}

// SkipUnreadable counts a line that could not be read, and keeps the first few to show.
func (r *Report) SkipUnreadable(number int, text, why string) {
	r.Skip(Unreadable)
	if len(r.Unreadable) < maxBadLines {
		r.Unreadable = append(r.Unreadable, BadLine{Number: number, Text: Excerpt(text), Why: why})
	}
}

// Excerpt is the start of a line, short enough for a message. Print it with %q.
func Excerpt(line string) string {
	if len(line) > maxBadLineText {
		line = line[:maxBadLineText] + "…"
	}
	return strings.Clone(strings.ToValidUTF8(line, "\uFFFD"))
}

// FirstFew joins the start of a list for a message, and says how much more there is.
func FirstFew(items []string, shown int) string {
	if len(items) <= shown {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}
