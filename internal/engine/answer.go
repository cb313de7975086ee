// Package engine answers requests from memory: navigation, content, segments
// and forms. It writes nothing.
package engine

import "example.com/usher/internal/site"

// An Answer is what one person should be offered on one page.
type Answer struct {
	Page            string             `json:"page" doc:"The page asked about, by its canonical address."`
	Next            []Prediction       `json:"next" doc:"Where this person goes now, returns included."`
	Links           []Link             `json:"links" doc:"The request's links, rated, in the same order."`
	Recommendations []Recommendation   `json:"recommendations" doc:"Pages that this person has not seen."`
	Shortcuts       []Recommendation   `json:"shortcuts,omitzero" doc:"Pages several clicks ahead, where asked for."`
	Lists           []Items            `json:"lists,omitzero" doc:"The request's lists, in the same order."`
	Slots           map[string]Content `json:"slots,omitzero" doc:"What campaigns put in the request's slots. A slot that none fills is left out."`
	Segment         *Segment           `json:"segment,omitzero"`
	Continues       float64            `json:"continues" doc:"The chance of going on from this page at all."`
	Model           int64              `json:"model" doc:"The version of the model that answered; 0 before the first."`
	Notice          string             `json:"notice,omitzero" doc:"What the answer lacks, and how to supply it."`
	HeldOut         bool               `json:"held_out,omitzero" doc:"The person is in the hold-out, and gets the plain site."`
}

// Content is a campaign's variant, as a slot shows it. With nothing but the two
// names, the slot keeps its own content, and that counts as an impression too.
type Content struct {
	Campaign string           `json:"campaign"`
	Variant  string           `json:"variant"`
	Title    string           `json:"title,omitzero"`
	Text     string           `json:"text,omitzero"`
	Image    string           `json:"image,omitzero"`
	Link     string           `json:"link,omitzero"`
	List     string           `json:"list,omitzero" doc:"The name of the list that the items are."`
	Items    []Recommendation `json:"items,omitzero"`
}

// A Prediction is a page that may be viewed next.
type Prediction struct {
	Page        string   `json:"page"`
	Title       string   `json:"title,omitzero"`
	Probability float64  `json:"probability" doc:"Given that the person goes on at all."`
	Why         []string `json:"why,omitzero" doc:"With explain: the evidence, strongest first."`
}

// A Link is a link on the page, rated.
type Link struct {
	Page        string  `json:"page" doc:"As it was sent."`
	Probability float64 `json:"probability"`
	Level       Level   `json:"level" enum:"normal,moderate,high"`
	Prefetch    bool    `json:"prefetch,omitzero" doc:"Fetching this link ahead is both safe and worth it."`
}

// Level is how much a link should stand out.
type Level string

const (
	Normal   Level = "normal"
	Moderate Level = "moderate"
	High     Level = "high"
)

// A Recommendation is a page worth showing.
type Recommendation struct {
	Page    string   `json:"page"`
	Title   string   `json:"title,omitzero"`
	Summary string   `json:"summary,omitzero"`
	Image   string   `json:"image,omitzero"`
	Score   float64  `json:"score"`
	Reason  string   `json:"reason" doc:"In words fit to show the visitor."`
	Why     []string `json:"why,omitzero" doc:"With explain: the evidence, strongest first."`

	ID         string              `json:"id,omitzero" doc:"The site's own."`
	Attributes site.PageAttributes `json:"attributes,omitempty" doc:"Browsers get only the public ones."`
}

// A Segment is the kind of visitor that someone is.
type Segment struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// A Home is a user's personal home page.
type Home struct {
	Segment     *Segment         `json:"segment,omitzero"`
	Categories  []string         `json:"categories" doc:"The content categories that the page is drawn from."`
	Articles    []Recommendation `json:"articles"`
	Directories []Recommendation `json:"directories"`
	Searches    []Search         `json:"searches" doc:"Recent searches on those categories, with what they find."`
	HeldOut     bool             `json:"held_out,omitzero"`
}

// A Search is a query with the pages that it finds.
type Search struct {
	Query   string           `json:"query"`
	Results []Recommendation `json:"results"`
}
