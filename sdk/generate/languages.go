package main

import (
	"fmt"
	"path"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// A language says how types are spelt. Its texts with verbs are formats.
type language struct {
	file, header      string
	scalars           map[string]string // by JSON Schema's names
	null, time        string
	decimal           string // an exact number, if the language has one
	list, table, enum string
	separator         string // of an enumeration's values
	alias             string
	open, close       string // a record
	field             func(name, kind, about string, required bool) string
}

var languages = []language{
	{
		file: "js/src/types.ts", header: "// " + notice + "\n",
		scalars: map[string]string{"string": "string", "integer": "number", "number": "number", "boolean": "boolean"},
		null:    "null", time: "Date", list: "Array<%s>", table: "Record<string, %s>", enum: "%s", separator: " | ",
		alias: "\nexport type %s = %s;\n", open: "\nexport interface %s {\n", close: "}\n",
		field: func(name, kind, about string, required bool) string {
			if !required {
				name += "?"
			}
			return unlessEmpty("  /** %s */\n", about) + fmt.Sprintf("  %s: %s;\n", name, kind)
		},
	},
	{
		file: "python/usher/types.py", header: "# " + notice + `

from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal
from typing import Literal, NotRequired, TypedDict
`,
		scalars: map[string]string{"string": "str", "integer": "int", "number": "float", "boolean": "bool"},
		null:    "None", time: "datetime", decimal: "Decimal", list: "list[%s]", table: "Mapping[str, %s]", enum: "Literal[%s]", separator: ", ",
		alias: "\n%s = %s\n", open: "\n\nclass %s(TypedDict):\n",
		field: func(name, kind, about string, required bool) string {
			if !required {
				kind = "NotRequired[" + kind + "]"
			}
			return unlessEmpty("    # %s\n", about) + fmt.Sprintf("    %s: %s\n", name, kind)
		},
	},
}

func (l *language) write(list []*declaration) string {
	var out strings.Builder
	out.WriteString(l.header)
	for _, d := range list {
		if d.fields == nil {
			fmt.Fprintf(&out, l.alias, d.name, l.spell(d.schema, d.sent))
			continue
		}
		fmt.Fprintf(&out, l.open, d.name)
		for _, f := range d.fields {
			schema := f.schema
			if d.sent && f.name == "user" { // the packages turn a number into text
				schema = &huma.Schema{AnyOf: []*huma.Schema{{Type: "integer"}, schema}}
			}
			out.WriteString(l.field(f.name, l.spell(schema, d.sent), f.schema.Description, f.required))
		}
		out.WriteString(l.close)
	}
	return out.String()
}

// spell writes a schema as a type. The document lets every list be null, but the server sends no null.
func (l *language) spell(s *huma.Schema, sent bool) string {
	var choices []string
	switch {
	case s.Ref != "":
		return path.Base(s.Ref)
	case s.AnyOf != nil:
		for _, choice := range s.AnyOf {
			choices = append(choices, l.spell(choice, sent))
		}
	case s.Enum != nil:
		var values []string
		for _, value := range s.Enum {
			values = append(values, fmt.Sprintf("%q", value))
		}
		choices = []string{fmt.Sprintf(l.enum, strings.Join(values, l.separator))}
	case s.Items != nil:
		choices = []string{fmt.Sprintf(l.list, l.spell(s.Items, sent))}
	case valuesOf(s) != nil:
		choices = []string{fmt.Sprintf(l.table, l.spell(valuesOf(s), sent))}
	case l.scalars[s.Type] != "":
		choices = []string{l.scalars[s.Type]}
	default:
		panic(fmt.Sprintf("sdk/generate cannot spell the schema %+v", s))
	}
	if sent && s.Format == "date-time" {
		choices = append(choices, l.time)
	}
	if sent && s.Type == "number" && l.decimal != "" {
		choices = append(choices, l.decimal)
	}
	if sent && s.Nullable {
		choices = append(choices, l.null)
	}
	return strings.Join(choices, " | ")
}

func unlessEmpty(format, text string) string {
	if text == "" {
		return ""
	}
	return fmt.Sprintf(format, text)
}
