package attribute

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"example.com/usher/internal/site"
)

func usersWith(name string, cell func(i int) string) (users []site.Attributes) {
	for i := range 200 {
		users = append(users, site.Attributes{name: cell(i)})
	}
	return users
}

func cycle(values ...string) func(int) string {
	return func(i int) string { return values[i%len(values)] }
}

func format(layout string, step int) func(int) string {
	return func(i int) string { return fmt.Sprintf(layout, i*step) }
}

func TestTypesAndIdentifiers(t *testing.T) {
	for _, c := range []struct {
		name string
		cell func(int) string
		want Type // "" if it is left out
		note string
	}{
		{"age", cycle("20", "31", "47", "", "N/A"), Number, ""},
		{"income", func(i int) string { return fmt.Sprint(20000 + i*i*7) }, Number, ""},
		{"balance", format("0.%08d", 31337), Number, ""},
		{"number of children", cycle("0", "1", "2", "3"), Number, ""},
		{"born", format("1%03d-02-01", 3), Date, ""},
		{"seen", cycle("2024-01-02T10:00:00Z", "2024-03-02 11:00", "2023-01-02"), Date, ""},
		{"newsletter", cycle("0", "1"), Category, ""},
		{"zip", cycle("10115", "80331", "20095"), Category, ""},
		{"plan_name", cycle("Gold", "gold ", "Basic"), Category, ""},
		{"plan_id", cycle("1", "2", "3"), Category, ""},
		{"has_phone", cycle("yes", "no"), Category, ""},
		{"age band", cycle("18-24", "25-34", "35-44"), Category, ""},
		{"size", cycle("1", "2", "3", "4", "5", "6", "7", "8", "9", "big"), Number, "20 of 200 values are not a number"},
		{"size", cycle("1", "2", "small", "big"), Category, "only 100 of 200 values are a number"},
		{"town", func(i int) string { return fmt.Sprint("town ", max(i, 189)) }, Category, "rare values are pooled (10 of 11)"},
		{"firstName", cycle("Ann", "Bob", "Cy"), "", "people's names"},
		{"Last name", cycle("Rossi", "Smith"), "", "people's names"},
		{"contact", format("u%d@example.com", 1), "", "addresses"},
		{"from", format("192.0.2.%d", 1), "", "addresses"},
		{"home", format("%d Long Street", 1), "", "addresses"},
		{"reach", format("+44 20 7946 %04d", 7), "", "phone numbers"},
		{"reach", format("555-010-%04d", 7), "", "phone numbers"},
		{"mobile", format("7700%d", 977), "", "a personal detail"},
		{"account", format("1%09d", 99991), "", "serial numbers"},
		{"row", format("%d", 1), "", "serial numbers"},
		{"motto", format("carpe diem %d", 1), "", "free text"},
		{"country", cycle("it"), "", "the same for all"},
		{"score", cycle("1", "1.0", "1.00"), "", "the same for all"},
		{"fax", cycle(""), "", "empty"},
	} {
		schema, findings := Infer(usersWith(c.name, c.cell), nil, false)
		if f := findings[0]; f.Name != c.name || f.Type != c.want || f.Used != (c.want != "") || schema.Empty() == f.Used ||
			!strings.Contains(f.Note, c.note) || c.note == "" && f.Note != "" {
			t.Errorf("%s with values like %q: got %+v", c.name, c.cell(1), f)
		}
	}
}

func TestEncode(t *testing.T) {
	users := usersWith("age", cycle("20", "30", "30", "40", "30", "30", "30", "30"))
	for i, a := range users {
		a["job"] = cycle("Cook", "Judge", "Cook", "cook")(i)
	}
	schema, _ := Infer(users, nil, false)
	if got := fmt.Sprint(schema.Choices[0].Labels); got != "[Cook Judge]" {
		t.Errorf("the labels are %s", got)
	}
	for want, a := range map[string]site.Attributes{
		"{[2] [1]} true":    {"age": " 40", "job": "JUDGE"},
		"{[2] [2]} true":    {"age": "999", "job": "astronaut"},
		"{[-1] [3]} true":   {"age": "25"},
		"{[NaN] [3]} false": {"age": "old", "job": "null"},
	} {
		if got := fmt.Sprint(schema.Encode(a)); got != want {
			t.Errorf("%v: got %s, want %s", a, got, want)
		}
	}
}

func TestALongTailIsTakenAsALogarithm(t *testing.T) {
	schema, _ := Infer(usersWith("spent", func(i int) string { return fmt.Sprint(math.Pow(1.1, float64(i%100))) }), nil, false)
	p, _ := schema.Encode(site.Attributes{"spent": "123"})
	if scale := schema.Scales[0]; math.Abs(p.Numbers[0]) > 0.1 || scale.Format(p.Numbers[0]) != "120" {
		t.Errorf("the median is at %v, and is written %s", p.Numbers[0], scale.Format(p.Numbers[0]))
	}
}

func TestTheFilledShareCountsEveryField(t *testing.T) {
	users := usersWith("name", cycle("Ann", ""))
	for _, a := range users {
		a["country"] = "it"
	}
	schema, findings := Infer(users, []string{"country", "shoes"}, true)
	full, _ := schema.Encode(users[0])
	half, _ := schema.Encode(users[1])
	if got := fmt.Sprint(full.Numbers, half.Numbers); got != "[1] [-1]" {
		t.Errorf("got %s", got)
	}
	if f := findings[2]; f.Name != "shoes" || !strings.Contains(f.Note, "no user has it") {
		t.Errorf("a chosen column that is not there gives %+v", f)
	}
}
