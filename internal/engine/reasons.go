package engine

import (
	"fmt"

	"example.com/usher/internal/model/content"
	"example.com/usher/internal/model/navigation"
)

// reason says why a page is recommended, in words for the visitor.
func (v *visit) reason(p pick, matches []content.Match) string {
	if p.candidate < 0 {
		match := matches[p.match]
		switch {
		case match.ByPage >= match.ByInterest:
			return "Similar to this page"
		case match.Borrowed:
			return "Liked by people with your interests"
		case match.Category >= 0:
			return "For your interest in " + v.Content.Categories()[match.Category].Name
		}
		return "Similar to what you have read"
	}
	switch v.ranking.Candidates[p.candidate].Cause {
	case navigation.Follows:
		return "Often read after this page"
	case navigation.ReadTogether:
		return "Read by people who read what you did"
	case navigation.Linked:
		return "Mentioned on this page"
	case navigation.SimilarText:
		return "Similar to this page"
	}
	return "Popular now"
}

// explain gives the evidence for a recommendation, in words for the owner.
func (v *visit) explain(p pick, matches []content.Match) []string {
	if !v.request.Explain {
		return nil
	}
	why := v.why(int(p.candidate), navigation.Recommended)
	if p.match >= 0 {
		match := matches[p.match]
		if match.ByPage > 0 {
			why = append(why, fmt.Sprintf("its text scores %.2f against this page's", match.ByPage))
		}
		if match.ByInterest > 0 {
			why = append(why, fmt.Sprintf("its text scores %.2f against their interests", match.ByInterest))
		}
	}
	if factor := v.choices.factor(v.Model.Live.Pages.Address(p.page)); factor != 1 {
		why = append(why, fmt.Sprintf("the owner multiplied its score by %g", factor))
	}
	return why
}

// because is the explanation that has only one line.
func (v *visit) because(line string) []string {
	if !v.request.Explain {
		return nil
	}
	return []string{line}
}
