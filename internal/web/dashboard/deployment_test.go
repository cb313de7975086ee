package dashboard_test

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/security"
	"github.com/chromedp/chromedp"

	"example.com/usher/internal/service"
	"example.com/usher/internal/store"
	"example.com/usher/internal/store/storetest"
	"example.com/usher/internal/testenv"
	"example.com/usher/internal/testenv/browser"
	"example.com/usher/internal/web/setup"
	"example.com/usher/internal/web/webtest"
)

// startNginx serves, over HTTPS, a site with Usher under /usher/, and the dashboard
// at an origin of its own. Each request goes to the next node.
func startNginx(t *testing.T, nodes ...*webtest.Server) (siteURL, ownURL string) {
	program, folder := testenv.Program(t, "nginx", "/usr/sbin/nginx"), t.TempDir()
	secure := httptest.NewTLSServer(nil) // for its certificate
	secure.Close()
	key, err := x509.MarshalPKCS8PrivateKey(secure.TLS.Certificates[0].PrivateKey)
	webtest.Must(t, err)
	certificate := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	webtest.Must(t, os.WriteFile(filepath.Join(folder, "tls.pem"), certificate, 0o600))

	var addresses [2]string
	for i := range addresses {
		free, err := net.Listen("tcp", "127.0.0.1:0")
		webtest.Must(t, err)
		addresses[i] = free.Addr().String()
		free.Close()
	}
	var upstream string
	for _, node := range nodes {
		upstream += "server " + strings.TrimPrefix(node.URL, "http://") + ";"
	}
	webtest.Must(t, os.WriteFile(filepath.Join(folder, "nginx.conf"), fmt.Appendf(nil, `daemon off; master_process off; pid pid; events {}
http {
	access_log off; client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
	ssl_certificate tls.pem; ssl_certificate_key tls.pem;
	upstream nodes { %s }
	server { listen %s ssl; %s }
	server { listen %s ssl; location / { proxy_pass http://nodes; proxy_set_header Host $http_host; proxy_set_header X-Forwarded-Proto $scheme; } }
}`, upstream, addresses[0], setup.NginxLines("nodes"), addresses[1]), 0o600))
	nginx := exec.CommandContext(t.Context(), program, "-p", folder, "-c", "nginx.conf", "-e", "stderr")
	nginx.Stderr = t.Output()
	webtest.Must(t, nginx.Start())
	t.Cleanup(func() { nginx.Wait() })
	webtest.Eventually(t, "nginx listens", func() bool {
		connection, err := net.Dial("tcp", addresses[1])
		return err == nil && connection.Close() == nil
	})
	return "https://" + addresses[0], "https://" + addresses[1]
}

// expirePasses lets the time of every link and session run out.
func expirePasses(t *testing.T, s *webtest.Server) {
	db, err := store.Open(t.Context(), s.Database, store.Options{})
	webtest.Must(t, err)
	defer db.Close()
	stored, err := db.Site(t.Context(), s.Name())
	webtest.Must(t, err)
	passes, err := stored.Notes.Get(t.Context(), "dashboard passes")
	webtest.Must(t, err)
	webtest.Must(t, stored.Notes.Put(t.Context(), "dashboard passes", regexp.MustCompile(`"expires":"\d{4}`).ReplaceAll(passes, []byte(`"expires":"2020`))))
}

func TestTwoNodesOnPostgreSQLBehindNginx(t *testing.T) {
	b, database := browser.Start(t), storetest.StartPostgres(t).NewDatabase(t)
	first, second := webtest.StartOn(t, database, service.ServeOnly), webtest.StartOn(t, database, service.ServeOnly)
	siteURL, ownURL := startNginx(t, first, second)
	w := window{b.Tab(t)}
	w.Do(chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		_, err := cdp.Call(ctx, target, security.SetIgnoreCertificateErrors, security.SetIgnoreCertificateErrorsParams{Ignore: true})
		return err
	}))
	w.Go(siteURL + "/usher/dashboard/")
	w.sees("body", "404")
	w.Go(siteURL + "/usher/healthz")
	w.sees("body", "ok")

	w.signIn(link(t, first.Site.Site, ownURL))
	w.sees("h1", "Overview")
	w.view("setup")
	for n := range 4 { // each change shows at once, and the next form is good, whichever node answers
		origin := fmt.Sprintf("https://shop%d.test", n)
		w.Type("#origins [name=origin]", origin+"\r")
		w.sees("#origins", origin)
	}

	unused := link(t, first.Site.Site, ownURL)
	expirePasses(t, first)
	w.Type("#origins [name=origin]", "https://late.test\r")
	w.sees("main", "Your session had ended, so the form was not sent")
	w.signIn(unused)
	w.sees("main", "has expired")
	w.signIn(link(t, second.Site.Site, ownURL))
	w.sees("h1", "Overview")
	w.view("setup")
	w.Wait(`!document.body.innerText.includes("late.test")`)
}

func TestTheDashboardIsNotAtASitesOrigin(t *testing.T) {
	s := webtest.Start(t)
	o := signIn(t, s.URL, s.Secret)
	o.get("overview", "X-Forwarded-Host", "site.test").is(http.StatusNotFound, "usher dashboard")
	o.send("POST", "../../sign-in", nil, "Origin", webtest.Origin, "Sec-Fetch-Site", "same-origin").is(http.StatusNotFound)
	webtest.Must(t, s.AddSite(t, "other").Settings.AllowOrigin(t.Context(), s.URL))
	o.get("overview").is(http.StatusNotFound, "usher dashboard")
}
