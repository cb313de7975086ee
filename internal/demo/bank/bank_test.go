package bank_test

import (
	"crypto/rand"
	"encoding/xml"
	"errors"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/usher/client"
	"example.com/usher/internal/demo/bank"
	"example.com/usher/internal/demo/content"
	"example.com/usher/internal/demo/ledger"
	"example.com/usher/internal/demo/simulation"
	"example.com/usher/internal/testenv"
	"example.com/usher/internal/web/webtest"
)

const (
	voiceXML, wml = "application/voicexml+xml", "text/vnd.wap.wml"
	awkwardPayee  = `O'Neil & <b>"Sons"</b> $x`
)

// A caller is signed in to a bank of one customer, whose Usher knows only the pages.
type caller struct {
	*testing.T
	usher   *webtest.Server
	bank    http.Handler
	book    *ledger.Book
	accept  string
	cookies []*http.Cookie
}

func start(t *testing.T, accept, consent string) *caller {
	library, err := content.Load(time.Now())
	webtest.Must(t, err)
	c := &caller{T: t, usher: webtest.Start(t), accept: accept, book: ledger.NewBook(ledger.Account{Name: "Current", Balance: 100_00})}
	usher, err := client.New(c.usher.URL, c.usher.Secret)
	webtest.Must(t, err)
	webtest.Must(t, usher.PutPages(t.Context(), library.Catalogue()...))
	c.usher.Learn("")
	c.bank, err = bank.New(
		bank.Usher{Client: usher, URL: c.usher.URL, PublicKey: c.usher.Public, IdentityKey: c.usher.Identity, Log: c.usher.Service.Log()},
		library, []simulation.Customer{{Kind: &simulation.Kind{Name: "Tester"}, ID: "u1", Book: c.book}})
	webtest.Must(t, err)
	c.cookies = c.call("/signin", url.Values{"customer": {"Tester"}, "consent": {consent}}).Result().Cookies()
	return c
}

// call posts a form, or without one gets the page. headers are names and values in turn.
func (c *caller) call(path string, form url.Values, headers ...string) *httptest.ResponseRecorder {
	request, reply := httptest.NewRequest("GET", path, strings.NewReader(form.Encode())), httptest.NewRecorder()
	if form != nil {
		request.Method = "POST"
	}
	headers = append(headers, "Accept", c.accept, "Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	for _, cookie := range c.cookies {
		request.AddCookie(cookie)
	}
	c.bank.ServeHTTP(reply, request)
	return reply
}

func transfer(changes ...string) url.Values {
	form := url.Values{"payer": {"u1"}, "payment": {rand.Text()}, "from": {"Current"}, "payee": {awkwardPayee}, "sort_code": {"20-45-77"}, "account": {"12345678"}, "amount": {"12.5"}}
	for i := 0; i < len(changes); i += 2 {
		form.Set(changes[i], changes[i+1])
	}
	return form
}

func (c *caller) expect(balance ledger.Pence, remembered int) {
	c.Helper()
	held := webtest.Decode[struct{ Forms []struct{} }](c, c.usher.OK(c.usher.Secret, "GET /v1/users/u1/data", ""))
	if got := c.book.Accounts()[0].Balance; got != balance || len(held.Forms) != remembered {
		c.Errorf("the balance is %v and Usher has %d entries; want %v and %d", got, len(held.Forms), balance, remembered)
	}
}

// crawl follows every link from the home page, and returns the documents by address.
func (c *caller) crawl() map[string]string {
	link := regexp.MustCompile(`(?:href|src|next)="(?:` + webtest.Origin + `)?(/[^"]*)"`)
	found := map[string]string{}
	for queue := []string{"/"}; len(queue) > 0; queue = queue[1:] {
		if _, done := found[queue[0]]; done {
			continue
		}
		reply := c.call(queue[0], nil)
		found[queue[0]] = reply.Body.String()
		if reply.Code != http.StatusOK || strings.Contains(reply.Body.String(), "not available") {
			c.Errorf("%s gave %d: %.200s", queue[0], reply.Code, reply.Body)
		}
		for _, match := range link.FindAllStringSubmatch(reply.Body.String(), -1) {
			queue = append(queue, html.UnescapeString(match[1]))
		}
	}
	return found
}

func TestEveryPageIsReachedAndSaysThatItIsSimulated(t *testing.T) {
	c := start(t, "text/html", "yes")
	pages := c.crawl()
	library, _ := content.Load(time.Now())
	for _, page := range library.Catalogue() {
		if !strings.Contains(pages[page.URL], "its customers are simulated") {
			t.Errorf("%s is not linked to, or not labelled", page.URL)
		}
	}
	if found := c.call("/search?q=annuity+<i>", nil).Body.String(); !strings.Contains(found, "/news/annuity-or-drawdown") || strings.Contains(found, "<i>") {
		t.Errorf("the search gave %s", found)
	}
}

func TestOnlySoundPaymentsAreMadeAndRemembered(t *testing.T) {
	c := start(t, "text/html", "yes")
	for _, bad := range [][]string{
		{"amount", "0"}, {"amount", "-5"}, {"amount", "1e1"}, {"amount", "1.005"}, {"amount", "100.01"}, {"amount", "99999999999999999999"},
		{"from", "Another's"}, {"payee", " "}, {"payee", "a\x00"}, {"account", "1234"}, {"sort_code", "abc"},
	} {
		if reply := c.call("/transfer", transfer(bad...)); reply.Code != http.StatusUnprocessableEntity || !strings.Contains(reply.Body.String(), `role="alert"`) {
			t.Errorf("%q gave %d", bad, reply.Code)
		}
	}
	c.expect(100_00, 0)
	c.call("/transfer", transfer())
	c.call("/bills", transfer("biller", "Tern Energy", "customer_number", "11223344", "amount", "£7"))
	c.expect(80_50, 2)
	if page := c.call("/accounts", nil).Body.String(); !strings.Contains(page, "&lt;b&gt;&#34;Sons") {
		t.Errorf("the payee is missing, or not text: %s", page)
	}
	c.call("/transfer", transfer(), "Sec-GPC", "1")
	c.expect(68_00, 2)
}

func TestAFormPaysOnceAndOnlyForItsCustomer(t *testing.T) {
	c := start(t, "text/html", "yes")
	var presses sync.WaitGroup
	for range 3 {
		presses.Go(func() {
			if reply := c.call("/transfer", transfer("payment", "p1")); reply.Code != http.StatusSeeOther {
				t.Errorf("a repeat gave %d", reply.Code)
			}
		})
	}
	presses.Wait()
	for _, bad := range [][]string{{"payment", "p1", "amount", "1"}, {"payment", ""}, {"payer", "u2"}, {"payer", ""}} {
		reply := c.call("/transfer", transfer(bad...))
		if page := reply.Body.String(); !strings.Contains(page, `role="alert"`) || bad[0] == "payer" && strings.Contains(page, "12345678") {
			t.Errorf("%q gave %d: %s", bad, reply.Code, page)
		}
	}
	c.expect(87_50, 1)
}

func TestWithoutConsentUsherIsToldNothing(t *testing.T) {
	c := start(t, "text/html", "no")
	c.call("/transfer", transfer())
	c.expect(87_50, 0)
}

func TestFormsRefuseOtherSitesAndGuests(t *testing.T) {
	c := start(t, "text/html", "yes")
	for _, path := range []string{"/transfer", "/bills", "/signin", "/consent"} {
		// Another port of this machine is the same site, and its posts carry the cookie.
		for _, header := range [][]string{{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", "https://other.test"}} {
			if reply := c.call(path, transfer(), header...); reply.Code != http.StatusForbidden {
				t.Errorf("%s with %v gave %d", path, header, reply.Code)
			}
		}
	}
	for _, back := range []string{"//other.test", `/\other.test`, "/\t/other.test", "https://other.test", ""} {
		if to := c.call("/consent", url.Values{"back": {back}}).Header().Get("Location"); to != "/" {
			t.Errorf("%q leads to %s", back, to)
		}
	}
	c.cookies = c.call("/signin", url.Values{}).Result().Cookies()
	if paid, token := c.call("/transfer", transfer()), c.call("/usher-token", nil); paid.Code != http.StatusForbidden || token.Code != http.StatusNoContent {
		t.Errorf("signed out, a transfer gave %d and the token %d", paid.Code, token.Code)
	}
	c.expect(100_00, 0)
}

func TestTheBankWorksWithUsherStopped(t *testing.T) {
	c := start(t, wml, "yes")
	c.usher.Stop()
	if c.call("/transfer", transfer()); c.book.Accounts()[0].Balance != 87_50 || !strings.Contains(c.crawl()["/news"], "/news/") {
		t.Error("the transfer or the news failed")
	}
}

// byTelephone returns all of a channel's documents, after payments that make a habit.
func byTelephone(t *testing.T, accept string) map[string]string {
	c := start(t, accept, "yes")
	for range 3 {
		c.call("/transfer", transfer())
	}
	documents := c.crawl()
	documents["refusal"] = c.call("/transfer", transfer("amount", "900")).Body.String()
	documents["missing"] = c.call("/statements", nil).Body.String()
	c.cookies = nil
	documents["sign-in"], documents["guest's news"] = c.call("/accounts", nil).Body.String(), c.call("/news", nil).Body.String()
	for name, want := range map[string]string{"/accounts": "£62.50", "/news": "For you", "/transfer": "O&#39;Neil &amp; &lt;b&gt;", "refusal": "holds only", "sign-in": "Tester"} {
		if !strings.Contains(documents[name], want) {
			t.Errorf("no %q in %s:\n%s", want, name, documents[name])
		}
	}
	return documents
}

func TestVoiceXMLIsValid(t *testing.T) {
	const dtd = "/usr/share/xml/w3c-sgml-lib/schema/dtd/REC-voicexml21-20070619/vxml.dtd"
	xmllint := exec.Command(testenv.Program(t, "xmllint"), "--noout", "--nonet", "--dtdvalid", dtd)
	if _, err := os.Stat(dtd); err != nil {
		testenv.Missing(t, "w3c-sgml-lib")
	}
	folder := t.TempDir()
	for name, document := range byTelephone(t, voiceXML) {
		file := filepath.Join(folder, strings.ReplaceAll(name, "/", "_"))
		webtest.Must(t, os.WriteFile(file, []byte(document), 0o600))
		xmllint.Args = append(xmllint.Args, file)
	}
	if out, err := xmllint.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}

func TestWMLIsWellFormed(t *testing.T) {
	documents := byTelephone(t, wml)
	for name, document := range documents {
		var err error
		for decoder := xml.NewDecoder(strings.NewReader(document)); err == nil; {
			_, err = decoder.Token()
		}
		if !errors.Is(err, io.EOF) || !strings.Contains(document, "DTD WML 1.3") {
			t.Errorf("%s: %v\n%s", name, err, document)
		}
	}
	if !strings.Contains(documents["/transfer"], " $$x") {
		t.Errorf("a dollar sign starts a variable:\n%s", documents["/transfer"])
	}
}
