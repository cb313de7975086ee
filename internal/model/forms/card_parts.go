package forms

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// boxNumber matches what tells the boxes of one number apart: card1, card_b, card[third].
	boxNumber = regexp.MustCompile(`^(\d+|\pL)$`)
	ordinals  = strings.Fields(`first one second two third three fourth four fifth five last`)
	// blankWords say nothing of what a field holds.
	blankWords = setOf(`field input box text txt value val data item part block group digits number num no nr payment pay form`)
)

// markCardBoxes marks the fields that make a card number between them, and reports whether any do.
func markCardBoxes(inputs []input) (found bool) {
	type box struct {
		*input
		place string
	}
	const fewestBoxes, mostBoxes = 3, 5
	sets := map[string][]box{} // by the name that they share
	for i := range inputs {
		in := &inputs[i]
		var stem []string
		var place string
		for _, word := range in.words {
			if n := slices.Index(ordinals, word); n >= 0 {
				place += string(rune('a' + n))
			} else if boxNumber.MatchString(word) {
				place += string(rune('0'+len(word))) + word // so that 10 comes after 9
			} else if !blankWords[word] {
				stem = append(stem, word)
			}
		}
		if n := len(in.plain); n == 0 || 3 <= n && n <= 7 && countDigits(in.plain) == n {
			name := strings.Join(stem, " ")
			sets[name] = append(sets[name], box{in, place})
		}
	}
	for name, boxes := range sets {
		if len(boxes) < fewestBoxes {
			continue
		}
		slices.SortFunc(boxes, func(a, b box) int { return strings.Compare(a.place+a.name, b.place+b.name) })
		about := subjectOf(name)
		for size := fewestBoxes; size <= min(len(boxes), mostBoxes); size++ {
			// Boxes that share a telling name are one number. Nameless ones may stand among other fields.
			if name != "" && about != paymentCard && size != len(boxes) {
				continue
			}
			for from := 0; from+size <= len(boxes); from++ {
				var groups []string
				for _, b := range boxes[from : from+size] {
					groups = append(groups, b.plain)
				}
				if number := strings.Join(groups, ""); about == paymentCard || passesLuhn(number) && isCard(number, groups, about, false) {
					for _, b := range boxes[from : from+size] {
						b.secret, found = true, true
					}
				}
			}
		}
	}
	return found
}

var (
	expiryWords = regexp.MustCompile(fold(`(^| )(exp|(exp(ir|date|month|year|mm|yy)|valid|gültig|gueltig|ablauf|verfall|caduc|venc|scadenza|verval|geldig)\pL*|thru|mmyy(yy)?)( |$)|有効期限|有效期|유효기간|срок`))
	monthWords  = setOf(fold(`month mon mm year yr yy yyyy monat jahr mois année mes mês año ano mese anno maand jaar`))
	otherDates  = setOf(`birth birthday dob born tax delivery travel`)
	codeWords   = setOf(`cid cvd cav security secure sec verification verify check code codigo codice kod back`)
	otherCodes  = setOf(`zip post postal area country dial phone promo coupon discount voucher product branch bank sort expense cost`)
	expiryShape = regexp.MustCompile(`^(0?[1-9]|1[0-2]) ?[/-] ?(20)?\d\d$|^20\d\d-(0[1-9]|1[0-2])$`)
)

// completesCard reports whether a field is the expiry date or the security code of a
// card. Their names are everyday ones, so it takes a card in the entry or in the name.
func (in *input) completesCard(hasCard bool) bool {
	short := in.plain != "" && len(in.plain) <= 4 && countDigits(in.plain) == len(in.plain)
	name := strings.Join(in.words, " ")
	if !hasCard && (len(in.words) < 2 || !cardWords.MatchString(name)) {
		return false
	}
	nameless := !slices.ContainsFunc(in.words, func(word string) bool { return !blankWords[word] && !boxNumber.MatchString(word) })
	return expiryWords.MatchString(name) || expiryShape.MatchString(in.plain) ||
		holdsWord(in.words, monthWords) && !holdsWord(in.words, otherDates) ||
		short && (nameless || holdsWord(in.words, codeWords) && !holdsWord(in.words, otherCodes))
}
