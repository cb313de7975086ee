package events

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/usher/internal/site"
	"example.com/usher/internal/testenv"
)

const browser = "Mozilla/5.0 (X11; Linux x86_64; rv:133.0) Gecko/20100101 Firefox/133.0"

// visit is what each server is asked, and session what each of its logs must give.
var (
	visit = []struct{ target, referrer string }{
		{"/?utm_source=mail", "https://search.test/"},
		{"/style.css", "http://shop.test/?utm_source=mail"},
		{"/missing", ""},
		{"/caf%C3%A9.html", "http://shop.test/"},
		{"/find.html?q=red+hat", "http://shop.test/caf%C3%A9.html"},
		{"/last.html?id=7", "http://shop.test/find.html?q=red+hat"},
	}
	session   = []string{"view /", "view /caf%C3%A9.html", "query /find.html red hat", "view /last.html?id=7"}
	referrers = []string{"", "/", "/caf%C3%A9.html", "/find.html"}
)

// A serverLog is one file that a server writes.
type serverLog struct {
	name      string
	referrers bool
	format    string // for --log-format
}

const (
	nginxOwn  = `log_format own '$time_iso8601|$status|$remote_addr|' '$request_method|$host$request_uri|$http_referer|$http_user_agent';`
	apacheOwn = `LogFormat "%{%F %T}t.%{usec_frac}t %{%z}t\t%a\t%V\t%m\t%U%q\t%>s\t\"%{Referer}i\"\t%{User-Agent}i" own`
)

// In these, {dir} is a folder of the test's, {port} is free, and {origin} serves {dir}/site.
var servers = []struct {
	programs  []string
	arguments string
	config    string
	logs      []serverLog
}{
	{[]string{"nginx", "/usr/sbin/nginx"}, "-e stderr -p {dir} -c {dir}/config", `
		daemon off; master_process off; pid {dir}/pid; events {}
		http {
			client_body_temp_path {dir}; proxy_temp_path {dir}; fastcgi_temp_path {dir}; uwsgi_temp_path {dir}; scgi_temp_path {dir};
			log_format main '$remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent "$http_referer" "$http_user_agent" "$http_x_forwarded_for"';
			log_format json escape=json '{"time":"$time_iso8601","remote_addr":"$remote_addr","host":"$host","request":"$request","status":$status,'
				'"http_referer":"$http_referer","http_user_agent":"$http_user_agent"}';
			` + nginxOwn + `
			server {
				listen 127.0.0.1:{port}; root {dir}/site;
				access_log {dir}/default; access_log {dir}/main main; access_log {dir}/json json; access_log {dir}/own own;
			}
		}`,
		[]serverLog{{"default", true, ""}, {"main", true, ""}, {"json", true, ""}, {"own", true, nginxOwn}}},

	{[]string{"apache2", "/usr/sbin/apache2"}, "-X -d {dir} -f {dir}/config", `
		LoadModule mpm_prefork_module /usr/lib/apache2/modules/mod_mpm_prefork.so
		LoadModule authz_core_module /usr/lib/apache2/modules/mod_authz_core.so
		LoadModule dir_module /usr/lib/apache2/modules/mod_dir.so
		ServerName shop.test
		Listen 127.0.0.1:{port}
		User #65534
		Group #65534
		PidFile {dir}/pid
		ErrorLog {dir}/errors
		DocumentRoot {dir}/site
		` + apacheOwn + `
		CustomLog {dir}/common "%h %l %u %t \"%r\" %>s %b"
		CustomLog {dir}/combined "%h %l %u %t \"%r\" %>s %O \"%{Referer}i\" \"%{User-Agent}i\""
		CustomLog {dir}/vhost "%v:%p %h %l %u %t \"%r\" %>s %O \"%{Referer}i\" \"%{User-Agent}i\" %D"
		CustomLog {dir}/own own`,
		[]serverLog{{"common", false, ""}, {"combined", true, ""}, {"vhost", true, ""}, {"own", true, apacheOwn}}},

	{[]string{"caddy"}, "run --adapter caddyfile --config {dir}/config", `
		{
			admin off
			auto_https off
			log console {
				output file {dir}/console
				format console
				include http.log.access
			}
		}
		http://:{port} {
			bind 127.0.0.1
			root * {dir}/site
			file_server
			log {
				output file {dir}/default
			}
		}`,
		[]serverLog{{"default", true, ""}, {"console", true, ""}}},

	{[]string{"haproxy", "/usr/sbin/haproxy"}, "-db -f {dir}/config", haproxy("stdout local0", "option httplog"), []serverLog{{"output", false, ""}}},
	{[]string{"haproxy", "/usr/sbin/haproxy"}, "-db -f {dir}/config", haproxy("stdout format rfc5424 local0", "option httplog clf"), []serverLog{{"output", false, ""}}},
	{[]string{"haproxy", "/usr/sbin/haproxy"}, "-db -f {dir}/config", haproxy("stdout format raw local0", `option httpslog
		capture request header Host len 64
		capture request header Referer len 200
		capture request header User-Agent len 200`), []serverLog{{"output", true, ""}}},
}

func haproxy(log, options string) string {
	return `
		listen web
		mode http
		timeout client 5s
		timeout server 5s
		timeout connect 5s
		bind 127.0.0.1:{port}
		server app {origin}
		log ` + log + "\n" + options
}

func TestRealServersGiveTheSameSession(t *testing.T) {
	for _, server := range servers {
		t.Run(server.programs[0], func(t *testing.T) {
			t.Parallel()
			program, dir := testenv.Program(t, server.programs...), makeSite(t)
			origin := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(dir, "site"))))
			defer origin.Close()
			address := freeAddress(t)
			_, port, _ := net.SplitHostPort(address)
			fill := strings.NewReplacer("{dir}", dir, "{port}", port, "{origin}", origin.Listener.Addr().String()).Replace
			must(t, os.WriteFile(filepath.Join(dir, "config"), []byte(fill(server.config)+"\n"), 0o644))
			start(t, dir, address, program, strings.Fields(fill(server.arguments)))
			browse(t, address)
			for _, log := range server.logs {
				checkLog(t, dir, log)
			}
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// makeSite makes a folder that Apache can still read after it has given up root.
func makeSite(t *testing.T) string {
	dir, err := os.MkdirTemp("", "usher-logs")
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	must(t, os.Chmod(dir, 0o755))
	must(t, os.Mkdir(filepath.Join(dir, "site"), 0o755))
	for _, name := range []string{"index.html", "style.css", "café.html", "find.html", "last.html"} {
		must(t, os.WriteFile(filepath.Join(dir, "site", name), []byte("<p>Hello"), 0o644))
	}
	return dir
}

// freeAddress leaves its port in TIME_WAIT. A server may bind it then, but the
// kernel gives it to no other test while a busy machine starts that server.
func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	client, err := net.Dial("tcp", listener.Addr().String())
	must(t, err)
	defer client.Close()
	accepted, err := listener.Accept()
	must(t, err)
	must(t, accepted.Close()) // the side that closes first waits
	return listener.Addr().String()
}

func eventually(done func() bool) bool {
	for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if done() {
			return true
		}
	}
	return false
}

func start(t *testing.T, dir, address, program string, arguments []string) {
	output, err := os.Create(filepath.Join(dir, "output"))
	must(t, err)
	defer output.Close()
	server := exec.CommandContext(t.Context(), program, arguments...)
	server.Stdout, server.Stderr = output, output
	server.Env = []string{"TZ=UTC", "HOME=" + dir}
	must(t, server.Start())
	t.Cleanup(func() { server.Wait() })
	if !eventually(func() bool {
		connection, err := net.Dial("tcp", address)
		return err == nil && connection.Close() == nil
	}) {
		said, _ := os.ReadFile(output.Name())
		t.Fatalf("the server did not start:\n%s", said)
	}
}

func browse(t *testing.T, address string) {
	transport := new(http.Transport)
	defer transport.CloseIdleConnections()
	for _, step := range visit {
		request, err := http.NewRequestWithContext(t.Context(), "GET", "http://"+address+step.target, nil)
		must(t, err)
		request.Host, request.Header = "shop.test", http.Header{"User-Agent": {browser}, "Referer": {step.referrer}}
		response, err := transport.RoundTrip(request)
		must(t, err)
		io.Copy(io.Discard, response.Body)
		response.Body.Close()
	}
}

func checkLog(t *testing.T, dir string, log serverLog) {
	var content []byte
	eventually(func() bool {
		content, _ = os.ReadFile(filepath.Join(dir, log.name))
		return strings.Contains(string(content), "last.html") && strings.HasSuffix(string(content), "\n")
	})
	events, report, err := read(t, content, log.format)
	var steps, from []string
	for _, e := range events {
		steps, from = append(steps, strings.TrimSpace(fmt.Sprint(e.Type, " ", e.Page, " ", e.Name))), append(from, e.Referrer)
		if age := site.Now() - e.Time; e.Visitor != events[0].Visitor || age < 0 || age > 5*site.Minute {
			t.Errorf("%s: %+v is not of the first visitor, or not of now", log.name, e)
		}
	}
	if err != nil || report.Unreadable != nil || !slices.Equal(steps, session) || log.referrers && !slices.Equal(from, referrers) {
		t.Errorf("%s: %q from %q, %+v, %v in\n%s", log.name, steps, from, report, err, content)
	}
}
