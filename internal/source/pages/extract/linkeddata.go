package extract

import (
	"regexp"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"golang.org/x/net/html"
)

// A thing is a schema.org item, as far as it bears on a page.
type thing struct {
	Type        several[string] `json:"@type"`
	Graph       several[thing]  `json:"@graph"`
	Name        string          `json:"name"`
	URL         string          `json:"url"`
	Description string          `json:"description"`
	Published   string          `json:"datePublished"`
	Section     several[thing]  `json:"articleSection"`
	Category    several[thing]  `json:"category"`
	Image       several[thing]  `json:"image"`
	Elements    several[thing]  `json:"itemListElement"`
	Item        several[thing]  `json:"item"`

	SKU          several[string] `json:"sku"`
	ProductID    several[string] `json:"productID"`
	GroupID      several[string] `json:"productGroupID"`
	Brand        several[thing]  `json:"brand"`
	Author       several[thing]  `json:"author"`
	Color        several[string] `json:"color"`
	Free         several[string] `json:"isAccessibleForFree"`
	Expires      string          `json:"expires"`
	ValidThrough string          `json:"validThrough"`
	EndDate      string          `json:"endDate"`
	Rating       several[thing]  `json:"aggregateRating"`
	RatingValue  several[string] `json:"ratingValue"`

	Variants     several[thing]  `json:"hasVariant"`
	Offers       several[thing]  `json:"offers"`
	Prices       several[thing]  `json:"priceSpecification"`
	Price        several[string] `json:"price"`
	LowPrice     several[string] `json:"lowPrice"`
	PriceType    string          `json:"priceType"`
	Currency     string          `json:"priceCurrency"`
	Availability several[string] `json:"availability"`
}

// several is a JSON-LD property, which may have one value or an array of them.
// Numbers and truth values become text, other misfits are dropped, and a thing may be just its name or URL.
type several[T string | thing] []T

func (s *several[T]) UnmarshalJSON(data []byte) error {
	values := []json.RawMessage{data}
	if data[0] == '[' && json.Unmarshal(data, &values) != nil {
		return nil
	}
	for _, raw := range values {
		var value T
		if t, isThing := any(&value).(*thing); isThing && json.Unmarshal(raw, &t.Name) == nil {
			t.URL = t.Name
		} else if text, isText := any(&value).(*string); isText && !strings.ContainsRune(`"{[n`, rune(raw[0])) {
			*text = string(raw)
		} else {
			json.Unmarshal(raw, &value) // keeps the properties that do fit
		}
		*s = append(*s, value)
	}
	return nil
}

var pageType = regexp.MustCompile(`Article$|Posting$|Page$|Event$|^(Product|ProductGroup|Book|Recipe|Course|HowTo|Review|VideoObject)$`)

func (m metadata) addLinkedData(script []byte) {
	// Each level of nesting is parsed anew, so both size and depth are bounded.
	const maxBytes, maxObjects = 256 << 10, 1000
	var things several[thing]
	if len(script) > maxBytes || strings.Count(string(script), "{") > maxObjects || json.Unmarshal(script, &things) != nil {
		return
	}
	for _, t := range slices.Clone(things) {
		things = append(things, t.Graph...)
	}
	for _, t := range things {
		if slices.Contains(t.Type, "BreadcrumbList") && len(t.Elements) > 2 { // home, section, and at last the page
			m.add("ld:breadcrumb", t.Elements[1].Name)
			for _, item := range t.Elements[1].Item {
				if item.Name != item.URL {
					m.add("ld:breadcrumb", item.Name)
				}
			}
		}
		if !slices.ContainsFunc(t.Type, pageType.MatchString) {
			continue
		}
		m.addFacts(&t)
		m.add("ld:type", t.Type...)
		m.add("ld:description", html.UnescapeString(t.Description))
		m.add("ld:published", t.Published)
		for _, section := range slices.Concat(t.Section, t.Category) {
			m.add("ld:section", section.Name)
		}
		for _, image := range t.Image {
			m.add("ld:image", image.URL)
		}
	}
}
