package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
	"golang.org/x/term"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"example.com/usher/internal/report"
	"example.com/usher/internal/site"
)

// A printer writes for people. Text from outside can't steer the terminal through it.
type printer struct{ io.Writer }

func tame(r rune) rune {
	if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
		return unicode.ReplacementChar
	}
	return r
}

func (p printer) line(format string, args ...any) {
	fmt.Fprintln(p, strings.Map(tame, fmt.Sprintf(format, args...)))
}

func (p printer) heading(format string, args ...any) {
	p.line("")
	p.line(format, args...)
}

// paragraph wraps a sentence or a few under a heading.
func (p printer) paragraph(words string) {
	for line := range strings.SplitSeq(text.WrapSoft(strings.Map(tame, words), 100), "\n") {
		p.line("  %s", strings.TrimRight(line, " "))
	}
}

// table aligns rows under a heading. align has an l or an r for each column; any further ones are right-aligned.
func (p printer) table(align string, rows ...[]string) {
	t := table.NewWriter()
	t.Style().Options = table.OptionsNoBordersAndSeparators
	t.Style().Box.PaddingLeft, t.Style().Box.PaddingRight = "  ", ""
	t.SuppressTrailingSpaces()
	var columns []table.ColumnConfig
	for _, row := range rows {
		cells := make(table.Row, len(row))
		for i, cell := range row {
			cells[i] = strings.Map(tame, cell)
		}
		t.AppendRow(cells)
		for i := len(columns); i < len(row); i++ {
			columns = append(columns, table.ColumnConfig{Number: i + 1, Align: text.AlignRight})
			if i < len(align) && align[i] == 'l' {
				columns[i].Align = text.AlignLeft
			}
		}
	}
	if t.SetColumnConfigs(columns); len(rows) > 0 {
		fmt.Fprintln(p, t.Render())
	}
}

func (p printer) isTerminal() bool {
	file, ok := p.Writer.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// data is the writer for CSV or TOML, which goes unchanged to anything but a terminal.
func (p printer) data() io.Writer {
	if !p.isTerminal() {
		return p.Writer
	}
	return transform.NewWriter(p.Writer, runes.Map(func(r rune) rune {
		if r == '\n' {
			return r
		}
		return tame(r)
	}))
}

// output writes a result as JSON where that was asked for, and otherwise for people.
func output[T any](a *app, result T, show func(printer, T)) error {
	if !a.json {
		show(a.out, result)
		return nil
	}
	encoded, err := json.Marshal(result, json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	if err == nil {
		_, err = a.out.data().Write(append(encoded, '\n'))
	}
	return err
}

func number(n int) string { return message.NewPrinter(language.English).Sprint(n) }

// count writes "1 page" or "2,000 pages".
func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return number(n) + " " + many
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

func day(t site.Time) string { return t.UTC().Format("2 Jan 2006") }

func short(words string) string { return text.Snip(words, 70, "…") }

// addresses joins the first few pages' addresses.
func addresses(pages []report.PageName, most int, between string) string {
	var list []string
	for _, page := range pages[:min(len(pages), most)] {
		list = append(list, short(page.Page))
	}
	return strings.Join(list, between)
}
