package site

import (
	"cmp"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// A Person is whom an event or a request names: a visitor (a browser or
// device), a user (someone the site has signed in), both, or nobody.
type Person struct {
	Visitor string
	User    string
}

// Visitor ids that Usher makes have namespaces of their own.
const (
	LogVisitorPrefix = "log-" // then a keyed hash of address and agent
	TagVisitorPrefix = "tag-" // then 32 random hexadecimal digits
)

// Nobody reports whether p names neither a visitor nor a user.
func (p Person) Nobody() bool { return p == Person{} }

// Owner is the one id that p's views belong to: the user where there is one.
func (p Person) Owner() Person {
	if p.User != "" {
		return Person{User: p.User}
	}
	return p
}

// Links reports whether an event naming p can link its visitor to its user.
// An address in a log may be a whole office, so its visitor never is linked.
func (p Person) Links() bool {
	return p.User != "" && p.Visitor != "" && !strings.HasPrefix(p.Visitor, LogVisitorPrefix)
}

// Check refuses ids that are past the limit.
func (p Person) Check() error {
	return cmp.Or(CheckText("the visitor id", p.Visitor, MaxIDBytes), CheckText("the user id", p.User, MaxIDBytes))
}

// A PersonKey stands for a person inside a model, which holds no ids.
type PersonKey uint64

// Key hashes p's owner. The last bit tells a user from a visitor of the same id.
func (p Person) Key() PersonKey {
	if p.User != "" {
		return PersonKey(xxhash.Sum64String(p.User) | 1)
	}
	return PersonKey(xxhash.Sum64String(p.Visitor) &^ 1)
}

// IsUser reports whether k was made from a user's id.
func (k PersonKey) IsUser() bool { return k&1 == 1 }

// IsTagVisitor reports whether id has the form that the tag gives its ids.
func IsTagVisitor(id string) bool {
	digits, ok := strings.CutPrefix(id, TagVisitorPrefix)
	return ok && len(digits) == 32 && strings.Trim(digits, "0123456789abcdef") == ""
}

// A Link credits a visitor's anonymous events, up to and including Time, to a
// user. A visitor has at most one.
type Link struct {
	User string
	Time Time
}

// Links holds a site's links, by visitor id.
type Links map[string]Link

// Owner is the person whom e counts for.
func (l Links) Owner(e *Event) Person {
	if e.User == "" {
		if link, ok := l[e.Visitor]; ok && e.Time <= link.Time {
			return Person{User: link.User}
		}
	}
	return e.Person.Owner()
}
