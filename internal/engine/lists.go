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
		sources: []source{pins, newPage, contentMatches, filteredPages, candidates},
		filters: []filter{unseen, linkable, requested, fitsThisPage},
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
		filters: []filter{unseen, linkable, fitsThisPage},
	}
	// directories are worth a second look, since what they list changes.
	directories = list{
		sources: []source{newestOfTopics(site.Directory)},
		filters: []filter{linkable, fitsThisPage},
	}
	// searchResults answer the person's own search.
	searchResults = list{
		sources: []source{textMatches(saying("Matches the search", ""))},
		asked:   true,
	}
	// othersResults show what somebody else's search finds.
	othersResults = list{
		sources: []source{textMatches(&searchedByOthers)},
	}
)
