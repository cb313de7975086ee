package site

import (
	"cmp"
	"net/mail"
	"strings"
)

// A User is a registration: what the site knows of someone it signs in.
type User struct {
	ID         string     `json:"user"`
	Email      string     `json:"email,omitempty"`
	Attributes Attributes `json:"attributes,omitempty"`
	Interests  Interests  `json:"interests,omitempty"`
	Lists      []string   `json:"lists,omitempty"` // mailing lists opted into
}

// Attributes are registration fields as text; training infers their types.
// Numbers are written with a decimal point, and dates as 2006-01-02.
type Attributes map[string]string

// Interests are a questionnaire's answers: from 0 to 1, by content category.
type Interests map[string]float64

// Mailbox is the user's mail address as it compares with others', or "" if they have none.
func (u *User) Mailbox() string {
	address, err := mail.ParseAddress(u.Email)
	if err != nil {
		return ""
	}
	return strings.ToLower(address.Address)
}

// Check refuses a user who has no id, or is past a limit.
func (u *User) Check() error {
	if u.ID == "" {
		return Errorf(ErrInvalid, "a user needs an id")
	}
	if n := max(len(u.Attributes), len(u.Interests), len(u.Lists)); n > MaxAttributes {
		return Errorf(ErrInvalid, "the user has %d attributes, interests or lists; the limit is %d", n, MaxAttributes)
	}
	if u.Email != "" {
		if _, err := mail.ParseAddress(u.Email); err != nil {
			return Errorf(ErrInvalid, "email %q is not a mail address", u.Email)
		}
	}
	err := cmp.Or(CheckText("the user id", u.ID, MaxIDBytes), CheckText("the email", u.Email, MaxIDBytes))
	for name, value := range u.Attributes {
		err = cmp.Or(err, CheckText("an attribute's name", name, MaxIDBytes), CheckText("attribute "+name, value, MaxValueBytes))
	}
	for category, interest := range u.Interests {
		err = cmp.Or(err, CheckText("an interest's name", category, MaxIDBytes))
		if !(interest >= 0 && interest <= 1) {
			err = cmp.Or(err, Errorf(ErrInvalid, "the interest in %q is %v; it must be from 0 to 1", category, interest))
		}
	}
	for _, list := range u.Lists {
		err = cmp.Or(err, CheckText("a list's name", list, MaxIDBytes))
	}
	return err
}
