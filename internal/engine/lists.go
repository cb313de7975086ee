package engine

import "example.com/usher/internal/site"

// Every list that Usher shows, on any channel.
var (
	// next is where the person goes now, returns included.
	next = list{
		sources:  []source{candidates},
		filters:  []filter{onThisSite},
		rank:     byChanceOfNext,
		ownPages: true,
	}
	// recommendations are pages that the person has not seen, and may come to want.
	recommendations = list{
		sources: []source{pins, boosted, newPage, contentMatches, filteredPages(0), candidates},
		filters: []filter{unseen, linkable, requested, fitsThisPage, notInMenus},
		reason:  &ranked,
		rank:    byInterest,
		arrange: []arranger{fallbackAlone, noDuplicates},
	}
	// shortcuts are pages that people reach from here in a few clicks.
	shortcuts = list{
		sources: []source{pagesAhead},
		filters: []filter{linkable},
	}
	// articles are the newest of some categories, for a home page or a digest.
	articles = list{
		sources: []source{newestOfTopics(site.Article)},
		filters: []filter{unseen, linkable, requested, fitsThisPage},
	}
	// directories are worth a second look, since what they list changes.
	directories = list{
		sources: []source{newestOfTopics(site.Directory)},
		filters: []filter{linkable, fitsThisPage},
	}
	// searchResults answer the person's own search.
	searchResults = list{
		sources: []source{textMatches(saying("Matches the search", ""))},
		filters: []filter{requested},
		asked:   true,
	}
	// othersResults show what somebody else's search finds.
	othersResults = list{
		sources: []source{textMatches(&searchedByOthers)},
	}

	// toRead is for_you on a site where people read.
	toRead = list{
		sources: []source{pins, boosted, contentMatches, filteredPages(0), candidates},
		filters: []filter{unseen, notWantedYet, linkable, requested, fitsThisPage, notDirectory},
		rank:    byInterest,
		arrange: []arranger{noDuplicates},
		reason:  &ranked,
	}
	// toBuy is for_you on a site where people buy or rate.
	toBuy = list{
		sources: []source{pins, boosted, products, filteredPages(0)},
		filters: []filter{notGiven, wantedAgainOrNew, linkable, requested, notDirectory},
		rank:    byChanceOfBasket,
		reason:  &forBasket,
	}
	boughtWith = list{
		sources: []source{boosted, products, filteredPages(0)},
		filters: toBuy.filters,
		rank:    byChanceOfBasket,
		reason:  &forBasket,
	}
	readWith = list{
		sources: []source{scoredBy(readTogether)},
		filters: []filter{notGiven, linkable, requested, fitsThisPage, notDirectory, notInMenus},
		rank:    byScores(readTogether),
		arrange: []arranger{noDuplicates},
		reason:  saying("Often read together", "it is viewed in the same visits as the given pages"),
	}
	similar = list{
		sources: []source{scoredBy(likeness)},
		filters: readWith.filters,
		rank:    byScores(likeness),
		arrange: []arranger{noDuplicates},
		reason:  saying("Similar to this", "it has similar text or attributes, or the same readers or buyers"),
	}
	trending = list{
		sources: []source{latestPages},
		filters: forEveryone,
		rank:    by(trend),
		reason:  saying("Rising in popularity", "it has recently had more views or sales than usual"),
	}
	popular = list{
		sources: []source{popularPages},
		filters: forEveryone,
		rank:    by(popularity),
		reason:  saying("Popular on this site", "it has a large share of the latest views or orders"),
	}
	newest = list{
		sources: []source{newestPages},
		filters: forEveryone,
		rank:    by(newness),
		reason:  saying("Among the newest", "it was recently published, added, or first viewed or sold"),
	}
	recent = list{
		sources:  []source{viewedPages},
		filters:  []filter{notGiven, requested, notDirectory},
		rank:     by(recency),
		reason:   saying("You viewed this", "this visitor viewed it"),
		ownPages: true,
	}
	again = list{
		sources:  []source{ownProducts},
		filters:  []filter{notGiven, wantedAgainOrNew, requested},
		rank:     byChanceOfBasket,
		reason:   saying("You bought this before", "this customer has bought it, and it is a product that people buy again"),
		ownPages: true,
	}

	forEveryone = []filter{notGiven, linkable, requested, fitsThisPage, notDirectory, notInMenus}
)

// A namedList is one that callers can ask for.
type namedList struct {
	*list
	byFeedback *list // takes its place on a site where people buy or rate
	needsPages bool
	personal   bool // it has nothing to say of nobody in particular
}

var named = map[string]namedList{
	"for_you":  {list: &toRead, byFeedback: &toBuy, personal: true},
	"similar":  {list: &similar, needsPages: true},
	"together": {list: &readWith, byFeedback: &boughtWith, needsPages: true},
	"trending": {list: &trending},
	"popular":  {list: &popular},
	"new":      {list: &newest},
	"recent":   {list: &recent, personal: true},
	"again":    {list: &again, personal: true},
}
