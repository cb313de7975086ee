package features

import (
	"example.com/usher/internal/site"
)

// A feature is one input of the ranker. Its values lie between 0 and 19, or not
// far beyond. It is computed in one of four ways, of which exactly one is set.
type feature struct {
	name string

	share     column                           // a source wrote it; the input is its logarithm
	candidate func(s *Set, c *subject) float32 // for each candidate
	seen      func(s *Set, c *subject) float32 // for each candidate that is in the trail, and 0 for others
	query     func(s *Set) float32             // once, to tell the ranker which evidence to trust

	// A share's parts in Blend's two estimates. They need only be roughly
	// right: they pick the candidates, and a learned ranker corrects them.
	next, soon float32
	reason     Reason // under which it is explained
}

// table lists every feature. Their order does not matter.
var table = []feature{
	// What people viewed around the current page, and around the ones before it.
	{name: "moves from this page", share: colNext, next: 1, soon: 0.2, reason: Follows},
	{name: "views after this page", share: colAfter, next: 0.3, soon: 0.8, reason: ViewedWith},
	{name: "views before this page", share: colBefore, next: 0.1, soon: 0.15, reason: ViewedWith},
	{name: "moves from the last page", share: colPrevNext, next: 0.1, reason: FitsTrail},
	{name: "views after the last page", share: colPrevAfter, reason: FitsTrail},
	{name: "views after the trail", share: colTrailAfter, next: 0.2, soon: 0.5, reason: FitsTrail},
	{name: "views before the trail", share: colTrailBefore, next: 0.05, soon: 0.1, reason: FitsTrail},
	{name: "agreement of the trail", share: colAgreement, reason: FitsTrail},
	{name: "views two steps on", share: colTwoSteps, soon: 0.4, reason: ViewedWith},
	{name: "moves from this section", share: colSection, next: 0.16, soon: 0.16, reason: Nearby},
	{name: "moves of this offset", share: colOffset, next: 0.2, soon: 0.1, reason: Nearby},
	{name: "count of moves", reason: Follows, candidate: func(s *Set, c *subject) float32 { return lg(s.moves(c.slot)) }},
	{name: "cluster's lift", reason: SameCluster, candidate: func(s *Set, c *subject) float32 { return lg(4 * max(s.columns[colCluster][c.slot], 0)) }},
	{name: "cluster's fall", candidate: func(s *Set, c *subject) float32 { return lg(4 * max(1/(1.01+s.columns[colCluster][c.slot])-1, 0)) }},

	// Where the nearest sessions went.
	{name: "latest viewers' moves", share: colRecentNext, next: 0.3, reason: Follows},
	{name: "latest viewers' views", share: colRecentAfter, soon: 0.2, reason: ViewedWith},
	{name: "second-order moves", share: colPathNext, next: 0.6, reason: SamePath},
	{name: "second-order views", share: colPathAfter, soon: 0.3, reason: SamePath},
	{name: "similar sessions' moves", share: colKNNNext, next: 0.4, reason: SimilarTrail},
	{name: "similar sessions' later views", share: colKNNAfter, next: 0.2, soon: 0.6, reason: SimilarTrail},
	{name: "similar sessions' earlier views", share: colKNNBefore, next: 0.05, soon: 0.15, reason: SimilarTrail},

	// Long-term taste, and what people of the same segment or with the same registration viewed.
	{name: "like-minded people's views", share: colTaste, next: 0.3, soon: 0.4, reason: SimilarTaste},
	{name: "cosine with the whole history", share: colTasteCosine, next: 1, soon: 1, reason: SimilarTaste},
	{name: "item vectors of the last pages", share: colVectorShort, next: 0.6, soon: 0.3, reason: SimilarTaste},
	{name: "item vectors of the whole history", share: colVectorLong, next: 0.4, soon: 0.4, reason: SimilarTaste},
	{name: "peers' views", share: colPeers, next: 0.1, soon: 0.5, reason: SameTraits},
	{name: "closest peers' views", share: colPeersMost, soon: 0.2, reason: SameTraits},
	{name: "own feedback", candidate: func(s *Set, c *subject) float32 { return 2 + s.columns[colOwnTaste][c.slot] }},

	// The page's traffic.
	{name: "share of the latest views", share: colTrending, next: 0.1, soon: 0.2, reason: Trending},
	{name: "popularity", share: colPopular, next: 0.05, soon: 0.25, reason: Popular},
	{name: "share of views since its first", share: colNew, soon: 0.2, reason: Trending},
	{name: "views", reason: Popular, candidate: func(_ *Set, c *subject) float32 { return lg(float32(c.counts.Votes)) }},
	{name: "views, half-life 25", reason: Trending, candidate: func(s *Set, c *subject) float32 { return lg(c.decayed[0] * s.norms.decayed[0]) }},
	{name: "views, half-life 200", reason: Trending, candidate: func(s *Set, c *subject) float32 { return lg(c.decayed[1] * s.norms.decayed[1]) }},
	{name: "views, half-life 1,600", reason: Popular, candidate: func(s *Set, c *subject) float32 { return lg(c.decayed[2] * s.norms.decayed[2]) }},
	{name: "views, half-life 12,800", reason: Popular, candidate: func(s *Set, c *subject) float32 { return lg(c.decayed[3] * s.norms.decayed[3]) }},
	{name: "time since its first view", candidate: func(s *Set, c *subject) float32 { return c.ifViewed(s.Counts.lgSince(c.counts.FirstAt)) }},
	{name: "site's views since its first", candidate: func(s *Set, c *subject) float32 { return c.ifViewed(s.Counts.lgAge(c.counts)) }},
	{name: "entry rate", candidate: func(s *Set, c *subject) float32 { return lg(30 * c.rate(c.counts.Starts, 1-s.norms.continues)) }},
	{name: "return rate", candidate: func(s *Set, c *subject) float32 {
		return lg(30 * c.rate(c.counts.Returns, s.norms.backs*s.norms.continues))
	}},
	{name: "onward rate", candidate: func(s *Set, c *subject) float32 { return 4 * min(c.rate(c.counts.Onward, s.norms.continues), 1) }},

	// The page's links, text and address.
	{name: "share of this page's links", share: colLink, next: 0.4, soon: 0.15, reason: Linked},
	{name: "rank among this page's links", share: colLinkRank, reason: Linked},
	{name: "linked from the last page", share: colPrevLink, next: 0.03, soon: 0.03},
	{name: "linked from the trail", share: colTrailLink},
	{name: "text neighbour", share: colText, next: 0.05, soon: 0.1, reason: SimilarText},
	{name: "linked", reason: Linked, candidate: func(s *Set, c *subject) float32 { return flag(s.columns[colLink][c.slot] > 0) }},
	{name: "links in", candidate: func(_ *Set, c *subject) float32 { return lg(float32(c.counts.Location.InLinks)) }},
	{name: "links out", candidate: func(_ *Set, c *subject) float32 { return lg(float32(len(c.page.Links))) }},
	{name: "freshness", candidate: func(s *Set, c *subject) float32 {
		return flag(c.page.Published != 0) * (18 - lgTime(s.Counts.Latest-c.page.Published))
	}},
	{name: "cosine with this page", reason: SimilarText, candidate: func(_ *Set, c *subject) float32 { return lg(50 * c.byPage) }},
	{name: "cosine with preferences", reason: SimilarText, candidate: func(_ *Set, c *subject) float32 { return lg(50 * c.byInterest) }},
	{name: "content score", reason: SimilarText, candidate: func(s *Set, c *subject) float32 {
		return lg(50 * (s.pageWeight*c.byPage + (1-s.pageWeight)*c.byInterest))
	}},
	{name: "numbers like this page's", candidate: func(s *Set, c *subject) float32 { return 4 * s.herePage.Closeness(c.page) }},
	{name: "same section", reason: Nearby, candidate: func(_ *Set, c *subject) float32 { return flag(c.relation.sameSection) }},
	{name: "folders up", candidate: func(_ *Set, c *subject) float32 { return float32(c.relation.up) }},
	{name: "folders down", candidate: func(_ *Set, c *subject) float32 { return float32(c.relation.down) }},
	{name: "near in order", reason: Nearby, candidate: func(_ *Set, c *subject) float32 { return c.relation.near }},
	{name: "ahead in order", candidate: func(_ *Set, c *subject) float32 { return flag(c.relation.ahead) }},

	// The person's own past with the page.
	{name: "own recent views", share: colOwnRecent, next: 0.3, reason: OwnHabit},
	{name: "own moves", share: colOwnNext, next: 0.3, reason: OwnHabit},
	{name: "own latest moves", share: colOwnLately, next: 0.2, reason: OwnHabit},
	{name: "own second-order moves", share: colOwnPath, reason: OwnHabit},
	{name: "own views around this page", share: colOwnNear, reason: OwnHabit},
	{name: "own returns this deep", share: colOwnDepth, next: 0.5, reason: OwnHabit},
	{name: "own views", reason: OwnHabit, seen: func(s *Set, c *subject) float32 { return lg(s.columns[colOwnViews][c.slot]) }},
	{name: "own reloads", reason: OwnHabit, seen: func(s *Set, c *subject) float32 { return lg(s.columns[colOwnRepeats][c.slot]) }},
	{name: "own entries", reason: OwnHabit, seen: func(s *Set, c *subject) float32 { return lg(s.columns[colOwnStarts][c.slot]) }},
	{name: "steps ago", reason: OwnHabit, seen: func(_ *Set, c *subject) float32 { return lg(float32(c.ago + 1)) }},
	{name: "seen", reason: OwnHabit, seen: func(*Set, *subject) float32 { return 2 }},
	{name: "seen this session", reason: OwnHabit, seen: func(s *Set, c *subject) float32 { return 2 * flag(c.ago < s.session) }},
	{name: "the last page", reason: OwnHabit, seen: func(_ *Set, c *subject) float32 { return 2 * flag(c.ago == 1) }},
	{name: "the way here", reason: OwnHabit, seen: func(s *Set, c *subject) float32 { return 2 * flag(c.Page == s.parent) }},
	{name: "time ago", reason: OwnHabit, seen: func(s *Set, c *subject) float32 { return lgTime(s.step(0).Time - s.step(c.ago).Time) }},
	{name: "dwell", reason: OwnHabit, seen: func(s *Set, c *subject) float32 {
		return lgTime(min(s.step(c.ago-1).Time-s.step(c.ago).Time, site.SessionGap))
	}},

	// What the simple method made of it.
	{name: "estimate of next", candidate: func(_ *Set, c *subject) float32 { return lgShare(c.Next) }},
	{name: "estimate of soon", candidate: func(_ *Set, c *subject) float32 { return lgShare(c.Soon) }},

	// The person.
	{name: "first page", query: func(s *Set) float32 { return flag(s.session <= 1) }},
	{name: "steps this session", query: func(s *Set) float32 { return lg(float32(s.session)) }},
	{name: "steps", query: func(s *Set) float32 { return lg(float32(len(s.Trail))) }},
	{name: "sessions", query: func(s *Set) float32 { return lg(s.support.sessions) }},
	{name: "steps a session", query: func(s *Set) float32 { return lg(float32(len(s.Trail)-s.session+2) / (s.support.sessions + 1)) }},
	{name: "own views of this page", query: func(s *Set) float32 { return lg(s.value(colOwnViews, s.current)) }},
	{name: "own moves from this page", query: func(s *Set) float32 { return lg(s.support.ownMoves) }},
	{name: "own returns", query: func(s *Set) float32 { return lg(s.support.returns) }},
	{name: "own rate of returns", query: func(s *Set) float32 { return 4 * s.support.returns / float32(min(len(s.Trail), returnSteps)+1) }},
	{name: "trail's popularity", query: overRecent(func(s *Set, p site.PageID) float32 { return lgShare(s.Counts.Popularity(p)) })},
	{name: "trail's age", query: overRecent(func(s *Set, p site.PageID) float32 { return s.Counts.lgAge(s.Counts.page(p)) })},
	{name: "trail's links in", query: overRecent(func(s *Set, p site.PageID) float32 { return lg(float32(s.Counts.page(p).Location.InLinks)) })},
	{name: "trail in this section", query: overRecent(func(s *Set, p site.PageID) float32 {
		return 4 * flag(s.Counts.page(p).Location.Section == s.here.Location.Section)
	})},

	// Their last move.
	{name: "pause", query: ifMoved(func(s *Set) float32 { return lgTime(s.step(0).Time - s.step(1).End()) })},
	{name: "pace", query: ifMoved(func(s *Set) float32 {
		return lgTime((s.step(0).Time - s.step(s.session-1).Time) / site.Time(max(1, s.session-1)))
	})},
	{name: "reloads of the last page", query: ifMoved(func(s *Set) float32 { return lg(float32(s.step(1).Repeats)) })},
	{name: "stayed in the section", query: ifMoved(func(s *Set) float32 { return flag(s.lastMove().sameSection) })},
	{name: "moved near in order", query: ifMoved(func(s *Set) float32 { return s.lastMove().near })},
	{name: "moved ahead in order", query: ifMoved(func(s *Set) float32 { return flag(s.lastMove().ahead) })},
	{name: "the move was usual", query: func(s *Set) float32 { return lgShare(s.value(colPrevNext, s.current)) }},
	{name: "the move fitted the trail", query: func(s *Set) float32 { return lgShare(s.value(colTrailAfter, s.current)) }},
	{name: "the move followed a link", query: func(s *Set) float32 { return flag(s.value(colPrevLink, s.current) > 0) }},

	// The current page.
	{name: "this page's views", query: func(s *Set) float32 { return lg(float32(s.here.Views)) }},
	{name: "this page's popularity", query: func(s *Set) float32 { return lgShare(s.Counts.Popularity(s.current)) }},
	{name: "this page's age", query: func(s *Set) float32 { return s.Counts.lgAge(s.here) }},
	{name: "this page's moves", query: func(s *Set) float32 { return lg(s.support.departures) }},
	{name: "this page's one-off moves", query: func(s *Set) float32 { return 4 * min((s.support.singles+1)/(s.support.departures+1), 1) }},
	{name: "this page's onward rate", query: func(s *Set) float32 { return 4 * s.Counts.Continues(s.current) }},
	{name: "this page's back rate", query: func(s *Set) float32 { return 4 * rate(s.here.Backs, s.here.Onward, s.norms.backs) }},
	{name: "this page's entry rate", query: func(s *Set) float32 { return 4 * rate(s.here.Starts, s.here.Views, 1-s.norms.continues) }},
	{name: "this page's links", query: func(s *Set) float32 { return lg(s.support.links) }},

	// How much evidence there is.
	{name: "second-order neighbours", query: func(s *Set) float32 { return lg(s.support.moves) }},
	{name: "neighbours' resemblance", query: func(s *Set) float32 { return lg(s.support.similar) }},
	{name: "nearest neighbour's resemblance", query: func(s *Set) float32 { return lg(s.support.closest) }},
	{name: "like-minded people", query: func(s *Set) float32 { return lg(100 * s.support.taste) }},
	{name: "traits", query: func(s *Set) float32 { return lg(float32(len(s.Traits))) }},
	{name: "no page", query: func(s *Set) float32 { return 2 * flag(s.current == site.NoPage) }},
	{name: "evidence for next", query: func(s *Set) float32 { return 2 * s.nextSum }},
	{name: "evidence for soon", query: func(s *Set) float32 { return 2 * s.soonSum }},
	{name: "chance of no candidate", query: func(s *Set) float32 { return lgShare(s.Candidates[0].Next) }},
}
