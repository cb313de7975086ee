package filter_test

import (
	"errors"
	"strings"
	"testing"

	"example.com/usher/internal/filter"
	"example.com/usher/internal/site"
)

var (
	names = filter.Names{
		"price": site.NumberType, "brand": site.TextType, "sale": site.BoolType, "expires": site.TimeType, "now": site.TimeType,
		"categories": site.ListType, "user.plan": site.TextType, "user.shoe size": site.NumberType, "type": site.TextType, "count": site.NumberType,
	}
	tent = map[string]site.Value{
		"price": site.NumberValue(49.5), "brand": site.TextValue("Fjell"), "sale": site.BoolValue(true), "categories": site.ListValue("Tents", "Sale"),
		"expires": site.TextOrTime("2030-01-01T00:00:00Z"), "now": site.TextOrTime("2027-01-01T00:00:00Z"),
		"user.plan": site.TextValue("gold"), "user.shoe size": site.NumberValue(42), "type": site.TextValue("dome"), "count": site.NumberValue(2),
	}
)

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		text        string
		tent, blank bool
	}{
		{`price < 50 && "Tents" in categories`, true, false},
		{`price >= 50`, false, false},
		{`40 < price < 50`, true, false},
		{`price * 2 == 99 and count in [1, 2]`, true, false},
		{`price != 3`, true, true},
		{`brand in ["Fjell", "Alp"]`, true, false},
		{`brand not in ['Fjell']`, false, true},
		{`"Tent" in categories`, false, false},
		{`lower(brand) startsWith "fj" || len(categories) > 5`, true, false},
		{`!sale`, false, true},
		{`sale == false`, false, true},
		{`not has(price)`, false, true},
		{`expires > now`, true, false},
		{`expires < "2030-01-02"`, true, false},
		{`"2030-01-01T01:00:00+01:00" == expires`, true, false},
		{`user.plan == "gold" && user["shoe size"] > 41`, true, false},
		{`type == "dome"`, true, false},
	} {
		f, err := filter.Compile(c.text, names)
		if err != nil {
			t.Errorf("%s: %v", c.text, err)
			continue
		}
		if got := f.Match(func(name string) site.Value { return tent[name] }); got != c.tent {
			t.Errorf("%s gives %v for the tent", c.text, got)
		}
		if got := f.Match(func(string) site.Value { return site.Value{} }); got != c.blank {
			t.Errorf("%s gives %v without any value", c.text, got)
		}
	}
}

func TestMistakes(t *testing.T) {
	for text, want := range map[string]string{
		`price < 50 && colour == "red"`:        `position 15: the name "colour" is unknown. The known names are brand, categories, count,`,
		`price <`:                              "position 7: it ends too early",
		`price = 5`:                            "position 7: write == to compare",
		`price < "50"`:                         "position 7: invalid operation: < (mismatched types number and text)",
		`brand == 5`:                           "mismatched types text and number",
		`categories == "Tents"`:                "mismatched types list and text",
		`price`:                                "true or false",
		`expires > 5`:                          "position 11: a time or a date",
		`expires + 1 > 5`:                      "a time can only be compared",
		`price == nil`:                         "has(name)",
		`has(weight)`:                          `"weight" is unknown`,
		`len(1..1000000) > 0`:                  "the operator ..",
		`all(categories, # != "")`:             "the only functions",
		`repeat("x", 9999) == brand`:           "the only functions",
		`brand matches "(a{999}){999}"`:        "the operator matches",
		`let a = brand + brand; a == ""`:       "this kind of expression",
		`$env["price"] > 1`:                    "is unknown",
		strings.Repeat("sale||", 101) + "sale": "limit of 200",
		`0<` + strings.Repeat("(1<", 100) + "1" + strings.Repeat("<2)", 100): "limit of 200",
		strings.Repeat("(", 3000): "the limit is 2048",
	} {
		if _, err := filter.Compile(text, names); !errors.Is(err, site.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %s", text, err, want)
		}
	}
}

func FuzzCompile(f *testing.F) {
	f.Add(`price < 50 && "Tents" in categories || !has(user.plan) and expires > "2030-01-01" or len(lower(brand)) in [1, -2.5]`)
	f.Fuzz(func(t *testing.T, text string) {
		if compiled, err := filter.Compile(text, names); err == nil {
			compiled.Match(func(name string) site.Value { return tent[name] })
		} else if !errors.Is(err, site.ErrInvalid) {
			t.Error(err)
		}
	})
}
