package client_test

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"example.com/usher/client"
	"example.com/usher/internal/service"
	"example.com/usher/internal/site"
	"example.com/usher/internal/trainer"
	"example.com/usher/internal/web"
)

// The server that the examples call. It has a shop where those who view the tent go on to its pegs.
var (
	address, secretKey, identityKey string
	usher                           *client.Client
)

func TestMain(m *testing.M) {
	ctx := context.Background()
	folder := ready(os.MkdirTemp("", "usher-client-"))
	defer os.RemoveAll(folder)
	node := ready(service.Open(ctx, filepath.Join(folder, "usher.db"), service.Options{}))
	defer node.Close()
	shop := ready(node.Site(ctx, "default"))
	ready(0, node.Load(ctx))
	server := httptest.NewServer(web.New(node, web.Options{}))
	defer server.Close()
	address, secretKey, identityKey = server.URL, ready(shop.Keys.Create(ctx, site.SecretKey)), ready(shop.Keys.Create(ctx, site.IdentityKey))
	usher = ready(client.New(address, secretKey))

	product := func(url, title string, price float64) client.Page {
		return client.Page{URL: url, Title: title, Attributes: client.Attributes{"price": client.Value(price)}}
	}
	ready(0, usher.PutPages(ctx, product("/tent", "Tent", 189), product("/pegs", "Tent pegs", 4.5), product("/stove", "Stove", 35)))
	for i := range 20 {
		visitor, at := fmt.Sprint("v", i), time.Now().Add(time.Duration(i-30)*time.Hour)
		ready(usher.Record(ctx, client.Event{Visitor: visitor, Page: "/tent", Time: at}, client.Event{Visitor: visitor, Page: "/pegs", Time: at.Add(time.Minute)}))
	}
	ready(0, shop.Trainer.Train(ctx, trainer.Options{}))
	m.Run()
}

func ready[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
