package filter

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"

	"example.com/usher/internal/site"
)

// An Input is a value that a filter asks its subject for.
type Input struct {
	Name string
	Type site.ValueType
	// A counter's arguments, as in viewed("/loans", 30). Either may be left out.
	Subject string
	Days    float64

	variable string
	presence bool // the filter asks only whether there is a value
	untyped  bool
}

func (in *Input) convert(v site.Value) any {
	if in.untyped {
		v = read(v.Text, in.Type)
	}
	if in.presence {
		return v.Type == in.Type
	}
	if v.Type != in.Type {
		v = site.Value{Number: math.NaN()}
	}
	switch in.Type {
	case site.TextType:
		return v.Text
	case site.BoolType:
		return v.Bool()
	case site.ListType:
		return slices.Collect(v.Texts())
	}
	return v.Number
}

// read takes a text as a value of some type, or as no value if it is none.
func read(text string, as site.ValueType) site.Value {
	switch {
	case text == "":
	case as == site.TextType:
		return site.TextValue(text)
	case as == site.BoolType:
		return site.BoolValue(slices.Contains([]string{"true", "yes", "1"}, strings.ToLower(text)))
	case as == site.TimeType:
		if t := site.Moment(text).Time(); t != 0 {
			return site.TimeValue(t)
		}
	default:
		if n, err := strconv.ParseFloat(text, 64); err == nil {
			return site.NumberValue(n)
		}
	}
	return site.Value{}
}

// typeOf is what an operand evidently is. It is NoValue for an untyped name.
func (b *binder) typeOf(node ast.Node) site.ValueType {
	switch n := node.(type) {
	case *ast.BoolNode:
		return site.BoolType
	case *ast.StringNode:
		return site.TextType
	case *ast.ArrayNode:
		if len(n.Nodes) > 0 {
			return b.typeOf(n.Nodes[0])
		}
	case *ast.BuiltinNode:
		if n.Name != "len" {
			return site.TextType
		}
	case *ast.IdentifierNode, *ast.MemberNode:
		return b.Names[nameOf(n)]
	}
	return site.NumberType
}

// inferOperand gives an untyped name the type that its operator and the other operand call for.
func (b *binder) inferOperand(operand ast.Node, operator string, other ast.Node) {
	valueType := b.typeOf(other)
	written, isText := other.(*ast.StringNode)
	switch {
	case slices.Contains([]string{"&&", "||", "and", "or"}, operator):
		valueType = site.BoolType
	case slices.Contains([]string{"+", "-", "*", "/"}, operator):
		valueType = site.NumberType
	case isText && slices.Contains(comparisons, operator) && site.Moment(written.Value).Time() != 0:
		valueType = site.TimeType
	case valueType == site.NoValue || valueType == site.ListType:
		valueType = site.TextType
	}
	b.infer(operand, valueType)
}

func (b *binder) infer(node ast.Node, valueType site.ValueType) {
	if b.isUntyped(nameOf(node)) {
		b.inferred[node] = valueType
	}
}

func (b *binder) isUntyped(name string) bool {
	return b.Untyped != "" && strings.HasPrefix(name, b.Untyped)
}

// bindCounter takes only values as arguments, so that each call is one input.
func (b *binder) bindCounter(node *ast.Node, call *ast.CallNode) {
	in := Input{Name: nameOf(call.Callee), Type: site.NumberType}
	for i, argument := range call.Arguments {
		b.terms++
		if text, ok := argument.(*ast.StringNode); ok && i == 0 {
			in.Subject = text.Value
		} else if days, ok := argument.(*ast.IntegerNode); ok && i == len(call.Arguments)-1 && days.Value > 0 && in.Days == 0 {
			in.Days = float64(days.Value)
		} else {
			b.refuse(argument, `%s takes a text and a number of days, or either, as in %[1]s("x", 30)`, in.Name)
		}
	}
	in.variable = in.Name + "(" + strconv.Quote(in.Subject) + strconv.Itoa(int(in.Days)) + ")"
	b.use(node, in)
}
