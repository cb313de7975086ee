package terms

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/usher/internal/testenv/property"
)

func termsOf(language Language, text string) string {
	var terms []string
	for _, word := range Words(text) {
		terms = language.Append(terms, word)
	}
	return strings.Join(terms, " ")
}

func TestTerms(t *testing.T) {
	for _, c := range []struct{ tag, text, want string }{
		{"en-GB", "The runners were RUNNING, weren’t they?", "runner run"},
		{"", "Savings of the bank's customers", "save bank custom"},
		{"en", "os.path and pg_dump in 3.11", "os.path os path pg_dump pg dump 3.11"},
		{"en", "café, cafe\u0301 and ＣＡＦＥ", "cafe cafe cafe"},
		{"it_IT", "L'installazione dei pacchetti", "install pacchett"},
		{"de", "Die Häuser und das Haus", "haus haus"},
		{"ru", "Книги и книга", "книг книг"},
		{"nb", "Bilene og bilen", "bil bil"},
		{"cs", "Knihy", "knihy"},
		{"ja", "パッケージの管理をする packages", "パッ ッケ ケー ージ 管理 packag"},
		{"ja", "ｻｰﾊﾞと猫", "サー ーバ 猫"},
		{"zh-Hans", "数据库，索引", "数据 据库 索引"},
		{"ko", "한국어를", "한국 국어 어를"},
		{"en", strings.Repeat("a1", 40), ""},
		{"cs", "Kni\u00adhov\u00adna, kni\u2060ha", "knihovna kniha"},
		{"cs", strings.Repeat("ab\u00ad", 20), strings.Repeat("ab", 20)},
	} {
		if got := termsOf(LanguageOf(c.tag), c.text); got != c.want {
			t.Errorf("%q in %q: got %q, want %q", c.text, c.tag, got, c.want)
		}
	}
}

func TestGuess(t *testing.T) {
	for text, want := range map[string]Language{
		"The bank pays interest on the money that you keep with it.":            "en",
		"Il sistema viene avviato dal kernel, che monta i dischi della rete.":   "it",
		"Le système est lancé par le noyau, qui monte les disques du réseau.":   "fr",
		"Das System wird von dem Kern gestartet, der auch die Platten einhängt": "de",
		"El banco paga intereses por el dinero que usted tiene en su cuenta.":   "es",
		"システムは Linux kernel によって起動されます。":                                        "ja",
		"系统由内核启动，然后挂载磁盘。":                                                       "zh",
		"Savings accounts": "",
		"a e i l o d c":    "",
		"":                 "",
	} {
		if got := Guess(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestAnyBytesAreReadInAnyLanguage(t *testing.T) {
	pieces := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{" ", "'", "\xff", "é", "ー", "管", "の", "ı", "İ", "ال", "ing", "ами", "கள்"}))
	property.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")
		end := 0
		for start, word := range Words(text) {
			if word == "" || start < end || text[start:start+len(word)] != word {
				t.Fatalf("the word %q is not at %d", word, start)
			}
			end = start + len(word)
			for language := range languages {
				language.Append(nil, word)
			}
		}
	})
}
