package site

import "slices"

// Settings are an owner's choices for one site. They are kept in the database,
// and shown as TOML with the comments in these tags.
type Settings struct {
	Site       SiteSettings            `toml:"site"`
	Addresses  AddressSettings         `toml:"addresses"`
	Logs       LogSettings             `toml:"logs"`
	Navigation NavigationSettings      `toml:"navigation"`
	Content    ContentSettings         `toml:"content"`
	Lists      map[string]ListSettings `toml:"lists,omitempty"`
	Segments   SegmentSettings         `toml:"segments"`
	Forms      FormSettings            `toml:"forms"`
	Audiences  map[string]string       `toml:"audiences,omitempty"`
	Campaigns  map[string]Campaign     `toml:"campaigns,omitempty"`
	Holdout    HoldoutSettings         `toml:"holdout"`
	Mail       MailSettings            `toml:"mail"`
	Templates  TemplateSettings        `toml:"templates"`
}

type SiteSettings struct {
	Title           string   `toml:"title" comment:"The site's name in mail and on rendered pages."`
	Origins         []string `toml:"origins" comment:"Where the site is served, as in https://example.com. Public keys work only from these."`
	Mirrors         []string `toml:"mirrors" comment:"Origins from that list that serve the same pages as the main one, such as a staging copy."`
	SeparateOrigins []string `toml:"separate_origins" comment:"Origins from that list that have pages of their own. Usher adds one when it imports pages from it."`
	UsherURL        string   `toml:"usher_url" comment:"Where browsers reach Usher, as in https://example.com/usher."`
	PublicPerSecond int      `toml:"public_per_second" comment:"Requests a second that one client address may make with a public key or a user's token."`
	PublicPerDay    int      `toml:"public_per_day" comment:"Events a day that each node takes from browsers."`
	RetentionDays   int      `toml:"retention_days" comment:"Events and form entries older than this are deleted. 0 keeps them."`
}

type AddressSettings struct {
	PageParameters   []string `toml:"page_parameters" comment:"Query parameters that identify a page. Others are dropped."`
	SearchParameters []string `toml:"search_parameters" comment:"Query parameters that carry a search."`
	Patterns         []string `toml:"patterns" comment:"Patterns that take ids out of addresses before they are stored, as in /accounts/{id}. To keep a page that matches one, list its path first."`
}

type LogSettings struct {
	TrustedProxies []string `toml:"trusted_proxies" comment:"Proxies whose X-Forwarded-For header is trusted, besides private addresses. List ranges, or \"cloudflare\"."`
}

// The methods that can rank pages. Auto learns a ranker where there is enough data, and tests it against the others.
const (
	Auto      = "auto"
	Mixture   = "mixture"   // the Markov chains of all clusters, mixed
	Likeliest = "likeliest" // the chain of the likeliest cluster, as published
	Formula   = "formula"   // the published content score
)

type NavigationSettings struct {
	Method   string  `toml:"method" comment:"What predicts the next page: auto (a learned ranker, unless a simpler method tests clearly better), mixture or likeliest (the paper's rule)."`
	Clusters int     `toml:"clusters" comment:"How many Markov chains to fit, each for a cluster of visitors. 0 chooses from the data."`
	Moderate float64 `toml:"moderate" comment:"A link more likely than this is moderate."`
	High     float64 `toml:"high" comment:"A link more likely than this is high."`
	Prefetch float64 `toml:"prefetch" comment:"Prefetch a link if the chance that it is clicked is above this. That chance allows for the visitor leaving. 1 turns it off."`
}

type ContentSettings struct {
	Method           string              `toml:"method" comment:"What ranks recommendations: auto (a learned ranker, unless a simpler method tests clearly better) or formula (the paper's)."`
	RefreshMinutes   int                 `toml:"refresh_minutes" comment:"How often the server reads the page sources again. 0 turns it off."`
	CrawlPages       int                 `toml:"crawl_pages" comment:"The most pages that one crawl fetches."`
	CrawlPerSecond   float64             `toml:"crawl_per_second" comment:"The most requests a second that a crawl makes to another machine."`
	Pin              []string            `toml:"pin" comment:"Pages recommended first to whoever has not seen them."`
	Exclude          []string            `toml:"exclude" comment:"Pages never suggested. A final * matches any ending."`
	PublicAttributes []string            `toml:"public_attributes" comment:"Attributes that browsers may see and filter by, beside price, currency, brand, available, expires and paywalled."`
	Boost            map[string]float64  `toml:"boost" comment:"Factors on the recommendation score, as in \"/offers/*\" = 2.0."`
	Keywords         map[string][]string `toml:"keywords" comment:"Your own categories, as in Savings = [\"deposit\", \"interest\"]."`

	Audiences map[string]AudienceContent `toml:"audiences,omitempty"`
}

// ListSettings define one of the owner's lists.
type ListSettings struct {
	List        string `toml:"list" comment:"The built-in list that it is made from."`
	Title       string `toml:"title,omitempty" comment:"Its heading in mail and on rendered pages."`
	Filter      string `toml:"filter,omitempty" comment:"A condition on its pages."`
	PerCategory int    `toml:"per_category,omitempty" comment:"The most pages of one category."`
	PerBrand    int    `toml:"per_brand,omitempty" comment:"The most pages of one brand."`
	Fallback    string `toml:"fallback,omitempty" comment:"The built-in list that fills any places that are left."`
}

// The methods that can find segments, and the rules that move users between them.
const (
	AutoClass = "autoclass"
	RPCL      = "rpcl"
	Published = "published"
	Bayesian  = "bayesian"
)

type SegmentSettings struct {
	Method          string            `toml:"method" comment:"What clusters the registrations: auto (by the C index), autoclass or rpcl."`
	MinClasses      int               `toml:"min_classes" comment:"The range of class counts to try. Make them equal to fix the count."`
	MaxClasses      int               `toml:"max_classes"`
	Attributes      []string          `toml:"attributes" comment:"The attributes to cluster by. Empty takes all but identifiers."`
	FilledShare     bool              `toml:"filled_share" comment:"Also cluster by the share of the registration form that was filled in."`
	Rule            string            `toml:"rule" comment:"What moves users between classes: auto (the rule that tests better), published or bayesian. Only auto also looks for segments in what people read."`
	RoundDays       int               `toml:"round_days" comment:"Days between the rounds in which users are moved to the class that fits what they read."`
	InitialWeight   float64           `toml:"initial_weight" comment:"The published rule's weights."`
	QueryWeight     float64           `toml:"query_weight"`
	DirectoryWeight float64           `toml:"directory_weight"`
	ArticleWeight   float64           `toml:"article_weight"`
	Names           map[string]string `toml:"names" comment:"Your names for segments, by id, as in s1 = \"Savers\"."`
}

// The methods that can fill a form. No test picks between them.
const (
	ByConfidence = "confidence"
	Apriori      = "apriori" // the largest frequent itemset, as published
)

type FormSettings struct {
	Method      string              `toml:"method" comment:"What fills a form: confidence (each value that is likely enough) or apriori (the paper's largest frequent set)."`
	History     int                 `toml:"history" comment:"How many submissions of each form to keep for each user."`
	Support     float64             `toml:"support" comment:"The share of recent submissions that must hold a set of values for it to be offered."`
	Cardinality int                 `toml:"cardinality" comment:"The fewest fields in an offered set."`
	Confidence  float64             `toml:"confidence" comment:"A value is filled in when it is more likely than this. The apriori method ignores it."`
	Rules       map[string]FormRule `toml:"rules" comment:"Rules for single forms: [forms.rules.NAME] with fields, history and back_end_only."`
}

// A FormRule is the paper's service descriptor.
type FormRule struct {
	Fields      []string `toml:"fields" comment:"The fields to remember and fill. Empty means all that are safe."`
	History     int      `toml:"history" comment:"0 keeps as many as for other forms."`
	BackEndOnly bool     `toml:"back_end_only" comment:"Take entries only with the secret key."`
}

// Lists reports whether the rule lets a field be remembered.
func (r FormRule) Lists(field string) bool {
	return len(r.Fields) == 0 || slices.Contains(r.Fields, field)
}

type HoldoutSettings struct {
	Share float64 `toml:"share" comment:"The share of people who get the plain site, to measure Usher's effect. 0 turns it off."`
	Goal  string  `toml:"goal" comment:"What the two groups are compared by: the name of a goal, purchase or money."`
	Since string  `toml:"since" comment:"When the hold-out began. Usher sets this whenever the share or the goal changes."`
}

type MailSettings struct {
	From    string `toml:"from" comment:"The sender, as in Example <news@example.com>."`
	Subject string `toml:"subject"`
	Items   int    `toml:"items" comment:"Pages in one digest."`

	CampaignParameters bool              `toml:"campaign_parameters" comment:"Add utm_source, utm_medium and utm_campaign to the links, and credit each mailing with its visits and goals."`
	Subjects           map[string]string `toml:"subjects" comment:"The subject in other languages, as in de = \"Neu für Sie\"."`
}

type TemplateSettings struct {
	Channels map[string]string `toml:"channels" comment:"Go templates that replace the built-in ones, by name."`
	Style    string            `toml:"style,multiline" comment:"CSS that replaces the built-in style of rendered pages and mail."`
}

// DefaultSettings are those of a new site.
func DefaultSettings() Settings {
	return Settings{
		Site: SiteSettings{PublicPerSecond: 50, PublicPerDay: 1_000_000},
		Addresses: AddressSettings{
			PageParameters:   []string{"p", "page", "page_id", "id", "cat", "title", "view", "option"},
			SearchParameters: []string{"q", "s", "query", "search"},
		},
		Logs:       LogSettings{TrustedProxies: []string{"cloudflare"}},
		Navigation: NavigationSettings{Method: Auto, Moderate: 0.05, High: 0.15, Prefetch: 0.2},
		Content:    ContentSettings{Method: Auto, RefreshMinutes: 60, CrawlPages: 10_000, CrawlPerSecond: 10},
		Segments: SegmentSettings{
			Method: Auto, MinClasses: 2, MaxClasses: 9, Rule: Auto, RoundDays: 10,
			InitialWeight: 1, QueryWeight: 1.5, DirectoryWeight: 2, ArticleWeight: 2.5,
		},
		Forms: FormSettings{Method: ByConfidence, History: 200, Support: 0.2, Cardinality: 1, Confidence: 2.0 / 3},
		Mail:  MailSettings{Subject: "Picked for you", Items: 6},
	}
}
