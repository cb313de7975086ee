package normalize

import (
	"strings"

	"example.com/usher/internal/secret"
	"example.com/usher/internal/site"
)

// Scrub takes out of events what must never be stored.
func Scrub(events []site.Event, settings *site.Settings) {
	for i := range events {
		e := &events[i]
		if e.Type == site.Form {
			e.Values = site.DropClientAddresses(secret.Scrub(e.Values, settings.Forms.Rules[e.Name]))
		}
		if e.Type == site.Query && isSecret(e.Name) {
			e.Name = "(withheld)"
		}
		if e.Type == site.View && isSecret(strings.ReplaceAll(e.Name, "+", " ")) {
			e.Name = ""
		}
		e.Page, e.Referrer = withoutSecret(e.Page), withoutSecret(e.Referrer)
	}
}

// Attributes drops the secrets and client addresses that a registration form may have held.
func Attributes(attributes site.Attributes) site.Attributes {
	return site.Attributes(site.DropClientAddresses(secret.Scrub(site.Values(attributes), site.FormRule{})))
}

// withoutSecret drops the parameters of an address if they hold a card number or the like.
func withoutSecret(address string) string {
	const shortestCard = 13
	if path, query, _ := strings.Cut(address, "?"); len(query) > shortestCard && isSecret(strings.ReplaceAll(query, "+", " ")) {
		return path
	}
	return address
}

func isSecret(query string) bool {
	return query != "" && len(secret.Scrub(site.Values{"query": query}, site.FormRule{})) == 0
}
