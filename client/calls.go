package client

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Record stores up to 5,000 events, all or none. When it returns nil they are on disk.
// An event without an ID is sent with a random one; set your own to make a
// second call with the same events harmless.
func (c *Client) Record(ctx context.Context, events ...Event) (Receipt, error) {
	if len(events) == 0 {
		return Receipt{}, nil
	}
	events = slices.Clone(events)
	for i := range events {
		if events[i].ID == "" {
			events[i].ID = rand.Text()
		}
	}
	return call[Receipt](ctx, c, http.MethodPost, "/v1/events", map[string][]Event{"events": events})
}

// Personalize asks what to offer someone on a page.
func (c *Client) Personalize(ctx context.Context, r Request) (Answer, error) {
	return call[Answer](ctx, c, http.MethodPost, "/v1/personalize", r)
}

// Prefill asks what to fill in on a user's form.
func (c *Client) Prefill(ctx context.Context, r PrefillRequest) (Prefill, error) {
	return call[Prefill](ctx, c, http.MethodPost, "/v1/prefill", r)
}

// Forget deletes a user's remembered form values. An empty form, field or value matches any.
func (c *Client) Forget(ctx context.Context, user, form, field, value string) error {
	query := url.Values{"form": {form}, "field": {field}, "value": {value}}
	return c.do(ctx, http.MethodDelete, userPath(user)+"/forms?"+query.Encode(), nil)
}

// User returns a registration, with the user's segment.
func (c *Client) User(ctx context.Context, id string) (User, error) {
	return call[User](ctx, c, http.MethodGet, userPath(id), nil)
}

// PutUser adds or replaces a registration.
func (c *Client) PutUser(ctx context.Context, u User) error {
	u.Segment = nil
	return c.do(ctx, http.MethodPut, userPath(u.ID), u)
}

// SetInterests replaces a user's answers to the questionnaire: from 0 to 1, by category.
func (c *Client) SetInterests(ctx context.Context, user string, interests map[string]float64) error {
	if interests == nil {
		interests = map[string]float64{}
	}
	return c.do(ctx, http.MethodPut, userPath(user)+"/interests", map[string]map[string]float64{"interests": interests})
}

// ChangeInterests sets some of a user's answers, takes back those named in remove, and leaves the rest.
func (c *Client) ChangeInterests(ctx context.Context, user string, set map[string]float64, remove ...string) error {
	changes := map[string]*float64{}
	for category, interest := range set {
		changes[category] = &interest
	}
	for _, category := range remove {
		changes[category] = nil
	}
	return c.do(ctx, http.MethodPatch, userPath(user)+"/interests", map[string]map[string]*float64{"interests": changes})
}

// SetLists sets the mailing lists that a user has just chosen. Only this undoes an unsubscribe.
func (c *Client) SetLists(ctx context.Context, user string, lists ...string) error {
	return c.do(ctx, http.MethodPut, userPath(user)+"/lists", map[string][]string{"lists": append([]string{}, lists...)})
}

// EraseUser deletes all that is held on a user and their linked visitors.
func (c *Client) EraseUser(ctx context.Context, id string) error {
	return c.do(ctx, http.MethodDelete, userPath(id), nil)
}

// UserData returns all that is held on a user, as a JSON document to hand to them.
func (c *Client) UserData(ctx context.Context, id string) (json.RawMessage, error) {
	return call[json.RawMessage](ctx, c, http.MethodGet, userPath(id)+"/data", nil)
}

// Home returns a user's personal home page.
func (c *Client) Home(ctx context.Context, user string) (Home, error) {
	return call[Home](ctx, c, http.MethodGet, userPath(user)+"/home", nil)
}

// Categories lists the site's content categories.
func (c *Client) Categories(ctx context.Context) ([]Category, error) {
	list, err := call[struct{ Categories []Category }](ctx, c, http.MethodGet, "/v1/categories", nil)
	return list.Categories, err
}

// Ready returns nil if the server can be sent requests. It asks once.
func (c *Client) Ready(ctx context.Context) error {
	_, err := c.attempt(ctx, http.MethodGet, "/readyz", nil)
	return err
}

func (c *Client) do(ctx context.Context, method, path string, in any) error {
	_, err := c.send(ctx, method, path, in)
	return err
}

// userPath escapes dots too, or the id ".." would be a step up.
func userPath(id string) string {
	return "/v1/users/" + strings.ReplaceAll(url.PathEscape(id), ".", "%2E")
}
