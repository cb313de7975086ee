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
	case age < 2*365*24*time.Hour:
		return number(int(age.Hours()/24)) + " days ago"
	default:
		return number(int(age.Hours()/24/365)) + " years ago"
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

// amount writes a sum of money. Events name no currency, and their values have seven digits, so a large sum has no cents.
func amount(x float64) string {
	if math.Abs(x) >= 1e5 {
		return number(int(math.Round(x)))
	}
	return message.NewPrinter(language.English).Sprintf("%.2f", x)
}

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
