package filter

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/expr-lang/expr/ast"

	"example.com/usher/internal/site"
)

// A binder refuses what is not in our part of the language, and turns names into variables.
type binder struct {
	Vocabulary
	inferred map[ast.Node]site.ValueType // of the untyped names
	inputs   []Input
	compared map[string][]string // the written texts, by the name that they are compared with
	terms    int
	err      error // the first
}

var (
	comparisons = strings.Fields("== != < <= > >=")
	operators   = append(strings.Fields("&& || and or in contains startsWith endsWith + - * /"), comparisons...)
	functions   = strings.Fields("len lower upper")
)

func (b *binder) refuse(at ast.Node, format string, args ...any) {
	b.err = cmp.Or(b.err, mistake(at, fmt.Sprintf(format, args...)))
}

func (b *binder) bind(node *ast.Node) {
	if b.terms++; b.terms > MaxTerms {
		b.refuse(*node, "it has more than the limit of %d names, values and operators", MaxTerms)
	}
	if b.err != nil {
		return
	}
	switch n := (*node).(type) {
	case *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.StringNode:
	case *ast.IdentifierNode, *ast.MemberNode:
		if b.isTime(n) {
			b.refuse(n, `a time can only be compared with another, or with a date such as "2025-03-05"`)
		}
		b.variable(node, n, false)
	case *ast.UnaryNode:
		if n.Operator == "-" || n.Operator == "+" {
			b.infer(n.Node, site.NumberType)
		} else {
			b.infer(n.Node, site.BoolType)
		}
		b.bind(&n.Node)
	case *ast.BinaryNode:
		b.bindOperator(n)
	case *ast.ArrayNode:
		for i := range n.Nodes {
			b.bind(&n.Nodes[i])
		}
	case *ast.BuiltinNode:
		if !slices.Contains(functions, n.Name) {
			b.refuseCall(n)
		}
		for i := range n.Arguments {
			b.bind(&n.Arguments[i])
		}
	case *ast.CallNode:
		if nameOf(n.Callee) == "has" && len(n.Arguments) == 1 {
			b.variable(node, n.Arguments[0], true)
		} else if slices.Contains(b.Counters, nameOf(n.Callee)) {
			b.bindCounter(node, n)
		} else {
			b.refuseCall(n)
		}
	case *ast.NilNode:
		b.refuse(n, "use has(name) to ask whether there is a value")
	default:
		b.refuse(n, "filters do not have this kind of expression")
	}
}

func (b *binder) refuseCall(at ast.Node) {
	b.refuse(at, "the only functions are has(name), %s", strings.Join(slices.Concat(functions, b.Counters), ", "))
}

func (b *binder) bindOperator(n *ast.BinaryNode) {
	b.inferOperand(n.Left, n.Operator, n.Right)
	b.inferOperand(n.Right, n.Operator, n.Left)
	b.noteCompared(nameOf(n.Left), n.Right)
	b.noteCompared(nameOf(n.Right), n.Left)
	switch {
	case !slices.Contains(operators, n.Operator):
		b.refuse(n, "filters do not have the operator %s", n.Operator)
	case slices.Contains(comparisons, n.Operator) && (b.isTime(n.Left) || b.isTime(n.Right)):
		b.bindTime(&n.Left)
		b.bindTime(&n.Right)
	default:
		b.bind(&n.Left)
		b.bind(&n.Right)
	}
}

func (b *binder) noteCompared(name string, with ast.Node) {
	switch n := with.(type) {
	case *ast.StringNode:
		b.compared[name] = append(b.compared[name], n.Value)
	case *ast.ArrayNode:
		for _, item := range n.Nodes {
			b.noteCompared(name, item)
		}
	}
}

func (b *binder) isTime(n ast.Node) bool {
	return cmp.Or(b.Names[nameOf(n)], b.inferred[n]) == site.TimeType
}

// bindTime makes times numbers, since a missing number can be in no order.
func (b *binder) bindTime(node *ast.Node) {
	if b.terms++; b.isTime(*node) {
		b.variable(node, *node, false)
		return
	}
	if written, ok := (*node).(*ast.StringNode); ok {
		for _, layout := range []string{time.DateOnly, time.RFC3339} {
			if t, err := time.Parse(layout, written.Value); err == nil {
				ast.Patch(node, &ast.FloatNode{Value: float64(site.TimeOf(t))})
				return
			}
		}
	}
	b.refuse(*node, `a time or a date such as "2025-03-05" is needed here`)
}

// variable puts in a node's place the variable for a name.
func (b *binder) variable(node *ast.Node, named ast.Node, presence bool) {
	name := nameOf(named)
	in := Input{Name: name, Type: b.Names[name], variable: name, presence: presence, untyped: b.isUntyped(name)}
	if in.untyped {
		in.Type = cmp.Or(b.inferred[named], site.TextType)
		in.variable += " as " + in.Type.String()
	}
	if name == "" {
		b.refuse(named, "a name is needed here")
	} else if in.Type == site.NoValue {
		b.refuse(named, "the name %q is unknown", name)
	}
	if presence {
		in.variable = "has(" + name + ")"
	}
	b.use(node, in)
}

func (b *binder) use(node *ast.Node, in Input) {
	if !slices.Contains(b.inputs, in) {
		b.inputs = append(b.inputs, in)
	}
	ast.Patch(node, &ast.IdentifierNode{Value: in.variable})
}

// nameOf reads a, a.b and a["b c"], and gives "" for anything else.
func nameOf(node ast.Node) string {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		return n.Value
	case *ast.MemberNode:
		if property, ok := n.Property.(*ast.StringNode); ok && nameOf(n.Node) != "" {
			return nameOf(n.Node) + "." + property.Value
		}
	}
	return ""
}

// list leaves out a dotted name whose last part is a name too.
func (v Vocabulary) list() string {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(v.Names)), func(name string) bool {
		_, short, _ := strings.Cut(name, ".")
		return v.Names[short] != site.NoValue
	})
	if v.Untyped != "" {
		names = append(names, v.Untyped+"NAME")
	}
	return strings.Join(names, ", ")
}
