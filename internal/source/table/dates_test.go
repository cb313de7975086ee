package table

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"example.com/usher/internal/site"
)

const today = 1750000000 * site.Second

// Each is ten in the morning of 25 March 2025, UTC.
var sameMoment = []string{
	"2025-03-25T10:00:00Z", "2025-03-25 10:00", "2025-03-25T15:45:00+05:45", "2025-03-25 05:00:00.000-05", "2025/3/25 10:00:00 UTC",
	"2025-03-25 11:00:00 +0100 CET", "2025-03-25T11:00:00+01:00[Europe/Rome]", "20250325T100000Z", "20250325100000", "2025年3月25日 10:00",
	"25/03/2025 10:00", "25.3.2025, 10:00:00", "25.03.25 10.00.00", "3/25/25 10:00 AM", "03-25-2025 10:00:00\u202fa.m.", "10:00 25/03/2025",
	"25/Mar/2025:11:00:00 +0100", "Tue, 25 Mar 2025 10:00:00 GMT", "March 25th, 2025 at 6:00 am EDT", "Tue Mar 25 10:00:00 UTC 2025", "25-Mar-25 10:00",
	"Tue Mar 25 2025 11:00:00 GMT+0100 (Central European Time)", "25. März 2025 12:00 pm +02:00", "25 de marzo de 2025 10:00",
	"1742896800", "1742896800.0", "1742896800000", "1742896800000000", "1742896800000000000", "1.7428968000e9", "45741.4166666667", "45741,4166666667",
}

func dates(t testing.TB, o Options) *Dates {
	d, err := NewDates(o, today)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestDateSpellings(t *testing.T) {
	want := map[string]string{
		"2025-03-25T10:00:00.123456Z": "2025-03-25T10:00:00.123Z", "1742896800123": "2025-03-25T10:00:00.123Z", "1742896800.123": "2025-03-25T10:00:00.123Z",
		"3/25/2025 12:30 AM": "2025-03-25T00:30:00Z", "3/25/2025 1:30PM": "2025-03-25T13:30:00Z", "25/03/55": "1955-03-25T00:00:00Z", "20250325": "2025-03-25T00:00:00Z",
	}
	for _, text := range sameMoment {
		want[text] = "2025-03-25T10:00:00Z"
	}
	for text := range want {
		if got, err := dates(t, Options{}).Time(text); err != nil || got.String() != want[text] {
			t.Errorf("%q: got %s, %v", text, got, err)
		}
	}
	for _, text := range []string{
		"", "soon", "10:00", "2025-02-30", "2025-13-01", "2025-03-25 24:30", "2025-03-25 10:00 CST", "2025-03-25 10:00 +99", "3/25/2025 13:00 am",
		"1.74117E+12", "12", "1.2.10", "555-123-4567", "March 2025", "12 May Street 2025",
	} {
		if got, err := dates(t, Options{}).Time(text); err == nil {
			t.Errorf("%q was read as %s", text, got)
		}
	}
}

func TestTimezoneIsForTimesWithoutOne(t *testing.T) {
	london, _ := time.LoadLocation("Europe/London")
	for _, text := range []string{"2025-07-01 11:00", "2025-07-01 11:00 BST", "2025-07-01T10:00:00Z", "1751364000"} {
		if got, err := dates(t, Options{Zone: london}).Time(text); err != nil || got.String() != "2025-07-01T10:00:00Z" {
			t.Errorf("%q: got %s, %v", text, got, err)
		}
	}
}

func TestOrderOfDayAndMonth(t *testing.T) {
	d := dates(t, Options{})
	for _, step := range []struct {
		text, want string
		err        error
	}{{"05/03/2025", "", ErrAmbiguous}, {"03/03/2025", "2025-03-03", nil}, {"05/03/2025", "", ErrAmbiguous},
		{"13/03/2025", "2025-03-13", nil}, {"05/03/2025", "2025-03-05", nil}, {"03/13/2025", "", ErrMixedOrder}} {
		if got, err := d.Time(step.text); err != step.err || !strings.HasPrefix(got.String(), step.want) {
			t.Errorf("%q: got %s, %v", step.text, got, err)
		}
	}
	d = dates(t, Options{DateOrder: "mdy"})
	if got, _ := d.Time("05/03/2025"); got.UTC().Month() != time.May {
		t.Errorf("mdy gave %s", got)
	}
	if _, err := d.Time("13/03/2025"); err == nil || err == ErrMixedOrder {
		t.Errorf("a date against the option gave %v", err)
	}
}

func FuzzDates(f *testing.F) {
	for _, text := range sameMoment {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d := dates(t, Options{})
		got, err := d.Time(text)
		if standard, standardErr := time.Parse(time.RFC3339, text); err == nil && standardErr == nil && got != site.TimeOf(standard) {
			t.Errorf("got %s, and the standard library %s", got, standard)
		}
		if again, _ := d.Time(text); again != got {
			t.Errorf("got %s and then %s", got, again)
		}
	})
}
