package site

import "testing"

func TestViewersWidenOnlyOnTheOwnersWord(t *testing.T) {
	for source, want := range map[Source]int{FromBackEnd: 3, FromTable: 3, FromLog: 5, FromBrowser: 0} {
		var v Viewers
		got := 0
		for person := 1; person <= 20 && got == 0; person++ {
			v.Add(source, PersonKey(person))
			v.Add(source, PersonKey(person), PersonKey(100+person)) // the same person, signed in
			v.Add(source, PersonKey(100+person))
			if v.Wide {
				got = person
			}
		}
		if got != want {
			t.Errorf("from %s it took %d people, want %d", source, got, want)
		}
	}
}
