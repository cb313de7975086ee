package client_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"example.com/usher/client"
	"example.com/usher/internal/service"
	"example.com/usher/internal/site"
	"example.com/usher/internal/trainer"
	"example.com/usher/internal/web"
)

// must unwraps a call's result, as in must(c.Home(ctx, "u7"))(t).
func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		succeed(t, err)
		return value
	}
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t *testing.T, err error, status int, detail string) {
	t.Helper()
	if problem, ok := errors.AsType[*client.Problem](err); !ok || problem.Status != status || !strings.Contains(problem.Error(), detail) {
		t.Errorf("got %v, want a problem with the status %d and %q", err, status, detail)
	}
}

func TestAgainstTheServer(t *testing.T) {
	ctx := t.Context()
	s := must(service.Open(ctx, filepath.Join(t.TempDir(), "usher.db"), service.Options{}))(t)
	t.Cleanup(func() { s.Close() })
	bank := must(s.Site(ctx, "default"))(t)
	succeed(t, s.Load(ctx))
	server := httptest.NewServer(http.StripPrefix("/usher", web.New(s, web.Options{})))
	t.Cleanup(server.Close)
	c := must(client.New(server.URL+"/usher/", must(bank.Keys.Create(ctx, site.SecretKey))(t)+"\n"))(t)
	succeed(t, c.Ready(ctx))

	succeed(t, c.PutPages(ctx,
		client.Page{URL: "/", Title: "Front page", Type: "directory", Links: []string{"/savings"}},
		client.Page{URL: "/savings", Title: "Savings", Text: "A deposit earns interest.", Categories: []string{"Saving"}, Published: time.Now()},
	))
	var events []client.Event
	for i := range 20 {
		visitor, at := fmt.Sprint("v", i), time.Now().Add(time.Duration(i-30)*time.Hour)
		events = append(events, client.Event{Visitor: visitor, Page: "/", Time: at}, client.Event{Visitor: visitor, Page: "/savings", Time: at.Add(time.Minute)})
	}
	events[0].ID = "first"
	if got := must(c.Record(ctx, events...))(t); got != (client.Receipt{Stored: 40}) {
		t.Errorf("recording: %+v", got)
	}
	if got := must(c.Record(ctx, events[0]))(t); got != (client.Receipt{Duplicates: 1}) {
		t.Errorf("recording again: %+v", got)
	}
	must(c.Record(ctx, client.Event{Type: client.Purchase, Visitor: "buyer", Item: "peg", Value: new(0.0), Quantity: -2, Order: "o1"}))(t)
	var exported strings.Builder
	if succeed(t, bank.Export.Events(ctx, &exported)); !strings.Contains(exported.String(), "buyer,,purchase,/item/peg,,,,,0,-2,o1") {
		t.Errorf("a return was stored as\n%s", &exported)
	}
	succeed(t, bank.Trainer.Train(ctx, trainer.Options{}))

	t.Run("answers", func(t *testing.T) {
		request := client.Request{Page: "/", Links: []string{"/savings"}, Explain: true, Shortcuts: true}
		if a := must(c.Personalize(ctx, request))(t); a.Next[0].Title != "Savings" || len(a.Next[0].Why) == 0 || a.Links[0].Level != client.High {
			t.Errorf("the answer is %+v", a)
		}
		for channel, want := range map[client.Channel]string{
			client.HTML: "text/html; charset=utf-8 <div", client.HTMLPage: "<!doctype", client.Text: "text/plain", client.VoiceXML: "<vxml", client.WML: "<wml>",
		} {
			if r := must(c.Render(ctx, request, channel))(t); !strings.Contains(r.ContentType+" "+string(r.Body), want) {
				t.Errorf("%s: %s", channel, r)
			}
		}
		if found := must(c.Search(ctx, "deposit & interest", 1))(t); len(found.Results) != 1 || found.Results[0].Page != "/savings" {
			t.Errorf("the search found %+v", found)
		}
		if categories := must(c.Categories(ctx))(t); !strings.Contains(fmt.Sprint(categories), "{Saving 1}") {
			t.Errorf("the categories are %v", categories)
		}
		_, err := c.Personalize(ctx, client.Request{Page: "/", Limit: 101})
		refused(t, err, http.StatusBadRequest, "limit")
	})

	t.Run("lists", func(t *testing.T) {
		succeed(t, c.PatchPages(ctx, client.Page{URL: "/savings", Attributes: client.Attributes{"price": client.Value(2.5), "tags": client.Value([]string{"a"}), "old": {}}}))
		request := client.ListRequest{List: client.Newest, Filter: "price < 3"}
		got := must(c.Recommend(ctx, request))(t).Items
		if len(got) != 1 || got[0].Title != "Savings" || got[0].Attributes["price"].Number() != 2.5 || got[0].Attributes["tags"].List()[0] != "a" || len(got[0].Attributes) != 2 {
			t.Errorf("the list is %+v", got)
		}
		if text := must(c.RenderList(ctx, request, client.Text))(t); !strings.Contains(string(text.Body), "1. Savings, 2.50") {
			t.Errorf("as text it is %s", text.Body)
		}
		if found := must(c.SearchWhere(ctx, "deposit", "price > 3", 0))(t); len(found.Results) != 0 {
			t.Errorf("the search found %+v", found)
		}
	})

	t.Run("users", func(t *testing.T) {
		for _, id := range []string{"a/b?c d%", ".."} {
			user := client.User{ID: id, Email: "ada@example.com", Attributes: map[string]string{"age": "36"}, Lists: []string{"Saving"}}
			succeed(t, c.PutUser(ctx, user))
			user.Interests = map[string]float64{"Saving": 1}
			succeed(t, c.SetInterests(ctx, id, user.Interests))
			succeed(t, c.ChangeInterests(ctx, id, map[string]float64{"Loans": 0.5, "Travel": 1}))
			succeed(t, c.ChangeInterests(ctx, id, nil, "Travel"))
			user.Interests["Loans"] = 0.5
			got := must(c.User(ctx, id))(t)
			if got.Segment = nil; !reflect.DeepEqual(got, user) {
				t.Errorf("got %+v, want %+v", got, user)
			}
			if home := must(c.Home(ctx, id))(t); len(home.Articles) == 0 || home.Articles[0].Page != "/savings" {
				t.Errorf("the home page is %+v", home)
			}
			if page := must(c.RenderHome(ctx, id, client.HTMLPage))(t); !strings.Contains(string(page.Body), "<title>Your home page") {
				t.Errorf("the home page is %s", page)
			}
			if data := must(c.UserData(ctx, id))(t); !strings.Contains(string(data), user.Email) {
				t.Errorf("the user's data is %s", data)
			}
			succeed(t, c.EraseUser(ctx, id))
			_, err := c.User(ctx, id)
			refused(t, err, http.StatusNotFound, "")
		}
	})

	t.Run("forms, with a token", func(t *testing.T) {
		token := must(client.SignToken(must(bank.Keys.Create(ctx, site.IdentityKey))(t), "u7", 24*time.Hour))(t)
		app := must(client.New(server.URL+"/usher", token))(t)
		for range 5 {
			receipt := must(app.Record(ctx, client.Event{Type: client.Form, Form: "transfer", Values: map[string]string{"payee": "Acme", "account": "DE01", "pin": "4821"}}))(t)
			if got := receipt.Withheld.Fields("transfer"); fmt.Sprint(got) != "[pin]" {
				t.Errorf("the withheld fields are %q", got)
			}
		}
		request := client.PrefillRequest{Form: "transfer", Values: map[string]string{"payee": "Acme"}}
		if p := must(app.Prefill(ctx, request))(t); p.Values["account"] != "DE01" || p.Confidence["account"] < 0.5 {
			t.Errorf("the prefill is %+v", p)
		}
		succeed(t, app.Forget(ctx, "u7", "transfer", "", ""))
		if p := must(app.Prefill(ctx, request))(t); len(p.Values) > 0 {
			t.Errorf("after forgetting, the prefill is %+v", p)
		}
		_, err := app.Home(ctx, "u8")
		refused(t, err, http.StatusForbidden, "token of that user")
	})
}
