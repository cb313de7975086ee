package records

import (
	"cmp"
	"strings"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source/table"
)

// person copies the ids, so that events do not hold on to the file's text.
func (c *eventConverter) person(row *table.Row) (site.Person, error) {
	visitor, visitorErr := readID(row.Cell(eventVisitor))
	cell := row.Cell(eventUser)
	if email := row.Cell(eventEmail); email != "" && cell == "" {
		cell = c.userOf(email)
	}
	user, userErr := c.placeholders.user(cell, visitor)
	if visitor != c.last.Visitor {
		c.last.Visitor = strings.Clone(visitor)
	}
	if user != c.last.User {
		c.last.User = strings.Clone(user)
	}
	c.placeholders.observe(c.last)
	return c.last, cmp.Or(visitorErr, userErr)
}

// userOf is the user who is registered with an email address, or else the address itself.
func (c *eventConverter) userOf(email string) string {
	email = strings.ToLower(email)
	if c.UserOf != nil {
		if user := c.UserOf(email); user != "" {
			return user
		}
	}
	c.unregistered++
	return email
}
