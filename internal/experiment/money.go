package experiment

import (
	"maps"
	"math"
	"slices"

	"example.com/usher/internal/mining/sequential"
)

// cappedShare of the people with any money count only as much as the next one does.
const cappedShare = 0.01

// Buckets of money are counted from 1, with the amount's sign. Each ends at √2 times the last one's end.
const bucketOfOne = 20

func bucketOf(money float64) int {
	return int(math.Copysign(max(math.Ceil(2*math.Log2(math.Abs(money)))+bucketOfOne, 1), money))
}

func edgeOf(bucket int) float64 { return math.Exp2(float64(bucket-bucketOfOne) / 2) }

func abs(bucket int) int { return max(bucket, -bucket) }

// amounts hold one amount for each person who has any. They are by bucket, so that they can be capped at any bucket's edge afterwards.
type amounts map[int]moments

// count adds an amount, or with a sign of -1 takes it out.
func (a *amounts) count(money float64, sign int) {
	if math.Abs(money) >= edgeOf(0) {
		a.merge(amounts{bucketOf(money): moments{}.with(money, sign)})
	}
}

func (a *amounts) merge(other amounts) {
	for bucket, m := range other {
		if *a == nil {
			*a = amounts{}
		}
		if (*a)[bucket] = (*a)[bucket].plus(m); (*a)[bucket].N == 0 {
			delete(*a, bucket)
		}
	}
}

// people counts those with an amount.
func (a amounts) people() (n int) {
	for _, m := range a {
		n += m.N
	}
	return n
}

// exceededBy is the first bucket that at most a share of the people exceed in size, rounded up to a whole person.
func (a amounts) exceededBy(share float64) int {
	buckets := slices.SortedFunc(maps.Keys(a), func(x, y int) int { return abs(y) - abs(x) })
	room := int(math.Ceil(share * float64(a.people())))
	for i, bucket := range buckets {
		if room -= a[bucket].N; room < 0 || i == len(buckets)-1 {
			return abs(bucket)
		}
	}
	return 0
}

// capped sums up the amounts, with those beyond a bucket drawn in to its edge.
func (a amounts) capped(capBucket int) (total moments) {
	for _, bucket := range slices.Sorted(maps.Keys(a)) {
		if m := a[bucket]; abs(bucket) > capBucket {
			total = total.with(math.Copysign(edgeOf(capBucket), float64(bucket)), m.N)
		} else {
			total = total.plus(m)
		}
	}
	return total
}

// plausibleBucket is the last in which a browser's claim is believed. Any browser can claim
// any amount, and a few such claims would move the 99th percentile, so it goes by lower ones.
func (s *sums) plausibleBucket() int {
	const times4, times32 = 4, 10 // in buckets
	return min(s.Money.exceededBy(0.1)+times4, s.Money.exceededBy(0.5)+times32)
}

// capBucket is the last whose money counts in full in a comparison.
func (s *sums) capBucket() int {
	return min(s.Money.exceededBy(cappedShare), max(s.Vouched.exceededBy(cappedShare), s.plausibleBucket()))
}

// moneyPerPerson is capped, and takes in the people with none.
func (s *sums) moneyPerPerson(capBucket int) sequential.Sample {
	total := s.Money.capped(capBucket)
	return sequential.FromSums(s.People, total.Sum, total.Squares)
}

// totalMoney caps only what browsers claimed.
func (s *sums) totalMoney(plausibleBucket int) float64 {
	return s.Vouched.capped(math.MaxInt).Sum + s.Claimed.capped(plausibleBucket).Sum
}
