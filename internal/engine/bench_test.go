package engine_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/site"
)

// BenchmarkCatalogueSize asks for_you on simulated sites that differ only in their number of pages.
// Each page has a title, and the same people read 10,000 of them, spread over the whole catalogue.
func BenchmarkCatalogueSize(b *testing.B) {
	const read, shelves, people, views = 10_000, 50, 3000, 12
	for _, size := range []int{read, 100_000, 1_000_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			random := rand.New(rand.NewPCG(3, 3))
			pages, words := make([]site.Page, size), rand.NewZipf(random, 1.1, 20, 50_000)
			word := func() string {
				n := words.Uint64()
				return string([]rune{'k', rune('a' + n%26), rune('a' + n/26%26), rune('a' + n/676%26), rune('a' + n/17576), 'o', ' '})
			}
			for i := range pages {
				pages[i] = site.Page{URL: fmt.Sprint("/p/", i), Title: word() + word() + word() + word() + word()}
			}
			var events []site.Event
			profiles := make([]engine.Profile, people)
			random = rand.New(rand.NewPCG(4, 4))
			for person := range profiles {
				for step := range views {
					page := pages[(random.IntN(read/shelves)*shelves+person%shelves)*(size/read)].URL
					at := noon + site.Time(person)*site.Minute + site.Time(step)*site.Day
					events = append(events, site.Event{Time: at, Person: site.Person{User: fmt.Sprint("u", person)}, Page: page})
					profiles[person].Views = append(profiles[person].Views, engine.View{Time: at, Page: page})
				}
			}
			s := trainOn(b, pages, nil, events)
			for i := 0; b.Loop(); i++ {
				if list, err := s.Recommend(&engine.Request{List: "for_you", Time: s.Model.End}, &profiles[i%people]); err != nil || len(list.Items) == 0 {
					b.Fatal(list, err)
				}
			}
		})
	}
}
