package session

import (
	"context"
	"slices"

	"example.com/usher/internal/site"
)

// A selection is some people's keys, by the part that has their pieces.
type selection [parts][]site.PersonKey

func (s *selection) add(key site.PersonKey) { s[partOf(key)] = append(s[partOf(key)], key) }

// settle must follow any additions.
func (s *selection) settle() {
	for part, keys := range s {
		slices.Sort(keys)
		s[part] = slices.Compact(keys)
	}
}

// complete settles the selection with all the keys that its people go by.
func (s *selection) complete(links map[site.PersonKey]keyLink) {
	s.settle()
	follow := func(ends func(visitor, user site.PersonKey) (from, to site.PersonKey)) {
		settled := *s
		for visitor, link := range links {
			from, to := ends(visitor, link.User)
			if _, found := slices.BinarySearch(settled[partOf(from)], from); found {
				s.add(to)
			}
		}
		s.settle()
	}
	follow(func(visitor, user site.PersonKey) (_, _ site.PersonKey) { return visitor, user })
	follow(func(visitor, user site.PersonKey) (_, _ site.PersonKey) { return user, visitor })
}

// sift copies the selected people's pieces out of some chunks of one bucket.
func (s *selection) sift(part int, chunks []chunk) []chunk {
	sifted := make([]chunk, len(chunks))
	var kept []byte
	for i, c := range chunks {
		keys := s[part]
		kept = kept[:0]
		for p := range c.pieces {
			for len(keys) > 0 && keys[0] < p.key {
				keys = keys[1:]
			}
			if len(keys) > 0 && keys[0] == p.key {
				kept = appendPiece(kept, p.key, p.data)
			}
		}
		sifted[i] = chunk{c.period, slices.Clone(kept)}
	}
	return sifted
}

// selectAll adds everyone who has a piece in one part of some periods.
func (a *archive) selectAll(ctx context.Context, s *selection, part int, periods []*period) error {
	chunks, err := a.read(ctx, part, periods)
	for _, c := range chunks {
		for p := range c.pieces {
			s.add(p.key)
		}
	}
	return err
}

// selectCandidates adds everyone whom a sample could take: those who gave its feedback,
// and those seen in enough of the latest periods to fill its room.
func (a *archive) selectCandidates(ctx context.Context, people *selection, s *sample) error {
	first := len(s.earlier)
	for room := s.room; room >= 0 && first > 0; first-- {
		p := a.periods[first-1]
		room -= max(0, p.Events-p.Loose-p.Feedback)
	}
	for part := firstBucket; part < parts; part++ {
		if err := a.selectAll(ctx, people, part, a.periods[first:]); err != nil {
			return err
		}
	}
	return a.selectAll(ctx, people, feedbackPart, slices.DeleteFunc(slices.Clone(a.periods), func(p *period) bool { return p.from < s.feedbackSince }))
}
