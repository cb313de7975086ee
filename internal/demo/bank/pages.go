package bank

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"time"

	"example.com/usher/client"
	"example.com/usher/internal/demo/content"
	"example.com/usher/internal/demo/ledger"
)

const statementMonths = 4

func (v *visit) accounts() { v.show("accounts", "Your accounts", nil) }

func (v *visit) article() {
	page := v.library.Pages[v.Path()]
	if page == nil {
		v.status = http.StatusNotFound
		v.show("missing", "Page not found", nil)
		return
	}
	if v.channel != client.HTML { // a telephone runs no tag
		v.tell(client.Event{Page: page.Path})
	}
	v.show("article", page.Title, page)
}

// news has Usher itself write a customer's menu for a telephone.
func (v *visit) news() {
	if v.channel != client.HTML && v.consents() {
		menu, ok := ask(v, func(ctx context.Context, usher *client.Client) (client.Rendered, error) {
			return usher.RenderHome(ctx, v.Customer.ID, v.channel)
		})
		if ok {
			v.write(menu.Body)
			return
		}
	}
	v.show("news", "News", nil)
}

type results struct {
	client.Search
	Failed bool
}

func (v *visit) search() {
	found := results{Search: client.Search{Query: strings.TrimSpace(v.Query("q"))}}
	if found.Query != "" {
		answer, ok := ask(v, func(ctx context.Context, usher *client.Client) (client.Search, error) {
			return usher.Search(ctx, found.Query, 8)
		})
		found.Results, found.Failed = answer.Results, !ok
	}
	v.show("search", "Search", found)
}

type statement struct {
	Account ledger.Account
	Month   time.Time
	Months  []time.Time
	Entries []ledger.Entry
	In, Out ledger.Pence
}

// statement shows the month that is asked for, or else the last whole one.
func (v *visit) statement() {
	accounts, now := v.Accounts(), time.Now()
	s := statement{Account: accounts[max(0, slices.IndexFunc(accounts, func(a ledger.Account) bool { return a.Name == v.Query("account") }))]}
	for back := range statementMonths {
		month := time.Date(now.Year(), now.Month()-time.Month(back), 1, 0, 0, 0, 0, time.UTC)
		if s.Months = append(s.Months, month); month.Format("2006-01") == v.Query("month") {
			s.Month = month
		}
	}
	if s.Month.IsZero() {
		s.Month = s.Months[1]
	}
	s.Entries = s.Account.Between(s.Month, s.Month.AddDate(0, 1, 0))
	for _, e := range s.Entries {
		s.In, s.Out = s.In+max(e.Amount, 0), s.Out+max(-e.Amount, 0)
	}
	v.show("statements", "Statements", s)
}

type document struct{ Path, MediaType, Text string }

// channels shows a browser what telephones get from the same addresses.
func (v *visit) channels() {
	var documents []document
	add := func(path string, serve func(*visit)) {
		for _, channel := range []client.Channel{client.VoiceXML, client.WML} {
			phone, reply := *v, httptest.NewRecorder()
			phone.w, phone.channel = reply, channel
			serve(&phone)
			documents = append(documents, document{path, mediaTypes()[channel], reply.Body.String()})
		}
	}
	add(content.Accounts, (*visit).accounts)
	add(content.News, (*visit).news)
	add(content.Transfer, transferForm().offer)
	v.show("channels", "By telephone", documents)
}
