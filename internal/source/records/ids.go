package records

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/usher/internal/site"
)

var (
	roundedNumber = regexp.MustCompile(`^\d([.,]\d+)?[eE]\+\d\d$`)
	errRoundedID  = errors.New("a spreadsheet has rounded the id to a number such as 1.2E+17; save the column as text")
)

// readID keeps an id as text. A word for "nobody" must not become one very busy person.
func readID(cell string) (string, error) {
	switch n := len(cell); {
	case isNull(cell) || cell == "None" || cell == "NA" || isGuest(cell):
		return "", nil
	case n > 4 && cell[n-3] == '+' && roundedNumber.MatchString(cell):
		return "", errRoundedID
	case site.IsClientAddress(cell):
		return "", site.ErrAddressID
	}
	return cell, nil
}

var guestWords = []string{"guest", "anon", "anonymous", "anonymoususer", "unknown", "nobody", "false", "(anonymous)", "(none)"}

func isGuest(id string) bool {
	return id != "" && !isDigit(id[len(id)-1]) &&
		slices.ContainsFunc(guestWords, func(word string) bool { return len(word) == len(id) && strings.EqualFold(word, id) })
}

// isZero knows the ids that a database gives to nobody, and a count from 0 to somebody.
func isZero(id string) bool {
	return id == "0" || id == "-1" || id == "00000000-0000-0000-0000-000000000000"
}

const (
	watchedRows   = 50_000
	crowdVisitors = 50 // more than one person has, if they are also
	crowdShare    = 5  // one in so many of all
)

// placeholders looks out for user ids that stand for everyone who was not signed in.
type placeholders struct {
	dropped  int // rows whose user was taken for nobody
	example  string
	rows     int
	pairs    map[site.Person]bool
	visitors map[string]int // by user
	zeroRows int            // that have no visitor to show whether 0 is one person
}

// user reads the user's id. Beside a visitor, 0 is nobody: the visitor still keeps their views together.
func (p *placeholders) user(cell, visitor string) (string, error) {
	if isGuest(cell) || visitor != "" && isZero(cell) {
		if p.dropped++; p.example == "" {
			p.example = strings.Clone(cell)
		}
		return "", nil
	}
	return readID(cell)
}

func (p *placeholders) observe(person site.Person) {
	if p.rows == watchedRows {
		return
	}
	if p.rows++; p.pairs == nil {
		p.pairs, p.visitors = map[site.Person]bool{}, map[string]int{}
	}
	if isZero(person.User) {
		p.zeroRows++
	} else if person.Visitor != "" && !p.pairs[person] {
		p.pairs[person] = true
		p.visitors[person.User]++
	}
}

func (p *placeholders) notices() (notices []string) {
	const remedy = "If it stands for people who were not signed in, empty those cells and import again with --replace."
	if p.dropped > 0 {
		notices = append(notices, fmt.Sprintf("Rows with a user such as %q were stored without a user: %d.", p.example, p.dropped))
	}
	if p.zeroRows >= crowdVisitors && p.zeroRows*crowdShare >= p.rows {
		notices = append(notices, "A user such as 0 has very many of the rows, and was taken as one person. "+remedy)
	}
	for user, visitors := range p.visitors {
		if user != "" && visitors >= crowdVisitors && visitors*crowdShare >= len(p.pairs) {
			notices = append(notices, fmt.Sprintf("One user appears with %d different visitors, and was taken as one person. %s", visitors, remedy))
		}
	}
	slices.Sort(notices)
	return notices
}
