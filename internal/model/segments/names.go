package segments

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/usher/internal/mining/terms"
	"example.com/usher/internal/model/segments/attribute"
	"example.com/usher/internal/site"
)

// longestLabel is in characters.
const longestLabel = 48

// nameParts are the traits that a name can be made of, strongest first.
type nameParts struct {
	what, who []trait
	buys      bool
}

// spell writes a name such as "Plays and Opera (higher age)", from so many traits of each kind.
// private says that it holds an address, which a name does only for want of any words.
// Where people are alike mainly in the page at which they come in, the shortest name says just that.
func (n nameParts) spell(what, who int) (name string, private bool) {
	things, people := labelsOf(n.what, what), strings.Join(labelsOf(n.who, who), ", ")
	switch {
	case what == 2 && people == "" && len(n.what) > 0 && n.what[0].entrance && !n.what[0].private:
		return n.what[0].label + n.what[0].noun + " arrivals", false
	case len(things) == 0 && people == "" && len(n.what) > 0 && n.buys:
		return "Buyers of " + n.what[0].label, true
	case len(things) == 0 && people == "" && len(n.what) > 0:
		return "Readers of " + n.what[0].label, true
	case len(things) == 0:
		return terms.Capitalized(strings.Join(labelsOf(n.who, who+1), ", ")), false
	}
	last := len(things) - 1
	if name = strings.Join(things, "; "); last > 0 && !strings.Contains(name, " and ") && !strings.Contains(name, ",") {
		name = strings.Join(things[:last], ", ") + " and " + things[last]
	}
	if people != "" {
		name += " (" + people + ")"
	}
	return name, false
}

// labelsOf takes up to so many labels that do not repeat each other. Of two such as "Bag" and "Jumbo bag" it
// takes the fuller, if that is half as strong. A second label that is far weaker than the first would mislead.
func labelsOf(traits []trait, most int) (labels []string) {
	var chosen []trait
	for _, t := range traits {
		if t.private || most == 2 && t.strength < traits[0].strength/4 {
			continue
		}
		like := slices.IndexFunc(chosen, func(c trait) bool {
			return sharedWords(c.label, t.label) >= min(2, len(wordsOf(c.label)), len(wordsOf(t.label)))
		})
		if like < 0 && len(chosen) < most {
			chosen = append(chosen, t)
		} else if like >= 0 && sharedWords(chosen[like].label, t.label) == len(wordsOf(chosen[like].label)) && t.strength >= chosen[like].strength/2 {
			chosen[like].label, chosen[like].noun = t.label, t.noun
		}
	}
	for _, t := range chosen {
		labels = append(labels, t.label+t.noun)
	}
	return labels
}

func sharedWords(a, b string) int {
	others := wordsOf(b)
	return len(slices.DeleteFunc(wordsOf(a), func(word string) bool { return !slices.Contains(others, word) }))
}

func wordsOf(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune(" ,;()", r) })
}

// name gives each segment the shortest name that tells it from the others. What a
// segment reads stands in its name only if no other segment reads much more of that.
func name(segments []Segment, parts []nameParts) {
	strongest := map[int32]float64{}
	for _, p := range parts {
		for _, t := range p.what {
			strongest[t.feature] = max(strongest[t.feature], t.strength)
		}
	}
	taken := map[string]bool{"": true}
	for i, p := range parts {
		s := &segments[i]
		if own := slices.DeleteFunc(slices.Clone(p.what), func(t trait) bool { return t.strength < strongest[t.feature]/2 }); len(own) > 0 {
			p.what = own
		}
		s.Name = "Segment " + s.ID
		s.PublicName = s.Name
		for _, length := range [][2]int{{2, 1}, {3, 1}, {3, 2}, {mostTraits, mostTraits}} {
			if name, private := p.spell(length[0], length[1]); !taken[sortedWords(name)] {
				if s.Name, taken[sortedWords(name)] = name, true; !private {
					s.PublicName = name
				}
				break
			}
		}
	}
}

// sortedWords is the same for "Spring and Boot" as for "Boot and Spring".
func sortedWords(name string) string {
	return strings.Join(slices.Sorted(slices.Values(wordsOf(name))), " ")
}

// shortened cuts a long title after a whole word.
func shortened(title string) string {
	if utf8.RuneCountInString(title) <= longestLabel {
		return title
	}
	start := string([]rune(title)[:longestLabel-1])
	words := strings.Fields(start[:cmp.Or(max(0, strings.LastIndex(start, " ")), len(start))])
	for len(words) > 1 && terms.IsStopWord(strings.ToLower(words[len(words)-1])) {
		words = words[:len(words)-1]
	}
	return strings.Join(words, " ") + "…"
}

// printable reports whether text is fit for a name that anyone may see.
func printable(text string) bool {
	return text != "" && utf8.RuneCountInString(text) <= longestLabel && !strings.ContainsFunc(text, unicode.IsControl) &&
		!attribute.IsAddress(text) && !site.HasToken(text)
}

func plain(column string) string { return strings.ReplaceAll(column, "_", " ") }
