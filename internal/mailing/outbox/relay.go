package outbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	gomail "github.com/wneessen/go-mail"
	"github.com/wneessen/go-mail/smtp"

	"example.com/usher/internal/site"
)

const (
	relayPatience = 2 * time.Minute // for one message; giving up early would leave its fate unknown
	closingDown   = 421
)

// A Relay is an Outbox that speaks SMTP. It connects when it first has a message.
type Relay struct {
	client     *gomail.Client
	connection *smtp.Client
}

// NewRelay takes smtp://user:password@host:587 for STARTTLS, or smtps://host:465.
// TLS is required unless the host is on loopback, or the URL ends in ?tls=off.
func NewRelay(address string) (*Relay, error) {
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || u.Scheme != "smtp" && u.Scheme != "smtps" || len(u.Path) > 1 || u.Fragment != "" {
		// The URL may hold a password, so it is not repeated.
		return nil, site.Errorf(site.ErrInvalid, "the relay must be a URL such as smtp://user:password@host:587 or smtps://host, with the password percent-encoded")
	}
	options, err := relayOptions(u)
	if err != nil {
		return nil, err
	}
	host := strings.TrimSuffix(u.Host, ":"+u.Port()) // an IPv6 address keeps its brackets
	client, err := gomail.NewClient(host, options...)
	if err != nil {
		return nil, site.Errorf(site.ErrInvalid, "the relay's URL: %v", err)
	}
	return &Relay{client: client}, nil
}

func relayOptions(u *url.URL) ([]gomail.Option, error) {
	options := []gomail.Option{gomail.WithTimeout(relayPatience), gomail.WithoutRset()}
	usualPort, encrypted := "587", true
	switch {
	case u.Scheme == "smtps" && u.RawQuery == "":
		usualPort, options = "465", append(options, gomail.WithSSL())
	case u.Scheme == "smtp" && (u.RawQuery == "tls=off" || u.RawQuery == "" && isLoopback(u.Hostname())):
		usualPort, encrypted, options = "25", false, append(options, gomail.WithTLSPolicy(gomail.NoTLS))
	case u.Scheme == "smtp" && (u.RawQuery == "tls=on" || u.RawQuery == ""):
		options = append(options, gomail.WithTLSPolicy(gomail.TLSMandatory))
	default:
		return nil, site.Errorf(site.ErrInvalid, "the only options of a relay's URL are ?tls=on and ?tls=off, after smtp://")
	}
	port, _ := strconv.Atoi(cmp.Or(u.Port(), usualPort))
	options = append(options, gomail.WithPort(port))
	if u.User == nil {
		return options, nil
	}
	password, _ := u.User.Password()
	if !encrypted {
		return append(options, gomail.WithSMTPAuthCustom(&clearAuth{user: u.User.Username(), password: password})), nil
	}
	return append(options, gomail.WithSMTPAuth(gomail.SMTPAuthAutoDiscover), gomail.WithUsername(u.User.Username()), gomail.WithPassword(password)), nil
}

// clearAuth signs in by PLAIN or LOGIN without TLS, where the library would choose neither.
type clearAuth struct {
	smtp.Auth
	user, password string
}

func (a *clearAuth) Start(server *smtp.ServerInfo) (string, []byte, error) {
	a.Auth = smtp.PlainAuth("", a.user, a.password, server.Name, true)
	if !slices.Contains(server.Auth, "PLAIN") {
		a.Auth = smtp.LoginAuth(a.user, a.password, server.Name, true)
	}
	return a.Auth.Start(server)
}

func isLoopback(host string) bool {
	address, _ := netip.ParseAddr(host)
	return address.IsLoopback() || strings.EqualFold(host, "localhost")
}

// Put sends a message. Relays hang up after so many, so it tries a new
// connection once where an old one fails before the message is out.
func (r *Relay) Put(ctx context.Context, m *Message) (err error) {
	m = new(*m)
	if m.From, err = withASCIIDomain(m.From); err != nil {
		return site.Errorf(site.ErrInvalid, "the sender: %v", err)
	}
	if m.To, err = withASCIIDomain(m.To); err != nil {
		return fmt.Errorf("%w: %v", ErrRefused, err)
	}
	if r.connection != nil {
		if err := r.send(m); err == nil || r.connection != nil || errors.Is(err, ErrUncertain) {
			return err
		}
	}
	if err := gomail.WithHELO(greeting(m.From))(r.client); err != nil {
		return err
	}
	if r.connection, err = r.client.DialToSMTPClientWithContext(ctx); err != nil {
		return fmt.Errorf("the relay at %s: %w", r.client.ServerAddr(), err)
	}
	return r.send(m)
}

// send drops the connection after any failure that is not about this message alone.
func (r *Relay) send(m *Message) error {
	international := !isASCII(m.From.Address + m.To.Address)
	if offered, _ := r.connection.Extension("SMTPUTF8"); international && !offered {
		return fmt.Errorf("%w: it lacks SMTPUTF8, and an address has letters outside ASCII before its @", ErrRefused)
	}
	r.connection.SkipSMTPUTF8(!international) // or every relay on the way would need it
	composed := m.compose()
	err := r.client.SendWithSMTPClient(r.connection, composed)
	failure, failed := errors.AsType[*gomail.SendError](err)
	if !failed || composed.IsDelivered() {
		return nil
	}
	code, ended := failure.ErrorCode(), failure.Reason == gomail.ErrSMTPDataClose
	if code != 0 && code != closingDown && (ended || failure.Reason == gomail.ErrSMTPRcptTo || failure.Reason == gomail.ErrSMTPData) {
		_ = r.connection.Reset() // if the relay has hung up, the next mail finds out
		if failure.IsTemp() {
			return fmt.Errorf("%w: %v", ErrDeferred, err)
		}
		return fmt.Errorf("%w: %v", ErrRefused, err)
	}
	_ = r.connection.Close() // it has failed already
	r.connection = nil
	if ended && code == 0 {
		return fmt.Errorf("%w: %v", ErrUncertain, err)
	}
	return fmt.Errorf("the relay at %s: %w", r.client.ServerAddr(), err)
}

// Close says goodbye. What was taken stays taken whatever the relay replies.
func (r *Relay) Close() error {
	if r.connection != nil && r.connection.Quit() != nil {
		return r.connection.Close()
	}
	return nil
}
