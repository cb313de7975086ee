package records

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
	"example.com/usher/internal/source/table"
)

const (
	userID = iota
	userEmail
	userInterests
	userLists
)

// Users reads a table of registrations. It holds them all before it emits any,
// since only a whole column tells how its numbers and dates are written.
func Users(name string, r io.Reader, o table.Options, emit func([]site.User) error) (source.Report, error) {
	f, err := open(name, r, &table.Schema{
		Name: "users",
		Columns: columns(
			userIDNames+" id clientid customernumber "+userNames+" login",
			"email emailaddress mail mailaddress useremail",
			"interests interest",
			"lists mailinglists",
		),
		Needs: [][]int{{userID}}, Objects: []string{"interests"}, Open: true,
	}, o, emit)
	if err != nil {
		return source.Report{}, err
	}
	defer f.Close()

	var users []site.User
	attributes := attributeColumns{}
	err = f.each(func(row *table.Row) error {
		u, problem := readUser(row, attributes)
		if problem != nil {
			f.refuse(row, problem.Error())
		} else {
			users = append(users, u)
		}
		return nil
	})
	if err != nil {
		return f.finish(err)
	}
	notices, err := attributes.normalize(users, o, f.Separator)
	if err != nil {
		return f.finish(fmt.Errorf("%s: %w", name, err))
	}
	f.report.Notices = append(f.report.Notices, notices...)
	for i := 0; i < len(users) && err == nil; i++ {
		err = f.keep(&users[i])
	}
	return f.finish(err)
}

func readUser(row *table.Row, attributes attributeColumns) (u site.User, err error) {
	if u.ID, err = readID(row.Cell(userID)); err != nil {
		return u, err
	}
	if key := table.Key(u.ID); key == "total" || key == "totals" || key == "grandtotal" {
		return u, errors.New("it is a row of totals")
	}
	if cell := row.Cell(userInterests); !isNull(cell) {
		if u.Interests, err = readInterests(cell); err != nil {
			return u, err
		}
	}
	if cell := row.Cell(userLists); !isNull(cell) {
		u.Lists = table.List(cell)
	}
	for name, value := range row.Others() {
		if !isNull(value) && attributes.admit(name) {
			if u.Attributes == nil {
				u.Attributes = site.Attributes{}
			}
			u.Attributes[name] = value
		}
	}
	if err := u.Check(); err != nil {
		return u, err
	}
	// Check would quote a bad address, so it sees the address last and alone.
	if cell := row.Cell(userEmail); !isNull(cell) {
		if u.Email = cell; (&site.User{ID: u.ID, Email: cell}).Check() != nil {
			return u, errors.New("the email is not a mail address")
		}
	}
	return u, nil
}

var (
	weighted     = regexp.MustCompile(`^(.*?)['"]?\s*[:=]\s*"?(-?[\d.,]+)"?$`)
	oneWeighted  = regexp.MustCompile(`^[^,]*[:=]\s*\d+,\d+$`)
	errInterests = errors.New(`the interests are not such as "Savings; Loans: 0.5", with weights from 0 to 1`)
)

// readInterests takes a JSON object of weights, or a list of categories, each with a weight or else 1.
func readInterests(cell string) (site.Interests, error) {
	interests := site.Interests{}
	if json.Unmarshal([]byte(cell), &interests) != nil {
		clear(interests)
		if oneWeighted.MatchString(cell) { // its comma is a decimal one
			cell += ";"
		}
		for _, item := range table.List(cell) {
			parts := weighted.FindStringSubmatch(item)
			if parts == nil && strings.Contains(item, `":`) {
				return nil, errInterests
			} else if parts == nil {
				parts = []string{item, item, "1"}
			}
			weight, err := strconv.ParseFloat(strings.Replace(parts[2], ",", ".", 1), 64)
			if err != nil {
				return nil, errInterests
			}
			interests[parts[1]] = weight
		}
	}
	for _, weight := range interests {
		if weight < 0 || weight > 1 {
			return nil, errInterests
		}
	}
	if len(interests) == 0 {
		return nil, nil
	}
	return interests, nil
}
