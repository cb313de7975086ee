package site

import (
	"bytes"
	"iter"
	"math"
	"strconv"
	"strings"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"github.com/go-json-experiment/json/jsontext"
)

// ValueType is the type of a page's attribute.
type ValueType uint8

const (
	NoValue ValueType = iota // the page lacks the attribute; in a change, it is removed
	NumberType
	TextType
	BoolType
	TimeType
	ListType // of texts
)

func (t ValueType) String() string {
	return [...]string{"nothing", "a number", "a text", "true or false", "a time", "a list of texts"}[t]
}

// A Value is what a page has for one attribute. Values compare with ==.
type Value struct {
	Type   ValueType
	Number float64 // also a time's milliseconds, and 1 for true
	Text   string  // also a list's items, with listBreak between them
}

const listBreak = "\x00"

func NumberValue(n float64) Value { return Value{Type: NumberType, Number: n} }
func TextValue(text string) Value { return Value{Type: TextType, Text: text} }
func TimeValue(t Time) Value      { return Value{Type: TimeType, Number: float64(t)} }

func BoolValue(truth bool) Value {
	if truth {
		return Value{Type: BoolType, Number: 1}
	}
	return Value{Type: BoolType}
}

func ListValue(items ...string) Value {
	return Value{Type: ListType, Text: strings.Join(items, listBreak)}
}

// Bool is false for any value but true.
func (v Value) Bool() bool { return v == BoolValue(true) }

// Time is 0 for a value that is no time.
func (v Value) Time() Time {
	if v.Type != TimeType {
		return 0
	}
	return Time(v.Number)
}

// Texts yields a text, or the items of a list, and nothing for any other value.
func (v Value) Texts() iter.Seq[string] {
	return strings.FieldsFuncSeq(v.Text, func(r rune) bool { return r == 0 })
}

// String writes a value for people to read.
func (v Value) String() string {
	switch v.Type {
	case NumberType:
		return strconv.FormatFloat(v.Number, 'f', -1, 64)
	case BoolType:
		return strconv.FormatBool(v.Bool())
	case TimeType:
		return v.Time().String()
	}
	return strings.ReplaceAll(v.Text, listBreak, ", ")
}

// appendJSON writes a time as text in RFC 3339.
func (v Value) appendJSON(out []byte) []byte {
	switch v.Type {
	case NoValue:
		return append(out, "null"...)
	case NumberType, BoolType:
		return append(out, v.String()...)
	case ListType:
		out = append(out, '[')
		for item := range v.Texts() {
			out = append(appendQuoted(out, item), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), ']')
	}
	return appendQuoted(out, v.String())
}

func appendQuoted(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // what is not UTF-8 is mended
	return out
}

// readJSON takes any text in RFC 3339 for a time.
func (v *Value) readJSON(data []byte) error {
	var text string
	var items []string
	switch data = bytes.TrimSpace(data); {
	case data[0] == 'n':
		*v = Value{}
	case data[0] == 't' || data[0] == 'f':
		*v = BoolValue(data[0] == 't')
	case data[0] == '"' && json.Unmarshal(data, &text) == nil:
		*v = TextOrTime(text)
	case data[0] == '[' && json.Unmarshal(data, &items) == nil:
		*v = ListValue(items...)
	default:
		n, err := strconv.ParseFloat(string(data), 64)
		if err != nil {
			return Errorf(ErrInvalid, "it must be a number, a text, true or false, a time or a list of texts")
		}
		*v = NumberValue(n)
	}
	return nil
}

// TextOrTime is a time for a text in RFC 3339, since JSON cannot tell the two apart.
func TextOrTime(text string) Value {
	if len(text) > len(time.DateTime) && text[4] == '-' {
		if t, err := time.Parse(time.RFC3339, text); err == nil {
			return TimeValue(TimeOf(t))
		}
	}
	return TextValue(text)
}

func (v Value) check(what string) error {
	switch {
	case !(math.Abs(v.Number) <= MaxValue):
		return Errorf(ErrInvalid, "%s is not a number within the limit of ±10^15", what)
	case v.Type == ListType:
		return CheckText(what, strings.ReplaceAll(v.Text, listBreak, ","), MaxValueBytes)
	}
	return CheckText(what, v.Text, MaxValueBytes)
}
