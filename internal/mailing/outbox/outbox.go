// Package outbox hands finished mail to an SMTP relay, or writes it to a folder.
package outbox

import (
	"context"
	"crypto/rand"
	"errors"
	"net/mail"

	gomail "github.com/wneessen/go-mail"
)

// An Outbox takes messages one at a time.
type Outbox interface {
	// Put returns nil once the message is taken. After any error but
	// ErrUncertain, the message is known not to have been.
	Put(context.Context, *Message) error
	Close() error
}

// The kinds of error that concern one message. Any other is the outbox's own.
var (
	ErrRefused   = errors.New("the relay refused it")
	ErrDeferred  = errors.New("the relay put it off")
	ErrUncertain = errors.New("the relay did not say whether it took the last mail")
)

// A Message is one mail to one user.
type Message struct {
	Mailing, User       string // never written into the mail
	From, To            *mail.Address
	Subject, Text, HTML string
	UnsubscribeURL      string // HTTPS and ASCII; a preview may have none
}

func (m *Message) compose() *gomail.Msg {
	composed := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	composed.FromMailAddress(m.From)
	composed.ToMailAddress(m.To)
	composed.Subject(m.Subject)
	// The default id would give away this machine's name.
	composed.SetMessageIDWithValue(rand.Text() + "@" + domainOf(m.From))
	composed.SetBulk()
	if m.UnsubscribeURL != "" {
		// Unfolded, since some receivers miss an address on a line of its own.
		composed.SetGenHeaderPreformatted(gomail.HeaderListUnsubscribe, "<"+m.UnsubscribeURL+">")
		composed.SetListUnsubscribePost()
	}
	composed.SetBodyString(gomail.TypeTextPlain, m.Text)
	composed.AddAlternativeString(gomail.TypeTextHTML, m.HTML)
	return composed
}
