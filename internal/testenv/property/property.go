// Package property runs rapid's property tests from a fixed seed, so that every
// run tries the same cases. To try others, give go test -rapid.seed=0.
package property

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}

// Check fails the test if it finds a case for which the property does not hold.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	rapid.Check(t, property)
}
