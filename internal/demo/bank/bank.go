// Package bank serves the sample bank: as web pages with Usher's tag, and to
// telephones as VoiceXML and WML.
package bank

import (
	"crypto/rand"
	"embed"
	"log/slog"
	"net/http"

	"example.com/usher/client"
	"example.com/usher/internal/demo/content"
	"example.com/usher/internal/demo/simulation"
)

// Name is invented, like the rest.
const Name = "Larkmoor Bank"

const maxFormBytes = 8 << 10

//go:embed static templates
var files embed.FS

// Usher is all that the bank knows of it.
type Usher struct {
	Client                 *client.Client // with the secret key
	URL                    string
	PublicKey, IdentityKey string
	Log                    *slog.Logger // for calls that fail; the bank carries on without
}

// A customer can be signed in as by anyone, since this is a demo.
type customer struct {
	simulation.Customer
	session string
}

type bank struct {
	usher     Usher
	library   *content.Library
	customers []*customer
	billers   []string
	views     views
}

// New returns the bank's site.
func New(usher Usher, library *content.Library, customers []simulation.Customer) (_ http.Handler, err error) {
	b := &bank{usher: usher, library: library, billers: billersOf(customers)}
	for _, c := range customers {
		b.customers = append(b.customers, &customer{c, rand.Text()})
	}
	if b.views, err = parseViews(); err != nil {
		return nil, err
	}
	return guard(b.routes()), nil
}

func (b *bank) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /static/", http.FileServerFS(files))
	mux.HandleFunc("GET /art/{page...}", b.art)
	mux.HandleFunc("GET /usher-token", b.token)
	handle := func(pattern string, serve func(*visit)) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { serve(b.newVisit(w, r)) })
	}
	handle("GET /", (*visit).article)
	handle("GET /{$}", func(v *visit) { v.show("home", "Home", nil) })
	handle("GET "+content.News, (*visit).news)
	handle("GET "+content.Search, (*visit).search)
	handle("GET "+content.SignIn, func(v *visit) { v.show("signin", "Sign in", content.Home) })
	handle("POST "+content.SignIn, (*visit).signIn)
	handle("POST /consent", (*visit).setConsent)
	handle("GET "+content.Accounts, signedIn((*visit).accounts))
	handle("GET "+content.Statements, signedIn((*visit).statement))
	handle("GET "+content.Interests, signedIn(func(v *visit) { v.show("interests", "Your interests", nil) }))
	handle("GET /channels", signedIn((*visit).channels))
	for path, form := range map[string]*paymentForm{content.Transfer: transferForm(), content.Bills: billForm()} {
		handle("GET "+path, signedIn(form.offer))
		handle("POST "+path, signedIn(form.submit))
	}
	for _, c := range b.library.Categories {
		handle("GET "+c.Path, func(v *visit) { v.show("category", c.Name, c) })
	}
	return mux
}

// guard refuses posts from other sites.
func guard(next http.Handler) http.Handler {
	next = http.NewCrossOriginProtection().Handler(http.MaxBytesHandler(next, maxFormBytes))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'none'") // a page sets its own
		w.Header().Set("X-Content-Type-Options", "nosniff")
		next.ServeHTTP(w, r)
	})
}
