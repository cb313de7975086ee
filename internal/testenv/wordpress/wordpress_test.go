package wordpress

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAPluginRunsAndCannotCallOut(t *testing.T) {
	s := Start(t)
	check(t, os.WriteFile(filepath.Join(s.Folder(t, "mu-plugins"), "greeter.php"), []byte("<?php\nadd_action('wp_footer', fn() => print('Greetings'));\nadd_action('login_footer', fn() => print('Greetings'));"), 0o644))
	for _, path := range []string{"/hello-world/", "/wp-admin/"} {
		res, err := http.Get(s.URL + path)
		check(t, err)
		body, err := io.ReadAll(res.Body)
		res.Body.Close()
		if err != nil || res.StatusCode != http.StatusOK || !strings.Contains(string(body), "Greetings") {
			t.Errorf("%s: got %s, %v\n%.500s", path, res.Status, err, body)
		}
	}
	// This only asks WordPress's own rule, and sends nothing.
	if got := s.Run(t, `var_export((new WP_Http)->block_request('https://example.com/'));`); got != "true" {
		t.Errorf("requests to other hosts are not blocked: %s", got)
	}
}
