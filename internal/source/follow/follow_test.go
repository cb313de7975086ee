package follow

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source/events"
	"example.com/usher/internal/testenv/property"
)

// A ledger counts as the store does: an event is its content and its occurrence since NewFile.
type ledger struct {
	inFile, stored map[string]int
	cursor         []byte
	given          int
	failIn         int // commits until one fails, after storing its events but not its cursor
	committed      chan int
}

var errCrash = errors.New("crash")

func (l *ledger) NewFile() { l.inFile = map[string]int{} }

func (l *ledger) Commit(_ context.Context, batch []site.Event, cursor []byte) error {
	for _, e := range batch {
		key := fmt.Sprint(e.Time, e.Page)
		l.inFile[key]++
		l.stored[key] = max(l.stored[key], l.inFile[key])
	}
	l.given += len(batch)
	if l.failIn--; l.failIn == 0 {
		return errCrash
	}
	l.cursor = cursor
	if l.committed != nil {
		l.committed <- len(l.stored)
	}
	return nil
}

func options() events.Options {
	settings := site.DefaultSettings()
	return events.Options{Rules: settings.AddressRules(), Secret: []byte("secret")}
}

// A stage has a server that writes a log, and a follower that may be down.
type stage struct {
	rapid.TB
	path      string
	server    *os.File
	rotations int
	clock     time.Time
	written   map[string]int
	ledger    *ledger
	follower  *follower
}

func newStage(t rapid.TB, folder string) *stage {
	return &stage{
		TB: t, path: filepath.Join(folder, "access.log"), clock: time.Date(2024, 6, 1, 8, 0, 0, 0, time.UTC),
		written: map[string]int{}, ledger: &ledger{stored: map[string]int{}},
	}
}

func (s *stage) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *stage) reopen() {
	s.server.Close()
	var err error
	s.server, err = os.OpenFile(s.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	s.must(err)
}

func (s *stage) line(page string) string {
	s.written[fmt.Sprint(site.TimeOf(s.clock), page)]++
	return fmt.Sprintf("203.0.113.4 - - [%s] \"GET %s HTTP/1.1\" 200 1000\n", s.clock.Format("02/Jan/2006:15:04:05 -0700"), page)
}

func (s *stage) write(text string) {
	_, err := s.server.WriteString(text)
	s.must(err)
}

func (s *stage) view(pages ...string) {
	for _, page := range pages {
		s.write(s.line(page))
	}
}

func (s *stage) poll() {
	s.Helper()
	if s.follower == nil {
		var err error
		s.ledger.inFile = nil // a commit before NewFile would panic
		s.follower, err = newFollower(s.path, s.ledger.cursor, options().Log(), s.ledger)
		s.must(err)
	}
	if err := s.follower.poll(context.Background(), time.Now()); errors.Is(err, errCrash) {
		s.stop()
	} else {
		s.must(err)
	}
}

func (s *stage) stop() {
	if s.follower != nil {
		s.follower.close()
		s.follower = nil
	}
}

func (s *stage) end() {
	s.stop()
	s.server.Close()
}

// shift makes room for access.log.1, and compresses the one before, as logrotate's delaycompress does.
func (s *stage) shift() {
	s.rotations++
	for n := s.rotations; n >= 2; n-- {
		os.Rename(fmt.Sprintf("%s.%d.gz", s.path, n), fmt.Sprintf("%s.%d.gz", s.path, n+1))
	}
	if info, err := os.Stat(s.path + ".1"); err == nil {
		text, err := os.ReadFile(s.path + ".1")
		s.must(err)
		var packed bytes.Buffer
		w, _ := gzip.NewWriterLevel(&packed, gzip.HuffmanOnly)
		w.Write(text)
		w.Close()
		s.must(os.WriteFile(s.path+".2.gz", packed.Bytes(), 0o644))
		s.must(os.Chtimes(s.path+".2.gz", info.ModTime(), info.ModTime()))
		s.must(os.Remove(s.path + ".1"))
	}
	s.clock = s.clock.Add(time.Second) // equal lines in two files are one event, as in an import
}

func (s *stage) rename() {
	s.shift()
	s.must(os.Rename(s.path, s.path+".1"))
}

func (s *stage) copyTruncate() {
	s.shift()
	text, err := os.ReadFile(s.path)
	s.must(err)
	s.must(os.WriteFile(s.path+".1", text, 0o644))
	s.must(os.Truncate(s.path, 0))
}

func (s *stage) check() {
	s.Helper()
	s.ledger.failIn = 0
	s.poll()
	if !maps.Equal(s.ledger.stored, s.written) {
		s.Fatalf("stored %v\nwritten %v", s.ledger.stored, s.written)
	}
}

func TestNothingIsLostOrCountedTwice(t *testing.T) {
	folder := t.TempDir()
	property.Check(t, func(t *rapid.T) {
		own, _ := os.MkdirTemp(folder, "")
		s := newStage(t, own)
		defer s.end()
		s.poll()
		s.reopen()
		for range rapid.IntRange(1, 20).Draw(t, "steps") {
			switch rapid.SampledFrom([]string{"view", "view", "view", "wait", "poll", "poll", "stop", "crash", "rename", "copy"}).Draw(t, "step") {
			case "view":
				s.view(rapid.SliceOfN(rapid.SampledFrom([]string{"/a", "/b"}), 1, 3).Draw(t, "pages")...)
			case "wait":
				s.clock = s.clock.Add(rapid.SampledFrom([]time.Duration{time.Second, time.Hour}).Draw(t, "wait"))
			case "poll":
				s.poll()
			case "stop":
				s.stop()
			case "crash":
				s.ledger.failIn = rapid.IntRange(1, 3).Draw(t, "commits")
			case "rename":
				s.rename()
				s.reopen()
			case "copy":
				s.copyTruncate()
			}
		}
		s.check()
	})
}

func TestCases(t *testing.T) {
	for name, play := range map[string]func(*stage){
		"half a line waits for its end": func(s *stage) {
			s.check()
			line := s.line("/half")
			s.write(line[:len(line)-3]) // readable as it stands
			s.poll()
			if len(s.ledger.stored) != 1 {
				s.Fatalf("stored %v", s.ledger.stored)
			}
			s.write(line[len(line)-3:])
		},
		"an equal view in the same second, after a restart": func(s *stage) {
			s.stop()
			s.view("/first")
		},
		"old workers write on after the new file has begun": func(s *stage) {
			s.rename()
			old := s.server
			defer old.Close()
			s.server = nil
			s.reopen()
			s.view("/new")
			s.check()
			old.WriteString(s.line("/late"))
		},
		"moved to another folder, with a gap before the new file": func(s *stage) {
			s.must(os.Mkdir(s.path+"-archive", 0o755))
			s.must(os.Rename(s.path, filepath.Join(s.path+"-archive", "old")))
			s.view("/late")
			s.check()
			s.reopen()
			s.view("/new")
		},
		"truncated, and longer than before by the next look": func(s *stage) {
			s.view("/unread")
			s.copyTruncate()
			s.view("/x", "/y", "/z")
		},
		"truncated under a server that does not append": func(s *stage) {
			s.copyTruncate()
			s.write(strings.Repeat("\x00", 2*site.MaxLineBytes))
			s.view("/after-the-hole")
		},
		"replaced by a longer copy of itself": func(s *stage) {
			text, _ := os.ReadFile(s.path)
			s.must(os.WriteFile(s.path+"~", append(text, s.line("/first")...), 0o644))
			s.must(os.Rename(s.path+"~", s.path))
		},
		"a restart needs the header far above": func(s *stage) {
			s.write("#Fields: date time c-ip cs-method cs-uri-stem sc-status\n")
			s.poll()
			s.stop()
			s.line("/w3c")
			s.write("2024-06-01 08:00:00 203.0.113.4 GET /w3c 200\n")
		},
		"a restart gives the store only the last moments again": func(s *stage) {
			for range 500 {
				s.clock = s.clock.Add(time.Minute)
				s.view("/a")
			}
			s.poll()
			s.stop()
			s.ledger.given = 0
			if s.poll(); s.ledger.given > 3 {
				s.Fatalf("%d events were given again", s.ledger.given)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, t.TempDir())
			defer s.end()
			s.reopen()
			s.view("/first")
			s.poll()
			play(s)
			s.check()
		})
	}
}

func TestFirstStartLeavesRotatedFilesAlone(t *testing.T) {
	s := newStage(t, t.TempDir())
	defer s.end()
	s.reopen()
	s.view("/old")
	s.rename()
	s.reopen()
	clear(s.written)
	s.view("/new")
	s.check()
}

func TestRotatedFiles(t *testing.T) {
	folder := t.TempDir()
	want := []string{"access-2025-01-31T09-30-00.000.log.gz", "access.1.log", "access.log-20250131", "access.log.1", "access.log.2.zst"}
	for _, name := range append([]string{"access.log", "access-shop.log", "access-2.log", "access.log.lock", "error.log.1"}, want...) {
		os.WriteFile(filepath.Join(folder, name), nil, 0o644)
	}
	var got []string
	for _, file := range rotatedFiles(filepath.Join(folder, "access.log")) {
		got = append(got, filepath.Base(file.path))
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLogWaitsForTheFileAndEndsWithItsContext(t *testing.T) {
	s := newStage(t, t.TempDir())
	defer s.end()
	s.ledger.committed = make(chan int, 10)
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() { ended <- Log(ctx, s.path, nil, options(), s.ledger) }()
	<-s.ledger.committed
	s.reopen()
	s.view("/a")
	for stored := 0; stored == 0; {
		select {
		case stored = <-s.ledger.committed:
		case err := <-ended:
			t.Fatalf("ended early: %v", err)
		}
	}
	cancel()
	s.must(<-ended)
}

func TestLogRefuses(t *testing.T) {
	folder := t.TempDir()
	if err := Log(t.Context(), folder, nil, options(), &ledger{}); !errors.Is(err, site.ErrInvalid) {
		t.Errorf("a folder: %v", err)
	}
	if err := Log(t.Context(), filepath.Join(folder, "log"), []byte("{"), options(), &ledger{}); !errors.Is(err, site.ErrInvalid) {
		t.Errorf("a damaged cursor: %v", err)
	}
}
