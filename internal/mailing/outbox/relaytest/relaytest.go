// Package relaytest runs a real SMTP server on loopback, for tests.
package relaytest

import (
	"crypto/tls"
	"io"
	"net"
	"slices"
	"sync"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
)

// Password is the one that a Relay accepts, from any user.
const Password = "p@ss/word"

// A Relay keeps the mail that it takes.
type Relay struct {
	URL string

	mu            sync.Mutex
	taken         []Mail
	refusals      map[string]error
	hangUpOn      string
	perConnection int
	loginOnly     bool
}

// A Mail is one message as it arrived.
type Mail struct{ Greeting, SignedIn, To, Raw string }

// Start runs a relay without TLS until the test ends.
func Start(t testing.TB) *Relay { return StartTLS(t, nil) }

// StartTLS runs a relay that offers STARTTLS, and takes a password only after it.
func StartTLS(t testing.TB, config *tls.Config) *Relay {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	r := &Relay{URL: "smtp://" + listener.Addr().String(), refusals: map[string]error{}}
	server := smtp.NewServer(smtp.BackendFunc(func(c *smtp.Conn) (smtp.Session, error) { return &session{relay: r, conn: c}, nil }))
	server.TLSConfig, server.AllowInsecureAuth = config, config == nil
	go server.Serve(listener)
	t.Cleanup(func() {
		server.Close()
		listener.Close()
	})
	return r
}

// Taken lists the mail so far, in order.
func (r *Relay) Taken() []Mail {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.taken)
}

// Refuse sets the reply to a recipient; nil accepts them again.
func (r *Relay) Refuse(to string, reply error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.refusals[to] = reply
}

// HangUpAfterTaking makes the relay keep a recipient's mail, and hang up before it says so.
func (r *Relay) HangUpAfterTaking(to string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.hangUpOn = to
}

// LimitConnections makes the relay take only so many mails on one connection.
func (r *Relay) LimitConnections(mails int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.perConnection = mails
}

// OfferOnlyLogin makes the relay sign users in by AUTH LOGIN alone.
func (r *Relay) OfferOnlyLogin() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.loginOnly = true
}

type session struct {
	relay    *Relay
	conn     *smtp.Conn
	user, to string
	mails    int
}

func (*session) Reset()        {}
func (*session) Logout() error { return nil }

func (s *session) AuthMechanisms() []string {
	s.relay.mu.Lock()
	defer s.relay.mu.Unlock()
	if s.relay.loginOnly {
		return []string{sasl.Login}
	}
	return []string{sasl.Plain}
}

func (s *session) Auth(mechanism string) (sasl.Server, error) {
	switch {
	case !slices.Contains(s.AuthMechanisms(), mechanism):
		return nil, smtp.ErrAuthUnknownMechanism
	case mechanism == sasl.Login:
		return &login{session: s}, nil
	}
	return sasl.NewPlainServer(s.signIn), nil
}

func (s *session) signIn(_, user, password string) error {
	if password != Password {
		return smtp.ErrAuthFailed
	}
	s.user = user
	return nil
}

// login asks for the user and then for the password.
type login struct {
	*session
	name string
}

func (l *login) Next(response []byte) (challenge []byte, done bool, err error) {
	switch {
	case response == nil:
		return []byte("Username:"), false, nil
	case l.name == "":
		l.name = string(response)
		return []byte("Password:"), false, nil
	}
	return nil, true, l.signIn("", l.name, string(response))
}

func (s *session) Mail(string, *smtp.MailOptions) error {
	s.relay.mu.Lock()
	defer s.relay.mu.Unlock()
	if s.mails++; s.relay.perConnection > 0 && s.mails > s.relay.perConnection {
		return &smtp.SMTPError{Code: 421, Message: "too many messages on this connection"}
	}
	return nil
}

func (s *session) Rcpt(to string, _ *smtp.RcptOptions) error {
	s.relay.mu.Lock()
	defer s.relay.mu.Unlock()
	s.to = to
	return s.relay.refusals[to]
}

func (s *session) Data(body io.Reader) error {
	raw, err := io.ReadAll(body)
	if err != nil {
		return err
	}
	s.relay.mu.Lock()
	defer s.relay.mu.Unlock()
	s.relay.taken = append(s.relay.taken, Mail{s.conn.Hostname(), s.user, s.to, string(raw)})
	if s.to == s.relay.hangUpOn {
		return s.conn.Conn().Close()
	}
	return nil
}
