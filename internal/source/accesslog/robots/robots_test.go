package robots

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/usher/third_party/crawleruseragents"
)

func TestKnown(t *testing.T) {
	for agent, want := range map[string]bool{
		"Mozilla/5.0 (compatible; bingbot/2.0)":   true,
		"Mozilla/5.0 (compatible; AhrefsBot/7.0)": true,
		"curl/8.5.0":            true,
		"Wget/1.21":             true,
		"python-requests/2.32":  true,
		"Java/17.0.2":           true,
		"Mozilla/5.0":           true,
		"ELB-HealthChecker/2.0": true,
		"Mozilla/5.0 (compatible; Brandnewbot/0.1)":                                                 true,
		"Mozilla/5.0 (compatible; Thing; +https://example.org/about)":                               true,
		"Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 HeadlessChrome/120.0.0.0 Safari/537.36": true,

		"Mozilla/5.0 (X11; Linux x86_64; rv:133.0) Gecko/20100101 Firefox/133.0":                                                                  false,
		"Mozilla/5.0 (iPhone; CPU iPhone OS 18_1 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.1 Mobile/15E148 Safari/604.1": false,
		"Mozilla/5.0 (Linux; Android 11; Cubot X30) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/119.0.0.0 Mobile Safari/537.36":                 false,
		"Mozilla/4.0 (compatible; MSIE 8.0; Windows NT 6.1; Trident/4.0; .NET CLR 2.0.50727)":                                                     false,
		"Opera/9.80 (Android; Opera Mini/36.2) Presto/2.12.423 Version/12.16":                                                                     false,
		"Nokia6230i/2.0 (03.80) Profile/MIDP-2.0 Configuration/CLDC-1.1":                                                                          false,
		"": false,
	} {
		if got := Known([]byte(agent)); got != want {
			t.Errorf("Known(%q) = %v", agent, got)
		}
	}
}

// The index must find whatever any one pattern matches.
func TestEveryPatternIsFound(t *testing.T) {
	for pattern := range strings.SplitSeq(crawleruseragents.Patterns+unlisted, "\n") {
		expression, err := regexp.Compile(pattern)
		if err != nil {
			t.Fatal(err)
		}
		agent, literal := expression.LiteralPrefix()
		if agent = "Agent (" + agent; !literal || strings.ContainsAny(pattern, "^$") {
			agent = rapid.StringMatching(pattern).Example(1)
		}
		if pattern != "" && !Known([]byte(agent)) {
			t.Errorf("%q, which matches %q, was missed", agent, pattern)
		}
	}
}

func BenchmarkKnown(b *testing.B) {
	var agents [1000][]byte
	for i := range agents {
		agents[i] = fmt.Appendf(nil, "Mozilla/5.0 (Linux; Android 14; SM-%d) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/130.0.%[1]d.0 Mobile Safari/537.36", i)
	}
	for i := 0; b.Loop(); i++ {
		Known(agents[i%len(agents)])
	}
}
