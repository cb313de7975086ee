// Package dashboard shows owners their audience, as pages rendered on the server.
//
// It does not know under which prefix it is served, so every link and redirect
// is relative, and a site's screens and actions all sit in one folder.
package dashboard

import (
	"embed"
	"html/template"
	"net/http"

	"example.com/usher/internal/service"
)

// Path is where the dashboard is, below wherever Usher is.
const Path = "/dashboard/"

//go:embed templates static
var files embed.FS

// Options say what else the server does.
type Options struct {
	Trains  bool          // it takes on training when asked
	Proxied *service.Site // it stands in front of this site, and adds the tag by itself
}

type dashboard struct {
	Options
	service   *service.Service
	templates *template.Template
}

// A handler answers a signed-in owner's request about one site.
type handler func(*call) error

// siteRoutes lists what is under sites/{site}/. What names a person is posted,
// even where it changes nothing, since addresses get logged.
func siteRoutes() map[string]handler {
	return map[string]handler{
		"GET overview":       showOverview,
		"GET training-state": trainingState,
		"POST train":         act(train, showOverview),
		"POST start-holdout": act(startHoldout, showOverview),
		"POST stop-holdout":  act(stopHoldout, showOverview),

		"GET segments":        showSegments,
		"GET segment-method":  showSegmentMethod,
		"GET members.csv":     exportMembers,
		"GET subscribers.csv": exportSubscribers,
		"POST rename":         act(rename, showSegments),

		"GET campaigns":         showCampaigns,
		"POST campaigns":        showCampaigns,
		"GET campaign":          showCampaign,
		"POST save-campaign":    act(saveCampaign, showCampaign),
		"POST end-campaign":     act(endCampaign, showCampaigns),
		"POST delete-campaign":  act(deleteCampaign, showCampaigns),
		"GET audiences":         showAudiences,
		"GET audience":          showAudience,
		"GET audience.csv":      exportAudience,
		"GET audience-list.csv": exportAudienceList,
		"POST save-audience":    act(saveAudience, showAudience),
		"POST delete-audience":  act(deleteAudience, showAudiences),
		"GET results":           showResults,
		"POST keep-winner":      act(keepWinner, showResults),

		"GET navigation": showNavigation,

		"GET content":     showContent,
		"POST steer":      act(steer, showContent),
		"POST unsteer":    act(unsteer, showContent),
		"POST categorize": act(categorize, showContent),

		"GET lists":     showLists,
		"GET catalogue": showCatalogue,
		"GET sources":   showSources,

		"GET preview":  showPreview,
		"POST preview": showPreview,

		"GET people":       showPeople,
		"POST people":      showPeople,
		"POST person.json": exportPerson,
		"POST erase":       act(erase, showPeople),

		"GET setup":          showSetup,
		"GET arrival-state":  arrivalState,
		"POST allow-origin":  act(allowOrigin, showSetup),
		"POST remove-origin": act(removeOrigin, showSetup),
		"POST public-url":    act(setPublicURL, showSetup),
		"POST create-key":    createKey,
		"POST revoke-key":    act(revokeKey, showSetup),
	}
}

// Mount adds the dashboard to mux, and sends the root there.
func Mount(mux *http.ServeMux, s *service.Service, o Options) {
	d := &dashboard{Options: o, service: s}
	d.templates = template.Must(template.New("").Funcs(formats()).ParseFS(files, "templates/*.html"))

	own := http.NewServeMux()
	own.Handle("GET "+Path+"static/{file}", staticFiles())
	own.HandleFunc("GET "+Path+"sign-in", d.public(showSignIn))
	own.HandleFunc("POST "+Path+"sign-in", d.public(signIn))
	own.HandleFunc("POST "+Path+"sign-out", d.signedIn(signOut))
	own.HandleFunc("GET "+Path+"{$}", d.signedIn(enter))
	own.HandleFunc(Path, d.public(notFound))
	for route, h := range siteRoutes() {
		own.HandleFunc(sitePattern(route), d.signedIn(onSite(h)))
	}
	mux.Handle(Path, d.guard(own))

	for _, pattern := range []string{"GET /{$}", "GET /dashboard"} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) { redirect(w, "."+Path) })
	}
}
