package secret

import (
	"regexp"
	"slices"
	"strings"

	"example.com/usher/internal/fieldname"
)

var (
	// boxNumber matches what tells the boxes of one number apart: card1, card_b, card[third].
	boxNumber = regexp.MustCompile(`^(\d+|\pL)$`)
	ordinals  = strings.Fields(`first one second two third three fourth four fifth five last`)
	// blankWords say nothing of what a field holds.
	blankWords = fieldname.Set(`field input box text txt value val data item part block group digits number num no nr payment pay form`)
)

// A box is a field that holds a few digits, or nothing.
type box struct {
	*input
	stem  string // the part of its name that the other boxes of a number share
	order string // the rest, which sorts them
}

func newBox(in *input) box {
	b := box{input: in}
	for _, word := range in.words {
		if n := slices.Index(ordinals, word); n >= 0 {
			b.order += string(rune('a' + n))
		} else if boxNumber.MatchString(word) {
			b.order += string(rune('0'+len(word))) + word // so that 10 comes after 9
		} else if !blankWords[word] {
			b.stem += word + " "
		}
	}
	return b
}

const fewestBoxes, mostBoxes = 3, 5

// markCardBoxes marks the fields that make a card number between them, and reports whether any do.
func markCardBoxes(inputs []input) (found bool) {
	var boxes []*input
	for i := range inputs {
		if n := len(inputs[i].plain); n == 0 || 3 <= n && n <= 7 && fieldname.CountDigits(inputs[i].plain) == n {
			boxes = append(boxes, &inputs[i])
		}
	}
	if len(boxes) < fewestBoxes {
		return false
	}
	mark := func(boxes []box, isCard func(number string, groups []string) bool) {
		var groups []string
		for _, b := range boxes {
			groups = append(groups, b.plain)
		}
		if isCard(strings.Join(groups, ""), groups) {
			for _, b := range boxes {
				b.secret, found = true, true
			}
		}
	}
	byStem := map[string][]box{}
	var quarters []box
	for _, in := range boxes {
		b := newBox(in)
		byStem[b.stem] = append(byStem[b.stem], b)
		if len(b.plain) == 4 && subjectOf(b.stem) != otherNumber && !fieldname.HoldsWord(b.words, fieldname.Quantities) && !fieldname.HoldsWord(b.words, monthWords) && !fieldname.HoldsWord(b.words, otherCodes) {
			quarters = append(quarters, b)
		}
	}
	for stem, set := range byStem {
		slices.SortFunc(set, func(a, b box) int { return strings.Compare(a.order+a.name, b.order+b.name) })
		about := subjectOf(stem)
		for size := fewestBoxes; size <= min(len(set), mostBoxes); size++ {
			for from := 0; from+size <= len(set); from++ {
				mark(set[from:from+size], func(number string, groups []string) bool {
					if size == len(set) {
						return about == paymentCard || passesLuhn(number) && isCard(number, groups, about, false)
					}
					return about == paymentCard || about == anything && passesLuhn(number) && majorCard.MatchString(number)
				})
			}
		}
	}
	// Four groups of four pass Luhn's check in any order, so their names need not show it.
	if len(quarters) == 4 {
		mark(quarters, func(_ string, groups []string) bool {
			slices.Sort(groups)
			slices.Reverse(groups) // no card starts with 0
			return passesLuhn(strings.Join(groups, ""))
		})
	}
	return found
}

var (
	expiryWords = regexp.MustCompile(fieldname.Fold(`(^| )(exp|(exp(ir|date|month|year|mm|yy)|valid|gültig|gueltig|ablauf|verfall|caduc|venc|scadenza|verval|geldig)\pL*|thru|mmyy(yy)?)( |$)|有効期限|有效期|유효기간|срок`))
	monthWords  = fieldname.Set(fieldname.Fold(`month mon mm year yr yy yyyy monat jahr mois année mes mês año ano mese anno maand jaar`))
	otherDates  = fieldname.Set(`birth birthday dob born tax delivery travel`)
	codeWords   = fieldname.Set(`cid cvd cav security secure sec verification verify check code codigo codice kod back`)
	otherCodes  = fieldname.Set(`zip post postal area country dial phone promo coupon discount voucher product branch bank sort expense cost`)
	expiryShape = regexp.MustCompile(`^(0?[1-9]|1[0-2]) ?[/-] ?(20)?\d\d$|^20\d\d-(0[1-9]|1[0-2])$`)
)

// completesCard reports whether a field is the expiry date or the security code of a
// card. Their names are everyday ones, so it takes a card in the entry or in the name.
func (in *input) completesCard(hasCard bool) bool {
	short := in.plain != "" && len(in.plain) <= 4 && fieldname.CountDigits(in.plain) == len(in.plain)
	name := strings.Join(in.words, " ")
	if !hasCard && (len(in.words) < 2 || !cardWords.MatchString(name)) {
		return false
	}
	return expiryWords.MatchString(name) || expiryShape.MatchString(in.plain) ||
		fieldname.HoldsWord(in.words, monthWords) && !fieldname.HoldsWord(in.words, otherDates) ||
		short && (newBox(in).stem == "" || fieldname.HoldsWord(in.words, codeWords) && !fieldname.HoldsWord(in.words, otherCodes))
}
