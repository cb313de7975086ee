// Package filter compiles the conditions that owners and callers write, such as
// price < 50 && "Tents" in categories. The language is that of expr-lang/expr,
// less all that loops or allocates freely, so a filter's size bounds its cost.
package filter

import (
	"errors"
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
	inputs   []Input
	compared map[string][]string
	terms    int
	machines sync.Pool
}

type machine struct {
	vm.VM
	variables map[string]any // as the library takes them
}

// A Vocabulary is all that one kind of filter may use.
type Vocabulary struct {
	Noun  string // what messages call such a filter
	Names Names
	// Any name that starts with Untyped is known. Its values are texts, which are read as the type that its use calls for.
	Untyped string
	// Counters are functions that give a number; see Input.
	Counters []string
}

// Compile is for a filter that has only names.
func Compile(text string, names Names) (*Filter, error) {
	return Vocabulary{Noun: "filter", Names: names}.Compile(text)
}

// Compile refuses a mistake with its position and the known names.
func (v Vocabulary) Compile(text string) (*Filter, error) {
	if err := site.CheckText("the "+v.Noun, text, MaxBytes); err != nil {
		return nil, err
	}
	f, err := v.compile(text)
	if err == nil {
		return f, nil
	}
	at, ok := errors.AsType[*file.Error](err)
	if !ok {
		at = &file.Error{Message: err.Error()}
	}
	return nil, site.Errorf(site.ErrInvalid, "the %s has a mistake at position %d: %s. The known names are %s",
		v.Noun, at.From+1, inOurWords.Replace(at.Message), v.list())
}

var inOurWords = strings.NewReplacer(
	"[]string", "list", "[]interface {}", "list", "float64", "number", "types int ", "types number ", "and int)", "and number)", "string", "text",
	"unexpected token EOF", "it ends too early", `unexpected token Operator("=")`, "write == to compare",
)

func (v Vocabulary) compile(text string) (*Filter, error) {
	config := conf.CreateNew()
	config.DisableIfOperator = true
	tree, err := parser.ParseWithConfig(text, config)
	if err != nil {
		return nil, err
	}
	b := binder{Vocabulary: v, inferred: map[ast.Node]site.ValueType{}, compared: map[string][]string{}}
	b.infer(tree.Node, site.BoolType)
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
	f := &Filter{inputs: b.inputs, compared: b.compared, terms: b.terms}
	f.machines.New = func() any { return &machine{variables: map[string]any{}} }
	f.program, err = compiler.Compile(tree, config)
	return f, err
}

// Uses reports whether the filter has a name in it.
func (f *Filter) Uses(name string) bool {
	return slices.ContainsFunc(f.inputs, func(in Input) bool { return in.Name == name })
}

// Inputs lists what the filter asks for. The caller must not change them.
func (f *Filter) Inputs() []Input { return f.inputs }

// ComparedWith lists the texts that the filter compares a name with.
func (f *Filter) ComparedWith(name string) []string { return f.compared[name] }

// Terms is a measure of what one Match costs.
func (f *Filter) Terms() int { return f.terms }

// Match tests one subject, whose values it asks for by name. A value that is missing, or
// of another type, is false, an empty text or list, or a number or time that equals nothing and is in no order.
func (f *Filter) Match(value func(name string) site.Value) bool {
	return f.MatchInputs(func(i int) site.Value { return value(f.inputs[i].Name) })
}

// MatchInputs is Match for a caller who knows the values by their place in Inputs.
func (f *Filter) MatchInputs(value func(input int) site.Value) bool {
	m := f.machines.Get().(*machine)
	defer f.machines.Put(m)
	for i := range f.inputs {
		m.variables[f.inputs[i].variable] = f.inputs[i].convert(value(i))
	}
	result, err := m.Run(f.program, m.variables)
	return err == nil && result == true
}

func mistake(at ast.Node, message string) error {
	return &file.Error{Location: at.Location(), Message: message}
}
