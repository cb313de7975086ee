package client

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// The built-in lists. The site's settings may define more.
const (
	ForYou   = "for_you"  // what the person is likeliest to want next
	Similar  = "similar"  // about the same thing as Pages
	Together = "together" // bought, or else read, with Pages
	Trending = "trending"
	Popular  = "popular"
	Newest   = "new"
	Recent   = "recent" // the person's latest pages
	Again    = "again"  // what they are due to buy again
)

// A ListRequest asks for one list. Only List is required, and Pages for Similar and Together.
type ListRequest struct {
	List       string    `json:"list"`
	Pages      []string  `json:"pages,omitempty"`
	Visitor    string    `json:"visitor,omitzero"`
	User       string    `json:"user,omitzero"`
	Filter     string    `json:"filter,omitzero"` // as in `price < 50 && "Tents" in categories`
	Category   string    `json:"category,omitzero"`
	Prefix     string    `json:"prefix,omitzero"`
	Candidates []string  `json:"candidates,omitzero"` // if not nil, the only pages to order
	Exclude    []string  `json:"exclude,omitempty"`
	Limit      int       `json:"limit,omitzero"`
	Offset     int       `json:"offset,omitzero"`
	Time       time.Time `json:"time,omitzero"`
	Explain    bool      `json:"explain,omitzero"` // fills each Why
}

// A FurtherList is a ListRequest within a Request, whose person and time it shares.
type FurtherList struct {
	List       string   `json:"list"`
	Pages      []string `json:"pages,omitzero"` // if nil, the Request's page
	Filter     string   `json:"filter,omitzero"`
	Category   string   `json:"category,omitzero"`
	Prefix     string   `json:"prefix,omitzero"`
	Candidates []string `json:"candidates,omitzero"`
	Exclude    []string `json:"exclude,omitempty"`
	Limit      int      `json:"limit,omitzero"`
	Offset     int      `json:"offset,omitzero"`
}

// A List is the answer to a ListRequest.
type List struct {
	Items   []Recommendation `json:"items"`
	Notice  string           `json:"notice"`   // what the list lacks
	Error   string           `json:"error"`    // in an Answer: why this list was refused
	HeldOut bool             `json:"held_out"` // the person gets the plain site
}

// Recommend asks for a list.
func (c *Client) Recommend(ctx context.Context, r ListRequest) (List, error) {
	return call[List](ctx, c, http.MethodPost, "/v1/recommend", r)
}

// Search finds pages by their words. A limit of 0 leaves it to the server.
func (c *Client) Search(ctx context.Context, words string, limit int) (Search, error) {
	return c.SearchWhere(ctx, words, "", limit)
}

// SearchWhere is Search among the pages that pass a filter.
func (c *Client) SearchWhere(ctx context.Context, words, filter string, limit int) (Search, error) {
	query := url.Values{"q": {words}}
	if filter != "" {
		query.Set("filter", filter)
	}
	if limit != 0 {
		query.Set("limit", strconv.Itoa(limit))
	}
	return call[Search](ctx, c, http.MethodGet, "/v1/search?"+query.Encode(), nil)
}
