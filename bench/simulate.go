package main

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"time"

	json "github.com/go-json-experiment/json/v1"
)

const (
	topics        = 10
	wordsPerTopic = 3000
	linksPerPage  = 20
)

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 1)) }

// skewed draws from 0 to n-1 by Zipf's law, near enough.
func skewed(random *rand.Rand, n int) int { return int(math.Pow(float64(n+1), random.Float64())) - 1 }

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

func minute(n int) time.Time { return time.Date(2025, 1, 1, 0, n, 0, 0, time.UTC) }

// A simulatedSite has pages on a few topics, which mostly link within their own.
type simulatedSite struct{ pages int }

func (simulatedSite) address(page int) string {
	return fmt.Sprintf("/%s/%s.html", word(page%topics), word(page))
}

func (s simulatedSite) link(page, n int) int {
	random := seeded(page*linksPerPage + n)
	if n%5 == 4 {
		return skewed(random, s.pages)
	}
	return random.IntN(s.pages/topics)*topics + page%topics
}

func word(n int) string {
	const consonants, vowels = "bdfgklmnprtvz", "aeiou"
	var letters []byte
	for n += len(consonants) * len(vowels); n > 0; n /= len(consonants) * len(vowels) {
		letters = append(letters, consonants[n%len(consonants)], vowels[n/len(consonants)%len(vowels)])
	}
	return string(letters) + "k"
}

// text has half its words from the page's topic, and half from those that all share.
func (simulatedSite) text(page, words int) string {
	random := seeded(page + words)
	text := make([]string, words)
	for i := range text {
		text[i] = word(i%2*(1+page%topics)*wordsPerTopic + skewed(random, wordsPerTopic))
	}
	return strings.Join(text, " ")
}

func (s simulatedSite) links(page int) []string {
	links := make([]string, linksPerPage)
	for n := range links {
		links[n] = s.address(s.link(page, n))
	}
	return links
}

func (s simulatedSite) page(page int) object {
	return object{"url": s.address(page), "title": s.text(page, 4), "text": s.text(page, 150), "links": s.links(page)}
}

func (s simulatedSite) catalogue(w io.Writer) {
	for page := range s.pages {
		check(json.NewEncoder(w).Encode(s.page(page)))
	}
}

// html writes a page with a paragraph of 1 KB for each link.
func html(w io.Writer, page int, links []string) {
	var s simulatedSite
	fmt.Fprintf(w, "<!doctype html><html lang=en><head><title>%s</title></head><body><main><h1>%[1]s</h1>", s.text(page, 4))
	for i, link := range links {
		fmt.Fprintf(w, "<p>%s <em>%s</em>, <a href=%q>%s</a>.</p>\n", s.text(page+i*topics, 145), word(i), link, word(page+i))
	}
	fmt.Fprint(w, "</main></body></html>")
}

// walk gives each person three sessions of about four views, one session starting each second.
func (s simulatedSite) walk(people int, view func(at time.Time, person, page, from int)) {
	s.sessions(0, 3*people, people, view)
}

// sessions is a walk from one of its sessions up to another.
func (s simulatedSite) sessions(first, end, people int, view func(at time.Time, person, page, from int)) {
	random := seeded(s.pages + first)
	for session := first; session < end; session++ {
		at, person := minute(0).Add(time.Duration(session)*time.Second), session%people
		page, from := skewed(random, s.pages/topics)*topics+person%topics, -1
		for step := 0; step < 30 && (step == 0 || random.IntN(4) > 0); step++ {
			view(at, person, page, from)
			at, page, from = at.Add(time.Duration(5+random.IntN(40))*time.Second), s.link(page, skewed(random, linksPerPage)), page
		}
	}
}

func person(n int) string { return fmt.Sprint("p", n) }

func (s simulatedSite) clicks(column string, people int) func(io.Writer) {
	return func(w io.Writer) {
		fmt.Fprintf(w, "time,%s,page\n", column)
		s.walk(people, func(at time.Time, who, page, _ int) {
			fmt.Fprintf(w, "%s,%s,%s\n", at.Format(time.RFC3339), person(who), s.address(page))
		})
	}
}

// export has PostHog's form, with the eighty properties that its script sends with each view.
func (s simulatedSite) export(people int) func(io.Writer) {
	var unused strings.Builder
	for n := range 80 {
		fmt.Fprintf(&unused, `,"$%s_%s":%q`, word(n), word(2*n), s.text(n, 2))
	}
	return func(w io.Writer) {
		s.walk(people, func(at time.Time, who, page, _ int) {
			fmt.Fprintf(w, `{"event":"$pageview","timestamp":%q,"distinct_id":%q,"properties":{"$device_id":%[2]q,"$current_url":"https://example.com%s"%s}}`+"\n",
				at.Format(time.RFC3339), person(who), s.address(page), &unused)
		})
	}
}

// log has three images to a page, and a robot for every fifth visitor.
func (s simulatedSite) log(people int) func(io.Writer) {
	return func(w io.Writer) {
		s.walk(people, func(at time.Time, who, page, from int) {
			agent, referrer := fmt.Sprintf("Mozilla/5.0 (X11; Linux x86_64; rv:%d.0) Gecko/20100101 Firefox/%[1]d.0", 100+who%30), "-"
			if who%5 == 0 {
				agent = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"
			}
			if from >= 0 {
				referrer = "https://example.com" + s.address(from)
			}
			for _, path := range []string{s.address(page), "/logo.png", "/menu.png", "/img/" + word(page) + ".jpg"} {
				fmt.Fprintf(w, "10.%d.%d.%d - - [%s] \"GET %s HTTP/1.1\" 200 5120 %q %q\n",
					byte(who>>16), byte(who>>8), byte(who), at.Format("02/Jan/2006:15:04:05 -0700"), path, referrer, agent)
				referrer = "https://example.com" + s.address(page)
			}
		})
	}
}

// attributes are those of four kinds of people.
func attributes(user int) object {
	random, kind := seeded(user), user%4
	return object{
		"age": 20 + 13*kind + random.IntN(12), "income": 20_000 + 15_000*kind + random.IntN(20_000),
		"job": word(3*kind + random.IntN(4)), "region": word(random.IntN(8)),
	}
}

func simulatedUsers(n int) func(io.Writer) {
	return func(w io.Writer) {
		for user := range n {
			row := attributes(user)
			row["user"], row["email"], row["lists"] = person(user), person(user)+"@example.com", "all"
			check(json.NewEncoder(w).Encode(row))
		}
	}
}

// simulatedForms has each user pay a few payees fifty times.
func simulatedForms(users int) func(io.Writer) {
	return func(w io.Writer) {
		fmt.Fprintln(w, "time,user,form,payee,account,purpose,amount")
		random := seeded(users)
		for i := range 50 * users {
			payee := i%users + skewed(random, 8)
			fmt.Fprintf(w, "%s,%s,transfer,%s,AC-%d,%s,%d\n",
				minute(i).Format(time.RFC3339), person(i%users), word(payee), payee, word(payee%7), 10*(1+payee%9+skewed(random, 5)))
		}
	}
}
