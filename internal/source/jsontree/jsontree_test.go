package jsontree

import (
	"strings"
	"testing"
)

func outline(t Tree) string {
	if !t[0].Opened {
		return t[0].Name + "=" + t[0].Text
	}
	var children []string
	for child := range t.Children() {
		children = append(children, outline(child))
	}
	return t[0].Name + "(" + strings.Join(children, " ") + ")"
}

func TestOnlyWhatIsSelectedIsKept(t *testing.T) {
	const row = `{"a": " x\u0079 ", "wide": {"url": 1}, "b": {"url": 1.50, "other": [1], "list": [{"url": null}, true]}}`
	s := Select(func(name string) bool { return len(name) == 1 }, "url", "list")
	if got := outline(new(Parser).Row(row, s)); got != "(a=xy b(url=1.50 list((url=) =true)))" {
		t.Errorf("got %s", got)
	}
	if got := outline(new(Parser).Row(`{"a": {"b": 1}, "c": "\ud83d"}`, nil)); got != "(a={\"b\": 1} c=\uFFFD)" {
		t.Errorf("without a selection: got %s", got)
	}
	for _, damaged := range []string{``, `{`, `{"a":1`, `{"a"}`, `{"a":1,}`, `{"wide":{"x":tru}}`, `{"b":[1}`, `{"a":1} {}`, `{1:2}`} {
		if tree := new(Parser).Row(damaged, s); tree != nil {
			t.Errorf("%s gave %s", damaged, outline(tree))
		}
	}
}

func TestALongListIsCountedAndNotKept(t *testing.T) {
	tree := new(Parser).Cell("["+strings.Repeat("1,", 3*MaxChildren)+"1]", &Selection{})
	if tree[0].Children != 3*MaxChildren+1 || len(tree) != 1+MaxChildren {
		t.Errorf("%d children, %d values", tree[0].Children, len(tree))
	}
}
