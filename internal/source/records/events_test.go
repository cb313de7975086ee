package records

import (
	"encoding/csv"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"example.com/usher/internal/ingest/normalize"
	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
	"example.com/usher/internal/source/accesslog/format"
	"example.com/usher/internal/source/table"
)

const (
	ten = 1741168800 * site.Second // 2025-03-05T10:00:00Z
	now = ten + 300*site.Day
)

func rules(origins ...string) *site.AddressRules {
	s := site.DefaultSettings()
	s.Site.Origins = origins
	return s.AddressRules()
}

func into[T any](all *[]T) func([]T) error {
	return func(batch []T) error {
		*all = append(*all, batch...)
		return nil
	}
}

func readEvents(text string, o table.Options) (events []site.Event, r source.Report, err error) {
	r, err = Events("in.csv", strings.NewReader(text), EventOptions{Table: o, Normalizer: normalize.FileEvents(rules(), now), Now: now}, into(&events))
	return events, r, err
}

func wantRefusal(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if !errors.Is(err, site.ErrInvalid) || !strings.Contains(err.Error(), word) {
			t.Errorf("got %v; want a refusal with %q", err, word)
		}
	}
}

func wantEqual[T any](t *testing.T, got, want T, err error) {
	t.Helper()
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v, %v\nwant %+v", got, err, want)
	}
}

const analytics = `Date;Time;Client ID;Customer ID;Event;Page URL;Referer
2025-03-05;10:00:00;007;NULL;page_view;shop.test/a/index.html?utm_source=x;https://elsewhere.test/
2025-03-05;10:00:01;007;12;;https://shop.test/find?q=Cheap+Loans;https://www.shop.test/a/
2025-03-05;10:00:02;1,2E+17;;;/b;
2025-03-05;10:00:03;007;;scroll;/b;
2025-03-05;10:00:04;007;;view;;
2031-03-05;10:00:05;007;;view;/b;
`

func TestEvents(t *testing.T) {
	got, report, err := readEvents(analytics, table.Options{})
	wantEqual(t, got, []site.Event{
		{Time: ten, Source: site.FromTable, Person: site.Person{Visitor: "007"}, Page: "/a/"},
		{Time: ten + site.Second, Type: site.Query, Source: site.FromTable, Person: site.Person{Visitor: "007", User: "12"}, Page: "/find", Referrer: "/a/", Name: "cheap loans"},
	}, err)
	if report.Lines != 6 || report.Skipped[source.Unreadable] != 3 || report.Skipped[`event "scroll"`] != 1 {
		t.Fatalf("got %+v", report)
	}
	for i, why := range []string{"rounded", "needs a page", "ahead"} {
		if bad := report.Unreadable[i]; bad.Number != []int{4, 6, 7}[i] || !strings.Contains(bad.Why, why) || !strings.Contains(bad.Text, ";10:00:0") {
			t.Errorf("got %+v; want %q", bad, why)
		}
	}
}

func TestExportReadsBack(t *testing.T) {
	want := []site.Event{
		{Page: "/a?id=3", Referrer: "/caff%C3%A8", Person: site.Person{Visitor: "=1+1", User: "'@x"}},
		{Page: "/b"},
		{Type: site.Query, Name: `-"a", b`, Person: site.Person{User: "+39"}},
		{Type: site.Goal, Name: "@signup", Page: "/thanks"},
		{Type: site.Impression, Name: "side", Page: "https://news.test/story?x=1"},
		{Type: site.Click, Name: "side", Page: "/b"},
		{Type: site.Mark, Person: site.Person{Visitor: "log-1"}},
	}
	rows := [][]string{strings.Split("time,visitor,user,type,page,referrer,query,goal,slot", ",")}
	for i := range want {
		e := &want[i]
		e.Time, e.Source = ten+site.Time(i), site.FromTable
		row := []string{e.Time.String(), e.Visitor, e.User, e.Type.String(), e.Page, e.Referrer, "", "", ""}
		if e.Name != "" {
			row[map[site.EventType]int{site.Query: 6, site.Goal: 7, site.Impression: 8, site.Click: 8}[e.Type]] = e.Name
		}
		for j := range row {
			row[j] = table.SafeCell(row[j])
		}
		rows = append(rows, row)
	}
	var text strings.Builder
	csv.NewWriter(&text).WriteAll(rows)
	got, _, err := readEvents(text.String(), table.Options{})
	wantEqual(t, got, want, err)
}

func TestALaterDateSettlesTheEarlierOnes(t *testing.T) {
	const start = "time,visitor,page\n05/03/2025 10:00,a,/1\n06/06/2025,a,/2\n"
	for _, c := range []struct {
		more, order string
		first       site.Time
	}{{"13/06/2025,a,/3", "", ten}, {"06/13/2025,a,/3", "", ten + 59*site.Day}, {"07/06/2025,a,/3", "dmy", ten}} {
		got, _, err := readEvents(start+c.more, table.Options{DateOrder: c.order})
		if err != nil || len(got) != 3 || got[0].Time != c.first || got[1].Page != "/2" || got[2].Page != "/3" {
			t.Errorf("%q: got %+v, %v", c.more, got, err)
		}
	}
	for _, more := range []string{"", "13/06/2025,a,/3\n06/13/2025,a,/4"} {
		got, _, err := readEvents(start+more, table.Options{})
		wantRefusal(t, err, "in.csv: line", "--date-order dmy")
		wantEqual(t, got, nil, nil)
	}
}

func TestNothingReadable(t *testing.T) {
	_, _, err := readEvents("time,visitor,page\nnoon,a,/b\n", table.Options{})
	wantRefusal(t, err, `Line 2, "noon,a,/b"`, "2025-03-05T10:00:00Z")
	_, _, err = readEvents("time,who,page\n2025-03-05,a,/b\n", table.Options{})
	wantRefusal(t, err, "in.csv", `"time,who,page"`, "no column for visitor or user")
}

func TestSeveralHostsAreNoticed(t *testing.T) {
	_, report, _ := readEvents("time,user,url\n2025-03-05,a,https://a.test/\n2025-03-05,a,https://b.test/\n", table.Options{})
	if len(report.Notices) != 1 || !strings.Contains(report.Notices[0], "b.test") {
		t.Errorf("got %q", report.Notices)
	}
}

func TestLooksLikeEvents(t *testing.T) {
	for head, want := range map[string]bool{
		analytics[:80]: true, "PK\x03\x04": true, "time,who,page\n": true, "Caf\xe9\ntime,user,page\n": true,
		`{"time":1741168800,"page":"/a"}` + "\n" + `{"time":1741168800,"user":"u","page":"/a","ip":"192.0.2.1"}` + "\n" + `{"ti`: true,
		`[{"ts":1741168800,"userId":"u","url":"/a"},{"ts":17`:                                                                    true,
		"": false,
		`192.0.2.1 - ann [01/Jun/2025:08:00:00 +0000] "GET /a HTTP/1.1" 200 5 "-" "Mozilla/5.0 (X11; Linux; like, Gecko)"`: false,
		"#Fields: date time cs-uri-stem c-ip\n2025-06-01\t08:00:00\t/a\t192.0.2.1\n":                                       false,
		`{"time":"2025-06-01T08:00:00Z","user":"ann","path":"/a","remote_addr":"192.0.2.1","status":200}`:                  false,
		`{"time":"2025-06-01T08:00:00Z","uri":"/a","remote_addr":"192.0.2.1"}`:                                             false,
		`{"log":"a line","stream":"stdout","time":"2025-06-01T08:00:00Z"}`:                                                 false,
	} {
		if got := LooksLikeEvents([]byte(head)); got != want {
			t.Errorf("%q: got %v", head, got)
		}
	}
}

func FuzzRecords(f *testing.F) {
	for _, text := range []string{analytics, registrations, transfers, catalogue, "time,ip,request,status\n2025-03-05,::1,GET / HTTP/1.1,200\n"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		check := func(emitted int, r source.Report, err error) {
			skipped := 0
			for _, lines := range r.Skipped {
				skipped += lines
			}
			if err == nil && (r.Events != emitted || r.Lines != emitted+skipped) {
				t.Errorf("%d emitted, with the report %+v", emitted, r)
			}
		}
		LooksLikeEvents([]byte(text))
		LooksLikeRequests([]byte(text))
		Misplaced([]byte(text))
		var requests []format.Request
		r, err := Requests("in.csv", strings.NewReader(text), table.Options{}, now, into(&requests))
		check(len(requests), r, err)
		events, r, err := readEvents(text, table.Options{})
		check(len(events), r, err)
		users, r, err := readUsers(text, table.Options{})
		check(len(users), r, err)
		entries, r, err := readForms(text)
		check(len(entries), r, err)
		pages, r, err := readPages(text, rules())
		check(len(pages), r, err)
	})
}

func BenchmarkEvents(b *testing.B) {
	const rows = 500_000
	var text strings.Builder
	text.WriteString("time,visitor,page\n")
	for i := range rows {
		fmt.Fprintf(&text, "%s,v%d,/page/%d\n", ten+site.Time(i)*site.Second, i*7919%50_000, i%2000)
	}
	for b.Loop() {
		r, err := Events("", strings.NewReader(text.String()), EventOptions{Normalizer: normalize.FileEvents(rules(), now), Now: now}, func([]site.Event) error { return nil })
		if err != nil || r.Events != rows {
			b.Fatal(r, err)
		}
	}
	b.ReportMetric(float64(rows*b.N)/b.Elapsed().Seconds(), "rows/s")
}
