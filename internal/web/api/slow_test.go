package api_test

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"

	"example.com/usher/internal/web/webtest"
)

func dial(t *testing.T, s *webtest.Server) *net.TCPConn {
	connection, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
	webtest.Must(t, err)
	t.Cleanup(func() { connection.Close() })
	return connection.(*net.TCPConn)
}

func TestClientsThatNeverReadShutNobodyOut(t *testing.T) {
	s := webtest.StartWith(t, func(l net.Listener) net.Listener { return smallBuffers{l} })
	s.Set("site.public_per_second = 100_000")
	body := `{"page":"/","links":[` + list(1500, `"/a"`) + `]}`
	for range 560 {
		connection := dial(t, s)
		webtest.Must(t, connection.SetReadBuffer(1))
		fmt.Fprintf(connection, "POST /v1/personalize HTTP/1.1\r\nHost: usher\r\nOrigin: %s\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s",
			webtest.Origin, s.Public, len(body), body)
		status := make([]byte, len("HTTP/1.1 200"))
		if _, err := connection.Read(status); err != nil || string(status) != "HTTP/1.1 200" {
			t.Fatalf("got %q, %v", status, err)
		}
	}
	s.OK(s.Public, postPersonalize, `{"page":"/"}`)
	s.OK(s.Secret, postPersonalize, `{"page":"/"}`)
}

// smallBuffers lets a short reply fill a connection, as a long one would otherwise.
type smallBuffers struct{ net.Listener }

func (l smallBuffers) Accept() (net.Conn, error) {
	connection, err := l.Listener.Accept()
	if err == nil {
		err = connection.(*net.TCPConn).SetWriteBuffer(1)
	}
	return connection, err
}

func TestStalledBodiesShutNoBackEndOut(t *testing.T) {
	s := webtest.Start(t)
	for range 40 {
		connection := dial(t, s)
		fmt.Fprint(connection, "POST /v1/batch HTTP/1.1\r\nHost: usher\r\nExpect: 100-continue\r\nContent-Length: 4000000\r\n\r\n")
		if reply, err := http.ReadResponse(bufio.NewReader(connection), nil); err != nil || reply.StatusCode != http.StatusContinue {
			t.Fatalf("the server is not waiting for the body: %v, %v", reply, err)
		}
	}
	for _, messages := range []int{1, 2000} {
		s.OK("", "POST /v1/batch", `{"batch":[`+list(messages, `{"type":"page","anonymousId":"a","properties":{"path":"/"}}`)+`],"writeKey":"`+s.Secret+`"}`)
	}
}
