// Package unsubscribe answers the links in Usher's mail, by RFC 8058: a POST
// unsubscribes at once and without a redirect, and a GET only asks.
package unsubscribe

import (
	_ "embed"
	"errors"
	"html/template"
	"net/http"

	"example.com/usher/internal/mailing"
	"example.com/usher/internal/service"
	"example.com/usher/internal/site"
)

const maxBodyBytes = 16 << 10

//go:embed page.html
var pageText string

type handler struct {
	service *service.Service
	page    *template.Template
}

type page struct {
	Site, Heading, Text string
	Ask                 bool
}

// Mount adds the routes, for all sites of the service.
func Mount(mux *http.ServeMux, s *service.Service) {
	h := handler{s, template.Must(template.New("").Parse(pageText))}
	mux.Handle("GET "+mailing.UnsubscribePath+"{token}", h)
	mux.Handle("POST "+mailing.UnsubscribePath+"{token}", h)
}

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	subscription, err := h.service.Subscription(r.Context(), r.PathValue("token"))
	if err != nil {
		h.fail(w, err)
		return
	}
	title := subscription.Site.Engine().Settings.Site.Title
	r.Body = http.MaxBytesReader(w, r.Body, maxBodyBytes)
	question := page{title, "Unsubscribe?", "You will be taken off all of this site's mailing lists.", true}
	switch {
	case r.Method != http.MethodPost: // scanners and previews follow links
		h.show(w, http.StatusOK, question)
	case r.PostFormValue("List-Unsubscribe") != "One-Click":
		h.show(w, http.StatusBadRequest, question)
	default:
		if err := subscription.End(r.Context()); err != nil {
			h.fail(w, err)
			return
		}
		h.show(w, http.StatusOK, page{Site: title, Heading: "You are unsubscribed", Text: "You are on none of this site's mailing lists now."})
	}
}

func (h handler) fail(w http.ResponseWriter, err error) {
	if errors.Is(err, site.ErrNotFound) {
		h.show(w, http.StatusNotFound, page{Heading: "This link does not work", Text: "Part of it may be missing. Copy all of it from the mail."})
		return
	}
	h.service.Log().Error("unsubscribing failed", "error", err)
	w.Header().Set("Retry-After", "60")
	h.show(w, http.StatusServiceUnavailable, page{Heading: "That did not work", Text: "Please try again in a minute."})
}

func (h handler) show(w http.ResponseWriter, status int, p page) {
	header := w.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'")
	header.Set("Cache-Control", "no-store")
	header.Set("Referrer-Policy", "no-referrer")
	w.WriteHeader(status)
	_ = h.page.Execute(w, p) // fails only if the reader has gone
}
