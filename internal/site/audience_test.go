package site

import "testing"

func TestAnAudienceWidensOnlyOnTheOwnersWord(t *testing.T) {
	for source, want := range map[Source]int{FromBackEnd: 3, FromTable: 3, FromLog: 5, FromBrowser: 0} {
		var a Audience
		got := 0
		for person := 1; person <= 20 && got == 0; person++ {
			a.Add(source, PersonKey(person))
			a.Add(source, PersonKey(person), PersonKey(100+person)) // the same person, signed in
			a.Add(source, PersonKey(100+person))
			if a.Wide {
				got = person
			}
		}
		if got != want {
			t.Errorf("from %s it took %d people, want %d", source, got, want)
		}
	}
}
