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
		s.Name = fmt.Sprintf("%s, %s", options[0], s.ID)
		if free := slices.IndexFunc(options, func(name string) bool { return !taken[name] }); free >= 0 {
			s.Name = options[free]
		}
		taken[s.Name] = true
	}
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
