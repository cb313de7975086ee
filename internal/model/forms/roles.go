package forms

import (
	"regexp"
	"slices"
	"strings"

	"example.com/usher/internal/fieldname"
)

// A role is the part that a field plays in its form, which decides what else it identifies.
type role uint8

const (
	freeText   role = iota // nothing is known of it, so it may well name someone
	party                  // who is paid or sent to
	label                  // another name: a bank, a product
	identifier             // an account number, a phone number, a mail address
	quantity               // an amount or a date
	remark                 // a reference or a note
)

var (
	partyWords = fieldname.Set(fieldname.Fold(`payee recipient beneficiary biller creditor receiver merchant supplier vendor to
		empfänger empfaenger zahlungsempfänger begünstigter bénéficiaire destinataire beneficiario destinatario favorecido begunstigde ontvanger odbiorca получатель`))
	labelWords = fieldname.Set(`name firstname lastname surname fullname holder company bank bic swift product item article service plan nom nombre nome naam`)

	accountStems = strings.Fields(`iban account acct konto compte cuenta conto rekening`)
	numberWords  = fieldname.Set(`acc number num no nr nummer numero id sku phone tel mobile email mail`)
	remarkWords  = fieldname.Set(fieldname.Fold(`reference ref memo note notes message comment comments remark remarks description purpose reason instructions subject narrative remittance
		verwendungszweck referenz betreff bemerkung nachricht libellé motif référence concepto referencia causale descrição omschrijving mededeling tytuł назначение 備考 备注`))

	// A field with one of these is on the user's own side, as is the account to pay from.
	ownWords = regexp.MustCompile(fieldname.Fold(`(^| )((from|source|debit|absender|auftraggeber)\pL*|src|debtor|payer|sender|funding|own|my|your|von|origen|origem|émetteur)( |$)`))

	// A bare whole number is not among these, since it may be a payee's id in a list.
	quantityShape = regexp.MustCompile(`^\p{Sc}? ?-?([\d,.' ]+[.,]\d\d?|\d{1,3}([,']\d{3})+) ?\p{Sc}?$|^\p{Sc} ?\d+$|^\d+ ?\p{Sc}$|` +
		`^\d{4}-\d\d-\d\d(T[\d:]+)?$|^\d\d?[./-]\d\d?[./-]\d{4}$|^\d\d?/\d\d?/\d\d$|^\d\d?:\d\d$`)
)

// A kind is what a field's name and values show of it.
type kind struct {
	role   role
	own    bool // it is on the user's own side
	strict bool // its values are identifiers, which never pass to another party
}

// kindOf goes by a field's name, and by the shape of a few of its values.
func kindOf(field string, texts []string) kind {
	const sample = 8
	texts = texts[:min(len(texts), sample)]
	words := fieldname.Words(field)
	name := strings.Join(words, " ")
	k := kind{own: ownWords.MatchString(name)}
	hasDigits := slices.ContainsFunc(texts, func(text string) bool { return fieldname.CountDigits(text) > 0 })
	isAccount := fieldname.ContainsAny(name, accountStems) && !strings.Contains(name, "discount") && (hasDigits || len(texts) == 0)
	isNumber := fieldname.HoldsWord(words, numberWords) && hasDigits
	k.strict = isAccount || isNumber || slices.ContainsFunc(texts, looksLikeIdentifier)
	switch {
	case fieldname.HoldsWord(words, fieldname.Quantities):
		k.role, k.strict = quantity, false
	case fieldname.HoldsWord(words, remarkWords) && !isAccount:
		k.role = remark
	case k.strict:
		k.role = identifier
	case hasDigits && !slices.ContainsFunc(texts, func(text string) bool { return !quantityShape.MatchString(text) }):
		k.role = quantity
	case fieldname.HoldsWord(words, partyWords) && !k.own:
		k.role = party
	case fieldname.HoldsWord(words, labelWords):
		k.role = label
	}
	return k
}

func looksLikeIdentifier(text string) bool {
	digits := fieldname.CountDigits(text)
	return strings.Contains(text, "@") && !strings.Contains(text, " ") || digits >= 6 && 3*digits > len(text) && !quantityShape.MatchString(text)
}

// names reports whether a field may say who or what an entry is about.
func (k kind) names() bool { return k.role != quantity && k.role != remark && !k.own }

// A dependence is the evidence that one field's value determines another's. Each
// row is a trial against the last earlier row that has the same value in the first field.
type dependence struct {
	ratio
	varies bool // the second field has had several values, so the agreement is no accident
}

func dependenceOf(on, c *column) (d dependence) {
	last := make([]valueID, len(on.texts))
	first := empty
	for row := max(len(c.cells)-runLength, 0); row < len(c.cells); row++ {
		key, id := on.cells[row], c.cells[row]
		if key == empty || id == empty {
			continue
		}
		if last[key] != empty {
			d.add(1, last[key] == id)
		}
		if last[key] = id; first == empty {
			first = id
		}
		d.varies = d.varies || id != first
	}
	return d
}

// holds reports whether nothing speaks against the dependence.
func (d dependence) holds() bool { return d.hits == d.trials }

// oneToOne reports whether two fields have been seen to change together, and only together.
func oneToOne(a, b *column) bool {
	const fewestRepeats = 2
	there := dependenceOf(a, b)
	return there.holds() && there.varies && there.trials >= fewestRepeats && dependenceOf(b, a).holds()
}

// learnRoles reads from one user's history what the names of the fields do not tell.
// Once one text is seen to go one to one with the account, a text that has
// changed while the account stayed, and mostly goes its own way, is a remark.
// It returns its verdicts: for each text that it could judge, whether that is a remark.
func (l ledger) learnRoles() map[string]bool {
	at := slices.IndexFunc(l.columns, func(c column) bool { return c.role == identifier && !c.own })
	if at < 0 {
		return nil
	}
	account, verdicts, named := &l.columns[at], map[string]bool{}, false
	for i := range l.columns {
		if c := &l.columns[i]; c.names() && c.role != identifier {
			steady := dependenceOf(account, c)
			named = named || oneToOne(c, account)
			if c.role == freeText && steady.trials > 0 {
				verdicts[c.field] = !steady.holds() && min(steady.toward(1), dependenceOf(c, account).toward(1)) <= 0.5
			}
		}
	}
	if !named {
		return nil
	}
	return verdicts
}

// assignRoles adds to the columns' kinds what this user's history shows, or else the whole site's.
func (l ledger) assignRoles(m *Model, form string) {
	verdicts := l.learnRoles()
	for i := range l.columns {
		c := &l.columns[i]
		if known, _ := m.field(form, c.field); c.role == freeText && (verdicts[c.field] || known.Remark) {
			c.role = remark
		}
		c.explained = slices.ContainsFunc(l.columns, func(p column) bool { return p.role == party && dependenceOf(&p, c).holds() })
	}
}
