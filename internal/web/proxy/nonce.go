package proxy

import (
	"html"
	"strings"
)

// nonceAttribute is what lets an element of the kind "script" or "style" load
// under the page's Content Security Policies, or "" if they name no nonce for it.
func nonceAttribute(policies []string, kind string) string {
	for policy := range strings.SplitSeq(strings.Join(policies, ","), ",") {
		for _, source := range governing(policy, kind+"-src-elem", kind+"-src", "default-src") {
			if nonce, ok := strings.CutPrefix(source, "'nonce-"); ok {
				return ` nonce="` + html.EscapeString(strings.TrimSuffix(nonce, "'")) + `"`
			}
		}
	}
	return ""
}

// governing returns the sources of the first of the named directives that the policy has.
func governing(policy string, names ...string) []string {
	for _, name := range names {
		for directive := range strings.SplitSeq(policy, ";") {
			if words := strings.Fields(directive); len(words) > 0 && strings.EqualFold(words[0], name) {
				return words[1:]
			}
		}
	}
	return nil
}
