package api_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"testing"
	"time"

	"example.com/usher/internal/web/webtest"
)

func list(n int, item string) string { return strings.TrimSuffix(strings.Repeat(item+",", n), ",") }

func members(n int) string {
	var fields []string
	for i := range n {
		fields = append(fields, fmt.Sprintf(`"f%d":"x"`, i))
	}
	return "{" + strings.Join(fields, ",") + "}"
}

func TestLimits(t *testing.T) {
	s := webtest.Start(t)
	text := func(n int) string { return strings.Repeat("x", n) }
	padded := func(n int) string { return `{"page":"/"}` + strings.Repeat(" ", n-12) }
	for _, c := range []struct {
		key, route string
		limit      int
		body       func(n int) string
		status     int
		cause      string
	}{
		{s.Secret, postPersonalize, 5 << 20, padded, 413, "5 MiB"},
		{s.Public, postPersonalize, 64 << 10, padded, 413, "64 KiB"},
		{s.Secret, postEvents, 5000, func(n int) string { return `{"events":[` + list(n, `{"page":"/"}`) + `]}` }, 400, "5000"},
		{s.Secret, postEvents, 2048, func(n int) string { return `{"events":[{"page":"/` + text(n-1) + `"}]}` }, 400, "2048"},
		{s.Secret, postPersonalize, 2048, func(n int) string { return `{"page":"/` + text(n-1) + `"}` }, 400, "2048"},
		{s.Secret, postEvents, 256, func(n int) string { return `{"events":[{"page":"/","visitor":"` + text(n) + `"}]}` }, 400, "256"},
		{s.Public, postEvents, 256, func(n int) string { return `{"events":[{"page":"/","id":"` + text(n) + `"}]}` }, 400, "256"},
		{s.Secret, postPersonalize, 256, func(n int) string { return `{"page":"/","user":"` + text(n) + `"}` }, 400, "256"},
		{s.Secret, postEvents, 4096, func(n int) string {
			return `{"events":[{"type":"form","user":"u","form":"f","values":{"a":"` + text(n) + `"}}]}`
		}, 400, "4096"},
		{s.Secret, postEvents, 100, func(n int) string {
			return `{"events":[{"type":"form","user":"u","form":"f","values":` + members(n) + `}]}`
		}, 400, "100"},
		{s.Secret, "PUT /v1/users/u", 200, func(n int) string { return `{"attributes":` + members(n) + `}` }, 400, "200"},
		{s.Secret, postPersonalize, 2000, func(n int) string { return `{"page":"/","links":[` + list(n, `"/a"`) + `]}` }, 400, "2000"},
		{s.Secret, postPersonalize, 100, func(n int) string { return fmt.Sprintf(`{"page":"/","limit":%d}`, n) }, 400, "100"},
	} {
		s.OK(c.key, c.route, c.body(c.limit))
		refused(t, s.Call(c.key, c.route, c.body(c.limit+1)), c.status, c.cause)
	}

	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	packer.Write([]byte(padded(5<<20 + 1)))
	packer.Close()
	refused(t, s.Call(s.Secret, postPersonalize, packed.String(), "Content-Encoding", "gzip"), 413, "5 MiB")
}

func TestBadRequestsNameTheCause(t *testing.T) {
	s := webtest.Start(t)
	future := time.Now().Add(25 * time.Hour).Format(time.RFC3339)
	for body, cause := range map[string]string{
		`{"events":[{"visitor":"kept?","page":"/"},{"vistor":"a"}]}`:  `unknown field \"vistor\"`,
		`{"events":[{"visitor":"kept?","page":"/"},{"visitor":"a"}]}`: "event 2: an event of type view needs a page",
		`{"events":[{"page":"/","time":"1970-01-01T00:00:00Z"}]}`:     "before 1990",
		`{"events":[{"page":"/","time":"` + future + `"}]}`:           "a day ahead",
		`{"events":[{"page":"/","time":"yesterday"}]}`:                "body/events/0/time must be an RFC 3339 time",
		`{"events":[{"page":7}]}`:                                     "body/events/0/page must be a string",
		`{"events":[{"page":"/","type":"hover"}]}`:                    "hover",
		`{"events":[{"page":"/","goal":"paid"}]}`:                     "its type is view",
		`{"events":[{"type":"form","form":"f","values":{"a":"b"}}]}`:  "needs a user",
		`{"events":[`: "not JSON",
		`{}`:          "events",
	} {
		refused(t, s.Call(s.Secret, postEvents, body), 400, cause)
	}
	var export strings.Builder
	webtest.Must(t, s.Export.Events(t.Context(), &export))
	if strings.Count(export.String(), "\n") != 1 {
		t.Errorf("part of a refused batch was stored: %s", &export)
	}
	refused(t, s.Call(s.Secret, postPersonalize, `{}`), 400, "page")
	refused(t, s.Call(s.Secret, postPersonalize, `{"page":"/","channel":"fax"}`), 400, "fax")
	refused(t, s.Call(s.Secret, "GET /v1/events", ""), 405, "POST")
	refused(t, s.Call(s.Secret, "GET /v1/nothing", ""), 404, "openapi")
}
