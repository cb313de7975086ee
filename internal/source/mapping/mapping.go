// Package mapping describes other tools' exports as data: which field of a row is
// what, and what each name of an event means. The owner's own mappings have the same form.
package mapping

import (
	"cmp"
	"embed"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"example.com/usher/internal/site"
)

// A Mapping is a TOML file; docs/exports.md describes it. It is immutable.
type Mapping struct {
	Name string `toml:"-"` // of a built-in one
	// Recognize lists sets of columns. A table that has all of one set is of this kind.
	Recognize [][]string `toml:"recognize"`
	Header    []string   `toml:"header"`  // of a file that has none
	Include   string     `toml:"include"` // a built-in mapping that this one adds to
	Notice    string     `toml:"notice"`

	Zone      string `toml:"zone"`      // "utc" if the times always are, or "local" if even epoch times are not
	Continued bool   `toml:"continued"` // an order's later rows leave out what its first has
	// DevicePrefix marks the ids in the field "person" that are a visitor's.
	DevicePrefix string `toml:"device_prefix"`
	// OnlyKey picks an event's one row by the field "key", where it has a row for each parameter.
	OnlyKey string `toml:"only_key"`

	Fields map[string]Names `toml:"fields"` // the paths to try, by field
	Types  map[string]Names `toml:"types"`  // the names of events, by type

	// The file's name for a column of the other kinds of table.
	Users map[string]string `toml:"users"`
	Pages map[string]string `toml:"pages"`
	Forms map[string]string `toml:"forms"`
}

// Names may be written as one string or as a list.
type Names []string

// UnmarshalText implements encoding.TextUnmarshaler.
func (n *Names) UnmarshalText(text []byte) error {
	*n = Names{string(text)}
	return nil
}

// The types that only mappings and tables have, beside those of events.
const (
	Return = "return" // a purchase taken back
	skip   = "skip"
)

// Plain is the built-in mapping that stands for the columns of Usher's own tables.
const Plain = "plain"

//go:embed exports/*.toml
var exportFiles embed.FS

var exports = sync.OnceValue(func() (all []*Mapping) {
	files, _ := exportFiles.ReadDir("exports")
	for _, file := range files {
		text, _ := exportFiles.ReadFile(path.Join("exports", file.Name()))
		m, err := decode(text)
		if err != nil {
			panic(file.Name() + ": " + err.Error())
		}
		m.Name = strings.TrimSuffix(file.Name(), ".toml")
		all = append(all, m)
	}
	return all
})

// BuiltIn returns the mapping of that name, or nil.
func BuiltIn(name string) *Mapping {
	for _, m := range exports() {
		if m.Name == name {
			return m.over(BuiltIn(m.Include))
		}
	}
	return nil
}

// BuiltInNames lists the mappings that a table can be read by.
func BuiltInNames() (names []string) {
	for _, m := range exports() {
		if m.Recognize != nil || m.Name == Plain {
			names = append(names, m.Name)
		}
	}
	return names
}

// Parse reads the owner's mapping.
func Parse(text []byte) (*Mapping, error) {
	m, err := decode(text)
	if err == nil && m.Include != "" && !slices.Contains(BuiltInNames(), m.Include) {
		return nil, site.Errorf(site.ErrInvalid, "include is %q, which is none of %s", m.Include, strings.Join(BuiltInNames(), ", "))
	}
	return m, err
}

func decode(text []byte) (*Mapping, error) {
	m := new(Mapping)
	err := toml.NewDecoder(strings.NewReader(strings.TrimPrefix(string(text), "\uFEFF"))).DisallowUnknownFields().Decode(m)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		return nil, site.Errorf(site.ErrInvalid, "a mapping has no key %q", strings.Join(unknown.Errors[0].Key(), "."))
	} else if wrong, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := wrong.Position()
		return nil, site.Errorf(site.ErrInvalid, "line %d: %v", line, wrong)
	} else if err != nil {
		return nil, site.Errorf(site.ErrInvalid, "%v", err)
	}
	types := append(slices.DeleteFunc(site.EventTypeNames(), func(name string) bool { return name == site.Form.String() }), Return, skip)
	if m.Zone != "" && m.Zone != "utc" && m.Zone != "local" {
		return nil, site.Errorf(site.ErrInvalid, `zone is %q; it must be "utc" or "local"`, m.Zone)
	}
	return m, cmp.Or(checkKeys("fields", m.Fields, fieldNames[:]), checkKeys("types", m.Types, types))
}

func checkKeys(section string, values map[string]Names, known []string) error {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(known, key) {
			return site.Errorf(site.ErrInvalid, "%q in [%s] is none of %s", key, section, strings.Join(known, ", "))
		}
	}
	return nil
}

// over lays m over a base, which may be nil. Its fields replace the base's, and so does each name that it gives a type.
func (m *Mapping) over(base *Mapping) *Mapping {
	if base == nil {
		return m
	}
	merged := *m
	merged.Name, merged.Notice = cmp.Or(m.Name, base.Name), cmp.Or(m.Notice, base.Notice)
	merged.Zone, merged.DevicePrefix, merged.Continued = cmp.Or(m.Zone, base.Zone), cmp.Or(m.DevicePrefix, base.DevicePrefix), m.Continued || base.Continued
	merged.Recognize = slices.Concat(m.Recognize, base.Recognize)
	merged.OnlyKey = cmp.Or(m.OnlyKey, base.OnlyKey)
	merged.Fields, merged.Types = map[string]Names{}, map[string]Names{}
	maps.Copy(merged.Fields, base.Fields)
	maps.Copy(merged.Fields, m.Fields)
	own := m.typesByName()
	for kind, names := range base.Types {
		merged.Types[kind] = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return own[fold(name)] != nil })
	}
	for kind, names := range m.Types {
		merged.Types[kind] = append(merged.Types[kind], names...)
	}
	return &merged
}

// typesByName lists the types of each folded name, with a purchase before its return.
func (m *Mapping) typesByName() map[string][]string {
	types := map[string][]string{}
	for _, kind := range slices.Sorted(maps.Keys(m.Types)) {
		for _, name := range m.Types[kind] {
			if name = fold(name); !slices.Contains(types[name], kind) {
				types[name] = append(types[name], kind)
			}
		}
	}
	return types
}
