// Package filter compiles the conditions that owners and callers write, such as
// price < 50 && "Tents" in categories. The language is that of expr-lang/expr,
// less all that loops or allocates freely, so a filter's size bounds its cost.
package filter

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/checker"
	"github.com/expr-lang/expr/compiler"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"example.com/usher/internal/site"
)

// The limits of one filter. Its terms are its names, values and operators.
const (
	MaxBytes = 2 << 10
	MaxTerms = 200
)

// Names are those that a filter may use, with their types. One may hold dots, as user.plan does.
type Names map[string]site.ValueType

// A Filter is safe for concurrent use.
type Filter struct {
	program  *vm.Program
	inputs   []input
	terms    int
	machines sync.Pool
}

// An input is a variable of the program: a name's value, or whether it has one.
type input struct {
	variable, name string
	valueType      site.ValueType
	presence       bool
}

type machine struct {
	vm.VM
	variables map[string]any // as the library takes them
}

// Compile refuses a mistake with its position and the known names.
func Compile(text string, names Names) (*Filter, error) {
	if err := site.CheckText("the filter", text, MaxBytes); err != nil {
		return nil, err
	}
	f, err := compile(text, names)
	if err == nil {
		return f, nil
	}
	at, ok := errors.AsType[*file.Error](err)
	if !ok {
		at = &file.Error{Message: err.Error()}
	}
	return nil, site.Errorf(site.ErrInvalid, "the filter has a mistake at position %d: %s. The known names are %s",
		at.From+1, inOurWords.Replace(at.Message), names.list())
}

var inOurWords = strings.NewReplacer(
	"[]string", "list", "[]interface {}", "list", "float64", "number", "types int ", "types number ", "and int)", "and number)", "string", "text",
	"unexpected token EOF", "it ends too early",
)

func compile(text string, names Names) (*Filter, error) {
	config := conf.CreateNew()
	config.DisableIfOperator = true
	tree, err := parser.ParseWithConfig(text, config)
	if err != nil {
		return nil, err
	}
	b := binder{names: names}
	if b.bind(&tree.Node); b.err != nil {
		return nil, b.err
	}
	variables := map[string]any{}
	for _, in := range b.inputs {
		variables[in.variable] = in.convert(site.Value{})
	}
	config.WithEnv(variables)
	result, err := checker.Check(tree, config)
	if err != nil {
		return nil, err
	}
	if result == nil || result.Kind() != reflect.Bool {
		return nil, mistake(tree.Node, "it must be true or false, as a comparison is")
	}
	f := &Filter{inputs: b.inputs, terms: b.terms}
	f.machines.New = func() any { return &machine{variables: map[string]any{}} }
	f.program, err = compiler.Compile(tree, config)
	return f, err
}

// Uses reports whether the filter has a name in it.
func (f *Filter) Uses(name string) bool {
	return slices.ContainsFunc(f.inputs, func(in input) bool { return in.name == name })
}

// Terms is a measure of what one Match costs.
func (f *Filter) Terms() int { return f.terms }

// Match tests one subject, whose values it asks for by name. A value that is missing, or
// of another type, is false, an empty text or list, or a number or time that equals nothing and is in no order.
func (f *Filter) Match(value func(name string) site.Value) bool {
	m := f.machines.Get().(*machine)
	defer f.machines.Put(m)
	for _, in := range f.inputs {
		m.variables[in.variable] = in.convert(value(in.name))
	}
	result, err := m.Run(f.program, m.variables)
	return err == nil && result == true
}

func (in *input) convert(v site.Value) any {
	if in.presence {
		return v.Type == in.valueType
	}
	if v.Type != in.valueType {
		v = site.Value{Number: math.NaN()}
	}
	switch in.valueType {
	case site.TextType:
		return v.Text
	case site.BoolType:
		return v.Bool()
	case site.ListType:
		return slices.Collect(v.Texts())
	}
	return v.Number
}

func mistake(at ast.Node, message string) error {
	return &file.Error{Location: at.Location(), Message: message}
}
