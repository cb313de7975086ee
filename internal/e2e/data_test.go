//go:build unix

package e2e

import (
	"encoding/csv"
	"fmt"
	"strings"
	"time"

	"example.com/usher/client"
)

const sitePages = 12

func page(n int) string {
	if n %= sitePages; n > 0 {
		return fmt.Sprint("/guide/", n)
	}
	return "/"
}

// view is the nth of an endless simulated history, in visits of four pages. No two have the same time.
func view(n int) client.Event {
	visit, step := n/4, n%4
	return client.Event{
		ID: fmt.Sprint("e", n), Visitor: fmt.Sprint("v", visit), Page: page(step * (1 + visit%5)),
		Time: time.Date(2025, 3, 1, 0, 0, 20*n, 0, time.UTC),
	}
}

func views(from, to int) (events []client.Event) {
	for n := from; n < to; n++ {
		events = append(events, view(n))
	}
	return events
}

// table writes a header and n rows.
func table(header string, n int, row func(i int) string) string {
	lines := []string{header}
	for i := range n {
		lines = append(lines, row(i))
	}
	return strings.Join(lines, "\n") + "\n"
}

func eventTable(events []client.Event) string {
	return table("time,visitor,user,page", len(events), func(i int) string {
		e := events[i]
		return strings.Join([]string{e.Time.Format(time.RFC3339), e.Visitor, e.User, e.Page}, ",")
	})
}

func pageTable() string {
	return table("url,title,text", sitePages, func(i int) string {
		topic := []string{"Savings", "Loans", "Cards"}[i%3]
		return fmt.Sprintf("%s,%s %d,About %s and chapter%d", page(i), topic, i, topic, i)
	})
}

func userTable(users int) string {
	return table("user,email,town,age", users, func(i int) string {
		return fmt.Sprintf("u%d,u%[1]d@example.com,%s,%d", i, []string{"Bari", "Turin"}[i%2], 20+i%2*30+i%7)
	})
}

func formTable(entries int) string {
	return table("time,user,form,payee", entries, func(i int) string {
		return fmt.Sprintf("%s,u%d,transfer,Payee %d", view(i).Time.Format(time.RFC3339), i/5, i/5)
	})
}

func logLine(address string, at time.Time, page string) string {
	const agent = "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"
	return fmt.Sprintf("%s - - [%s] \"GET %s HTTP/1.1\" 200 512 \"-\" %q\n", address, at.Format("02/Jan/2006:15:04:05 -0700"), page, agent)
}

// smallSite writes the files of a site with every kind of data, and returns the arguments that import them.
func (u usher) smallSite() []string {
	return []string{
		u.write("site.csv", eventTable(views(0, smallSiteViews))), "--pages", u.write("pages.csv", pageTable()),
		"--users", u.write("users.csv", userTable(20)), "--forms", u.write("forms.csv", formTable(20)),
	}
}

const smallSiteViews = 200

// learnSmallSite leaves the database with model 1, and returns a secret key.
func (u usher) learnSmallSite() (key string) {
	u.t.Helper()
	u.run(append([]string{"learn"}, u.smallSite()...)...)
	return u.newKey("secret")
}

// exported returns the rows of `usher export events`, without the header.
func (u usher) exported() [][]string {
	u.t.Helper()
	return must(csv.NewReader(strings.NewReader(u.run("export", "events"))).ReadAll())[1:]
}

// copies counts how often each view is stored, by its number.
func (u usher) copies() map[int]int {
	u.t.Helper()
	copies := map[int]int{}
	for _, row := range u.exported() {
		n := int(must(time.Parse(time.RFC3339, row[0])).Sub(view(0).Time) / (20 * time.Second))
		if want := view(n); row[1] != want.Visitor || row[4] != want.Page {
			u.t.Fatalf("view %d was sent as %+v, and is stored as %q", n, want, row)
		}
		copies[n]++
	}
	return copies
}

// holdsExactly checks that the store has the first views once each, and no other event.
func (u usher) holdsExactly(views int) {
	u.t.Helper()
	copies := u.copies()
	for n := range views {
		if copies[n] != 1 {
			u.t.Fatalf("view %d of %d is stored %d times", n, views, copies[n])
		}
	}
	equal(u.t, "views stored", len(copies), views)
}
