// Package accesslog turns a web server's access log into events.
//
// Lines are parsed and cleaned in parallel, each by itself (converter.go). What
// only the log as a whole can tell (its hosts, whether it sees visitors or
// just their proxy) is then settled in file order (survey.go).
package accesslog

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
	"example.com/usher/internal/source/accesslog/format"
)

// Options say how to read a site's log.
type Options struct {
	Rules          *site.AddressRules
	Secret         []byte         // keys the hash that names visitors
	TrustedProxies []string       // ranges, addresses or "cloudflare"; private addresses always are
	LogFormat      string         // Apache's or nginx's, for a format that is not recognized
	Host           string         // the virtual hosts to take, separated by commas
	Insist         bool           // take a log that shows proxies in place of visitors
	Zone           *time.Location // of times written without one; nil is UTC
	Now            site.Time      // 0 is the wall clock
	AdmitHosts     HostCheck      // optional
}

// A HostCheck sees the virtual hosts whose views are about to be emitted, and
// may refuse the log. They are chosen if Host or the site's origins name them.
type HostCheck func(log string, hosts []string, chosen bool) error

// Emit takes the events of the lines up to offset end, counted from where the read began. They are valid until it returns.
type Emit func(events []site.Event, end int64) error

// surveyLines is how much of a log is seen before any of it is emitted.
const surveyLines = 250_000

// A Reader reads one log, at once or as it grows.
type Reader struct {
	name    string
	options Options
	proxies Proxies
	layout  *format.Layout

	lanes      []*lane
	converters chan *converter // that are idle; one for each core, since each has caches to fill
	events     []site.Event
	columns    *format.Columns
	held       []*batch
	survey     *survey
	marked     map[mark]bool
	dropped    source.ParameterWatch
	formats    []string
	report     source.Report
}

// A lane converts one chunk at a time.
type lane struct {
	buffer  []byte
	batch   *batch // nil while idle
	hits    int    // in its last batch
	working sync.WaitGroup
}

// NewReader checks the options. Messages call the log name.
func NewReader(name string, o Options) (*Reader, error) {
	const mostCores = 7 // more would wait for the goroutine that reads and emits
	proxies, err := NewProxies(o.TrustedProxies)
	if err != nil {
		return nil, err
	}
	layout, err := format.Compile(o.LogFormat)
	if err != nil {
		return nil, err
	}
	cores := min(runtime.GOMAXPROCS(0), mostCores)
	r := &Reader{
		name: name, options: o, proxies: proxies, layout: layout, survey: newSurvey(name, o),
		lanes: make([]*lane, cores+1), converters: make(chan *converter, cores), marked: map[mark]bool{},
	}
	for range cores {
		r.converters <- r.newConverter()
	}
	return r, nil
}

// Recognizes reports whether head, the start of a file, is that of an access log.
func (r *Reader) Recognizes(head []byte) bool {
	const tried = 20
	parser, request, n := format.NewParser(r.layout, nil), new(format.Request), 0
	for line := range bytes.SplitSeq(head, []byte("\n")) {
		if line = trimLine(line); format.ParseColumns(line) != nil || parser.Parse(line, request) {
			return true
		}
		if n++; n == tried {
			break
		}
	}
	return false
}

// ReadAll reads a whole log, and reports on it even where it fails.
func (r *Reader) ReadAll(ctx context.Context, in io.Reader, emit Emit) (source.Report, error) {
	err := r.read(ctx, in, true, emit)
	cutShort := errors.Is(err, io.ErrUnexpectedEOF)
	report := r.Report()
	report.Parameters = r.dropped.Dropped()
	if cutShort && report.Lines > 0 {
		report.Notices = append(report.Notices, r.name+" is cut short. Its whole lines were kept; import the complete file to add the rest.")
		err = nil
	} else if cutShort {
		err = site.Errorf(site.ErrInvalid, "%s is cut short before the end of its first line", r.name)
	}
	if err == nil {
		err = r.Check()
	}
	// A log that is followed may well start with such lines, so Check lets them pass.
	if err == nil && len(r.formats) == 0 && report.Skipped[serverMessage.String()]+report.Skipped[notHTTP.String()] > 0 {
		err = site.Errorf(site.ErrInvalid, "%s has no HTTP request, only a server's own messages or TCP connections. Is it an error log?", r.name)
	}
	return report, err
}

// ReadRequests is ReadAll for a log in the form of a table, whose rows read parses and reports on.
func (r *Reader) ReadRequests(ctx context.Context, read func(take func([]format.Request) error) (source.Report, error), emit Emit) (source.Report, error) {
	c := r.newConverter()
	rows, err := read(func(requests []format.Request) error {
		b := &batch{lines: len(requests), hits: make([]hit, 0, len(requests)), votes: map[string]int{}}
		clear(c.lastPage)
		for i := range requests {
			b.skipped[c.judge(&requests[i], b)]++
		}
		return cmp.Or(ctx.Err(), r.hold(b, emit))
	})
	if err == nil {
		err = r.release(emit)
	}
	if err != nil {
		return rows, err
	}
	judged := r.Report()
	rows.Format, rows.Events, rows.Parameters = rows.Format+" access log", judged.Events, r.dropped.Dropped()
	rows.Notices = append(rows.Notices, judged.Notices...)
	for reason, lines := range judged.Skipped {
		rows.Skipped[reason] += lines
	}
	return rows, r.Check()
}

// ReadLines reads on in a growing log, and leaves what follows the last line ending for the next call.
func (r *Reader) ReadLines(ctx context.Context, in io.Reader, emit Emit) error {
	return r.read(ctx, in, false, emit)
}

// read deals chunks to the lanes in turn and collects them in the same turn, so the order is the file's.
func (r *Reader) read(ctx context.Context, in io.Reader, takeRest bool, emit Emit) error {
	defer func() {
		for _, l := range r.lanes {
			l.collect()
		}
	}()
	chunks := chunker{in: in}
	latest := cmp.Or(r.options.Now, site.Now()) + site.Day
	for turn, idle := 0, 0; idle < len(r.lanes); turn = (turn + 1) % len(r.lanes) {
		if err := ctx.Err(); err != nil {
			return err
		}
		done := r.lanes[turn].collect()
		if chunks.err != nil {
			idle++
		} else {
			r.start(turn, &chunks, takeRest, latest)
		}
		if done != nil {
			if err := r.hold(done, emit); err != nil {
				return err
			}
		}
	}
	if err := r.release(emit); err != nil || chunks.err == io.EOF {
		return err
	}
	return fmt.Errorf("reading %s: %w", r.name, chunks.err)
}

// start reads a chunk and sets a lane to work on it.
func (r *Reader) start(turn int, chunks *chunker, takeRest bool, latest site.Time) {
	if r.lanes[turn] == nil {
		r.lanes[turn] = &lane{buffer: make([]byte, bufferBytes)}
	}
	l := r.lanes[turn]
	lines, droppedOne := chunks.next(l.buffer, takeRest)
	l.batch = &batch{end: chunks.offset, hits: make([]hit, 0, l.hits+l.hits/8), votes: map[string]int{}}
	if droppedOne {
		l.batch.lines, l.batch.skipped[tooLong] = 1, 1
	}
	columns := r.columns
	r.columns = format.ColumnsAfter(lines, columns)
	l.working.Go(func() {
		c := <-r.converters
		c.latest, c.parser.Columns = latest, columns
		c.convert(lines, l.batch)
		r.converters <- c
	})
}

// collect waits for the lane's batch, if it has one.
func (l *lane) collect() *batch {
	if l == nil || l.batch == nil {
		return nil
	}
	l.working.Wait()
	b := l.batch
	l.batch, l.hits = nil, len(b.hits)
	return b
}

// hold keeps a batch back until the survey has seen enough.
func (r *Reader) hold(b *batch, emit Emit) error {
	r.survey.observe(b)
	if r.held = append(r.held, b); r.survey.lines < surveyLines {
		return nil
	}
	return r.release(emit)
}

// release emits the batches held back, unless what the survey has seen refuses the log.
func (r *Reader) release(emit Emit) error {
	if err := r.survey.decide(); err != nil {
		return err
	}
	if err := r.survey.admitHosts(r.options.AdmitHosts); err != nil {
		return err
	}
	for _, b := range r.held {
		r.events = r.events[:0]
		for i := range b.hits {
			r.events = r.appendEvent(r.events, &b.hits[i], b)
		}
		r.count(b, len(r.events))
		if err := emit(r.events, b.end); err != nil {
			return err
		}
	}
	r.held = nil
	return nil
}

// A mark is dated by the start of its hour and made once, so that files that overlap give the same marks.
type mark struct {
	visitor string
	hour    site.Time
}

func (r *Reader) appendEvent(events []site.Event, h *hit, b *batch) []site.Event {
	const mostMarks = 1 << 18
	e := site.Event{Time: h.time, Source: site.FromLog, Person: site.Person{Visitor: h.visitor.id}}
	switch {
	case !r.survey.takes(h.host):
		b.skipped[otherHost]++
		return events
	case h.noAgent && r.survey.sawAgent:
		b.skipped[robot]++
		return events
	case h.target == nil:
		e.Type, e.Time = site.Mark, e.Time-e.Time%site.Hour
		m := mark{e.Visitor, e.Time}
		if r.marked[m] {
			b.skipped[robot]++
			return events
		}
		if len(r.marked) == mostMarks {
			clear(r.marked)
		}
		r.marked[m] = true
	default:
		if e.Page, e.Name = r.options.Rules.OnHost(h.host.name, h.target.page), h.target.search; e.Name != "" {
			e.Type = site.Query
		} else {
			r.dropped.Observe(h.target.raw, e.Page, e.Person)
		}
		if h.referrer != nil && r.survey.isOwn(h.referrer.host, h.host) {
			e.Referrer = r.options.Rules.OnHost(h.referrer.host, h.referrer.page)
		}
	}
	return append(events, e)
}

func (r *Reader) count(b *batch, events int) {
	before := r.report.Lines
	for _, bad := range b.unreadable {
		r.report.SkipUnreadable(before+bad.Number, bad.Text, bad.Why)
		b.skipped[unreadable]--
	}
	if r.report.Skipped == nil {
		r.report.Skipped = map[string]int{}
	}
	for why := kept + 1; why < reasonCount; why++ {
		if n := b.skipped[why]; n > 0 {
			r.report.Skipped[why.String()] += n
		}
	}
	r.report.Lines, r.report.Events = before+b.lines, r.report.Events+events
	for _, name := range b.formats {
		r.formats = appendNew(r.formats, name)
	}
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// Report accounts for the lines emitted so far.
func (r *Reader) Report() source.Report {
	report := r.report
	report.Format, report.Notices = strings.Join(r.formats, ", "), r.survey.notices()
	return report
}

// Check fails if none of the lines so far could be read, or none was of the host asked for.
func (r *Reader) Check() error {
	switch {
	case len(r.formats) > 0:
		return r.survey.checkWantedHosts()
	case len(r.report.Unreadable) > 0:
		expected := `an access log, with lines like 192.0.2.1 - - [31/Jan/2025:09:30:00 +0000] "GET / HTTP/1.1" 200 512, ` +
			"or a table with the columns time, visitor and page. For another log format, give the server's LogFormat or log_format string with --log-format"
		if r.layout != nil {
			expected = "lines that fit --log-format " + r.options.LogFormat
		}
		bad := r.report.Unreadable[0]
		return site.Errorf(site.ErrInvalid, "%s has no line that can be read. Line %d is %q, and %s. Expected %s", r.name, bad.Number, bad.Text, bad.Why, expected)
	case r.report.Skipped[tooLong.String()] > 0:
		return site.Errorf(site.ErrInvalid, "%s has no line within the limit of %d bytes", r.name, site.MaxLineBytes)
	}
	return nil
}
