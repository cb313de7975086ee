package dashboard

import (
	"cmp"
	"fmt"
	"html/template"
	"math"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"example.com/usher/internal/report"
	"example.com/usher/internal/site"
)

// formats are the functions that templates may call.
func formats() template.FuncMap {
	return template.FuncMap{
		"number": number, "count": count, "percent": percent, "lift": lift, "date": date, "ago": ago,
		"sentence": sentence, "capital": capital, "label": label, "menu": menu,
		"amount": amount, "join": strings.Join, "pathEscape": url.PathEscape,
	}
}

// A menuItem is a screen with the outline of its icon.
type menuItem struct{ Name, Title, Icon string }

func menu() []menuItem {
	return []menuItem{
		{"overview", "Overview", "M3 3v14h14M6.5 12.5l3-4 3 2.5L17 5"},
		{"segments", "Segments", "M10 3a7 7 0 1 0 0 14 7 7 0 0 0 0-14v7h7M10 10l-5 5"},
		{"campaigns", "Campaigns", "M3 8v4h3l8 4V4L6 8zM6 12l1 5M17 8.5v3"},
		{"navigation", "Navigation", "M2 10h3c5 0 3-5 8-5h4M5 10c5 0 3 5 8 5h4M15 2.5L17.5 5 15 7.5M15 12.5l2.5 2.5-2.5 2.5"},
		{"content", "Content", "M4.5 2.5h7l4 4v11h-11zM7.5 10h5M7.5 13.5h5"},
		{"catalogue", "Catalogue", "M3 3h5.5v5.5H3zM11.5 3H17v5.5h-5.5zM3 11.5h5.5V17H3zM11.5 11.5H17V17h-5.5z"},
		{"lists", "Lists", "M7.5 5H17M7.5 10H17M7.5 15H17M3 5h1M3 10h1M3 15h1"},
		{"preview", "Preview", "M2 10c4-7.5 12-7.5 16 0-4 7.5-12 7.5-16 0zM10 8a2 2 0 1 0 0 4 2 2 0 0 0 0-4"},
		{"people", "People", "M10 3a3.2 3.2 0 1 0 0 6.4A3.2 3.2 0 0 0 10 3M3.5 17c1-6 12-6 13 0"},
		{"sources", "Sources", "M10 2.5v9M6.5 8L10 11.5 13.5 8M3 12v5h14v-5"},
		{"setup", "Set-up", "M3 6h14M3 14h14M7.5 3.5v5M12.5 11.5v5"},
	}
}

func number(n int) string { return message.NewPrinter(language.English).Sprint(n) }

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return number(n) + " " + many
}

func percent(share float64) string {
	if share > 0 && share < 0.0005 {
		return "<0.1%"
	}
	return fmt.Sprintf("%.1f%%", 100*share)
}

func lift(share float64) string { return fmt.Sprintf("%+.0f%%", 100*share) }

// decimal writes x with no more digits than it needs, up to three after the point.
func decimal(x float64) string { return strconv.FormatFloat(math.Round(1000*x)/1000, 'f', -1, 64) }

func date(t site.Time) string { return t.UTC().Format("2 Jan 2006") }

func ago(t time.Time) string {
	switch age := time.Since(t); {
	case age < time.Minute:
		return "just now"
	case age < time.Hour:
		return count(int(age.Minutes()), "minute", "minutes") + " ago"
	case age < 48*time.Hour:
		return count(int(age.Hours()), "hour", "hours") + " ago"
	default:
		return number(int(age.Hours()/24)) + " days ago"
	}
}

func capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

func sentence(text string) string { return capital(strings.TrimSuffix(text, ".")) + "." }

// amount writes a sum of money. Events name no currency.
func amount(x float64) string { return message.NewPrinter(language.English).Sprintf("%.2f", x) }

// titleInAddress matches an address that ends in three words or more, as a blog's do.
var titleInAddress = regexp.MustCompile(`/([\pL\pN]+(?:-[\pL\pN]+){2,})(?:\.\w+|/)?$`)

// label is what a page goes by: its title, or the one that its address spells out, or else its address.
func label(p report.PageName) string {
	address, err := url.PathUnescape(p.Page)
	if err != nil || !utf8.ValidString(address) {
		address = p.Page
	}
	if found := titleInAddress.FindStringSubmatch(address); found != nil && strings.ContainsFunc(found[1], unicode.IsLetter) {
		address = capital(strings.ReplaceAll(found[1], "-", " "))
	}
	return cmp.Or(p.Title, address)
}

// aroundLink leads to where a page's viewers come from and go, below the paths of a segment or of everyone.
func aroundLink(address, segment string) string {
	return "navigation?" + url.Values{"page": {address}, "segment": {segment}}.Encode() + "#around"
}
