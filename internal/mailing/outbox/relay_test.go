package outbox

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http/httptest"
	"net/mail"
	"net/textproto"
	"net/url"
	"strings"
	"testing"

	"example.com/usher/internal/mailing/outbox/relaytest"
)

func put(t *testing.T, address string, messages int) error {
	t.Helper()
	relay, err := NewRelay(address)
	if err != nil {
		t.Fatal(err)
	}
	return putAll(t, relay, messages)
}

func putAll(t *testing.T, relay *Relay, messages int) error {
	defer relay.Close()
	for range messages {
		m := Message{From: &mail.Address{Address: "news@site.test"}, To: &mail.Address{Address: "ann@reader.test"}, Subject: "Hello", Text: "a", HTML: "a"}
		if err := relay.Put(t.Context(), &m); err != nil {
			return err
		}
	}
	return nil
}

func withPassword(server *relaytest.Relay, password string) string {
	return strings.Replace(server.URL, "://", "://"+url.UserPassword("usher", password).String()+"@", 1)
}

func TestSTARTTLSChecksTheCertificate(t *testing.T) {
	lender := httptest.NewTLSServer(nil) // of a certificate for loopback
	defer lender.Close()
	server := relaytest.StartTLS(t, &tls.Config{Certificates: lender.TLS.Certificates})
	address := withPassword(server, relaytest.Password) + "?tls=on"
	if err := put(t, address, 1); err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("an unknown certificate gave %v", err)
	}
	relay, _ := NewRelay(address)
	trusting := &tls.Config{ServerName: "127.0.0.1", RootCAs: x509.NewCertPool()}
	trusting.RootCAs.AddCert(lender.Certificate())
	if err := cmp.Or(relay.client.SetTLSConfig(trusting), putAll(t, relay, 1)); err != nil {
		t.Fatal(err)
	}
	if taken := server.Taken(); len(taken) != 1 || taken[0].SignedIn != "usher" {
		t.Errorf("the relay took %+v", taken)
	}
}

func TestTLSIsRequiredAwayFromLoopback(t *testing.T) {
	for address, want := range map[string]string{
		"smtp://relay.test":            "relay.test:587 TLSMandatory",
		"smtp://127.0.0.1.relay.test":  "127.0.0.1.relay.test:587 TLSMandatory",
		"smtps://relay.test":           "relay.test:465 TLSMandatory",
		"smtp://relay.test?tls=off":    "relay.test:25 NoTLS",
		"smtp://localhost":             "localhost:25 NoTLS",
		"smtp://127.0.0.1:2525?tls=on": "127.0.0.1:2525 TLSMandatory",
		"smtp://[::1]:2525":            "[::1]:2525 NoTLS",
	} {
		relay, err := NewRelay(address) // which connects to nothing yet
		if err != nil {
			t.Fatal(err)
		}
		if got := relay.client.ServerAddr() + " " + relay.client.TLSPolicy(); got != want {
			t.Errorf("%s gives %s, want %s", address, got, want)
		}
	}
	server := relaytest.Start(t)
	if err := put(t, server.URL+"?tls=on", 1); err == nil || len(server.Taken()) > 0 {
		t.Errorf("a relay without TLS took mail: %v", err)
	}
}

func TestABadURLIsRefusedWithoutShowingItsPassword(t *testing.T) {
	for _, address := range []string{"relay.test", "https://a:hunter2@relay.test", "smtp://a:hunter2/x@relay.test", "smtp://a:hunter2@relay.test?tls=maybe", "smtps://a:hunter2@relay.test?tls=off", "smtp://a:hunter2@relay.test:99999"} {
		if _, err := NewRelay(address); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gave %v", address, err)
		}
	}
}

func TestSignsInAgainOnEachNewConnection(t *testing.T) {
	server := relaytest.Start(t)
	server.LimitConnections(2)
	if err := put(t, withPassword(server, "wrong"), 1); err == nil {
		t.Error("a wrong password passed")
	}
	if err := put(t, withPassword(server, relaytest.Password), 5); err != nil {
		t.Fatal(err)
	}
	if taken := server.Taken(); len(taken) != 5 || taken[4].SignedIn != "usher" {
		t.Errorf("the relay took %+v", taken)
	}
}

func putTo(t *testing.T, relay *Relay, to string) error {
	return relay.Put(t.Context(), &Message{From: &mail.Address{Address: "news@büro.test"}, To: &mail.Address{Address: to}, Subject: "Hello", Text: "a", HTML: "a"})
}

func TestAnOldRelayTakesInternationalDomains(t *testing.T) {
	server := relaytest.Start(t) // without SMTPUTF8
	server.OfferOnlyLogin()
	relay, _ := NewRelay(withPassword(server, relaytest.Password))
	defer relay.Close()
	if err := putTo(t, relay, "zoë@reader.test"); !errors.Is(err, ErrRefused) {
		t.Errorf("an address that needs SMTPUTF8 gave %v", err)
	}
	if err := putTo(t, relay, "ann@Bücher.test"); err != nil {
		t.Fatal(err)
	}
	taken := server.Taken()
	if len(taken) != 1 || taken[0].To != "ann@xn--bcher-kva.test" || !isASCII(taken[0].Raw) || taken[0].SignedIn != "usher" || !strings.Contains(taken[0].Greeting, ".") {
		t.Errorf("the relay took %+v", taken)
	}
}

// refuseAtData is a relay that answers DATA itself with 554 for one recipient, as Postfix's data restrictions do.
func refuseAtData(conn *textproto.Conn, refused string) {
	defer conn.Close()
	to := ""
	for reply := "220 ready"; conn.PrintfLine("%s", reply) == nil; {
		line, _ := conn.ReadLine()
		switch reply = "250 ok"; {
		case strings.HasPrefix(line, "MAIL") && to != "":
			reply = "503 nested MAIL command"
		case strings.HasPrefix(line, "RCPT"):
			to = line
		case line == "DATA" && strings.Contains(to, refused):
			reply = "554 5.7.1 data command rejected"
		case line == "DATA":
			conn.PrintfLine("354 go on")
			conn.ReadDotBytes()
			to = ""
		case line == "RSET":
			to = ""
		}
	}
}

func TestARefusalAtDATAConcernsOneMail(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go func() {
		defer listener.Close() // so that a second connection fails
		if conn, err := listener.Accept(); err == nil {
			go refuseAtData(textproto.NewConn(conn), "bo@")
		}
	}()
	relay, _ := NewRelay("smtp://" + listener.Addr().String())
	defer relay.Close()
	if err := putTo(t, relay, "bo@reader.test"); !errors.Is(err, ErrRefused) {
		t.Errorf("the refused mail gave %v", err)
	}
	if err := putTo(t, relay, "cy@reader.test"); err != nil {
		t.Errorf("the next mail gave %v", err)
	}
}
