package version

import "testing"

func TestEveryKindOfBuildIsNamed(t *testing.T) {
	const unfilled, unknown = "$Format", "v" + Release + " (commit not recorded; deploy/release records it)"
	for _, test := range []struct{ module, commit, want string }{
		{"v1.2.3", unfilled, "v1.2.3"},
		{"v0.0.0-20250305100000-6c91bd1a2b3c+dirty", "6c91bd1-dirty", "v0.0.0-20250305100000-6c91bd1a2b3c+dirty"},
		{"(devel)", "6c91bd1", "v" + Release + " (commit 6c91bd1)"},
		{"(devel)", unfilled, unknown},
		{"", "", unknown},
	} {
		if got := describe(test.module, test.commit); got != test.want {
			t.Errorf("%q and %q give %q", test.module, test.commit, got)
		}
	}
}
