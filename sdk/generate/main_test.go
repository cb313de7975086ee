package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.com/usher/internal/web/api"
)

func read(t *testing.T, file string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("..", file))
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func TestTheGeneratedTypesAreCurrent(t *testing.T) {
	for _, l := range languages {
		if read(t, l.file) != l.write(declarations(api.OpenAPI())) {
			t.Errorf("sdk/%s is stale; run `go run ./sdk/generate` and commit the result", l.file)
		}
	}
}

func TestEachOperationIsAMethodOfBothClients(t *testing.T) {
	js, python := read(t, "js/src/client.ts"), read(t, "python/usher/client.py")
	for _, op := range operations(api.OpenAPI()) {
		if !strings.Contains(js, " "+op.OperationID+"(") {
			t.Errorf("sdk/js/src/client.ts needs the method %s", op.OperationID)
		}
		name := strings.ToLower(regexp.MustCompile("[A-Z]").ReplaceAllString(op.OperationID, "_$0"))
		if !strings.Contains(python, "def "+name+"(") {
			t.Errorf("sdk/python/usher/client.py needs the method %s", name)
		}
	}
}
