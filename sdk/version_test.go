package sdk

import (
	"os"
	"strings"
	"testing"

	"example.com/usher/internal/version"
)

func TestThePackagesHaveTheProgramsVersion(t *testing.T) {
	for file, line := range map[string]string{
		"js/package.json":           `"version": "` + version.Release + `"`,
		"python/pyproject.toml":     `version = "` + version.Release + `"`,
		"wordpress/usher/usher.php": "Version: " + version.Release + "\n",
	} {
		if text, err := os.ReadFile(file); err != nil || !strings.Contains(strings.ReplaceAll(string(text), "\r", ""), line) {
			t.Errorf("%s lacks the line %q (%v)", file, line, err)
		}
	}
}
