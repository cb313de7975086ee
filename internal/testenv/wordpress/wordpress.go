// Package wordpress runs a real WordPress for a test: Debian's package, on PHP's
// own web server and a MariaDB of its own. It listens on loopback, and calls nobody.
package wordpress

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"example.com/usher/internal/testenv"
)

const installed = "/usr/share/wordpress"

// The administrator's sign-in.
const (
	Admin    = "admin"
	Password = "not a secret"
)

// A Site is a new installation with WordPress's sample content and permalinks by post name.
type Site struct {
	URL  string // without a final slash
	root string
	php  string
}

// Start installs a site, and removes it when the test ends. It takes a few
// seconds, so let subtests share one. It skips the test where a part is missing.
func Start(t testing.TB) *Site {
	t.Helper()
	php := testenv.Program(t, "php")
	if _, err := os.Stat(installed); err != nil {
		testenv.Missing(t, "wordpress")
	}
	if exec.Command(php, "--ri", "simplexml").Run() != nil { // which writes the sitemaps
		testenv.Missing(t, "php-xml")
	}
	// Not t.TempDir, whose path may be too long for a socket.
	folder, err := os.MkdirTemp("", "usher-wordpress-")
	check(t, err)
	t.Cleanup(func() { os.RemoveAll(folder) })
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	address := listener.Addr().String()
	s := &Site{URL: "http://" + address, root: filepath.Join(folder, "site"), php: php}
	s.layOut(t, startDatabase(t, folder))

	listener.Close()
	// With one worker, WordPress's cron would hold up every page.
	serve(t, "tcp", address, "env", "PHP_CLI_SERVER_WORKERS=4",
		s.php, "-d", "sendmail_path=true", "-S", address, "-t", s.root, filepath.Join(s.root, "router.php"))
	s.run(t, `define('WP_INSTALLING', true); function wp_new_blog_notification() {}`, fmt.Sprintf(`
		require ABSPATH . 'wp-admin/includes/upgrade.php';
		wp_install('Test site', '%s', 'admin@example.com', true, '', '%s');`, Admin, Password))
	s.Run(t, `$wp_rewrite->set_permalink_structure('/%postname%/'); delete_option('rewrite_rules');
		// A browser would fetch the pictures of these two from elsewhere.
		update_option('show_avatars', 0);
		update_user_meta(1, 'wp_persisted_preferences', ['core/edit-post' => ['welcomeGuide' => false], '_modified' => gmdate('c')]);`)
	return s
}

// Run runs PHP statements inside WordPress, as its administrator, and returns what they print.
func (s *Site) Run(t testing.TB, code string) string {
	t.Helper()
	return s.run(t, "", "require_once ABSPATH . 'wp-admin/includes/admin.php'; wp_set_current_user(1); kses_remove_filters();\n"+code)
}

// Folder returns one of wp-content, such as plugins, and makes it if need be.
func (s *Site) Folder(t testing.TB, name string) string {
	t.Helper()
	folder := filepath.Join(s.root, "wp-content", name)
	check(t, os.MkdirAll(folder, 0o755))
	return folder
}

// Log returns PHP's errors, warnings and notices so far, less WordPress's own use of what PHP has deprecated.
func (s *Site) Log(t testing.TB) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(s.root, "wp-content", "debug.log"))
	if !os.IsNotExist(err) {
		check(t, err)
	}
	return regexp.MustCompile(`.*PHP Deprecated: .* in `+installed+`/.*\n`).ReplaceAllString(string(text), "")
}

func (s *Site) run(t testing.TB, before, code string) string {
	t.Helper()
	var stdout, stderr bytes.Buffer
	php := exec.Command(s.php, "-d", "sendmail_path=true")
	php.Stdin = bytes.NewBufferString(fmt.Sprintf("<?php define('ABSPATH', '%s/'); %s require ABSPATH . 'wp-load.php';\n%s", s.root, before, code))
	php.Stdout, php.Stderr = &stdout, &stderr
	if err := php.Run(); err != nil {
		t.Fatalf("PHP failed: %v\n%s%s", err, &stdout, &stderr)
	}
	return stdout.String()
}

const config = `<?php
define('DB_HOST', 'localhost:%s');
define('DB_NAME', 'test');
define('DB_USER', 'root');
define('DB_PASSWORD', '');
define('DB_CHARSET', 'utf8mb4');
define('WP_HOME', '%s');
define('WP_SITEURL', WP_HOME);
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('DISABLE_WP_CRON', true);
define('AUTOMATIC_UPDATER_DISABLED', true);
define('WP_DEBUG', true);
define('WP_DEBUG_LOG', true);
define('WP_DEBUG_DISPLAY', false);
$table_prefix = 'wp_';
require_once ABSPATH . 'wp-settings.php';
`

// The router does what WordPress's rewrite rules do. It also sets ABSPATH, or
// WordPress would follow the links to its files and read the machine's own configuration.
const router = `<?php
$path = urldecode(parse_url($_SERVER['REQUEST_URI'], PHP_URL_PATH));
if ($path !== '/wp-cron.php') { // which would take it for a sign that WordPress is loaded
	define('ABSPATH', __DIR__ . '/');
}
if ($path !== '/' && file_exists(__DIR__ . $path)) {
	return false;
}
$_SERVER['SCRIPT_NAME'] = $_SERVER['PHP_SELF'] = '/index.php';
require __DIR__ . '/index.php';
`

// layOut makes a document root of links to the installed files, with content and a configuration of its own.
func (s *Site) layOut(t testing.TB, socket string) {
	t.Helper()
	s.Folder(t, "plugins")
	files, _ := filepath.Glob(installed + "/[iwx]*") // the pattern is sound
	for _, file := range files {
		switch name := filepath.Base(file); name {
		case "wp-config.php", "wp-content":
		case "wp-cron.php", "wp-load.php": // copies, so that they find this root by themselves
			text, err := os.ReadFile(file)
			check(t, err)
			check(t, os.WriteFile(filepath.Join(s.root, name), text, 0o644))
		default:
			check(t, os.Symlink(file, filepath.Join(s.root, name)))
		}
	}
	check(t, os.Symlink(installed+"/wp-content/themes", filepath.Join(s.root, "wp-content", "themes")))
	check(t, os.WriteFile(filepath.Join(s.root, "wp-config.php"), fmt.Appendf(nil, config, socket, s.URL), 0o644))
	check(t, os.WriteFile(filepath.Join(s.root, "router.php"), []byte(router), 0o644))
}

// startDatabase returns the socket of a server with an empty database named test.
func startDatabase(t testing.TB, folder string) (socket string) {
	t.Helper()
	data, socket := filepath.Join(folder, "data"), filepath.Join(folder, "socket")
	check(t, os.MkdirAll(filepath.Join(data, "test"), 0o700))
	// Without grant tables, the server needs no system database to be installed first.
	arguments := []string{"--no-defaults", "--datadir=" + data, "--socket=" + socket, "--skip-networking", "--skip-grant-tables",
		"--innodb-log-file-size=8M", "--innodb-buffer-pool-size=32M", "--innodb-flush-log-at-trx-commit=0"}
	if os.Geteuid() == 0 {
		arguments = append(arguments, "--user=root")
	}
	serve(t, "unix", socket, testenv.Program(t, "mariadbd", "/usr/sbin/mariadbd"), arguments...)
	return socket
}

// serve runs a server until the test ends, and waits until it listens.
func serve(t testing.TB, network, address, program string, arguments ...string) {
	t.Helper()
	var output bytes.Buffer
	server := exec.Command(program, arguments...)
	server.Stdout, server.Stderr = &output, &output
	kill := inGroup(server)
	check(t, server.Start())
	exited := make(chan struct{})
	go func() {
		server.Wait()
		close(exited)
	}()
	stop := func() {
		kill()
		<-exited
	}
	t.Cleanup(stop)
	for deadline := time.After(time.Minute); ; {
		if connection, err := net.Dial(network, address); err == nil {
			connection.Close()
			return
		}
		select {
		case <-time.After(20 * time.Millisecond):
			continue
		case <-exited:
		case <-deadline:
			stop()
		}
		t.Fatalf("%s did not start:\n%s", program, &output)
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
