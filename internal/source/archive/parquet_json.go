package archive

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"example.com/usher/internal/source/jsontree"
)

// An assembler writes a row's values as one JSON object, by their repetition and definition
// levels (Melnik and others, Dremel, 2010). The library's own way is by reflection, which is
// several times slower and leaves times and decimals as bare integers.
type assembler struct {
	root      *field
	selection *jsontree.Selection // or nil
	draft
}

// A field is a node of the file's schema.
type field struct {
	key                    []byte // its name as JSON, with the colon
	fields                 []*field
	logical                format.LogicalTypeValue
	repeated               bool
	wrapper                bool    // one of the levels by which a list or a map holds its items
	pairs                  bool    // a map's keys and values
	mayBeJSON              bool    // a text that a mapping may look into
	label                  *column // of {"key": "a", "value": ...}, as BigQuery writes a map's items
	definition, repetition int
	columns                []*column // that are read
}

func newAssembler(root *parquet.Column, s *jsontree.Selection) *assembler {
	a := &assembler{selection: s}
	a.root = a.newField(root, &field{})
	return a
}

func (a *assembler) newField(c *parquet.Column, parent *field) *field {
	f := &field{definition: parent.definition, repetition: parent.repetition}
	f.key = append(appendString(nil, []byte(c.Name())), ':')
	if c.Depth() > 0 && !c.Required() {
		f.definition++
		if f.repeated = c.Repeated(); f.repeated {
			f.repetition++
		}
	}
	if logical := c.Type().LogicalType(); logical != nil {
		f.logical = logical.Value
	}
	switch f.logical.(type) {
	case *format.ListType, *format.MapType:
		f.wrapper = len(c.Columns()) == 1
	}
	switch parent.logical.(type) {
	case *format.ListType:
		f.wrapper = len(c.Columns()) == 1
	case *format.MapType:
		f.pairs = len(c.Columns()) == 2
	}
	if c.Leaf() {
		f.columns = []*column{{index: c.Index()}}
		isKey := parent.pairs && len(parent.fields) == 0
		_, isDecimal := f.logical.(*format.DecimalType)
		f.mayBeJSON = a.selection != nil && c.Type().Kind() == parquet.ByteArray && !isKey && !isDecimal
	}
	for _, member := range c.Columns() {
		if !f.wrapper && !f.pairs && !a.selects(member) {
			continue
		}
		if child := a.newField(member, f); len(child.columns) > 0 {
			f.fields, f.columns = append(f.fields, child), append(f.columns, child.columns...)
		} else if f.pairs {
			f.columns = nil // keys are of no use without their values
			break
		}
	}
	isPair := len(c.Columns()) == 2 && c.Columns()[0].Name() == "key" && c.Columns()[0].Leaf() && c.Columns()[1].Name() == "value"
	switch {
	case a.selection == nil || len(f.columns) == 0:
	case f.wrapper && !f.fields[0].repeated:
		f.label = f.fields[0].label
	case isPair && a.selects(c.Columns()[0]) && c.Columns()[0].Type().Kind() == parquet.ByteArray:
		f.label = f.columns[0]
	}
	return f
}

func (a *assembler) selects(c *parquet.Column) bool {
	switch {
	case a.selection == nil:
		return true
	case c.Depth() == 1:
		return a.selection.Column(c.Name())
	}
	return jsontree.Has(a.selection, c.Name())
}

// skipNull steps over a field that has no value.
func (a *assembler) skipNull(f *field) bool {
	if f.columns[0].peek().DefinitionLevel() >= f.definition {
		return false
	}
	for _, c := range f.columns {
		c.take()
	}
	return true
}

func (a *assembler) appendField(f *field) {
	brackets := "[]"
	switch {
	case a.skipNull(f):
		a.text = append(a.text, "null"...)
		return
	case !f.repeated:
		a.appendOne(f)
		return
	case f.pairs:
		brackets = "{}"
	}
	a.text = append(a.text, brackets[0])
	for start, more := len(a.text), true; more; more = f.columns[0].more() && f.columns[0].peek().RepetitionLevel() == f.repetition {
		if f.label != nil && !jsontree.Has(a.selection, f.label.peek().ByteArray()) {
			f.skipItem()
			continue
		}
		if len(a.text) > start {
			a.text = append(a.text, ',')
		}
		a.appendOne(f)
	}
	a.text = append(a.text, brackets[1])
}

// skipItem steps over one item of a repeated field, with any lists in it.
func (f *field) skipItem() {
	for _, c := range f.columns {
		for c.take(); c.more() && c.peek().RepetitionLevel() > f.repetition; {
			c.take()
		}
	}
}

// appendOne writes a field that is there, or one item of a repeated one. An object leaves out its nulls.
func (a *assembler) appendOne(f *field) {
	switch {
	case f.wrapper:
		a.appendField(f.fields[0])
	case f.pairs:
		start := len(a.text)
		if a.appendField(f.fields[0]); a.text[start] != '"' {
			a.text = appendString(a.text[:start], []byte(string(a.text[start:])))
		}
		a.text = append(a.text, ':')
		a.appendField(f.fields[1])
	case len(f.fields) == 0 && len(f.columns) == 1:
		if v := f.columns[0].take(); f.mayBeJSON && bytes.HasPrefix(v.ByteArray(), []byte("{")) {
			a.objects = append(a.objects, span{len(a.text), len(a.text) + len(v.ByteArray())})
			a.text = append(a.text, v.ByteArray()...)
		} else {
			a.text = appendValue(a.text, *v, f.logical)
		}
	default:
		a.text = append(a.text, '{')
		start := len(a.text)
		for _, member := range f.fields {
			if a.skipNull(member) {
				continue
			}
			if len(a.text) > start {
				a.text = append(a.text, ',')
			}
			a.text = append(a.text, member.key...)
			a.appendField(member)
		}
		a.text = append(a.text, '}')
	}
}

func appendValue(text []byte, v parquet.Value, logical format.LogicalTypeValue) []byte {
	const day, zoneless = 24 * 60 * 60, `"2006-01-02 15:04:05.999"`
	switch t := logical.(type) {
	case *format.TimestampType:
		perSecond := int64(time.Second / t.Unit.Value.Duration())
		at := time.Unix(v.Int64()/perSecond, v.Int64()%perSecond*int64(t.Unit.Value.Duration())).UTC()
		if !t.IsAdjustedToUTC {
			return at.AppendFormat(text, zoneless)
		}
		return appendTime(text, at)
	case *format.DateType:
		return time.Unix(int64(v.Int32())*day, 0).UTC().AppendFormat(text, `"2006-01-02"`)
	case *format.DecimalType:
		return append(text, decimal(v, int(t.Scale))...)
	case *format.UUIDType:
		b := v.ByteArray()
		return fmt.Appendf(text, `"%x-%x-%x-%x-%x"`, b[:4], b[4:6], b[6:8], b[8:10], b[10:])
	case *format.IntType:
		if !t.IsSigned && v.Kind() == parquet.Int32 {
			return strconv.AppendUint(text, uint64(v.Uint32()), 10)
		} else if !t.IsSigned {
			return strconv.AppendUint(text, v.Uint64(), 10)
		}
	}
	switch v.Kind() {
	case parquet.Boolean:
		return strconv.AppendBool(text, v.Boolean())
	case parquet.Int32:
		return strconv.AppendInt(text, int64(v.Int32()), 10)
	case parquet.Int64:
		return strconv.AppendInt(text, v.Int64(), 10)
	case parquet.Int96: // Spark's and Hive's times: nanoseconds of a Julian day
		const epochDay = 2440588
		parts := v.Int96()
		return appendTime(text, time.Unix((int64(parts[2])-epochDay)*day, int64(parts[1])<<32|int64(parts[0])))
	case parquet.Float:
		return appendFloat(text, float64(v.Float()), 32)
	case parquet.Double:
		return appendFloat(text, v.Double(), 64)
	}
	return appendString(text, v.ByteArray())
}

func appendTime(text []byte, at time.Time) []byte {
	return append(at.UTC().AppendFormat(append(text, '"'), time.RFC3339Nano), '"')
}

func appendFloat(text []byte, n float64, bits int) []byte {
	if math.IsNaN(n) || math.IsInf(n, 0) {
		return append(text, "null"...)
	}
	return strconv.AppendFloat(text, n, 'f', -1, bits)
}

// appendString writes what is not text in hexadecimal, so that binary ids stay distinct.
func appendString(text, value []byte) []byte {
	if !utf8.Valid(value) {
		return append(hex.AppendEncode(append(text, '"'), value), '"')
	}
	text, _ = jsontext.AppendQuote(text, value) // which fails only for what is not UTF-8
	return text
}

func decimal(v parquet.Value, scale int) string {
	n := new(big.Int)
	switch v.Kind() {
	case parquet.Int32:
		n.SetInt64(int64(v.Int32()))
	case parquet.Int64:
		n.SetInt64(v.Int64())
	default:
		b := v.ByteArray()
		if n.SetBytes(b); len(b) > 0 && b[0] >= 0x80 { // two's complement
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
		}
	}
	const widest = 76 // BigQuery's
	scale = min(max(scale, 0), widest)
	return new(big.Rat).SetFrac(n, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)).FloatString(scale)
}
