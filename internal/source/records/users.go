package records

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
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

// makersIDNames are HubSpot's and Mailchimp's own ids of a contact.
const makersIDNames = "recordid recordidcontact contactid euid leid"

// A Registration is a user as one table has them.
type Registration struct {
	site.User
	table *userColumns
}

// userColumns are those that any row of a table has.
type userColumns struct {
	email, interests, lists bool
	attributes              attributeColumns
}

// Update writes the registration over a stored one. An empty cell clears what
// was there, and a column that the table lacks leaves it.
func (r Registration) Update(u *site.User) {
	if r.table.email {
		u.Email = r.Email
	}
	if r.table.interests {
		u.Interests = r.Interests
	}
	if r.table.lists {
		u.Lists = r.Lists
	}
	attributes := site.Attributes{}
	for name, value := range u.Attributes {
		if !r.table.attributes[name] {
			attributes[name] = value
		}
	}
	maps.Copy(attributes, r.Attributes)
	u.Attributes = attributes
}

// Users reads a table of registrations. It holds them all before it emits any,
// since only a whole column tells how its numbers and dates are written. Each
// row's attributes first pass, as written, through scrub.
func Users(name string, r io.Reader, o table.Options, scrub func(site.Attributes) site.Attributes, emit func([]Registration) error) (source.Report, error) {
	f, err := open(name, r, &table.Schema{
		Name: "users",
		Columns: columns(
			registeredNames+" "+makersIDNames,
			"email emailaddress mail mailaddress useremail propertiesemail",
			"interests interest",
			"lists mailinglists",
		),
		Needs: [][]int{{userID}}, Objects: []string{"interests"}, Open: true,
	}, o, emit)
	if _, lacking := errors.AsType[*table.HeaderError](err); lacking {
		return source.Report{}, fmt.Errorf(`%w. Any column that names each user will do, given in a --mapping file such as: users.user = "Email"`, err)
	} else if err != nil {
		return source.Report{}, err
	}
	defer f.Close()

	if column := f.ColumnName(userID); slices.Contains(strings.Fields(makersIDNames), table.Key(column)) {
		f.report.Notice("%s has no column of user ids, so %s is used as the id. Your events must name users by the same id; "+
			"if they do not, name another column under [users] in a --mapping file.", name, column)
	}
	var users []site.User
	has := &userColumns{attributes: attributeColumns{}}
	err = f.each(func(row *table.Row) error {
		has.email, has.interests, has.lists = has.email || row.Has(userEmail), has.interests || row.Has(userInterests), has.lists || row.Has(userLists)
		u, problem := readUser(row, has.attributes)
		if problem != nil {
			f.refuse(row, problem.Error())
		} else {
			u.Attributes = scrub(u.Attributes)
			users = append(users, u)
		}
		return nil
	})
	if err != nil {
		return f.finish(err)
	}
	notices, err := has.attributes.normalize(users, o, f.Separator)
	if err != nil {
		return f.finish(fmt.Errorf("%s: %w", name, err))
	}
	f.report.Notices = append(f.report.Notices, notices...)
	for i := 0; i < len(users) && err == nil; i++ {
		err = f.keep(&Registration{users[i], has})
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
		if attributes[name] = true; !isNull(value) {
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
