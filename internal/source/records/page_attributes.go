package records

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source/jsontree"
	"example.com/usher/internal/source/table"
)

// A pageRow is a page whose attributes wait for their types, which only the whole table tells.
type pageRow struct {
	site.Page
	cells []attributeCell
}

type attributeCell struct {
	name, text string
	stated     site.ValueType // by JSON; a table's cell has none
}

// shopNames are what Google Merchant and shops' exports call the attributes with a plain meaning.
var shopNames = map[string]string{
	"price": site.Price, "currency": site.Currency, "brand": site.Brand, "paywalled": site.Paywalled,
	"available": site.Available, "availability": site.Available, "instock": site.Available, "stockstatus": site.Available,
	"expires": site.Expires, "expirationdate": site.Expires, "expiresat": site.Expires,
}

// attributeNames remembers the attribute that each header stands for.
type attributeNames map[string]string

var plainHeader = regexp.MustCompile(`^[a-z][\w.]*$`)

// of turns "Weight (kg)" into weight_kg, which a filter can name.
func (names attributeNames) of(header string) string {
	name, known := names[header]
	if known {
		return name
	}
	if name = shopNames[table.Key(header)]; name == "" && plainHeader.MatchString(header) {
		name = strings.Clone(header)
	} else if name == "" {
		name = strings.Join(strings.FieldsFunc(strings.ToLower(header), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M, unicode.N) }), "_")
	}
	names[strings.Clone(header)] = name
	return name
}

// cells lists a row's attributes: those of an object, as the API has them, and then its unknown columns.
func (names attributeNames) cells(row *table.Row) (cells []attributeCell) {
	var object jsontree.Tree
	if text := row.Cell(pageAttributes); strings.HasPrefix(text, "{") {
		object = new(jsontree.Parser).Row(text, nil)
	}
	if object != nil {
		for member := range object.Children() {
			cells = append(cells, attributeCell{member[0].Name, member[0].Text, statedType(&member[0])})
		}
	} else if text := filled(row, pageAttributes); text != "" {
		cells = append(cells, attributeCell{name: "attributes", text: text})
	}
	for header, text := range row.Others() {
		if name := names.of(header); name != "" && !isNull(text) {
			cells = append(cells, attributeCell{name: name, text: text})
		} else if name != "" {
			cells = append(cells, attributeCell{name: name})
		}
	}
	return cells
}

var isoDate = regexp.MustCompile(`^\d{4}-\d\d-\d\d($|T\d\d:\d\d)`)

func statedType(value *jsontree.Value) site.ValueType {
	switch {
	case value.Kind == '0':
		return site.NumberType
	case value.Kind == 't' || value.Kind == 'f':
		return site.BoolType
	case value.Kind == '[':
		return site.ListType
	case isoDate.MatchString(value.Text):
		return site.TimeType
	}
	return site.TextType
}

var (
	// These are no amounts, even where they are all digits.
	codeName   = regexp.MustCompile(`(?i)(^|[_.])(id|sku|gtin|mpn|isbn|ean|upc|asin|barcode|code|zip|postcode|phone|size|model|version)$`)
	codeDigits = regexp.MustCompile(`^(0\d+|\d{16,})$`)
	listName   = regexp.MustCompile(`(?i)^(tags|keywords|topics|authors|genres|colou?rs|sizes)$`)
)

// An attributeColumn is the distinct cells of one attribute, with how many rows have each.
type attributeColumn map[attributeCell]int

// infer gives a column the type of at least half of its cells, and otherwise makes it text.
func (c attributeColumn) infer(name string, dates *table.Dates) site.ValueType {
	var votes [site.ListType + 1]int
	all, isCode := 0, codeName.MatchString(name)
	for cell := range c {
		isCode = isCode || codeDigits.MatchString(cell.text)
	}
	for cell, rows := range c {
		guess := cell.stated
		if guess == site.NoValue {
			guess = guessType(cell, isCode, dates)
		}
		votes[guess] += rows
		all += rows
	}
	for _, t := range []site.ValueType{site.NumberType, site.BoolType, site.TimeType} {
		if 2*votes[t] >= all {
			return t
		}
	}
	if votes[site.ListType] > 0 {
		return site.ListType
	}
	return site.TextType
}

func guessType(cell attributeCell, isCode bool, dates *table.Dates) site.ValueType {
	const longestScalar = 64
	text := cell.text
	switch {
	case listName.MatchString(cell.name) || strings.Contains(text, "|") || text[0] == '[' && text[len(text)-1] == ']':
		return site.ListType
	case isCode || len(text) > longestScalar:
		return site.TextType
	case slices.Contains(strings.Fields("true false yes no"), strings.ToLower(text)):
		return site.BoolType
	}
	if _, err := dates.Written(text); err != table.ErrNoDate {
		return site.TimeType
	}
	if n, _ := readNumber(currencyCode.ReplaceAllString(text, "")); n != (number{}) {
		return site.NumberType
	}
	return site.TextType
}

// typeAttributes gives each row its attributes. One that the site has keeps its type, and the types
// of others are added. A cell that does not fit stays as it is, for the caller to refuse by name.
func typeAttributes(f *file[pageRow], rows []pageRow, o table.Options, types site.AttributeTypes) {
	columns := map[string]attributeColumn{}
	for i := range rows {
		for _, cell := range rows[i].cells {
			if columns[cell.name] == nil {
				columns[cell.name] = attributeColumn{}
			}
			if cell.text != "" {
				columns[cell.name][cell]++
			}
		}
	}
	values := map[attributeCell]site.Value{}
	for _, name := range slices.Sorted(maps.Keys(columns)) {
		column := columns[name]
		if len(column) == 0 {
			continue
		}
		dates, _ := table.NewDates(o, site.Now()) // the options have been used already
		reader, as := valueReader{amounts{separator: f.Separator}, dates}, types[name]
		if as == site.NoValue {
			as = column.infer(name, dates)
			_ = types.Admit(site.Attribute{Name: name, Value: site.Value{Type: as}}) // past a limit, each value is refused later
		}
		for cell := range column { // the first pass settles the decimal mark, and the order of day and month
			reader.read(cell.text, as)
		}
		reader.amounts.guessed = 0
		for cell := range column {
			values[cell] = reader.readCell(cell, as)
		}
		if notice := reader.amounts.notice(); notice != "" {
			f.report.Notice("column %q: %s", name, notice)
		}
		if as == site.TimeType && slices.ContainsFunc(slices.Collect(maps.Keys(column)), reader.isAmbiguous) {
			f.report.Notice("column %q: %v", name, table.ErrAmbiguous)
		}
	}
	for i := range rows {
		rows[i].setAttributes(values)
	}
}

func (r *valueReader) readCell(cell attributeCell, as site.ValueType) site.Value {
	if cell.stated != site.NoValue && cell.stated != site.TextType && cell.stated != site.TimeType {
		as = cell.stated // a number in JSON is meant as one
	}
	if v := r.read(cell.text, as); v.Type != site.NoValue {
		return v
	}
	return site.TextValue(cell.text)
}

func (r *valueReader) isAmbiguous(cell attributeCell) bool {
	_, err := r.dates.Time(cell.text)
	return err == table.ErrAmbiguous
}

// setAttributes also takes the currency out of a price.
func (row *pageRow) setAttributes(values map[attributeCell]site.Value) {
	if len(row.cells) == 0 {
		return
	}
	attributes, currency := make([]site.Attribute, len(row.cells), len(row.cells)+1), ""
	for i, cell := range row.cells {
		if attributes[i] = (site.Attribute{Name: cell.name, Value: values[cell]}); cell.name == site.Price && attributes[i].Type == site.NumberType {
			currency = currencyOf(cell.text)
		}
	}
	if currency != "" {
		attributes = append(attributes, site.Attribute{Name: site.Currency, Value: site.TextValue(currency)})
	}
	row.Attributes, row.cells = site.Sorted(attributes), nil
}
