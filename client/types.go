package client

import "time"

// An EventType says what somebody did.
type EventType string

const (
	View       EventType = "view"       // of Page, from Referrer; the default
	Query      EventType = "query"      // Query was searched for
	Form       EventType = "form"       // User submitted Form with Values
	Goal       EventType = "goal"       // Goal was reached
	Impression EventType = "impression" // Slot suggested Page
	Click      EventType = "click"      // the suggestion of Page in Slot was followed
	Identify   EventType = "identify"   // Visitor is User
	Cart       EventType = "cart"       // Page or Item was put in the cart
	Purchase   EventType = "purchase"   // it was bought, or returned if Quantity is negative
	Like       EventType = "like"
	Dislike    EventType = "dislike"
	Rating     EventType = "rating" // it was given the rating Value
)

// An Event is one thing that a visitor, a user or both did.
type Event struct {
	ID       string            `json:"id"` // an event with a known id is not stored again
	Type     EventType         `json:"type,omitzero"`
	Visitor  string            `json:"visitor,omitzero"`
	User     string            `json:"user,omitzero"`
	Page     string            `json:"page,omitzero"`
	Item     string            `json:"item,omitzero"` // an item's id, in place of Page
	Referrer string            `json:"referrer,omitzero"`
	Time     time.Time         `json:"time,omitzero"` // zero means now
	Query    string            `json:"query,omitzero"`
	Goal     string            `json:"goal,omitzero"`
	Slot     string            `json:"slot,omitzero"`
	Campaign string            `json:"campaign,omitzero"` // with Variant, what Slot showed; Page is then optional
	Variant  string            `json:"variant,omitzero"`
	Form     string            `json:"form,omitzero"`
	Values   map[string]string `json:"values,omitempty"`
	Value    *float64          `json:"value,omitzero"` // a whole line's or a goal's money, or a rating: new(4.5)
	Quantity float64           `json:"quantity,omitzero"`
	Order    string            `json:"order,omitzero"`
}

// A Receipt says what became of a batch of events.
type Receipt struct {
	Stored     int       `json:"stored"`
	Duplicates int       `json:"duplicates"`
	Withheld   *Withheld `json:"withheld"` // nil if every value was stored
}

// Withheld names, by form, the fields whose values were not stored, such as passwords.
type Withheld map[string][]string

// Fields lists those of one form. It may be called on nil.
func (w *Withheld) Fields(form string) []string {
	if w == nil {
		return nil
	}
	return (*w)[form]
}

// A Request asks what to offer on a page. Only Page is required.
type Request struct {
	Page      string        `json:"page"`
	Visitor   string        `json:"visitor,omitzero"`
	User      string        `json:"user,omitzero"`
	Links     []string      `json:"links,omitempty"`   // to be rated
	History   []string      `json:"history,omitempty"` // earlier pages, oldest first, where there is no id
	Limit     int           `json:"limit,omitzero"`    // of each list
	Time      time.Time     `json:"time,omitzero"`
	Category  string        `json:"category,omitzero"` // recommend only from this category
	Prefix    string        `json:"prefix,omitzero"`   // recommend only addresses that start so
	Filter    string        `json:"filter,omitzero"`   // recommend only pages that pass it
	Lists     []FurtherList `json:"lists,omitempty"`   // more lists for this person on this page
	Slots     []string      `json:"slots,omitempty"`   // for campaigns to fill
	Language  string        `json:"language,omitzero"` // of the visit, for audiences; by default the page's
	Shortcuts bool          `json:"shortcuts,omitzero"`
	Explain   bool          `json:"explain,omitzero"` // fills each Why
}

// An Answer is what one person should be offered on one page.
type Answer struct {
	Page            string             `json:"page"`            // canonical
	Next            []Prediction       `json:"next"`            // where they go now, returns included
	Links           []Link             `json:"links"`           // the request's, in order
	Recommendations []Recommendation   `json:"recommendations"` // pages that they have not seen
	Shortcuts       []Recommendation   `json:"shortcuts"`       // pages several clicks ahead
	Lists           []List             `json:"lists"`           // the request's, in order
	Slots           map[string]Content `json:"slots"`           // those that a campaign fills
	Segment         *Segment           `json:"segment"`         // nil if unknown
	Continues       float64            `json:"continues"`       // the chance of going on at all
	Model           int64              `json:"model"`           // its version; 0 before the first
	Notice          string             `json:"notice"`          // what the answer lacks
	HeldOut         bool               `json:"held_out"`        // they get the plain site
}

// Content is what a campaign puts in a slot. With only the two names, the slot keeps
// its own content. Either way, record an Impression with them once it is shown.
type Content struct {
	Campaign string           `json:"campaign"`
	Variant  string           `json:"variant"`
	Title    string           `json:"title"`
	Text     string           `json:"text"`
	Image    string           `json:"image"`
	Link     string           `json:"link"`
	List     string           `json:"list"` // the name of the list that Items are
	Items    []Recommendation `json:"items"`
}

// A Prediction is a page that may be viewed next.
type Prediction struct {
	Page        string   `json:"page"`
	Title       string   `json:"title"`
	Probability float64  `json:"probability"` // given that they go on
	Why         []string `json:"why"`
}

// A Link is a link of the request, rated.
type Link struct {
	Page        string  `json:"page"` // as it was sent
	Probability float64 `json:"probability"`
	Level       Level   `json:"level"`
	Prefetch    bool    `json:"prefetch"` // fetching it ahead is safe and worth it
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
	Title   string   `json:"title"`
	Summary string   `json:"summary"`
	Image   string   `json:"image"`
	Score   float64  `json:"score"`
	Reason  string   `json:"reason"` // fit to show the visitor
	Why     []string `json:"why"`

	ID         string     `json:"id"`
	Attributes Attributes `json:"attributes"`
}

// A Segment is the kind of visitor that someone is.
type Segment struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// A PrefillRequest names a user's form, and what is typed in it so far.
type PrefillRequest struct {
	User   string            `json:"user,omitzero"` // a token implies it
	Form   string            `json:"form"`
	Values map[string]string `json:"values,omitempty"`
	// Defaults are the values that the form came with, such as today's date.
	Defaults map[string]string `json:"defaults,omitempty"`
	// Fields are the names of all its fields. They ask for the last four parts of a Prefill.
	Fields []string  `json:"fields,omitempty"`
	Time   time.Time `json:"time,omitzero"`
}

// A Prefill is what to put in the fields that are not typed yet.
type Prefill struct {
	Values       map[string]string  `json:"values"`
	Confidence   map[string]float64 `json:"confidence"` // by field
	Alternatives []Alternative      `json:"alternatives"`

	Depends     map[string][]string `json:"depends"`     // for a field, those whose change takes its filled value back
	Recognized  []string            `json:"recognized"`  // the defaults that are part of an earlier entry
	Suggestions map[string][]string `json:"suggestions"` // a field's earlier values, latest first
	Secret      []string            `json:"secret"`      // the fields whose values need never be sent
}

// An Alternative is a set of values that the user has submitted together.
type Alternative struct {
	Label   string            `json:"label"`
	Values  map[string]string `json:"values"`
	Support float64           `json:"support"` // its share of recent submissions
}

// A User is a registration.
type User struct {
	ID         string             `json:"user"`
	Email      string             `json:"email,omitzero"`
	Attributes map[string]string  `json:"attributes,omitempty"` // numbers as 1.5, dates as 2006-01-02
	Interests  map[string]float64 `json:"interests,omitempty"`  // from 0 to 1, by category
	Lists      []string           `json:"lists,omitempty"`      // mailing lists opted into
	Segment    *Segment           `json:"segment,omitzero"`     // set by the server
}

// A Home is a user's personal home page.
type Home struct {
	Segment     *Segment         `json:"segment"`
	Categories  []string         `json:"categories"`
	Articles    []Recommendation `json:"articles"`
	Directories []Recommendation `json:"directories"`
	Searches    []Search         `json:"searches"`
	HeldOut     bool             `json:"held_out"`
}

// A Search is a query with the pages that it finds.
type Search struct {
	Query   string           `json:"query"`
	Results []Recommendation `json:"results"`
}

// A Category is a topic of the site, with the number of its pages.
type Category struct {
	Name  string `json:"name"`
	Pages int    `json:"pages"`
}
