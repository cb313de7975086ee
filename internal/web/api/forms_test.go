package api_test

import (
	"strings"
	"testing"

	"example.com/usher/internal/web/webtest"
)

func TestTheReplyNamesWithheldFields(t *testing.T) {
	s := webtest.Start(t)
	entry := `{"type": "form", "user": "u7", "form": "order", "values": {"depot": "Leeds", "note": " ", "number": "4111 1111 1111 1111", "cvv": "737"}}`
	if got := s.OK(s.Secret, "POST /v1/events", `{"events": [`+entry+`,`+entry+`]}`); !strings.Contains(got, `"withheld":{"order":["cvv","number"]}`) {
		t.Errorf("the reply is %s", got)
	}
	if got := s.OK(s.Secret, "POST /v1/events", `{"events": [{"type": "form", "user": "u7", "form": "order", "values": {"depot": "York"}}]}`); strings.Contains(got, "withheld") {
		t.Errorf("with nothing withheld, the reply is %s", got)
	}
}
