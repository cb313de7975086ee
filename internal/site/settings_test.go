package site

import (
	"math"
	"strings"
	"testing"
)

func TestCheckNamesTheSetting(t *testing.T) {
	if s := DefaultSettings(); s.Check() != nil {
		t.Fatalf("the defaults are refused: %v", s.Check())
	}
	for name, spoil := range map[string]func(*Settings){
		"site.origins":       func(s *Settings) { s.Site.Origins = []string{"example.com"} },
		"navigation.high":    func(s *Settings) { s.Navigation.High = 0.01 },
		"navigation.method":  func(s *Settings) { s.Navigation.Method = "best" },
		"holdout.share":      func(s *Settings) { s.Holdout.Share = math.NaN() },
		"addresses.patterns": func(s *Settings) { s.Addresses.Patterns = []string{"/accounts/*"} },
	} {
		s := DefaultSettings()
		spoil(&s)
		if err := s.Check(); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("a bad %s gave %v", name, err)
		}
	}
}
