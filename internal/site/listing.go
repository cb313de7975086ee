package site

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// listingAddress matches the home page, archives by date and WordPress's plain categories.
var listingAddress = regexp.MustCompile(`^(/|/(19|20)\d\d(/\d\d){0,2}/?|/\?(.*&)?cat=.*)$`)

// IsListing reports whether an address is one that sites use for lists of pages.
func IsListing(address string) bool {
	if address = PathOf(address); listingAddress.MatchString(address) {
		return true
	}
	// The folder is among the last two parts of /tag/go, but not of /category/news/a-story.
	parts := strings.Split(strings.ToLower(FolderOf(address)), "/")
	return slices.ContainsFunc(parts[max(0, len(parts)-2):], IsListingFolder)
}

// IsListingFolder knows the names, in lower case, under which sites keep their lists.
func IsListingFolder(name string) bool {
	switch name {
	case "tag", "tags", "category", "categories", "author", "authors", "page", "sitemap":
		return true
	}
	return false
}

// FolderOf is the folder that an address would list: /news for /news/ and /news.html.
func FolderOf(address string) string {
	address, _, _ = strings.Cut(address, "?")
	return path.Clean(strings.TrimSuffix(address, path.Ext(address)))
}
