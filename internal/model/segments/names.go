package segments

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/usher/internal/model/segments/attribute"
	"example.com/usher/internal/site"
)

// nameParts are the traits that a name can be made of, strongest first.
type nameParts struct{ what, who []trait }

// spell writes a name such as "Plays and Opera (higher age)". It takes in
// further traits, and weaker ones, when a longer one is asked for.
func (n nameParts) spell(longer int) string {
	labels := func(traits []trait, most int) (list []string) {
		for i, t := range traits[:min(len(traits), most+longer)] {
			if i <= longer || t.strength >= traits[0].strength/3 {
				list = append(list, t.label)
			}
		}
		return list
	}
	what := labels(n.what, 2)
	if len(what) == 0 {
		return capitalized(cmp.Or(strings.Join(labels(n.who, 2), ", "), "general audience"))
	}
	text := what[len(what)-1]
	if len(what) > 1 {
		text = strings.Join(what[:len(what)-1], ", ") + " and " + text
	}
	if len(n.who) > 0 {
		text += " (" + strings.Join(labels(n.who, 1), ", ") + ")"
	}
	return capitalized(text)
}

// name gives each segment, largest first, the shortest name that is still free.
func name(segments []Segment, parts []nameParts) {
	if len(segments) == 1 {
		segments[0].Name = "Everyone"
		return
	}
	taken := map[string]bool{}
	for i := range segments {
		s := &segments[i]
		options := []string{parts[i].spell(0), parts[i].spell(1), parts[i].spell(2)}
		for n := 2; n <= i+1; n++ {
			options = append(options, fmt.Sprintf("%s, %s group", options[0], ordinal(n)))
		}
		s.Name = options[slices.IndexFunc(options, func(name string) bool { return !taken[name] })]
		taken[s.Name] = true
	}
}

func ordinal(n int) string {
	suffix := "th"
	if last := n % 10; last >= 1 && last <= 3 && n/10 != 1 {
		suffix = []string{"st", "nd", "rd"}[last-1]
	}
	return fmt.Sprint(n, suffix)
}

// printable reports whether text is fit for a name that anyone may see.
func printable(text string) bool {
	const longest = 40
	return text != "" && utf8.RuneCountInString(text) <= longest && !strings.ContainsFunc(text, unicode.IsControl) &&
		!attribute.IsAddress(text) && !site.HasToken(text)
}

func plain(column string) string { return strings.ReplaceAll(column, "_", " ") }

func capitalized(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}
