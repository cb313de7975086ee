package dashboard_test

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/experiment"
	"example.com/usher/internal/model/segments"
	"example.com/usher/internal/report"
	"example.com/usher/internal/web/webtest"
)

// diversify adds to what fill gave a site: money, an adaptive campaign, visitors who fit no segment, views from the tag,
// a form entry, and growers who take to cooking.
func diversify(s *webtest.Site) {
	daysAgo := func(n int) time.Time { return time.Now().AddDate(0, 0, -n).UTC() }
	s.Set(`holdout.share = 0 # or the previewed user might be in it
		content.boost = {"/garden/*" = 1.5}
		campaigns.loans = {slot = "hero", goal = "loan", split = "adaptive", since = "2020-01-01T00:00:00Z", variants.a = {title = "A"}, variants.b = {title = "B"}}`)
	more := "time,user,visitor,type,page,goal,value,campaign,variant\n"
	for n := range 60 {
		more += fmt.Sprintf("%s,u%d,,impression,,,,loans,%c\n", daysAgo(2).Format(time.RFC3339), n, 'a'+n%2)
	}
	for n := range 20 {
		more += fmt.Sprintf("%s,u%d,,goal,,loan,%[2]d,,\n%[1]s,u%[3]d,,purchase,/offer,,%[3]d,,\n%[1]s,,v%[2]d,view,/,,,,\n", daysAgo(1).Format(time.RFC3339), n+1, 2*n+1)
	}
	for n := range 3 * 24 { // a segment's paths go by each member's latest 50 views, so nobody gets more
		more += fmt.Sprintf("%s,u%d,,view,/kitchen/%d,,,,\n", daysAgo(25-n/24).Add(time.Hour+time.Duration(n)*time.Second).Format(time.RFC3339), 3+3*(n%3), n%5)
	}
	s.OK(s.Public, "POST /v1/events", `{"events": [{"page": "/", "visitor": "tag-0123456789abcdef0123456789abcdef"}, {"page": "/offer"}, {"page": "/garden/4"}]}`)
	s.OK(s.Secret, "POST /v1/events", `{"events": [{"type": "form", "user": "u2", "form": "loan", "values": {"years": "7"}}]}`)
	s.Learn(more)
}

func TestSegmentsAgreeWithTheExports(t *testing.T) {
	s := webtest.Start(t)
	fill(t, s.Site, 60)
	diversify(s.Site)
	o, events, users := signIn(t, s.URL, s.Secret), exportedEvents(t, s.Site), exported(t, s.Export.Users)
	members, cards, all := rowsOf(t, o.get("members.csv").text), report.Of(s.Engine()).SegmentCards(), recountOf(events)
	everyone, loans := float64(len(all.people["view"])), resultOf(t, s.Site, "loans")
	overview := o.get("overview").reads("People %.0f", everyone).reads("Registrations %d Form entries 1", len(users))
	rest := everyone - float64(len(members)-len(where(members, "segment", "")))
	overview.reads("In no segment %.0f %.1f%%", rest, 100*rest/everyone)
	if placed := sumOfSizes(o.get("segments")); len(cards) != 3 || placed != int(everyone) {
		t.Fatalf("%d segments and the rest have %d of %.0f people", len(cards), placed, everyone)
	}
	results, method := o.get(fmt.Sprint("results?id=", loans.ID)), o.get("segment-method")
	for _, c := range cards {
		own := where(members, "segment", c.ID)
		isOther := func(row map[string]string) bool {
			return !slices.ContainsFunc(own, func(member map[string]string) bool { return member["user"] == row["user"] })
		}
		r, name, size := recountOf(slices.DeleteFunc(slices.Clone(events), isOther)), own[0]["name"], float64(len(own))
		overview.reads("%s %.0f %.1f%%", name, size, 100*size/everyone)
		method.reads("%s %s %d %.0f", c.ID, name, len(where(members, "initial", c.ID)), size)
		r.checkPaths(o.get("navigation?segment="+c.ID).reads("%s %.0f people", name, size).shows("a sample of its members"))

		card := o.get("segments?list="+c.ID).between(`id="`+c.ID+`"`, "</section>").reads("%.1f%% %.0f people", 100*size/everyone, size)
		card.reads("%d subscribers.", len(where(slices.DeleteFunc(slices.Clone(users), isOther), "lists", "all")))
		for did, what := range map[string][2]string{"made purchases": {"purchase", "purchase money"}, "reached the goal loan": {"goal loan", "goal money"}} {
			people, money := float64(len(r.people[what[0]])), r.sums[what[1]]
			card.reads("%.0f (%.1f%%) %s, worth %.0f, or %.2f", people, 100*people/size, did, money, money/size)
		}
		checkDescription(card, c)
	}
	checkBySegment(results, loans)
	checkMethod(o, &s.Engine().Model.Segments.Report)

	consent := "33.3%% of the tag's %s3 views came with consent"
	overview.reads(consent, "")
	o.get("setup").reads(consent+".", "latest ")
	content := o.get("content").reads("boost ×1.5 /garden/* 5 pages")
	for _, c := range webtest.Decode[struct{ Categories []engine.Category }](t, s.OK(s.Secret, "GET /v1/categories", "")).Categories {
		content.reads("%s %d pages,", c.Name, c.Pages)
	}
	checkPreview(t, o, s.Site, "/kitchen/1", "u2")
	all.checkIndexPages(o.get("navigation"))
	o.post("people", "id", "u2").reads("Segment %s Held %.0f events, 1 form entry,", where(members, "user", "u2")[0]["name"], all.sums["by u2"]).reads("age %s", where(users, "user", "u2")[0]["age"])
	checkMailing(t, o, s.Site)
}

// checkBySegment goes by the report of `usher experiments`, since no export has a person's segment at their exposure.
func checkBySegment(p page, r experiment.Result) {
	p.t.Helper()
	for _, segment := range r.Segments {
		row := fmt.Sprintf("%s Now split as a: %s, b: %s", segment.Name, percent(segment.Shares[0]), percent(segment.Shares[1]))
		for _, v := range segment.Measure.Values {
			row += fmt.Sprintf(" %s %s of %d", v.Group, map[bool]string{true: "–", false: percent(v.Mean)}[v.People == 0], v.People)
		}
		p.reads("%s", row)
	}
	p.between("By segment", "</details>").reads("– of 0") // a group with nobody in it has no rate
}

// checkDescription goes by the report of `usher segments`.
func checkDescription(card page, c report.SegmentCard) {
	card.t.Helper()
	traits := strings.ToLower(strings.ReplaceAll(strings.Join(c.Traits, " "), ", against", " against"))
	card.reads("later choices %.2f times as well (%.2f to %.2f)", math.Exp(c.Gain.Nats), math.Exp(c.Gain.Nats-2*c.Gain.Error), math.Exp(c.Gain.Nats+2*c.Gain.Error))
	card.reads("Typical categories %s Typical pages %s %s %s", strings.Join(c.Categories, " "), c.Pages[0].Title, c.Pages[1].Title, c.Pages[2].Title)
	card.text = strings.ToLower(card.text)
	card.reads("stands out by %s goals and money", traits)
}

// checkMethod holds the method's tables against the report of `usher segments`.
func checkMethod(o *owner, r *segments.Report) {
	o.t.Helper()
	short := func(x float64, digits int) string {
		return strings.TrimSuffix(strings.TrimRight(fmt.Sprintf("%.*f", digits, x), "0"), ".")
	}
	p, moved := o.get("segment-method").reads("%s", r.Verdict), 0.0
	for _, trial := range report.Trials(r) {
		p.reads("%s%s %.3f", trial.Name, map[bool]string{true: " chosen"}[trial.Chosen], trial.Gain)
	}
	indexes := map[int]string{}
	for _, c := range r.Candidates {
		indexes[c.Classes] += " " + short(c.CIndex, 3)
	}
	for classes, row := range indexes {
		p.between("<th>Classes</th><th class=\"n\">AutoClass", "</table>").reads("%d%s", classes, row)
	}
	for _, a := range r.Attributes {
		p.reads("%s %s, %s missing", a.Name, a.Type, percent(a.Missing))
	}
	for _, trial := range r.Sweep {
		p.reads("%g %s%% %s%% %s%%", trial.InitialWeight, short(100*trial.Moved[0], 2), short(100*trial.Moved[1], 2), short(100*trial.Moved[len(trial.Moved)-1], 2))
	}
	for i, round := range r.Rounds {
		var cells []string
		for _, row := range round.Moves {
			users := 0
			for _, n := range row {
				users += n
			}
			for _, n := range row {
				cells = append(cells, fmt.Sprint(n), strings.Replace(" "+percent(float64(n)/float64(users)), " 0.0%", " –", 1)[1:])
			}
		}
		end := round.End.UTC()
		p.reads("%s %s%%", end.Format("2 Jan"), short(100*round.Moved, 2))
		o.get(fmt.Sprint("segment-method?round=", i+1)).reads("Round %d, to %s, moved %s", i+1, end.Format("2 Jan 2006"), percent(round.Moved)).lists(`title="(\d+) users?">(.*?)<`, cells)
		moved += round.Moved
	}
	if moved == 0 || len(r.Sweep) == 0 || len(indexes) == 0 {
		o.t.Errorf("the report leaves tables with nothing to compare: %+v", r)
	}
}

var groupSize = regexp.MustCompile(`%</b> (\d+) pe|<td class="n">(\d+)</td>`)

// sumOfSizes counts the people in the segments, and those in none.
func sumOfSizes(p page) (people int) {
	for _, found := range groupSize.FindAllStringSubmatch(p.text, -1) {
		size, _ := strconv.Atoi(found[1] + found[2])
		people += size
	}
	return people
}

// checkUnplaced adds up the rows of a site without segments, since no export says why someone is in none. A guest's order is a person.
func (r *recount) checkUnplaced(p page) {
	p.t.Helper()
	guests := r.sums["nameless purchase"]
	everyone := float64(len(r.people["view"])) + guests
	for pattern, want := range map[string]float64{
		`"n">(\d+)<`:                   everyone,
		`(\d+) \(\S+\) made purchases`: float64(len(r.people["purchase"])) + guests,
		`(\d+) \(\S+\) reached`:        float64(len(r.people["goal"])),
	} {
		sum := 0.0
		for _, found := range regexp.MustCompile(pattern).FindAllStringSubmatch(p.text, -1) {
			n, _ := strconv.ParseFloat(found[1], 64)
			if sum += n; want == everyone {
				p.reads("%.0f %s", n, percent(n/everyone))
			}
		}
		if sum != want {
			p.t.Errorf("%s adds up to %.0f in Segments, and to %.0f in the export", pattern, sum, want)
		}
	}
	for did, want := range map[string]float64{"made purchases": r.sums["purchase money"], "reached the goal signup": r.sums["goal money"] - r.sums["nameless goal money"]} {
		rows := regexp.MustCompile(`(?s)`+did+`, worth ([\d,]+), or ([\d.]+) for each.*?"n">(\d+)<`).FindAllStringSubmatch(p.text, -1)
		sum := 0.0
		for _, row := range rows {
			var money, each, size float64
			fmt.Sscan(strings.ReplaceAll(strings.Join(row[1:], " "), ",", ""), &money, &each, &size)
			if sum += money; math.Abs(each-money/size) > 0.005+0.5/size {
				p.t.Errorf("%.0f people %s, worth %.0f, which is not %.2f each", size, did, money, each)
			}
		}
		if math.Abs(sum-want) > 0.5*float64(len(rows)) { // each row is rounded
			p.t.Errorf("those who %s are worth %.0f in Segments, and %.2f in the export", did, sum, want)
		}
	}
}
