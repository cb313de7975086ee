package format

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"example.com/usher/internal/site"
)

// Every sample is of this request. In samples, <ua> is the agent, <ref> the referrer, and so on.
const browser = "Mozilla/5.0 (X11; Linux) Firefox/133.0"

var (
	when = site.TimeOf(time.Date(2024, 11, 2, 18, 4, 5, 0, time.UTC))
	fill = strings.NewReplacer(
		"<ua>", browser, "<ref>", "https://shop.test/from", "<ip>", "203.0.113.9",
		"<t>", "[02/Nov/2024:18:04:05 +0000]", "<iso>", "2024-11-02T18:04:05", "<req>", `"GET /p?id=1 HTTP/1.1"`,
		"<combined>", `203.0.113.9 - - [02/Nov/2024:18:04:05 +0000] "GET /p?id=1 HTTP/1.1" 200 9 "https://shop.test/from" "`+browser+`"`,
	).Replace
)

type sample struct {
	name, line string
	has        string // beside the time, method and status; the address is <ip> and the target /p?id=1 unless named
}

func describe(r *Request) string {
	var parts []string
	for _, f := range []struct {
		name, usual string
		value       []byte
		always      bool
	}{
		{"address", "203.0.113.9", r.Address, true}, {"target", "/p?id=1", r.Target, true}, {"host", "shop.test", r.Host, false},
		{"ref", "https://shop.test/from", r.Referrer, false}, {"ua", browser, r.Agent, false}, {"xff", "203.0.113.9", r.Forwarded, false},
		{"purpose", "prefetch", r.Purpose, false}, {"type", "text/html", r.ContentType, false},
	} {
		switch value := string(f.value); {
		case value == f.usual && !f.always:
			parts = append(parts, f.name)
		case value != f.usual && (value != "" || f.always):
			parts = append(parts, fmt.Sprintf("%s=%s", f.name, value))
		}
	}
	return strings.Join(parts, " ")
}

func check(t *testing.T, p *Parser, s sample) {
	t.Helper()
	var r Request
	if !p.Parse([]byte(fill(s.line)), &r) {
		t.Errorf("%s: not read", s.name)
	} else if got := describe(&r); got != fill(s.has) || r.Time/site.Second != when/site.Second || r.Status != 200 || string(r.Method) != "GET" {
		t.Errorf("%s: read as %s: %s %s %d %q, want %q", s.name, r.Format, r.Time, r.Method, r.Status, got, s.has)
	}
}

var ncsaSamples = []sample{
	{"common", `<ip> - - <t> <req> 200 -`, ""},
	{"combined", `<combined>`, "ref ua"},
	{"user with a space", `<ip> - Ann Lee <t> <req> 200 9`, ""},
	{"ident and user", `<ip> ann ann@shop.test <t> <req> 200 9`, ""},
	{"empty user", `<ip> - "" <t> <req> 200 9`, ""},
	{"no protocol", `<ip> - - <t> "GET /p?id=1" 200 9`, ""},
	{"space in the path", `<ip> - - <t> "GET /a b HTTP/1.0" 200 9`, "target=/a b"},
	{"western offset", `<ip> - - [02/Nov/2024:14:34:05 -0330] <req> 200 9`, ""},
	{"ISO time", `<ip> - - [2024-11-02T19:04:05+01:00] <req> 200 9`, ""},
	{"client's name", `pc7.campus.test - - <t> <req> 200 9`, "address=pc7.campus.test"},
	{"host first", `shop.test <combined>`, "host ref ua"},
	{"host and client's name", `shop.test:80 pc7.campus.test - ann <t> <req> 200 9`, "address=pc7.campus.test host=shop.test:80"},
	{"catch-all host", `_ <combined>`, "host=_ ref ua"},
	{"address as host", `198.51.100.1:443 <combined>`, "host=198.51.100.1:443 ref ua"},
	{"lighttpd", `<ip> shop.test - <t> <req> 200 9`, "host"},
	{"host before the request", `<ip> - - <t> "shop.test" <req> 200 9`, "host"},
	{"host last", `<combined> 0.012 TLSv1.3 shop.test`, "host ref ua"},
	{"forwarded last", `10.0.0.1 - - <t> <req> 200 9 "-" "<ua>" "<ip>, 10.0.0.7" 0.2`, "address=10.0.0.1 ua xff=<ip>, 10.0.0.7"},
	{"forwarded in parentheses", `10.0.0.1 (<ip>) - - <t> <req> 200 9`, "host=10.0.0.1 xff=10.0.0.1"},
	{"forwarded first", `<ip>, 10.0.0.7 - - <t> <req> 200 9`, "address=<ip>, 10.0.0.7"},
	{"named extras", `<combined> rt=0.1 ua="10.0.0.3:80" host="shop.test" xff="<ip>" purpose=prefetch`, "host ref ua xff purpose"},
	{"ingress-nginx", `<combined> 412 0.004 [shop-web-80] [] 10.1.0.4:8080 9 0.004 200 5f0c`, "ref ua"},
	{"older ingress-nginx", `<ip> - [<ip>] - - <t> <req> 200 9 "-" "<ua>"`, "address=[<ip>] host=<ip> ua xff"},
	{"bytes in and out", `<ip> - - <t> <req> 200 9 512 700 "<ref>" "<ua>"`, "ref ua"},
	{"agent alone", `<ip> - - <t> <req> 200 9 "<ua>"`, "ua"},
	{"escaped quote", `<ip> - - <t> <req> 200 9 "-" "a \" b\\"`, `ua=a \" b\\`},
	{"bare quote", `<ip> - - <t> <req> 200 9 "-" "a"b"`, `ua=a"b`},
	{"forwarded first, in quotes", `"<ip>,10.0.0.7" - - <t> <req> 200 9`, "address=<ip>,10.0.0.7"},
	{"one forwarded address in quotes", `"<ip>" - - <t> <req> 200 9`, ""},
	{"time without brackets", `<ip> - ann 02/Nov/2024:19:04:05 +0100 <req> 200 9 "<ref>" "<ua>"`, "ref ua"},
	{"ISO time without brackets", `shop.test <ip> - - <iso>+00:00 <req> 200 9`, "host"},
	{"time in quotes", `<ip> "2024-11-02 18:04:05" <req> 200 9`, ""},
	{"Traefik, redacted", `<ip> - - <t> <req> 200 9 "REDACTED" "REDACTED" 7 "web@file" "http://10.1.0.4:80" 2ms`, ""},
	{"Traefik", `<combined> 7 "web@file" "http://10.1.0.4:80" 2ms`, "ref ua"},
}

var layoutSamples = []sample{
	{"HAProxy", `<ip>:5000 [02/Nov/2024:18:04:05.120] web~ app/a1 0/0/1/2/3 200 9 - - ---- 1/1/0/0/0 0/0 <req>`, "address=<ip>:5000"},
	{"HAProxy with captures", `<ip>:5000 [02/Nov/2024:18:04:05.120] web app/a1 0/0/1/2/+3 200 +9 - - --VN 1/1/0/0/0 0/0 {shop.test|<ua>||<ref>} {text/css} <req> 0/0/0/0/0 -/TLSv1.3`, "address=<ip>:5000 host ref ua"},
	{"application load balancer", `https <iso>.5Z app/lb/1 <ip>:5000 10.0.0.2:80 0.0 0.1 0.0 200 200 1 9 "GET https://shop.test:443/p HTTP/1.1" "<ua>" AES TLSv1.2 arn:x "Root=1" "shop.test" "-" 0 <iso>Z "forward" "-" "-"`, "address=<ip>:5000 target=https://shop.test:443/p ua"},
	{"classic load balancer", `<iso>.5Z lb <ip>:5000 10.0.0.2:80 0.0 0.1 0.0 200 200 0 9 "GET http://shop.test:80/p HTTP/1.1" "<ua>" - -`, "address=<ip>:5000 target=http://shop.test:80/p ua"},
	{"S3", `0a1b shop.test <t> <ip> - 7F WEBSITE.GET.OBJECT p <req> 200 - 9 9 4 3 "<ref>" "<ua>" - aGk= - - - shop.test.s3.test - - -`, "host ref ua"},
	{"Envoy", `[<iso>.310Z] <req> 200 - 0 9 3 2 "<ip>" "<ua>" "1f-2e" "shop.test" "10.0.0.2:80"`, "host ua xff"},
	{"Envoy, a small page", `[<iso>.310Z] <req> 200 - 0 512 3 2 "<ip>" "<ua>" "1f-2e" "shop.test" "10.0.0.2:80"`, "host ua xff"},
	{"Istio", `[<iso>.310Z] <req> 200 - via_upstream - "-" 0 512 3 2 "<ip>" "<ua>" "1f" "shop.test" "10.0.0.2:80" outbound|80||web 10.0.0.3:41 10.0.0.4:80 10.0.0.5:42 - default`, "address=10.0.0.5:42 host ua xff"},
	{"Istio before 1.8, unforwarded", `[<iso>.310Z] <req> 200 - "-" "-" 0 512 3 2 "-" "<ua>" "1f" "shop.test" "10.0.0.2:80" outbound|80||web - 10.0.0.4:80 <ip>:42 -`, "address=<ip>:42 host ua"},
	{"Nginx Proxy Manager", `<t> - 200 200 - GET https shop.test "/p?id=1" [Client <ip>] [Length 9] [Gzip -] [Sent-to app] "<ua>" "<ref>"`, "host ref ua"},
	{"Caddy console", "2024/11/02 18:04:05.120\tINFO\thttp.log.access\thandled request\t" + `{"request": {"remote_ip": "<ip>", "method": "GET", "uri": "/p?id=1"}, "status": 200}`, ""},
}

var jsonSamples = []sample{
	{"Caddy", `{"ts":1730570645.5,"msg":"handled request","request":{"remote_ip":"10.0.0.1","client_ip":"<ip>","method":"GET","host":"shop.test","uri":"/p?id=1","headers":{"Referer":["<ref>"],"Sec-Purpose":["prefetch"],"User-Agent":["<ua>"]},"tls":{"server_name":"other.test"}},"status":200,"resp_headers":{"Date":["x"],"Content-Type":["text/html"]}}`, "host ref ua purpose type"},
	{"Caddy before 2.5", `{"ts":"<iso>.000+0000","request":{"remote_addr":"<ip>:5000","method":"GET","uri":"/p?id=1","headers":{}},"common_log":"x \"y\"","status":200}`, "address=<ip>:5000"},
	{"Traefik", `{"ClientAddr":"10.0.0.1:9","ClientHost":"<ip>","OriginStatus":0,"DownstreamStatus":200,"RequestHost":"shop.test","RequestMethod":"GET","RequestPath":"/p?id=1","StartUTC":"<iso>.1Z","downstream_Content-Type":"text/html","request_Referer":"<ref>","time":"2024-11-02T18:09:00Z"}`, "host ref type"},
	{"Cloudflare", `{"ClientIP":"<ip>","ClientRequestHost":"shop.test","ClientRequestMethod":"GET","ClientRequestPath":"/p","ClientRequestURI":"/p?id=1","ClientRequestUserAgent":"<ua>","EdgeEndTimestamp":1,"EdgeResponseStatus":200,"EdgeStartTimestamp":1730570645123456789}`, "host ua"},
	{"Cloudflare with RFC 3339", `{"ClientIP":"<ip>","ClientRequestMethod":"GET","ClientRequestURI":"/p?id=1","EdgeResponseStatus":200,"EdgeStartTimestamp":"<iso>Z"}`, ""},
	{"nginx", `{ "time_local": "02/Nov/2024:18:04:05 +0000", "remote_addr": "10.0.0.1", "http_x_forwarded_for": "<ip>", "request": <req>, "status": "200", "upstream_time": , "http_user_agent": "a\x22b" }`, `address=10.0.0.1 ua=a\x22b xff`},
	{"nginx in parts", `{"msec":"1730570645.001","remote_addr":"<ip>","request_method":"GET","uri":"/p","args":"id=1","status":200,"request_time":0.1,"http_referrer":null}`, ""},
	{"Apache", `{"time":"<t>","remoteIP":"<ip>","host":"shop.test","request":"/p","query":"?id=1","method":"GET","status":"200","userAgent":"<ua>"}`, "host ua"},
	{"escapes", `{"@timestamp":"<iso>Z","ip":"<ip>","url":"\/p?a\u0026b=\ud83d\ude00","status":200}`, "target=/p?a&b=😀"},
	{"CloudFront", `{"date":"2024-11-02","time":"18:04:05","c-ip":"<ip>","cs-method":"GET","cs(Host)":"d1.cdn.test","cs-uri-stem":"/p","cs-uri-query":"id=1","sc-status":"200","x-host-header":"shop.test"}`, "host"},
	{"CloudFront's encoding", `{"date":"2024-11-02","time":"18:04:05","c-ip":"<ip>","cs-method":"GET","cs-uri-stem":"/caf%25C3%25A9+x","sc-status":"200","cs(User-Agent)":"Mozilla/5.0%20(X11;%20Linux)%20Firefox/133.0","x-forwarded-for":"10.0.0.1,%2010.0.0.2"}`, "target=/caf%C3%A9+x ua xff=10.0.0.1, 10.0.0.2"},
	{"Traefik, redacted", `{"ClientHost":"<ip>","DownstreamStatus":200,"RequestMethod":"GET","RequestPath":"/p?id=1","StartUTC":"<iso>Z","downstream_Content-Type":"REDACTED","request_User-Agent":"REDACTED"}`, ""},
	{"Google Cloud", `{"httpRequest":{"requestMethod":"GET","requestUrl":"/p?id=1","status":200,"userAgent":"<ua>","remoteIp":"<ip>"},"timestamp":"<iso>Z"}`, "ua"},
}

var wrappers = []string{
	"Nov  2 18:04:06 web1 nginx: ", "Nov 12 18:04:06 web1 haproxy[12]: ", "Nov 2 18:04:06.123 web1 local0.info caddy: ", "<134>Nov  2 18:04:06 haproxy[12]: ",
	"<iso>.123456+00:00 web1 apache2[7]: ", "<190>1 <iso>Z web1 nginx 7 - - ", `<190>1 <iso>Z web1 nginx 7 - [meta id="1"] `,
	"<iso>.123456789Z stdout F ", "<iso>.123456789Z ", "web-1  | ", "web-1  | <iso>.1Z ", "[pod/web-5d/nginx] ",
}

func allSamples() (all []sample) {
	return append(append(append(all, ncsaSamples...), layoutSamples...), jsonSamples...)
}

func TestKnownFormatsBareAndWrapped(t *testing.T) {
	p := NewParser(nil, nil)
	for _, s := range allSamples() {
		check(t, p, s)
		for _, prefix := range wrappers {
			check(t, p, sample{s.name + " after " + prefix, prefix + s.line, s.has})
		}
		check(t, p, sample{s.name + " in Docker's JSON", fmt.Sprintf(`{"log":%q,"stream":"stdout","time":"<iso>Z"}`, fill(s.line)+"\n"), s.has})
	}
}

var w3cSamples = []struct {
	header string
	sample
}{
	{"#Fields: date time cs-method cs-uri-stem cs-uri-query c-ip cs(User-Agent) cs(Referer) cs-host sc-status X-Forwarded-For",
		sample{"IIS", "2024-11-02 18:04:05 GET /p id=1 10.0.0.1 Mozilla/5.0+(X11;+Linux)+Firefox/133.0 <ref> shop.test 200 <ip>,+10.0.0.7", "address=10.0.0.1 host ref ua xff=<ip>, 10.0.0.7"}},
	{"#Fields: date time c-ip cs-method cs(Host) cs-uri-stem sc-status cs(User-Agent) cs-uri-query x-host-header sc-content-type",
		sample{"CloudFront", "2024-11-02\t18:04:05\t<ip>\tGET\td1.cdn.test\t/caf%25C3%25A9\t200\tMozilla/5.0%2520(X11;%20Linux)%20Firefox/133.0\t-\tshop.test\ttext/html", "target=/caf%C3%A9 host ua type"}},
	{"#Fields: timestamp(ms) date time c-ip cs-method cs-uri sc-status", sample{"with an epoch too", "1730570645120\t2024-11-02\t18:04:05\t<ip>\tGET\t/p?id=1\t200", ""}},
	{"#Fields: date-local time-local c-ip cs-method cs-uri-stem sc-status", sample{"only a local time", `2024-11-02 19:04:05.250 "<ip>" GET /our+team 200`, "target=/our%20team"}},
	{"#Fields: date time date-local time-local c-ip cs-method cs-uri sc-status", sample{"both times", `2024-11-02 18:04:05 2024-11-03 03:04:05 <ip> GET /p?id=1 200`, ""}},
	{"#Fields: c-ip date time cs-method cs-uri sc-status cs(User-Agent)", sample{"quoted", `<ip> 2024-11-02 18:04:05 GET /p?id=1 200 "<ua>"`, "ua"}},
}

func TestTimeZones(t *testing.T) {
	p := NewParser(nil, time.FixedZone("", 3600))
	for _, s := range w3cSamples {
		p.Columns = ParseColumns([]byte(s.header))
		check(t, p, s.sample)
	}
	p.Columns = nil
	check(t, p, sample{"HAProxy is in local time", strings.Replace(layoutSamples[0].line, "18:04", "19:04", 1), layoutSamples[0].has})
}

func TestFormatsThatAreNeverWrapped(t *testing.T) {
	p := NewParser(nil, nil)
	for _, s := range []sample{
		{"IIS 6", `<ip>, -, 11/2/2024, 18:04:05, W3SVC1, WEB, 10.0.0.2, 15, 300, 900, 200, 0, GET, /p, id=1,`, ""},
		{"IIS 5", `<ip>, SHOP\ann, 11/02/24, 18:04:05, W3SVC1, WEB, 10.0.0.2, 15, 300, 900, 200, 0, GET, /our+team, -,`, "target=/our%20team"},
		{"time first", `<iso>Z <ip> <req> 200 9 "<ref>" "<ua>"`, "ref ua"},
	} {
		check(t, p, s)
	}
}

var customSamples = []struct {
	format string
	sample
}{
	{`LogFormat "%v|%a|%t|%m|%U%q|%>s|\"%{User-agent}i\"" piped`, sample{"directive", `shop.test|<ip>|<t>|GET|/p?id=1|200|"<ua>"`, "host ua"}},
	{`%t %h \"%r\" %>s %400,501{Referer}i 100%%`, sample{"bare, with escapes", `<t> <ip> <req> 200 - 100%`, ""}},
	{`"%h\t%{%Y-%m-%d %H:%M:%S}t\t%r\t%s"`, sample{"quoted, with strftime", "<ip>\t2024-11-02 18:04:05\tGET /p?id=1 HTTP/1.1\t200", ""}},
	{`[%{%d/%b/%Y %T}t.%{msec_frac}t %{%z}t] %h "%r" %>s`, sample{"time in pieces", `[02/Nov/2024 20:04:05.120 +0200] <ip> <req> 200`, ""}},
	{`%{%a %b %e %T %Y}t %h %>s %r`, sample{"time with spaces", `Sat Nov  2 18:04:05 2024 <ip> 200 GET /p?id=1 HTTP/1.1`, ""}},
	{`%a, %{%d/%m/%Y, %H:%M:%S}t, %>s, %U,`, sample{"day first, without zeros", `<ip>, 2/11/2024, 18:04:05, 200, /p?id=1,`, ""}},
	{`%{end:msec}t %{X-Forwarded-For}i %h %>s "%r" %{Content-Type}o`, sample{"epoch", `1730570645120 <ip>, 10.0.0.7 10.0.0.1 200 <req> text/html`, "address=10.0.0.1 xff=<ip>, 10.0.0.7 type"}},
	{"log_format main '$time_local $status '\n    '${remote_addr} \"$request\" '\n    \"'$http_user_agent'\";", sample{"nginx directive", `02/Nov/2024:18:04:05 +0000 200 <ip> <req> '<ua>'`, "ua"}},
	{`$time_iso8601 $remote_addr $request_method $scheme://$host$uri$is_args$args $status $http_sec_purpose`, sample{"fields that touch", `<iso>+00:00 <ip> GET https://shop.test/p?id=1 200 prefetch`, "host purpose"}},
	{`"$status" "$remote_addr" "$msec" "$request"`, sample{"all quoted", `"200" "<ip>" "1730570645.120" <req>`, ""}},
	{`log_format j escape=json '{"a":"$remote_addr","b":"$msec","c":"$request_uri","d":$status,"e":"$http_user_agent"}';`, sample{"JSON with keys of its own", `{"a":"<ip>","b":"1730570645.1","c":"/p?id=1","d":200,"e":"a\"b"}`, `ua=a"b`}},
}

func TestCustomFormats(t *testing.T) {
	for _, s := range customSamples {
		layout, err := Compile(s.format)
		if err != nil {
			t.Errorf("%s: %v", s.name, err)
			continue
		}
		p := NewParser(layout, nil)
		check(t, p, s.sample)
		check(t, p, sample{s.name + " in syslog", wrappers[0] + s.line, s.has})
		check(t, p, ncsaSamples[1])
	}
}

func TestCompileRefuses(t *testing.T) {
	for format, want := range map[string]string{
		`%h %t "%r"`:                 "the status",
		`$status "$request"`:         "the client's address (%h or $remote_addr) and the time",
		`%h%t "%r" %s`:               "nothing between",
		`%h %{%Y week %U}t "%r" %>s`: "%U",
	} {
		if _, err := Compile(format); !errors.Is(err, site.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", format, err, want)
		}
	}
}

func TestOtherLinesAreNotRead(t *testing.T) {
	p := NewParser(nil, nil)
	for _, line := range []string{
		`2024/11/02 18:04:05 [error] 7#7: *1 open() "/x" failed, client: <ip>, request: <req>`,
		`[Sat Nov 02 18:04:05.1 2024] [core:error] [client <ip>:5000] AH00126: Invalid URI`,
		`<ip> - - [31/Feb/2024:18:04:05 +0000] <req> 200 9`,
		`<ip> - - [02/Nov/2024:24:04:05 +0000] <req> 200 9`,
		`<ip> - - [02/Now/2024:18:04:05 +0000] <req> 200 9`,
		`<ip> - - <t> <req> 20`,
		`<ip> - - <t> <req> 200 9 "-" "Mozilla/5.0 (X1`,
		`- - - <t> <req> 200 9`,
		`[<iso>.310Z] <req> 200 - 0 512 3 2 "-" "<ua>" "1f-2e" "shop.test" "10.0.0.2:80"`,
		`{"time":"<iso>Z","visitor":"a","page":"/p"}`,
		`{"time":"<iso>Z","ip":"<ip>","url":"/p","status":200`,
		`{"logger":"http.handlers.reverse_proxy","ts":1730570645,"request":{"remote_ip":"<ip>","uri":"/p"},"status":200}`,
	} {
		if r := new(Request); p.Parse([]byte(fill(line)), r) {
			t.Errorf("%s was read as %s", line, r.Format)
		}
	}
}

func TestClassify(t *testing.T) {
	for want, lines := range map[Other][]string{
		Connection: {
			`<iso>.5Z lb <ip>:5000 10.0.0.2:80 0.001 0.001 0.001 - - 80 300 "- - - " "-" - -`,
			`tls 2.0 <iso> net/lb/1 a1 <ip>:5000 10.0.0.2:443 5 2 98 246 - arn:x - AES tlsv12 - shop.test - - - <iso>`,
			`<ip>:5000 [02/Nov/2024:18:04:05.120] db db/a1 0/0/5007 212 -- 0/0/0/0/3 0/0`,
			`<ip>:5000 [02/Nov/2024:18:04:05.120] web/1: SSL handshake failure`,
			`<ip> <t> TCP 200 90 30 0.1`,
		},
		Message: {
			`2024/11/02 18:04:05 [error] 7#7: *1 open() "/x" failed, client: <ip>, request: <req>`,
			`[Sat Nov 02 18:04:05.1 2024] [core:notice] [pid 1] AH00094: Command line: 'httpd'`,
			`/docker-entrypoint.sh: Configuration complete; ready for start up`,
			`Server app/a1 is DOWN, reason: Layer4 timeout`, `Proxy web started.`, `[WARNING]  (1) : Exiting Master process...`,
			`{"level":"info","ts":1730570645,"logger":"tls","msg":"finished cleaning storage units"}`,
			`{"level":"debug","logger":"http.handlers.reverse_proxy","ts":1730570645,"request":{"remote_ip":"<ip>","uri":"/p"},"status":200}`,
			`time="<iso>Z" level=info msg="Configuration loaded"`, `<iso>Z INF Starting provider`, "<iso>.1Z\tinfo\txdsproxy\tconnected",
			`[2024-11-02 18:04:05.120][1][warning][main] caught SIGTERM`, `I1102 18:04:05.120000       7 controller.go:190] "Backend reloaded"`,
		},
		Unknown: {`nonsense`, `{"level":"info","who":"<ip>","what":"/p","status":200}`, `<iso>Z INFO <ip>|GET /p HTTP/1.1 200`, `<ip> - - <t> "GET /info`},
	} {
		for _, line := range lines {
			for _, line := range []string{fill(line), fill(wrappers[1] + line)} {
				if got := Classify([]byte(line)); got != want || NewParser(nil, nil).Parse([]byte(line), new(Request)) {
					t.Errorf("%s is of kind %d, or was read", line, got)
				}
			}
		}
	}
}

func TestParsingDoesNotAllocate(t *testing.T) {
	p, r := NewParser(nil, nil), new(Request)
	for _, s := range allSamples() {
		line := []byte(fill(s.line))
		if n := testing.AllocsPerRun(5, func() { p.Parse(line, r) }); n > 0 {
			t.Errorf("%s: %v allocations", s.name, n)
		}
	}
}

// fuzzLine checks what splitting a file among parsers relies on: a line is
// left as it was, and reads the same whatever came before.
func fuzzLine(t *testing.T, layout *Layout, columns *Columns, line string) {
	read := func(earlier ...sample) string {
		p, r, text := NewParser(layout, nil), new(Request), []byte(line)
		p.Columns = columns
		for _, s := range earlier {
			p.Parse([]byte(fill(s.line)), r)
		}
		ok := p.Parse(text, r)
		if string(text) != line {
			t.Fatalf("the line became %q", text)
		}
		if !ok {
			return "unreadable"
		}
		if len(r.Address) == 0 {
			t.Fatal("read without an address")
		}
		return fmt.Sprint(*r)
	}
	if alone, later := read(), read(jsonSamples[0], layoutSamples[1], ncsaSamples[7]); alone != later {
		t.Fatalf("alone: %s\nlater: %s", alone, later)
	}
}

func fuzzSamples(f *testing.F, samples []sample, prefixes ...string) {
	for i, s := range samples {
		f.Add(fill(prefixes[i%len(prefixes)] + s.line))
	}
	f.Fuzz(func(t *testing.T, line string) { fuzzLine(t, nil, nil, line) })
}

func FuzzNCSA(f *testing.F)     { fuzzSamples(f, ncsaSamples, "") }
func FuzzLayouts(f *testing.F)  { fuzzSamples(f, layoutSamples, "") }
func FuzzJSON(f *testing.F)     { fuzzSamples(f, jsonSamples, "") }
func FuzzWrappers(f *testing.F) { fuzzSamples(f, allSamples(), wrappers...) }

func FuzzW3C(f *testing.F) {
	for _, s := range w3cSamples {
		f.Add(s.header, fill(s.line))
	}
	f.Fuzz(func(t *testing.T, header, line string) { fuzzLine(t, nil, ColumnsAfter([]byte(header), nil), line) })
}

func FuzzCompile(f *testing.F) {
	for _, s := range customSamples {
		f.Add(s.format, fill(s.line))
	}
	f.Fuzz(func(t *testing.T, format, line string) {
		if layout, err := Compile(format); err == nil {
			fuzzLine(t, layout, nil, line)
		} else if !errors.Is(err, site.ErrInvalid) {
			t.Fatal(err)
		}
	})
}
