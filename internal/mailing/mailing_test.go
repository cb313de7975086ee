package mailing_test

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"mime/quotedprintable"
	"net/mail"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/emersion/go-smtp"

	"example.com/usher/internal/ingest"
	"example.com/usher/internal/mailing"
	"example.com/usher/internal/mailing/outbox"
	"example.com/usher/internal/mailing/outbox/relaytest"
	"example.com/usher/internal/service"
	"example.com/usher/internal/site"
	"example.com/usher/internal/web/webtest"
)

// newspaper is a site with two categories, whose users are given as id and lists.
type newspaper struct {
	*webtest.Server
	t     *testing.T
	relay *relaytest.Relay
}

func startNewspaper(t *testing.T, lists map[string][]string) newspaper {
	n := newspaper{webtest.Start(t), t, relaytest.Start(t)}
	n.Set("site.usher_url = 'https://site.test/usher'\nmail.from = 'News <news@site.test>'")
	n.OK(n.Secret, "PUT /v1/pages", `{"pages": [
		{"url": "/sport/cup", "title": "The cup <b>final</b>", "text": "goal match cup", "categories": ["Sport"], "type": "article"},
		{"url": "/sport/race", "title": "A close race", "text": "lap driver race", "categories": ["Sport"], "type": "article"},
		{"url": "/sport/draft", "title": "Draft", "text": "not ready", "categories": ["Sport"], "type": "article", "noindex": true},
		{"url": "/food/soup", "title": "Soup", "text": "leek potato soup", "categories": ["Food"], "type": "article"}]}`)
	for id, chosen := range lists {
		webtest.Must(t, n.Ingest.PutUser(t.Context(), &site.User{ID: id, Email: id + "@reader.test", Lists: chosen}))
	}
	n.Learn("")
	return n
}

func onAllLists(users int) map[string][]string {
	lists := map[string][]string{}
	for i := range users {
		lists[fmt.Sprint("u", i)] = []string{"all"}
	}
	return lists
}

func (n newspaper) send(o mailing.Options) (mailing.Report, error) {
	relay, err := outbox.NewRelay(n.relay.URL)
	if err != nil {
		return mailing.Report{}, err
	}
	report, err := n.Mailer.Send(n.t.Context(), relay, o)
	return report, cmp.Or(err, relay.Close())
}

func (n newspaper) mustSend(o mailing.Options) mailing.Report {
	n.t.Helper()
	report, err := n.send(o)
	webtest.Must(n.t, err)
	return report
}

func (n newspaper) expectDelivered(users ...string) {
	n.t.Helper()
	var got []string
	for _, m := range n.relay.Taken() {
		got = append(got, strings.TrimSuffix(m.To, "@reader.test"))
	}
	if slices.Sort(got); !slices.Equal(got, users) {
		n.t.Fatalf("mail went to %v, want %v", got, users)
	}
}

func mailBody(t *testing.T, raw string) string {
	_, body, _ := strings.Cut(raw, "\r\n\r\n")
	text, err := io.ReadAll(quotedprintable.NewReader(strings.NewReader(body)))
	webtest.Must(t, err)
	return string(text)
}

func TestMailHoldsUnseenPagesOfTheListsThatEachChose(t *testing.T) {
	n := startNewspaper(t, map[string][]string{
		"ann": {"sport"}, "bob": {"all"}, "cat": {"Food"}, "dan": nil, "eve": {"Knitting"}, "fay": {"Food"},
	})
	n.OK(n.Secret, "POST /v1/events", `{"events": [{"user": "ann", "page": "/sport/race"}, {"user": "fay", "page": "/food/soup"}]}`)
	if report := n.mustSend(mailing.Options{}); report.Sent != 3 || report.Empty != 1 {
		t.Errorf("report: %+v", report)
	}
	n.expectDelivered("ann", "bob", "cat")
	for i, want := range []string{"/sport/cup", "/food/soup /sport/cup /sport/race", "/food/soup"} {
		body := mailBody(t, n.relay.Taken()[i].Raw)
		pages := slices.Compact(slices.Sorted(slices.Values(regexp.MustCompile(`/(sport|food)/\w+`).FindAllString(body, -1))))
		if got := strings.Join(pages, " "); got != want {
			t.Errorf("mail %d names %s, want %s", i, got, want)
		}
	}

	n.mustSend(mailing.Options{List: "SPORT"})
	n.expectDelivered("ann", "ann", "bob", "bob", "cat")
	if _, err := n.send(mailing.Options{List: "Knitting"}); err == nil || !strings.Contains(err.Error(), "Sport") {
		t.Errorf("an unknown list gave %v", err)
	}
}

func TestSegmentListsGoToTheirOwnSubscribers(t *testing.T) {
	n := startNewspaper(t, nil)
	n.Set("segments.max_classes = 2")
	var users strings.Builder
	users.WriteString("user,email,age,plan,lists\n")
	for i := range 40 {
		fmt.Fprintf(&users, "young%d,y%[1]d@reader.test,%[2]d,student,all\nold%[1]d,o%[1]d@reader.test,%[3]d,pension,\n", i, 18+i%7, 66+i%9)
	}
	im := n.Ingest.Import(ingest.ReadOptions{})
	webtest.Must(t, cmp.Or(im.Users(t.Context(), "users.csv", strings.NewReader(users.String())), im.Finish(t.Context())))
	n.Learn("")
	segmentOf := func(id string) string {
		member, err := n.AsOwner().Member(t.Context(), id)
		webtest.Must(t, err)
		return member.Segment.ID
	}
	young, old := segmentOf("young0"), segmentOf("old0")
	webtest.Must(t, n.AsOwner().UpdateUser(t.Context(), "old1", func(u *site.User) { u.Lists = []string{young} }))

	lists, err := n.Mailer.Lists(t.Context())
	webtest.Must(t, err)
	want := map[string]int{"all": 41, "Sport": 40, "Food": 40, young: 41, old: 0}
	for _, list := range lists {
		subscribers, err := n.Mailer.Subscribers(t.Context(), list.ID)
		if err != nil || list.Subscribers != want[list.ID] || len(subscribers) != want[list.ID] {
			t.Errorf("%s counts %d and lists %d (%v), want %d", list.ID, list.Subscribers, len(subscribers), err, want[list.ID])
		}
	}
	if toOld, toYoung := n.mustSend(mailing.Options{List: old}), n.mustSend(mailing.Options{List: young}); len(lists) != 5 || toOld.Sent != 0 || toYoung.Sent != 41 {
		t.Errorf("%d lists; sent %+v and %+v", len(lists), toOld, toYoung)
	}
}

func TestTheHoldOutGetsNoMail(t *testing.T) {
	n := startNewspaper(t, onAllLists(30))
	n.Set("holdout.share = 0.5")
	report := n.mustSend(mailing.Options{})
	if report.HeldOut == 0 || report.Sent == 0 || report.HeldOut+report.Sent != 30 {
		t.Errorf("report: %+v", report)
	}
	for _, m := range n.relay.Taken() {
		if n.Engine().HeldOut(site.Person{User: strings.TrimSuffix(m.To, "@reader.test")}) {
			t.Errorf("%s is held out", m.To)
		}
	}
}

func TestARerunResumesAfterTheRelayFails(t *testing.T) {
	n := startNewspaper(t, onAllLists(6))
	n.relay.Refuse("u0@reader.test", &smtp.SMTPError{Code: 451, Message: "later"})
	n.relay.Refuse("u1@reader.test", &smtp.SMTPError{Code: 550, Message: "unknown"})
	n.relay.Refuse("u3@reader.test", &smtp.SMTPError{Code: 421, Message: "closing down"})
	report, err := n.send(mailing.Options{})
	if err == nil || report.Deferred != 1 || report.Refused != 1 || report.Sent != 1 {
		t.Fatalf("first run: %+v, %v", report, err)
	}

	n.relay.Refuse("u0@reader.test", nil)
	n.relay.Refuse("u3@reader.test", nil)
	n.relay.HangUpAfterTaking("u4@reader.test")
	if report, err = n.send(mailing.Options{}); err == nil || report.Uncertain != 1 || report.Sent != 2 {
		t.Fatalf("second run: %+v, %v", report, err)
	}
	if report = n.mustSend(mailing.Options{}); report.Earlier != 4 || report.Sent != 1 {
		t.Fatalf("third run: %+v", report)
	}
	n.expectDelivered("u0", "u2", "u3", "u4", "u5")
}

// interrupting is a folder that does something else as each mail arrives.
type interrupting struct {
	outbox.Folder
	meanwhile func()
}

func (i interrupting) Put(ctx context.Context, m *outbox.Message) error {
	i.meanwhile()
	return i.Folder.Put(ctx, m)
}

func TestWhoeverLeavesDuringAMailingGetsNone(t *testing.T) {
	n := startNewspaper(t, onAllLists(3))
	report, err := n.Mailer.Send(t.Context(), interrupting{outbox.Folder(t.TempDir()), func() {
		n.OK(n.Secret, "PUT /v1/users/u1", `{"email": "u1@reader.test"}`)
		n.OK(n.Secret, "DELETE /v1/users/u2", "")
	}}, mailing.Options{})
	if err != nil || report.Sent != 1 {
		t.Errorf("report: %+v, %v", report, err)
	}
}

func TestTwoNodesAcrossMidnightSendOnce(t *testing.T) {
	first := startNewspaper(t, onAllLists(5))
	second := newspaper{webtest.StartOn(t, first.Database, service.ServeOnly), t, first.relay}
	midnight := site.TimeOf(time.Date(2025, 3, 6, 0, 0, 0, 0, time.UTC))
	var runs sync.WaitGroup
	for now, node := range map[site.Time]newspaper{midnight - site.Second: first, midnight + site.Second: second} {
		runs.Go(func() {
			if _, err := node.send(mailing.Options{Now: now}); err != nil {
				t.Error(err)
			}
		})
	}
	runs.Wait()
	first.expectDelivered("u0", "u1", "u2", "u3", "u4")
}

func TestAMailingIsNewEachDay(t *testing.T) {
	n := startNewspaper(t, onAllLists(1))
	n.Set("mail.items = 2")
	evening := site.TimeOf(time.Date(2025, 3, 5, 23, 50, 0, 0, time.UTC))
	for _, run := range []struct {
		after   site.Time
		mailing string
		sent    int
	}{{0, "all/2025-03-05", 1}, {15 * site.Minute, "all/2025-03-05", 0}, {9 * site.Hour, "all/2025-03-05", 0}, {site.Day, "all/2025-03-06", 1}} {
		if got := n.mustSend(mailing.Options{Now: evening + run.after}); got.Mailing != run.mailing || got.Sent != run.sent {
			t.Errorf("at %v: %+v", evening+run.after, got)
		}
	}
	links := regexp.MustCompile(`/(sport|food)/\w+`)
	first, second := mailBody(t, n.relay.Taken()[0].Raw), mailBody(t, n.relay.Taken()[1].Raw)
	if again := links.FindString(second); again == "" || strings.Contains(first, again) {
		t.Errorf("the second day's mail starts with %q", again)
	}
}

func TestAPreviewRecordsNothingUnlessAsked(t *testing.T) {
	n := startNewspaper(t, nil)
	ids := []string{"../../up", `..\..\up`, "CON", "con", ".", strings.Repeat("é", 128)}
	for i, id := range ids {
		webtest.Must(t, n.Ingest.PutUser(t.Context(), &site.User{ID: id, Email: fmt.Sprint(i, "@reader.test"), Lists: []string{"all"}}))
	}
	for i, preview := range []bool{true, false, true} {
		folder := filepath.Join(t.TempDir(), "mail")
		_, err := n.Mailer.Send(t.Context(), outbox.Folder(folder), mailing.Options{Preview: preview})
		webtest.Must(t, err)
		files, _ := os.ReadDir(folder)
		if len(files) != len(ids) {
			t.Errorf("run %d wrote %d files", i, len(files))
		}
		for _, file := range files {
			if !regexp.MustCompile(`^\w{1,32}-\w{16}\.eml$`).MatchString(file.Name()) {
				t.Errorf("unsafe name %q", file.Name())
			}
		}
	}
	if report := n.mustSend(mailing.Options{}); report.Earlier != len(ids) {
		t.Errorf("after a recorded run: %+v", report)
	}
}

func TestMailNeedsAPublicHTTPSAddress(t *testing.T) {
	n := startNewspaper(t, onAllLists(1))
	n.Set(`site.origins = ["http://site.test"]`)
	for _, address := range []string{"", "http://site.test", "https://localhost", "https://127.0.0.1:8700", "https://10.0.0.7", "https://usher.internal"} {
		n.Set(fmt.Sprintf("site.usher_url = %q", address))
		if _, err := n.send(mailing.Options{}); err == nil || !strings.Contains(err.Error(), "site.usher_url") {
			t.Errorf("%q gave %v", address, err)
		}
	}
	n.expectDelivered()
	if report, err := n.Mailer.Send(t.Context(), outbox.Folder(t.TempDir()), mailing.Options{Preview: true}); err != nil || report.Sent != 1 {
		t.Errorf("preview: %+v, %v", report, err)
	}
}

func TestOutsideTextStaysTextInMail(t *testing.T) {
	n := startNewspaper(t, nil)
	n.Set(`mail.subject = "News\r\nBcc: spy@other.test"`)
	webtest.Must(t, n.Ingest.PutUser(t.Context(), &site.User{ID: "ann", Email: "=?utf-8?q?Ann=0D=0ABcc=3A_spy?= <ann@reader.test>", Lists: []string{"Sport"}}))
	n.mustSend(mailing.Options{})
	n.expectDelivered("ann")
	raw := n.relay.Taken()[0].Raw
	parsed, err := mail.ReadMessage(strings.NewReader(raw))
	webtest.Must(t, err)
	if parsed.Header.Get("Bcc") != "" || parsed.Header.Get("Subject") != "News Bcc: spy@other.test" {
		t.Errorf("headers: %v", parsed.Header)
	}
	if !strings.Contains(mailBody(t, raw), "The cup &lt;b&gt;final") {
		t.Errorf("the title is not escaped:\n%s", raw)
	}
}

func TestAMailFromOneOfTheEnginesLists(t *testing.T) {
	n := startNewspaper(t, onAllLists(1))
	n.OK(n.Secret, "PATCH /v1/pages", `{"pages": [{"url": "/food/soup", "published": "2025-03-05T10:00:00Z", "attributes": {"price": 4, "currency": "EUR"}}]}`)
	n.Set(`lists.cheap = {list = "new", filter = "price < 5", title = "Bargains"}`)
	folder := t.TempDir()
	_, err := n.Mailer.Send(t.Context(), outbox.Folder(folder), mailing.Options{Recommend: "cheap"})
	webtest.Must(t, err)
	files, _ := filepath.Glob(folder + "/*")
	text, err := os.ReadFile(files[0])
	if err != nil || !strings.Contains(string(text), "Bargains") || !strings.Contains(string(text), "Soup, 4.00 EUR") || strings.Contains(string(text), "race") {
		t.Errorf("the mail is %s, %v", text, err)
	}
	if report := n.mustSend(mailing.Options{Recommend: "cheap", Now: site.Now() + site.Day}); report.Empty != 1 {
		t.Errorf("the next day: %+v", report)
	}
	if _, err := n.send(mailing.Options{Recommend: "dear"}); err == nil {
		t.Error("an unknown list was taken")
	}
}
