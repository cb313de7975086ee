package bank

import (
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"example.com/usher/client"
	"example.com/usher/internal/demo/content"
)

const (
	sessionCookie = "larkmoor_session"
	consentCookie = "larkmoor_consent" // yes or no
	tokenLife     = 15 * time.Minute
)

func cookie(r *http.Request, name string) string {
	if c, err := r.Cookie(name); err == nil {
		return c.Value
	}
	return ""
}

func (v *visit) setCookie(name, value string) {
	http.SetCookie(v.w, &http.Cookie{Name: name, Value: value, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode})
}

func (b *bank) customerOf(r *http.Request) *customer {
	for _, c := range b.customers {
		if c.session == cookie(r, sessionCookie) {
			return c
		}
	}
	return nil
}

// token tells the tag who is signed in.
func (b *bank) token(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	c := b.customerOf(r)
	if c == nil {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	token, err := client.SignToken(b.usher.IdentityKey, c.ID, tokenLife)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	io.WriteString(w, token)
}

// signedIn asks a guest to sign in, and then to come back.
func signedIn(serve func(*visit)) func(*visit) {
	return func(v *visit) {
		if v.Customer != nil {
			serve(v)
			return
		}
		if v.r.Method == http.MethodPost {
			v.status = http.StatusForbidden
		}
		v.show("signin", "Sign in", v.r.URL.Path)
	}
}

// signIn changes the customer. Naming none signs out.
func (v *visit) signIn() {
	var session string
	for _, c := range v.customers {
		if c.Name == v.r.PostFormValue("customer") {
			session = c.session
		}
	}
	v.setCookie(sessionCookie, session)
	if v.r.PostForm.Has("consent") { // a telephone has no banner, and asks here
		v.setConsent()
		return
	}
	v.goBack()
}

func (v *visit) setConsent() {
	answer := "no"
	if v.r.PostFormValue("consent") == "yes" {
		answer = "yes"
	}
	v.setCookie(consentCookie, answer)
	v.goBack()
}

// goBack returns to the page that a form names, if it is one of the bank's.
func (v *visit) goBack() {
	back := v.r.PostFormValue("back")
	if _, err := url.Parse(back); err != nil || !strings.HasPrefix(back, "/") || strings.HasPrefix(back, "//") || strings.Contains(back, `\`) {
		back = content.Home
	}
	v.redirect(back)
}

func (v *visit) redirect(to string) { http.Redirect(v.w, v.r, to, http.StatusSeeOther) }
