package bank

import (
	"bytes"
	"context"
	"crypto/rand"
	"html/template"
	"io"
	"io/fs"
	"net/http"
	"path"
	"strings"
	texttemplate "text/template"
	"time"

	"example.com/usher/client"
	"example.com/usher/internal/demo/content"
	"example.com/usher/internal/demo/ledger"
)

// usherPatience is how long a page waits for Usher before it does without.
const usherPatience = 2 * time.Second

func mediaTypes() map[client.Channel]string {
	return map[client.Channel]string{client.HTML: "text/html", client.VoiceXML: "application/voicexml+xml", client.WML: "text/vnd.wap.wml"}
}

// views holds each channel's templates by name.
type views map[client.Channel]map[string]interface {
	Execute(io.Writer, any) error
}

func parseViews() (views, error) {
	all := views{client.HTML: {}, client.VoiceXML: {}, client.WML: {}}
	pages, _ := fs.Glob(files, "templates/pages/*.html")
	for _, file := range pages {
		page, err := template.New("layout.html").Option("missingkey=zero").ParseFS(files, "templates/layout.html", "templates/parts.html", file)
		if err != nil {
			return nil, err
		}
		all[client.HTML][strings.TrimSuffix(path.Base(file), ".html")] = page
	}
	for channel, escape := range map[client.Channel]func(...any) string{client.VoiceXML: template.HTMLEscaper, client.WML: escapeWML} {
		functions := texttemplate.FuncMap{"text": escape, "key": func(i int) int { return i + 1 }}
		set, err := texttemplate.New("").Option("missingkey=zero").Funcs(functions).ParseFS(files, "templates/"+string(channel)+".xml")
		if err != nil {
			return nil, err
		}
		for _, document := range set.Templates() {
			all[channel][document.Name()] = document
		}
	}
	return all, nil
}

// escapeWML also doubles the dollar sign, which would start a variable.
func escapeWML(text ...any) string {
	return strings.ReplaceAll(template.HTMLEscaper(text...), "$", "$$")
}

// A visit is one request, and what its templates are given.
type visit struct {
	*bank
	w       http.ResponseWriter
	r       *http.Request
	channel client.Channel
	status  int

	Customer *customer // nil for a guest
	Consent  string    // yes, no, or empty if not asked yet
	Title    string
	Nonce    string // lets the tag run
	Data     any    // the page's own
}

func (b *bank) newVisit(w http.ResponseWriter, r *http.Request) *visit {
	v := &visit{bank: b, w: w, r: r, channel: client.HTML, status: http.StatusOK, Customer: b.customerOf(r), Consent: cookie(r, consentCookie), Nonce: rand.Text()}
	if v.OptedOut() {
		v.Consent = "no"
	}
	for _, channel := range []client.Channel{client.WML, client.VoiceXML} {
		if strings.Contains(r.Header.Get("Accept"), mediaTypes()[channel]) {
			v.channel = channel
		}
	}
	return v
}

func (v *visit) Usher() Usher               { return v.usher }
func (v *visit) Library() *content.Library  { return v.library }
func (v *visit) Customers() []*customer     { return v.customers }
func (v *visit) Billers() []string          { return v.billers }
func (v *visit) Accounts() []ledger.Account { return v.Customer.Book.Accounts() }
func (v *visit) Path() string               { return v.r.URL.Path }
func (v *visit) Query(name string) string   { return v.r.URL.Query().Get(name) }

// OptedOut reports whether the browser sends Global Privacy Control, which outweighs the banner.
func (v *visit) OptedOut() bool { return v.r.Header.Get("Sec-GPC") == "1" }

// consents reports whether there is a customer whom the bank may name to Usher.
func (v *visit) consents() bool { return v.Customer != nil && v.Consent == "yes" }

// Here is the address to come back to after a change of customer or of consent.
func (v *visit) Here() string {
	if v.Path() == content.Search {
		return v.r.URL.RequestURI()
	}
	return v.r.URL.EscapedPath()
}

// show writes the named view for the visit's channel. A telephone has only some of them.
func (v *visit) show(name, title string, data any) {
	v.Title, v.Data = title, data
	view, ok := v.views[v.channel][name]
	if !ok {
		view, v.status = v.views[v.channel]["missing"], http.StatusNotFound
	}
	var page bytes.Buffer
	if err := view.Execute(&page, v); err != nil {
		http.Error(v.w, err.Error(), http.StatusInternalServerError)
		return
	}
	v.write(page.Bytes())
}

func (v *visit) write(page []byte) {
	v.w.Header().Set("Content-Type", mediaTypes()[v.channel]+"; charset=utf-8")
	v.w.Header().Set("Cache-Control", "no-store")
	// A page loads nothing but the bank's own files and the tag.
	v.w.Header().Set("Content-Security-Policy", "default-src 'self'; script-src 'self' 'nonce-"+v.Nonce+"'; connect-src 'self' "+v.usher.URL+
		"; form-action 'self'; frame-ancestors 'none'; base-uri 'none'")
	if v.channel != client.HTML {
		v.status = http.StatusOK // on any other, a telephone drops the document and the call
	}
	v.w.WriteHeader(v.status)
	v.w.Write(page)
}

// ask calls Usher, and reports whether it answered.
func ask[T any](v *visit, call func(context.Context, *client.Client) (T, error)) (answer T, ok bool) {
	ctx, cancel := context.WithTimeout(v.r.Context(), usherPatience)
	defer cancel()
	answer, err := call(ctx, v.usher.Client)
	if err != nil && v.r.Context().Err() == nil {
		v.usher.Log.Warn("the bank did without Usher", "error", err)
	}
	return answer, err == nil
}

// tell records what the signed-in customer did, with their consent.
func (v *visit) tell(e client.Event) {
	if v.consents() {
		e.User = v.Customer.ID
		ask(v, func(ctx context.Context, usher *client.Client) (client.Receipt, error) { return usher.Record(ctx, e) })
	}
}
