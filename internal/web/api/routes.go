package api

import (
	"net/http"
	"reflect"
)

// access says which callers may try a route. What a token or a public key may
// then read or write is the service's rule, not the API's.
type access uint8

const (
	ownerOnly access = iota // the secret key
	ownUser                 // or a token, for its own user
	anyKey                  // or a public key
)

type route struct {
	method, path string
	id, summary  string
	access       access
	query        []string // its parameters
	writeKey     bool     // one of Segment's: the secret key may be in the body, and unknown fields are ignored
	rendered     bool     // the answer may be for any channel

	in, out reflect.Type // of the bodies; nil for none
	serve   func(*call) error
}

func routes() []route {
	const get, post, put, del = http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete
	return append([]route{
		handle(record, route{method: post, path: "/v1/events", id: "record", access: anyKey,
			summary: "Record events. A 2xx reply means that all are on disk, and known to this node's next answer."}),
		handle(personalize, route{method: post, path: "/v1/personalize", id: "personalize", access: anyKey, rendered: true,
			summary: "Predict next pages, rate links and recommend pages."}),
		handle(recommend, route{method: post, path: "/v1/recommend", id: "recommend", access: anyKey, rendered: true,
			summary: "Make a list, or order given pages."}),
		handle(prefill, route{method: post, path: "/v1/prefill", id: "prefill", access: ownUser,
			summary: "Propose values for a form."}),
		handle(search, route{method: get, path: "/v1/search", id: "search", access: anyKey, query: []string{"q", "limit", "prefix", "filter"},
			summary: "Search the catalogue."}),
		handle(categories, route{method: get, path: "/v1/categories", id: "categories", access: anyKey,
			summary: "List the content categories."}),
		handle(putPages, route{method: put, path: "/v1/pages", id: "putPages",
			summary: "Add, change or retire pages."}),
		handle(patchPages, route{method: http.MethodPatch, path: "/v1/pages", id: "patchPages",
			summary: "Change some attributes or fields of pages, and leave the rest."}),
		handle(getUser, route{method: get, path: "/v1/users/{id}", id: "getUser", access: ownUser,
			summary: "Read a registration, with its segment."}),
		handle(putUser, route{method: put, path: "/v1/users/{id}", id: "putUser",
			summary: "Add or replace a registration. It is classified at once."}),
		handle(eraseUser, route{method: del, path: "/v1/users/{id}", id: "eraseUser",
			summary: "Erase a user and their linked visitors."}),
		handle(putInterests, route{method: put, path: "/v1/users/{id}/interests", id: "putInterests", access: ownUser,
			summary: "Answer the questionnaire."}),
		handle(patchInterests, route{method: http.MethodPatch, path: "/v1/users/{id}/interests", id: "patchInterests", access: ownUser,
			summary: "Change some answers to the questionnaire, and leave the rest."}),
		handle(putLists, route{method: put, path: "/v1/users/{id}/lists", id: "putLists", access: ownUser,
			summary: "Set the mailing lists that a user has just chosen. Only this undoes an unsubscribe."}),
		handle(home, route{method: get, path: "/v1/users/{id}/home", id: "home", access: ownUser, rendered: true,
			query: []string{"limit", "channel", "document"}, summary: "Make a user's personal home page."}),
		handle(personalData, route{method: get, path: "/v1/users/{id}/data", id: "exportUser", access: ownUser,
			summary: "Export all that is held on a user."}),
		handle(forget, route{method: del, path: "/v1/users/{id}/forms", id: "forget", access: ownUser, query: []string{"form", "field", "value"},
			summary: "Forget remembered form values: all, or those that match."}),
	}, segmentRoutes()...)
}

// nothing stands for no body.
type nothing struct{}

// handle gives a route its handler, with the decoding and encoding of its
// bodies. A handler that has rendered the reply itself returns nil.
func handle[In, Out any](handler func(*call, *In) (*Out, error), r route) route {
	r.in, r.out = bodyType[In](), bodyType[Out]()
	options := strict
	if r.writeKey {
		options = segmentOptions
	}
	r.serve = func(c *call) error {
		var in In
		if r.in != nil {
			if err := decode(c.body, &in, options); err != nil {
				return err
			}
		}
		out, err := handler(c, &in)
		if err == nil && out != nil {
			c.replyType, err = "application/json", encode(c.reply, out)
		}
		return err
	}
	return r
}

func bodyType[T any]() reflect.Type {
	if t := reflect.TypeFor[T](); t != reflect.TypeFor[nothing]() {
		return t
	}
	return nil
}

func (r *route) status() int {
	if r.out == nil {
		return http.StatusNoContent
	}
	return http.StatusOK
}
