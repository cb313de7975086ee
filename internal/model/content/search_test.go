package content

import (
	"strings"
	"testing"

	"example.com/usher/internal/site"
)

func TestSearchPutsTitlesFirst(t *testing.T) {
	filler := strings.Repeat("storage parameter constraint column default partition ", 200)
	pages := []site.Page{
		{URL: "/create-table", Title: "CREATE TABLE", Text: filler},
		{URL: "/creating", Title: "Creating tables", Text: "Create a table, create a table."},
		{URL: "/create-table-as", Title: "CREATE TABLE AS", Text: "Create a table from a query."},
		{URL: "/foreign", Title: "CREATE FOREIGN TABLE", Text: "Create a table elsewhere."},
		{URL: "/stuffed", Title: "Notes", Text: strings.Repeat("create table ", 100)},
		{URL: "/with", Title: "With", Text: "Names a subquery."},
		{URL: "/c", Title: "Functions in C", Text: "Compile them with care."},
	}
	for name, f := range map[string]fixture{"trained": train(t, Input{Pages: pages}), "added": train(t, Input{}).with(pages...)} {
		expect(t, name+": exact, stemmed, phrase, words, text", f.found("create  table"), "/create-table", "/creating", "/create-table-as", "/foreign", "/stuffed")
		expect(t, name+": a stop word decides", f.found("create table as")[:1], "/create-table-as")
		expect(t, name+": only a stop word", f.found("with"), "/with")
		expect(t, name+": one letter", f.found("c"), "/c")
		expect(t, name+": a stop word is not enough", f.found("with zebras"))
		expect(t, name+": a former title", f.with(site.Page{URL: "/with", Title: "Subqueries"}).found("with"))
	}
}

func TestSearchSaturatesAndPutsArticlesFirst(t *testing.T) {
	f := train(t, Input{Pages: []site.Page{
		{URL: "/index", Title: "Index", Kind: site.Directory, Text: strings.Repeat("regular expression ", 50)},
		{URL: "/one-word", Title: "Habits", Text: strings.Repeat("regular ", 50)},
		{URL: "/article", Title: "Patterns", Text: strings.Repeat("A regular expression matches text. ", 3)},
		{URL: "/contents", Title: "Text", Kind: site.Directory},
	}})
	expect(t, "by text", f.found("regular expressions"), "/article", "/index", "/one-word")
	expect(t, "a directory by its title", f.found("text"), "/contents", "/article")
}

func TestSearchFindsWordsOfOneCharacter(t *testing.T) {
	f := train(t, Input{Pages: []site.Page{
		{URL: "/cat", Language: "zh", Text: "邻居的猫喜欢晒太阳。"},
		{URL: "/rain", Language: "zh", Text: "周末可能下雨。"},
		{URL: "/house", Language: "ko", Text: "우리 집은 조용합니다."},
	}})
	expect(t, "within a clause", f.found("猫"), "/cat")
	expect(t, "at its end", f.found("雨"), "/rain")
	expect(t, "before a particle", f.found("집"), "/house")
	expect(t, "a longer word is not found by its characters", f.found("太雨"))
}
