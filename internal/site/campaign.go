package site

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"
)

// A Campaign fills a slot for the people of an audience.
type Campaign struct {
	Slot     string             `toml:"slot"`
	Audience string             `toml:"audience,omitempty" comment:"Whom it is for. Without one, it is for everyone."`
	Priority int                `toml:"priority,omitempty" comment:"Of the campaigns that fit a person, the highest gets the slot."`
	Start    Moment             `toml:"start,omitempty"`
	End      Moment             `toml:"end,omitempty"`
	Cap      int                `toml:"cap,omitempty" comment:"The most times that one person is shown it."`
	CapDays  int                `toml:"cap_days,omitempty" comment:"The cap counts only so many days back."`
	Goal     string             `toml:"goal,omitempty" comment:"What decides its experiment: a goal's name, purchase, money or click."`
	Split    string             `toml:"split,omitempty" comment:"How people are shared among the variants: even or adaptive."`
	Since    Moment             `toml:"since,omitempty" comment:"When its experiment began. Usher sets this whenever the variants, the goal or the split change."`
	Variants map[string]Variant `toml:"variants"`
}

// The ways to share people among a campaign's variants.
const (
	Even     = "even"
	Adaptive = "adaptive"
)

// A Variant is what a slot shows. The zero Variant leaves the slot its own content.
type Variant struct {
	Title string `toml:"title,omitempty" json:"title,omitempty"`
	Text  string `toml:"text,omitempty" json:"text,omitempty"`
	Image string `toml:"image,omitempty" json:"image,omitempty"`
	Link  string `toml:"link,omitempty" json:"link,omitempty"`
	List  string `toml:"list,omitempty" json:"list,omitempty"`
	Limit int    `toml:"limit,omitempty" json:"limit,omitempty"` // of the list
}

// AudienceContent holds the pins and boosts that count for one audience alone.
type AudienceContent struct {
	Pin   []string           `toml:"pin,omitempty"`
	Boost map[string]float64 `toml:"boost,omitempty"`
}

// A Moment is a date, or a time in RFC 3339, as the owner wrote it. Without a zone it is in UTC.
type Moment string

// Time is when the moment begins, or 0 if it is empty or malformed.
func (m Moment) Time() Time {
	for _, layout := range []string{time.RFC3339, time.DateOnly, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateTime} {
		if t, err := time.Parse(layout, string(m)); err == nil {
			return TimeOf(t)
		}
	}
	return 0
}

// Ends is when the campaign is over, or 0 for never. Its last day counts whole.
func (c *Campaign) Ends() Time {
	if len(c.End) == len(time.DateOnly) {
		return c.End.Time() + Day
	}
	return c.End.Time()
}

// Over reports whether the campaign's period has passed.
func (c *Campaign) Over(now Time) bool { return c.End != "" && now >= c.Ends() }

// A VariantID names a campaign and one of its variants, as in loans/a.
type VariantID string

// NewVariantID refuses names that no campaign or variant could have. It takes both or neither.
func NewVariantID(campaign, variant string) (VariantID, error) {
	if campaign == "" && variant == "" {
		return "", nil
	}
	if !plainName.MatchString(campaign) || !plainName.MatchString(variant) {
		return "", Errorf(ErrInvalid, "a campaign and its variant go together, and each has %s", plainNameRule)
	}
	return VariantID(campaign + "/" + variant), nil
}

// Split gives the two names.
func (id VariantID) Split() (campaign, variant string) {
	campaign, variant, _ = strings.Cut(string(id), "/")
	return campaign, variant
}

// IsWebAddress reports whether text is an http or https URL, or a path, that every browser reads as such.
func IsWebAddress(text string) bool {
	_, err := url.Parse(text)
	odd := strings.ContainsFunc(text, func(r rune) bool { return r == '\\' || r == '{' || unicode.IsSpace(r) })
	return err == nil && !odd && (OriginOf(text) != "" || strings.HasPrefix(text, "/") && !strings.HasPrefix(text, "//"))
}

// checkCampaigns leaves the audiences' rules and the variants' lists to those who know what they may name.
func (s *Settings) checkCampaigns() error {
	err := cmp.Or(between("audiences, in number,", len(s.Audiences), 0, MaxAudiences), between("campaigns, in number,", len(s.Campaigns), 0, MaxCampaigns))
	for name := range s.Audiences {
		err = cmp.Or(err, require(isLabel(name), "audiences", name, "a name of up to 64 bytes, on one line"))
	}
	needs := func(audience, user string) error {
		if _, ok := s.Audiences[audience]; !ok {
			return Errorf(ErrInvalid, "the audience %q is used by %s, so it must be among the audiences", audience, user)
		}
		return nil
	}
	for audience, content := range s.Content.Audiences {
		err = cmp.Or(err, needs(audience, "its pins or boosts"))
		for pattern, factor := range content.Boost {
			err = cmp.Or(err, between("content.audiences."+audience+".boost of "+pattern, factor, 0, 1000))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Campaigns)) {
		c := s.Campaigns[name]
		if err = cmp.Or(err, require(plainName.MatchString(name), "campaigns", name, plainNameRule), c.check("campaigns."+name)); c.Audience != "" {
			err = cmp.Or(err, needs(c.Audience, "the campaign "+name))
		}
	}
	return cmp.Or(err, CheckText("holdout.goal", s.Holdout.Goal, MaxIDBytes))
}

func isLabel(name string) bool {
	return name != "" && name == strings.TrimSpace(name) && CheckText("", name, MaxAttributeNameBytes) == nil && !strings.ContainsFunc(name, unicode.IsControl)
}

func (c *Campaign) check(setting string) error {
	moment := func(field string, m Moment) error {
		return require(m == "" || m.Time() != 0, setting+field, string(m), "a date such as 2025-03-05, or an RFC 3339 time")
	}
	err := cmp.Or(
		require(plainName.MatchString(c.Slot), setting+".slot", c.Slot, plainNameRule),
		moment(".start", c.Start), moment(".end", c.End), moment(".since", c.Since),
		require(c.End == "" || c.Ends() > c.Start.Time(), setting+".end", string(c.End), "after the start"),
		between(setting+".cap", c.Cap, 0, MaxCampaignCap),
		between(setting+".cap_days", c.CapDays, 0, 3650),
		CheckText(setting+".goal", c.Goal, MaxIDBytes),
		oneOf(setting+".split", cmp.Or(c.Split, Even), Even, Adaptive),
		between(setting+".variants, in number,", len(c.Variants), 1, MaxVariants),
	)
	for _, name := range slices.Sorted(maps.Keys(c.Variants)) {
		err = cmp.Or(err, require(plainName.MatchString(name), setting+".variants", name, plainNameRule), c.Variants[name].check(setting+".variants."+name))
	}
	return err
}

func (v Variant) check(setting string) error {
	address := func(field, text string) error {
		return cmp.Or(CheckText(setting+field, text, MaxAddressBytes), require(text == "" || IsWebAddress(text), setting+field, text, "an http or https URL, or a path such as /loans"))
	}
	return cmp.Or(
		CheckText(setting+".title", v.Title, MaxIDBytes), CheckText(setting+".text", v.Text, MaxValueBytes),
		address(".link", v.Link), address(".image", v.Image), between(setting+".limit", v.Limit, 0, MaxListLength),
		require(v.Link == "" || v.Title+v.Text+v.Image != "", setting+".link", v.Link, "beside a title, a text or an image"),
	)
}

// CampaignParameters picks the named parameters from a URL, as a query string. It leaves out values that are too long to name a campaign, or may name a person.
func CampaignParameters(address string, names []string) string {
	const longest = 300
	_, query, _ := strings.Cut(address, "?")
	if len(names) == 0 || !strings.Contains(query, "utm_") {
		return ""
	}
	query, _, _ = strings.Cut(query, "#")
	values, _ := url.ParseQuery(query)
	kept := url.Values{}
	for _, name := range names {
		if value := values.Get(name); value != "" && CheckText("", value, longest) == nil && !strings.Contains(value, "@") && !IsClientAddress(value) {
			kept.Set(name, value)
		}
	}
	if encoded := kept.Encode(); len(encoded) <= MaxAddressBytes {
		return encoded
	}
	return ""
}

// BaseLanguage is the first part of a language's tag, in lower case: de for de-AT.
func BaseLanguage(tag string) string {
	tag = strings.TrimSpace(tag)
	return strings.ToLower(tag[:strings.IndexAny(tag+"-", "-_")])
}
