// Package dashboard shows owners their audience, as pages rendered on the server.
//
// It does not know under which prefix it is served, so every link and redirect
// is relative, and a site's views and actions all sit in one folder.
package dashboard

import (
	"net/http"

	"example.com/usher/internal/service"
)

// Path is where the dashboard is, below wherever Usher is.
const Path = "/dashboard/"

// Options say what else the server does.
type Options struct {
	Trains  bool          // it takes on training when asked
	Proxied *service.Site // it stands in front of this site, and adds the tag by itself
}

// Mount adds the dashboard to mux, and sends the root there.
func Mount(mux *http.ServeMux, s *service.Service, o Options) {
	for _, pattern := range []string{"GET /{$}", "GET /dashboard"} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) { redirect(w, "."+Path) })
	}
}

// redirect keeps a relative address relative, which http.Redirect does not.
func redirect(w http.ResponseWriter, to string) {
	w.Header().Set("Location", to)
	w.WriteHeader(http.StatusSeeOther)
}
