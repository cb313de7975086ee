package events

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"example.com/usher/internal/ingest/normalize"
	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
	"example.com/usher/internal/source/mapping"
	"example.com/usher/internal/source/table"
)

// An exportCase is a file whose events fall in the first minute after 2024-06-01T08:00:00Z, which is 1717228800.
type exportCase struct {
	name, format, text string
	mapping            string
	zone               *time.Location
	want               string // see brief
	skipped            string
}

// brief writes an event as "seconds visitor/user type page <referrer name =value xquantity #order".
func brief(e site.Event) string {
	text := fmt.Sprintf("%d %s/%s %s", (e.Time-1717228800*site.Second)/site.Second, e.Visitor, e.User, e.Type)
	for _, part := range [][2]string{{"", e.Page}, {"<", e.Referrer}, {"", e.Name}} {
		if part[1] != "" {
			text += " " + part[0] + part[1]
		}
	}
	if e.HasValue {
		text += fmt.Sprint(" =", e.Value)
	}
	if e.Quantity != 0 {
		text += fmt.Sprint(" x", e.Quantity)
	}
	if e.Order != "" {
		text += " #" + e.Order
	}
	return text
}

func (c exportCase) read(t testing.TB, emit func([]site.Event) error) (source.Report, error) {
	settings := site.DefaultSettings()
	o := Options{Rules: settings.AddressRules(), Normalizer: normalize.FileEvents(settings.AddressRules(), site.Now()), Secret: []byte("secret"), Table: table.Options{Zone: c.zone}}
	o.UserOf = func(email string) string { return map[string]string{"ann@mail.test": "41"}[email] }
	if c.mapping != "" {
		var err error
		if o.Mapping, err = mapping.Parse([]byte(c.mapping)); err != nil {
			return source.Report{}, err
		}
	}
	return Read(t.Context(), "input", strings.NewReader(c.text), o, emit)
}

func (c exportCase) check(t *testing.T) {
	var got []string
	report, err := c.read(t, func(events []site.Event) error {
		for _, e := range events {
			got = append(got, brief(e))
		}
		return nil
	})
	if err != nil || strings.Join(got, "\n") != strings.TrimSpace(strings.ReplaceAll(c.want, "\t", "")) {
		t.Errorf("got %v\n%s", err, strings.Join(got, "\n"))
	}
	if skipped := fmt.Sprint(report.Skipped); report.Format != c.format || skipped != "map["+c.skipped+"]" {
		t.Errorf("read as %q, skipping %s %+v", report.Format, skipped, report.Unreadable)
	}
}

func TestExports(t *testing.T) {
	for _, c := range exportCases {
		t.Run(c.name, c.check)
	}
}

// BenchmarkExports reports events and skipped rows a second, for the rows of each case many times over.
func BenchmarkExports(b *testing.B) {
	for _, c := range exportCases {
		header, rows, _ := strings.Cut(c.text+"\n", "\n")
		if strings.HasPrefix(c.format, "json,") {
			continue
		} else if !strings.HasPrefix(c.format, "csv") || c.name == "Snowplow" {
			header, rows = "", c.text+"\n"
		}
		c.text = strings.TrimPrefix(header+"\n", "\n") + strings.Repeat(rows, 20_000)
		b.Run(c.name, func(b *testing.B) {
			lines := 0
			for b.Loop() {
				report, err := c.read(b, func([]site.Event) error { return nil })
				if lines += report.Lines; err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(lines)/b.Elapsed().Seconds(), "lines/s")
		})
	}
}

func TestTablesOfItemsAndOrders(t *testing.T) {
	for _, c := range []exportCase{{
		name: "ratings", format: "csv", skipped: "unreadable:2",
		text: "userId,movieId,rating,timestamp\n1,31,2.5,1717228800\n1,32,,1717228801\n2,a/b,0,1717228802\n2,33,good,1717228803",
		want: "0 /1 rating /item/31 =2.5\n2 /2 rating /item/a%2Fb =0",
	}, {
		name: "a shop's clicks", format: "csv", skipped: `event "hover":1`,
		text: "timestamp,visitorid,event,itemid,transactionid\n1717228800000,v,view,5,\n1717228801000,v,hover,5,\n1717228802000,v,addtocart,5,\n1717228803000,v,transaction,5,9",
		want: "0 v/ view /item/5\n2 v/ cart /item/5\n3 v/ purchase /item/5 #9",
	}, {
		name: "clicks on items", format: "csv",
		text: "USER_ID,ITEM_ID,EVENT_TYPE,TIMESTAMP\nu,5,click,1717228800\nfalse,6,click,1717228801",
		want: "0 /u view /item/5\n1 / view /item/6",
	}, {
		name: "invoices", format: "csv", skipped: "quantity 0:1 unreadable:2",
		text: "InvoiceNo;StockCode;Quantity;InvoiceDate;UnitPrice;CustomerID\n7;A;3;2024-06-01 08:00;0,10 €;u\n7;B;1,5;2024-06-01 08:00;1.200;u\n" +
			"C8;A;-1;2024-06-01 08:00;EUR 0,10;u\n9;A;0;2024-06-01 08:00;1;u\n9;A;two;2024-06-01 08:00;1;u\n9;A;1;2024-06-01 08:00;Inf;u",
		want: "0 /u purchase /item/A =0.3 x3 #7\n0 /u purchase /item/B =1800 x1.5 #7\n0 /u purchase /item/A =-0.1 x-1 #C8",
	}, {
		name: "columns that a type does not take", format: "csv",
		text: "time,user,page,goal,value,order_id\n1717228800,u,/a,,high,7\n1717228801,u,/a,loan,high,",
		want: "0 /u view /a\n1 /u goal /a loan",
	}} {
		t.Run(c.name, c.check)
	}
}

func TestABrokenRowOfAnExportCostsOnlyItself(t *testing.T) {
	row := ga4(0, "page_view", "/tents", "]")
	c := exportCase{format: "json lines, ga4", text: row + strings.TrimSpace(row) + row, want: "0 17.1/ view /tents\n0 17.1/ view /tents"}
	for cut := 1; cut < len(row)-1; cut++ {
		c.text += row[:cut] + "\n"
	}
	c.text, c.skipped = c.text+row, fmt.Sprint("unreadable:", len(row)-1)
	c.check(t)
}

func TestARowWithAHugeListIsSkippedByItsLimit(t *testing.T) {
	exportCase{
		format: "json lines, ga4", skipped: "a list or an object past the limit of 2,000 items:1", want: "1 17.1/ view /",
		text: ga4(0, "purchase", "/", `],"items":[`+strings.Repeat(`{"item_id":"a"},`, 2000)+`{}]`) + ga4(1, "page_view", "/", "]"),
	}.check(t)
}

func TestAnExportSavedAsAWorkbook(t *testing.T) {
	book := excelize.NewFile()
	book.SetSheetRow("Sheet1", "A2", &[]string{"Name", "Email", "Created at", "Lineitem quantity", "Lineitem price", "Lineitem sku"})
	book.SetSheetRow("Sheet1", "A3", &[]any{"#1", "ann@mail.test", "2024-06-01 10:00:00 +0200", 2, 1.125, "'007"})
	saved, err := book.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	exportCase{format: "xlsx, shopify", text: saved.String(), want: "0 /41 purchase /item/007 =2.25 x2 ##1"}.check(t)
}

func TestOwnMappings(t *testing.T) {
	for _, c := range []exportCase{{
		name: "other names", format: "csv", skipped: `event "gemerkt":1`,
		mapping: `fields = {time = "{Tag} {Uhr}", user = "Kunde", event = "Aktion", page = "/p/{SKU}", price = "Preis"}
			types = {view = "gesehen", purchase = ["gekauft"], return = "zurück"}`,
		text: "Tag;Uhr;Kunde;Aktion;SKU;Preis;Qty\n2024-06-01;08:00;k;gesehen;a;;\n2024-06-01;08:00;k;gemerkt;a;;\n2024-06-01;08:00;k;Gekauft;a;2,50;2\n2024-06-01;08:00;k;zurück;a;2,50;1\n2024-06-01;08:00;k;like;a;;",
		want: "0 /k view /p/a\n0 /k purchase /p/a =5 x2\n0 /k purchase /p/a =-2.5 x-1\n0 /k like /p/a",
	}, {
		name: "no header", format: "csv", mapping: `header = ["user", "item", "rating", "time"]`,
		text: "7\t12\t4\t1717228800\n8\t12\t3\t1717228801", want: "0 /7 rating /item/12 =4\n1 /8 rating /item/12 =3",
	}, {
		name: "nested lines", format: "json lines",
		mapping: `fields = {time = "at.utc", user = "who.id", lines = "basket", item = "basket.code", quantity = "basket.n"}
			types.purchase = "*"`,
		text: `{"at":{"utc":1717228800},"who":{"id":3},"basket":[{"code":"a","n":2},{"code":"b"}]}`,
		want: "0 /3 purchase /item/a x2\n0 /3 purchase /item/b",
	}, {
		name: "added to an export", format: "csv, ga4", skipped: `event "sign_up":1`, mapping: `types = {goal = "demo booked", skip = "sign_up"}`,
		text: "event_timestamp,event_name,user_pseudo_id\n1717228800000000,demo_booked,v\n1717228800000000,sign_up,v", want: "0 v/ goal demo_booked",
	}, {
		name: "not taken for an export", format: "csv", mapping: `include = "plain"`,
		text: "time,event_name,user_pseudo_id,page\n1717228800,click,v,/a", want: "0 v/ click /a",
	}} {
		t.Run(c.name, c.check)
	}
	for own, want := range map[string]string{
		`fields.user = "Kunde"`: `user is "Kunde", and the table has no such column`,
		`fields.who = "user"`:   `"who" in [fields] is none of time,`,
		`types.bought = "x"`:    `"bought" in [types]`,
		`field.user = "user"`:   `no key "field`,
		`include = "ga3"`:       "none of amplitude, ga4,",
		"\nfields.user = ":      "line 2",
	} {
		if _, err := (exportCase{mapping: own, text: "time,user,page\n1717228800,u,/a"}).read(t, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", own, err)
		}
	}
}

func FuzzExports(f *testing.F) {
	for _, c := range exportCases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		emitted := 0
		report, err := exportCase{text: text}.read(t, func(events []site.Event) error {
			emitted += len(events)
			return nil
		})
		if err == nil && strings.Contains(report.Format, ", ") && emitted != report.Events {
			t.Errorf("%d events, and %+v", emitted, report)
		}
	})
}
