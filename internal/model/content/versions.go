package content

import (
	"cmp"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/usher/internal/site"
)

// An edition places a page in a manual that is published in several versions.
// The zero edition is that of any other page.
type edition struct {
	Manual  int32       // counted from 1
	Version int32       // 0 is the current one
	Newer   site.PageID // the same page in the next better version that has it, or NoPage
}

func (t *Texts) edition(id site.PageID) edition {
	if id < 0 || int(id) >= len(t.editions) {
		return edition{}
	}
	return t.editions[id]
}

// sameVersion keeps a reader in the version of a manual that they are reading,
// and leads everyone else to its current one.
func (t *Texts) sameVersion(current, candidate site.PageID) bool {
	from, to := t.edition(current), t.edition(candidate)
	if from.Manual == to.Manual {
		return from.Version == to.Version
	}
	return to.Version == 0
}

// superseded reports whether a better version of a page is among those found.
func (t *Texts) superseded(id site.PageID, found func(site.PageID) bool) bool {
	for e := t.edition(id); e.Manual != 0 && e.Newer != site.NoPage; e = t.edition(e.Newer) {
		if found(e.Newer) {
			return true
		}
	}
	return false
}

var (
	numberedVersion = regexp.MustCompile(`^[a-zA-Z]*[-_]?(\d+(?:[._-]\d+)*)(?:\.x)?(-?(?:rc|alpha|beta|pre|dev)[.\d]*)?$`)
	// namedVersions come best first. "" is the manual at an address without a version, and "#" stands for the numbered ones.
	namedVersions = []string{"stable", "current", "", "latest", "#", "next", "main", "master", "dev", "devel", "nightly", "unstable"}
)

func isVersion(folder string) bool {
	return folder != "" && slices.Contains(namedVersions, folder) || strings.ContainsAny(folder, "0123456789") && numberedVersion.MatchString(folder)
}

// versionOrder is less for the version that a newcomer should rather read.
func versionOrder(version string) []int {
	parts := numberedVersion.FindStringSubmatch(version)
	if parts == nil {
		return []int{slices.Index(namedVersions, version)}
	}
	order := []int{slices.Index(namedVersions, "#"), min(len(parts[2]), 1)} // releases before previews
	for digits := range strings.FieldsFuncSeq(parts[1], func(r rune) bool { return r < '0' || r > '9' }) {
		n, _ := strconv.Atoi(digits)
		order = append(order, -n)
	}
	return append(order, 1) // 2.1 before 2
}

// A manual holds the pages under one folder: by version, and then by the rest of their address.
type manual map[string]map[string]site.PageID

func (m manual) add(version, rest string, id site.PageID) {
	if m[version] == nil {
		m[version] = map[string]site.PageID{}
	}
	m[version][rest] = id
}

// findVersions looks for folders such as /docs/1.0/ and /docs/latest/ that hold the same pages.
func (t *trainer) findVersions() {
	manuals, pages := map[string]manual{}, t.listedPages()
	for _, p := range pages {
		for root, below := range folders(t.sources[p.ID].URL) {
			if version, rest, ok := strings.Cut(below, "/"); ok && isVersion(version) {
				if manuals[root] == nil {
					manuals[root] = manual{}
				}
				manuals[root].add(version, rest, p.ID)
			}
		}
	}
	// The current version may have no folder, as with /docs/intro beside /docs/1.0/intro.
	for _, p := range pages {
		for root, below := range folders(t.sources[p.ID].URL) {
			if version, _, _ := strings.Cut(below, "/"); manuals[root] != nil && !isVersion(version) {
				manuals[root].add("", below, p.ID)
			}
		}
	}
	for i, root := range slices.Sorted(maps.Keys(manuals)) {
		editions := t.editionsOf(manuals[root], int32(i+1))
		if editions != nil && t.editions == nil {
			t.editions = make([]edition, len(t.documents))
		}
		for id, e := range editions {
			t.editions[id] = e
		}
	}
}

// folders yields each way to cut an address after a slash of its path.
func folders(address string) iter.Seq2[string, string] {
	return func(yield func(root, below string) bool) {
		for at := len(address) - len(site.PathOf(address)); at < len(address) && address[at] != '?'; at++ {
			if address[at] == '/' && !yield(address[:at+1], address[at+1:]) {
				return
			}
		}
	}
}

// editionsOf returns nil unless the folders are versions indeed, and not years or products' numbers:
// at least half of the older ones' pages must repeat a newer page's wording.
func (t *trainer) editionsOf(m manual, number int32) map[site.PageID]edition {
	const fewestPages, versionsPerPage = 2, 4
	// Of the pages outside the versions' folders, most are just the rest of the site.
	if unnumbered := m[""]; len(unnumbered) > 0 {
		delete(m, "")
		if shared := m.shared(unnumbered); len(shared) >= fewestPages {
			m[""] = shared
		}
	}
	orders := map[string][]int{}
	for version := range m {
		orders[version] = versionOrder(version)
	}
	versions := slices.SortedFunc(maps.Keys(m), func(a, b string) int { return cmp.Or(slices.Compare(orders[a], orders[b]), cmp.Compare(a, b)) })
	editions, newest, repeated := map[site.PageID]edition{}, map[string]site.PageID{}, map[string]bool{}
	older, copies := 0, 0
	for i, version := range versions {
		for rest, id := range m[version] {
			newer, ok := newest[rest]
			if !ok {
				newer = site.NoPage
			} else if t.documents[id].Wording.Resemblance(&t.documents[newer].Wording) >= sameUnderTitle {
				copies, repeated[rest] = copies+1, true
			}
			editions[id], newest[rest], older = edition{number, int32(i), newer}, id, older+min(i, 1)
		}
	}
	if len(repeated) < fewestPages || len(versions) > versionsPerPage*len(repeated) || 2*copies < older {
		return nil
	}
	return editions
}

// shared picks the pages that a version has too, provided that they are at least half of that version.
func (m manual) shared(pages map[string]site.PageID) map[string]site.PageID {
	shared := map[string]site.PageID{}
	for _, version := range m {
		rests := slices.DeleteFunc(slices.Collect(maps.Keys(version)), func(rest string) bool { _, ok := pages[rest]; return !ok })
		if 2*len(rests) >= len(version) {
			for _, rest := range rests {
				shared[rest] = pages[rest]
			}
		}
	}
	return shared
}
