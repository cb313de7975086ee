package audience

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/usher/internal/site"
)

// Conditions are a rule as a form holds it, for an owner who writes no expression.
type Conditions struct {
	Any    bool // one of them is enough
	Facts  []FactCondition
	Counts []CountCondition
}

// A FactCondition compares a name with a value, as in user.plan == gold. A truth value or a list takes only == and !=.
type FactCondition struct{ Name, Operator, Value string }

// IsTruth reports whether the name is true or false, and so takes no value.
func (f FactCondition) IsTruth() bool { return facts[f.Name].valueType == site.BoolType }

// A CountCondition compares a counter with a number, as in viewed /loans >= 2 times in 30 days. Subject and Days may be empty.
type CountCondition struct{ Counter, Subject, Operator, Number, Days string }

var (
	plainName   = regexp.MustCompile(`^[\pL_][\pL\d_]*$`)
	plainNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`)
)

// Rule writes the conditions as an expression, which has yet to be compiled.
func (c Conditions) Rule() string {
	var terms []string
	for _, f := range c.Facts {
		terms = append(terms, f.term())
	}
	for _, n := range c.Counts {
		arguments := []string{strconv.Quote(n.Subject), n.Days}
		arguments = slices.DeleteFunc(arguments, func(a string) bool { return a == "" || a == `""` })
		terms = append(terms, fmt.Sprintf("%s(%s) %s %s", n.Counter, strings.Join(arguments, ", "), n.Operator, cmp.Or(n.Number, "1")))
	}
	return strings.Join(terms, c.joint())
}

func (c Conditions) joint() string {
	if c.Any {
		return " || "
	}
	return " && "
}

func (f FactCondition) term() string {
	name, value := f.Name, strconv.Quote(f.Value)
	attribute, registered := strings.CutPrefix(name, inRegistration)
	if registered && !plainName.MatchString(attribute) {
		name = "user[" + strconv.Quote(attribute) + "]"
	}
	switch denied := f.Operator == "!="; {
	case f.IsTruth() && denied:
		return "!" + name
	case f.IsTruth():
		return name
	case facts[name].valueType == site.ListType && denied:
		return value + " not in " + name
	case facts[name].valueType == site.ListType:
		return value + " in " + name
	case registered && plainNumber.MatchString(f.Value) && strings.ContainsAny(f.Operator, "=<>"):
		value = f.Value
	}
	return name + " " + f.Operator + " " + value
}

const quoted = `"(?:[^"\\]|\\.)*"`

var (
	truthTerm   = regexp.MustCompile(`^(!?)(signed_in|visit\.new|visit\.returning)$`)
	listTerm    = regexp.MustCompile(`^(` + quoted + `) (not )?in (interests)$`)
	compareTerm = regexp.MustCompile(`^(?:([\pL\d_.]+)|user\[(` + quoted + `)\]) (==|!=|>=|<=|>|<|contains|startsWith) (` + quoted + `|[-\d.]+)$`)
	countTerm   = regexp.MustCompile(`^(\w+)\((` + quoted + `)?(?:, )?(\d*)\) (>=|<=|==) ([\d.]+)$`)
)

// ConditionsOf reads a rule back. ok is false unless a form could have written it.
func ConditionsOf(rule string) (c Conditions, ok bool) {
	unquote := func(text string) string {
		if plain, err := strconv.Unquote(text); err == nil {
			return plain
		}
		return text
	}
	operator := map[bool]string{true: "==", false: "!="}
	c.Any = strings.Contains(rule, " || ")
	for term := range strings.SplitSeq(rule, c.joint()) {
		if m := truthTerm.FindStringSubmatch(term); m != nil {
			c.Facts = append(c.Facts, FactCondition{m[2], operator[m[1] == ""], ""})
		} else if m := listTerm.FindStringSubmatch(term); m != nil {
			c.Facts = append(c.Facts, FactCondition{m[3], operator[m[2] == ""], unquote(m[1])})
		} else if m := compareTerm.FindStringSubmatch(term); m != nil {
			c.Facts = append(c.Facts, FactCondition{cmp.Or(m[1], inRegistration+unquote(m[2])), m[3], unquote(m[4])})
		} else if m := countTerm.FindStringSubmatch(term); m != nil {
			c.Counts = append(c.Counts, CountCondition{m[1], unquote(m[2]), m[4], m[5], m[3]})
		}
	}
	return c, c.Rule() == rule
}
