package client_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"example.com/usher/client"
)

// A back end records what a user views, and asks where they are likely to go next.
func Example() {
	ctx := context.Background()
	usher, err := client.New(address, secretKey)
	if err != nil {
		log.Fatal(err)
	}
	if _, err := usher.Record(ctx, client.Event{User: "u7", Page: "/tent"}); err != nil {
		log.Fatal(err)
	}
	answer, err := usher.Personalize(ctx, client.Request{User: "u7", Page: "/tent"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(answer.Next[0].Page)
	// Output: /pegs
}

// An event with an id of your own counts once, however often it is sent.
func ExampleClient_Record() {
	line := client.Event{ID: "order 1001, line 1", Type: client.Purchase, User: "u8", Page: "/tent", Order: "1001", Value: new(189.0)}
	for range 2 {
		receipt, err := usher.Record(context.Background(), line)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%d stored, %d known\n", receipt.Stored, receipt.Duplicates)
	}
	// Output:
	// 1 stored, 0 known
	// 0 stored, 1 known
}

func ExampleClient_Recommend() {
	request := client.ListRequest{List: client.Together, Pages: []string{"/tent"}, Filter: "price < 10"}
	list, err := usher.Recommend(context.Background(), request)
	if err != nil {
		log.Print(err) // the list is empty, and the page goes on without it
	}
	for _, item := range list.Items {
		fmt.Println(item.Title, item.Attributes["price"].Number())
	}
	// Output: Tent pegs 4.5
}

func ExampleClient_PatchPages() {
	ctx := context.Background()
	soldOut := client.Page{URL: "/stove", Attributes: client.Attributes{"available": client.Value(false)}}
	if err := usher.PatchPages(ctx, soldOut); err != nil {
		log.Fatal(err)
	}
	list, err := usher.Recommend(ctx, client.ListRequest{List: client.Popular, Candidates: []string{"/stove", "/pegs"}})
	if err != nil {
		log.Fatal(err)
	}
	for _, item := range list.Items {
		fmt.Println(item.Page)
	}
	// Output: /pegs
}

// A token lets an app act for one user, and for no other.
func ExampleSignToken() {
	token, err := client.SignToken(identityKey, "u7", time.Hour)
	if err != nil {
		log.Fatal(err)
	}
	app, err := client.New(address, token)
	if err != nil {
		log.Fatal(err)
	}
	_, err = app.Home(context.Background(), "u8")
	if problem, ok := errors.AsType[*client.Problem](err); ok {
		fmt.Println(problem.Status, problem.Title)
	}
	// Output: 403 Forbidden
}
