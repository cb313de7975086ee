package records

import (
	"fmt"
	"strings"
	"testing"

	"example.com/usher/internal/ingest/normalize"
	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
	"example.com/usher/internal/source/table"
)

func readUsers(text string, o table.Options) (users []site.User, r source.Report, err error) {
	var rows []Registration
	r, err = Users("in.csv", strings.NewReader(text), o, func(a site.Attributes) site.Attributes {
		delete(a, "Password hash")
		return a
	}, into(&rows))
	for _, row := range rows {
		users = append(users, row.User)
	}
	return users, r, err
}

func readForms(text string) (entries []site.Event, r source.Report, err error) {
	r, err = Forms("in.csv", strings.NewReader(text), table.Options{}, now, into(&entries))
	return entries, r, err
}

func readPages(text string, rules *site.AddressRules) (pages []site.Page, r source.Report, err error) {
	r, err = Pages("in.csv", strings.NewReader(text), table.Options{}, site.PlainTypes(), normalize.NewPages(rules), into(&pages))
	return pages, r, err
}

const registrations = `Customer
Customer ID;E-Mail;Income;Born;Postcode;Password hash;Interests;Lists
001;a@example.com;1.234,5 €;05.03.1990;01067;hunter2;"Savings; Loans: 0,5";weekly, offers
1.000;;52.000 €;25.11.1973;N/A;hunter2;Loans=0,25;
3;hunter2;;;;;;
4;;;;;;hunter2: 7;
Total;;53.234,5 €;;;;;
`

func TestUsers(t *testing.T) {
	got, report, err := readUsers(registrations, table.Options{})
	wantEqual(t, got, []site.User{
		{ID: "001", Email: "a@example.com", Attributes: site.Attributes{"Income": "1234.5", "Born": "1990-03-05", "Postcode": "01067"},
			Interests: site.Interests{"Savings": 1, "Loans": 0.5}, Lists: []string{"weekly", "offers"}},
		{ID: "1.000", Attributes: site.Attributes{"Income": "52000", "Born": "1973-11-25"}, Interests: site.Interests{"Loans": 0.25}},
	}, err)
	if shown := fmt.Sprint(report); len(report.Unreadable) != 3 || strings.Contains(shown, "hunter2") {
		t.Errorf("got %+v", report)
	}

	got, _, err = readUsers(`{"user":7,"attributes":{"user":"x","rate":1.234},"home":{"city":"Rome"},"interests":{"Loans":1},"lists":["a"]}`, table.Options{})
	wantEqual(t, got, []site.User{{ID: "7", Attributes: site.Attributes{"user": "x", "rate": "1.234", "home.city": "Rome"},
		Interests: site.Interests{"Loans": 1}, Lists: []string{"a"}}}, err)
}

func TestAttributeColumns(t *testing.T) {
	for _, c := range []struct {
		cells, want string
		noticed     bool
	}{
		{"1,234|5.5", "1234|5.5", false}, {"1,234|5,5", "1.234|5.5", false}, {"1,234|950", "1234|950", true}, {"1.234|950", "1.234|950", false},
		{"1\u00a0234,5|(2,5)|3,5-|−4|１２|1,5E+03", "1234.5|-2.5|-3.5|-4|12|1.5E+03", false}, {"$1,200.50|$3|unknown", "1200.50|3|unknown", false},
		{"$1|€2", "$1|€2", false}, {"Rome|Oslo|1,5", "Rome|Oslo|1,5", false}, {"1.2.10|3.4.11", "1.2.10|3.4.11", false},
		{"5 Mar 1990|1991-01-02T23:30:00-05:00|never", "1990-03-05|1991-01-02|never", false},
	} {
		users, report, err := readUsers("user\tx\nu\t"+strings.ReplaceAll(c.cells, "|", "\nu\t"), table.Options{})
		var got []string
		for _, u := range users {
			got = append(got, u.Attributes["x"])
		}
		if err != nil || strings.Join(got, "|") != c.want || (report.Notices != nil) != c.noticed {
			t.Errorf("%q: got %q, %q, %v", c.cells, got, report.Notices, err)
		}
	}
	_, _, err := readUsers("user,born\na,05/03/1990\nb,01/02/1991", table.Options{})
	wantRefusal(t, err, `"born"`, "--date-order")
}

const transfers = `time,user,form,amount,phone,date
2025-03-05T10:00:00Z,u1,transfer," 1.200,50 ",'+39 555,05/03/2025
2025-03-05T10:00:00Z,u1,transfer,NULL,,
hunter2,u1,transfer,hunter2,,
2025-03-05T10:00:00Z,,transfer,hunter2,,
2025-03-05T10:00:00Z,u1,transfer,1,200,hunter2,x
`

func TestFormValuesStayAsWrittenAndUnshown(t *testing.T) {
	entry := func(values site.Values) site.Event {
		return site.Event{Time: ten, Type: site.Form, Source: site.FromTable, Person: site.Person{User: "u1"}, Name: "transfer", Values: values}
	}
	got, report, err := readForms(transfers)
	wantEqual(t, got, []site.Event{entry(site.Values{"amount": "1.200,50", "phone": "'+39 555", "date": "05/03/2025"}), entry(site.Values{"amount": "NULL"})}, err)
	if len(report.Unreadable) != 3 || strings.Contains(fmt.Sprint(report), "hunter2") {
		t.Errorf("got %+v", report)
	}

	got, _, err = readForms(`{"values":{"user":"u2","amount":10.50},"type":"form","time":1741168800,"user":"u1","form":"transfer"}`)
	wantEqual(t, got, []site.Event{entry(site.Values{"user": "u2", "amount": "10.50"})}, err)

	for _, text := range []string{"2025-03-05,u1,login,hunter2", `{"user":"u1","password":"hunter2"}`, "time,user,form,pin\nnoon,u1,login,hunter2"} {
		if _, _, err := readForms(text); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

const catalogue = `URL,Headline,Content,Category,Links,Type,Locale,Date,Image,NoIndex
https://shop.test/a/index.html,A,Words,"News, Markets","/b,c, https://shop.test/d https://x.test/",Post,pt_br,5 Mar 2025 10:00,javascript:x,yes
https://news.test/story#top,B,,,,,,,https://news.test/b.png,
javascript:alert(1),C,,,,,,,,
`

func TestPages(t *testing.T) {
	const keeps = site.PartID | site.PartGone | site.PartOtherAttributes
	for _, rules := range []*site.AddressRules{rules(), rules("https://www.shop.test")} {
		got, report, err := readPages(catalogue, rules)
		wantEqual(t, got, []site.Page{
			{URL: "/a/", Title: "A", Text: "Words", Categories: []string{"News", "Markets"}, Links: []string{"/b,c", "/d"},
				Kind: site.Article, Language: "pt-BR", Published: ten, NoIndex: true, Keeps: keeps},
			{URL: "https://news.test/story", Title: "B", Image: "https://news.test/b.png", Keeps: keeps},
		}, err)
		if len(report.Unreadable) != 1 || len(report.Notices) != 1 {
			t.Errorf("got %+v", report)
		}
	}
}
