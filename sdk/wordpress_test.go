//go:build unix

package sdk

import (
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/usher/client"
	"example.com/usher/internal/testenv"
	"example.com/usher/internal/testenv/browser"
	"example.com/usher/internal/testenv/wordpress"
	"example.com/usher/internal/web/webtest"
)

// consentAPI stands in for the WP Consent API, which Debian does not package. As in the
// real one, everything is allowed until a banner has set a consent type.
const consentAPI = `<?php
function wp_has_consent() {}
add_action('wp_footer', function () { ?><script>
	window.wp_fallback_consent_type = "";
	if (localStorage.banner) window.wp_consent_type = "optin";
	window.wp_has_consent = (category) => !window.wp_consent_type || localStorage[category] === "allow";
	window.wp_set_consent = (category, value) => {
		localStorage[category] = value;
		return document.dispatchEvent(new CustomEvent("wp_listen_for_consent_change", {detail: Object.assign([], {[category]: value})}));
	};
</script><?php });`

// A blog is a WordPress with the plug-in, its administrator's tab and a reader's.
type blog struct {
	*wordpress.Site
	usher       *usher
	tab, reader *browser.Tab
}

func TestWordPress(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "zip")
	unzip := testenv.Program(t, "unzip")
	if exec.Command(testenv.Program(t, "php"), "--ri", "zip").Run() != nil { // which packs an export
		testenv.Missing(t, "php-zip")
	}
	chromium := browser.Start(t)
	b := &blog{wordpress.Start(t), startUsher(t), chromium.Tab(t), chromium.Tab(t)}
	output(t, exec.Command(unzip, "-q", build(t, "wordpress"), "-d", b.Folder(t, "plugins")))
	write(t, b.Folder(t, "mu-plugins"), "consent.php", consentAPI)
	// On a busy machine, WordPress's hundredth of a second may be too little to start its cron.
	write(t, b.Folder(t, "mu-plugins"), "cron.php", `<?php add_filter('cron_request',
		fn ($request) => array_replace_recursive($request, ['args' => ['timeout' => 3]]));`)
	b.Run(t, `
		wp_delete_post(1, true);
		$camping = wp_create_category('Camping');
		foreach (['Tents & "tarps"' => 'A tent keeps rain off a camp.', 'Pegs' => 'Pegs hold a tent in a camp.', 'Bread' => 'Flour and water.'] as $title => $text) {
			wp_insert_post(['post_title' => $title, 'post_content' => $text, 'post_status' => 'publish', 'post_category' => $title === 'Bread' ? [] : [$camping]]);
		}
		wp_insert_post(['post_title' => 'Draft', 'post_content' => 'tent']);
		wp_insert_post(['post_title' => 'Locked', 'post_content' => 'tent', 'post_status' => 'publish', 'post_password' => 'x']);
		wp_insert_post(['post_title' => 'Private', 'post_content' => 'tent', 'post_status' => 'private']);
		wp_create_user('ada', 'not a secret', 'ada@example.com');`)

	// Each step needs those before it.
	b.setUp(t)
	b.writeAPost(t)
	b.read(t)
	b.changePosts(t)
	b.exportAndErase(t)
	b.outage(t)
	b.Run(t, `deactivate_plugins('usher/usher.php'); uninstall_plugin('usher/usher.php');`)
	if left := b.Run(t, `echo json_encode([get_option('usher'), wp_next_scheduled('usher_retry'), $wpdb->get_col("SHOW TABLES LIKE '%usher%'")]);`); left != "[false,false,[]]" {
		t.Errorf("uninstalling left %s", left)
	}
	if log := b.Log(t); strings.Contains(log, filepath.Join("plugins", "usher")) || strings.Contains(log, "usher_queue") {
		t.Errorf("PHP logged:\n%s", log)
	}
}

func (b *blog) signIn(tab *browser.Tab, user string) {
	tab.Go(b.URL + "/wp-login.php")
	tab.Eval(fmt.Sprintf("user_login.value = %q, user_pass.value = %q", user, wordpress.Password))
	follow(tab, "#wp-submit")
}

// follow clicks, and waits for the page that this leads to.
func follow(tab *browser.Tab, selector string) {
	tab.Eval("window.left = true")
	tab.Click(selector)
	tab.Wait(`!window.left && document.readyState === "complete"`)
}

func says(selector, words string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%q)].some((element) => element.textContent.includes(%q))", selector, words)
}

// awaitCatalogue waits until Usher offers just these pages, each given as "address title".
func (b *blog) awaitCatalogue(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	defer func() {
		if t.Failed() {
			t.Logf("the catalogue is %q\n%s", got, b.Log(t))
		}
	}()
	webtest.Eventually(t, fmt.Sprintf("the catalogue is %q", want), func() bool {
		got = nil
		for _, item := range webtest.Decode[client.List](t, b.usher.call("/v1/recommend", `{"list": "new"}`)).Items {
			got = append(got, item.Page+" "+item.Title)
		}
		slices.Sort(got)
		return slices.Equal(got, want)
	})
}

// awaitQueue stands in for the site's visitors, whose requests run WordPress's cron, until that is idle.
func (b *blog) awaitQueue(t *testing.T) {
	t.Helper()
	webtest.Eventually(t, "the queue is empty", func() bool {
		return b.Run(t, `if ($n = Usher\count_waiting()) { Usher\send_soon(); } echo $n, get_transient('doing_cron');`) == "0"
	})
}

const tents = "/tents-tarps/ Tents & “tarps”"

func (b *blog) setUp(t *testing.T) {
	tab, u := b.tab, b.usher
	b.signIn(tab, wordpress.Admin)
	tab.Go(b.URL + "/wp-admin/plugins.php")
	follow(tab, "#activate-usher")
	follow(tab, "[data-slug=usher] .settings a")
	tab.Wait(says(".usher-status", "To start"))
	tab.Type("#usher-address", u.front+"/usher/")
	tab.Type("#usher-secret_key", u.secret)
	tab.Type("#usher-public_key", u.secret)
	tab.Type("#usher-identity_key", u.identity)
	follow(tab, "#submit")
	tab.Wait(says(".settings-error", "The public key starts with usher_public_"))
	tab.Type("#usher-public_key", u.public)
	follow(tab, "#submit")
	tab.Wait(says(".usher-status", "is not among the site's origins"))
	tab.Expect("/usher_(secret|identity)_[^.]/.test(document.documentElement.outerHTML)", "false")
	if waiting := b.Run(t, `do_action('usher_retry'); echo Usher\count_waiting();`); waiting != "4" {
		t.Errorf("%s posts wait, while the site is not among Usher's origins", waiting)
	}
	b.awaitCatalogue(t)

	u.allow(b.URL)
	tab.Go(b.URL + "/wp-admin/options-general.php?page=usher")
	tab.Wait(says(".usher-status", "Usher is connected"))
	b.awaitQueue(t)
	b.awaitCatalogue(t, "/bread/ Bread", "/pegs/ Pegs", tents)
	u.await("/v1/categories", "", `"Camping"`)
}

// publish uses the block editor, whose blocks must all be valid.
func (b *blog) publish(title, blocks string) {
	tab := b.tab
	tab.Go(b.URL + "/wp-admin/post-new.php")
	tab.Wait(`!!wp.blocks.getBlockType("usher/list") && wp.data.select("core/editor").isCleanNewPost() && !!document.querySelector(".editor-post-title")`)
	tab.Eval(fmt.Sprintf(`wp.data.dispatch("core/block-editor").insertBlocks(wp.blocks.parse(%q)), wp.data.dispatch("core/editor").editPost({title: %q, status: "publish"}), true`, blocks, title))
	tab.Wait(says(".wp-block-usher-list", "Readers see up to"))
	tab.Expect(`wp.data.dispatch("core/editor").savePost().then(() => wp.data.select("core/editor").didPostSaveRequestSucceed() && !wp.data.select("core/editor").isEditedPostDirty())`, "true")
}

func (b *blog) writeAPost(t *testing.T) {
	b.publish("Stoves", `<!-- wp:paragraph --><p>Gas for a camp.</p><!-- /wp:paragraph -->
		<!-- wp:usher/list {"list": "recent", "heading": "Yours <b>", "limit": 1} /-->
		<!-- wp:shortcode -->[usher list="new" name="short" filter='age &lt; 9 && title == "Pegs"' /]<!-- /wp:shortcode -->
		<!-- wp:shortcode -->[usher slot="hero"]Welcome[/usher]<!-- /wp:shortcode -->`)
	b.awaitCatalogue(t, "/bread/ Bread", "/pegs/ Pegs", "/stoves/ Stoves", tents)
	if found := b.usher.call("/v1/search?q=yours", ""); strings.Contains(found, "stoves") {
		t.Errorf("the list's heading became part of the post's text: %s", found)
	}
}

func (b *blog) read(t *testing.T) {
	tab := b.reader
	const mine, stored = `document.querySelector("[data-usher=recent]")`, `Object.keys(localStorage).some((key) => key.startsWith("usher"))`
	tab.Go(b.URL + "/pegs/")
	tab.Wait(says("[data-usher=recommendations]:not([hidden])", "Read next"))
	tab.Wait(says("[data-usher=recommendations] a", "Tents & “tarps”"))
	tab.Expect(stored, "false")

	b.signIn(tab, "ada")
	tab.Go(b.URL + "/bread/")
	tab.Eval(`localStorage.banner = "shown", wp_set_consent("statistics", "allow")`)
	tab.Wait(says("[data-usher=recommendations]:not([hidden])", "Read next"))
	tab.Expect(stored, "false")
	tab.Eval(`wp_set_consent("marketing", "allow")`)
	tab.Wait(stored)
	tab.Go(b.URL + "/bread/")
	b.usher.await("/v1/users/2/data", "", `"/bread/"`)

	// Only the token can tell Usher who this is, once the device has forgotten its visitor.
	tab.Eval(`wp_set_consent("marketing", "deny")`)
	tab.Expect(stored, "false")
	tab.Eval(`localStorage.marketing = "allow"`)
	tab.Go(b.URL + "/stoves/")
	tab.Expect(mine+`.querySelector("h2").textContent + `+mine+`.querySelector("a").textContent`, "Yours <b>Bread")
	tab.Expect(`[...document.querySelectorAll("[data-name=short] a, [data-usher=recommendations]")].map((a) => a.textContent).join()`, "Pegs")
	tab.Wait(says("[data-usher-slot=hero]", "Half price"))
	tab.Expect(`fetch("/wp-admin/admin-ajax.php?action=usher_token").then((r) => r.status + r.headers.get("Cache-Control"))`, "200no-store")
	tab.Expect(`fetch("/wp-admin/admin-ajax.php?action=usher_token", {credentials: "omit"}).then((r) => r.status)`, "204")
	tab.Eval(`wp_set_consent("marketing", "deny")`)
	tab.Wait(mine + ".hidden")
}

func (b *blog) changePosts(t *testing.T) {
	const id = `$id = fn ($slug) => get_page_by_path($slug, OBJECT, 'post')->ID;`
	write(t, b.Folder(t, "mu-plugins"), "price.php", `<?php add_filter('usher_page',
		fn ($page, $post) => $page + ['attributes' => ['price' => $post->post_name === 'tents-tarps' ? 'dear' : 5]], 10, 2);`)
	b.Run(t, id+`
		wp_trash_post($id('bread'));
		wp_insert_post(['post_title' => 'Rye', 'post_name' => 'bread', 'post_content' => 'Dark.', 'post_status' => 'publish']);
		wp_update_post(['ID' => $id('pegs'), 'post_password' => 'x']);
		wp_update_post(['ID' => $id('locked'), 'post_password' => '', 'post_title' => 'Open']);
		wp_update_post(['ID' => $id('stoves'), 'post_name' => 'cookers', 'post_title' => 'Cookers']);
		Usher\queue_all_posts();`)
	b.awaitQueue(t)
	b.awaitCatalogue(t, "/bread/ Rye", "/cookers/ Cookers", "/locked/ Open", tents)
	if failure := b.Run(t, `echo get_option('usher_failure');`); !strings.Contains(failure, "/tents-tarps/: Usher answered 400") {
		t.Errorf("a post that Usher refuses left the note %q", failure)
	}
	b.Run(t, id+`
		wp_trash_post($id('bread'));
		wp_delete_post($id('tents-tarps'), true);
		wp_update_post(['ID' => $id('locked'), 'post_status' => 'private']);
		wp_update_post(['ID' => $id('pegs'), 'post_password' => '']);
		add_filter('the_title', fn ($title) => is_user_logged_in() ? "For members: $title" : $title);
		do_action('usher_retry');`)
	b.awaitQueue(t)
	b.awaitCatalogue(t, "/cookers/ Cookers", "/pegs/ Pegs")

	if got := b.Run(t, `define('ALTERNATE_WP_CRON', true);
		$_SERVER['REQUEST_METHOD'] = 'GET';
		add_filter('wp_redirect', fn ($address) => exit("a redirect to $address"));
		Usher\send_soon();`); got != "" {
		t.Errorf("with the alternate cron, a change to a post ends in %s", got)
	}
	if got := b.Run(t, `add_filter('option_permalink_structure', '__return_empty_string');
		add_filter('option_usher', fn ($settings) => ['post_types' => ['product']] + $settings);
		register_post_type('product', ['public' => true]);
		$tent = wp_insert_post(['post_type' => 'product', 'post_title' => 'Tent', 'post_status' => 'publish']);
		echo Usher\page_of($tent)['url'] ?? get_option('usher_failure');
		wp_delete_post($tent, true);`); !strings.Contains(got, "needs other permalinks") {
		t.Errorf("under plain permalinks, a product gives %s", got)
	}
}

// privacyTool runs the plug-in's part of an export or an erasure, as the administrator's page does.
func (b *blog) privacyTool(t *testing.T, action, part string) string {
	t.Helper()
	fields := b.Run(t, fmt.Sprintf(`
		$wpdb->delete($wpdb->posts, ['post_type' => 'user_request']);
		$id = wp_create_user_request('ada@example.com', '%s', [], 'confirmed');
		echo "id=$id&page=1&%[2]s=", 1 + array_search('usher', array_keys(apply_filters('wp_privacy_personal_data_%[2]ss', [])));`,
		map[string]string{"export": "export_personal_data", "erase": "remove_personal_data"}[action], part))
	b.tab.Go(b.URL + "/wp-admin/" + action + "-personal-data.php")
	return b.tab.Eval(fmt.Sprintf(`fetch(ajaxurl, {method: "POST", body: new URLSearchParams(
		"%s&action=wp-privacy-%s-personal-data&security=" + document.querySelector("[data-nonce]").dataset.nonce)}).then((r) => r.text())`, fields, action))
}

func (b *blog) exportAndErase(t *testing.T) {
	reply := b.privacyTool(t, "export", "exporter")
	archives, _ := filepath.Glob(filepath.Join(b.Folder(t, "uploads"), "wp-personal-data-exports", "*.zip"))
	if len(archives) != 1 {
		t.Fatalf("the export gave %s", reply)
	}
	if page := output(t, exec.Command("unzip", "-p", archives[0], "index.html")); !strings.Contains(page, "<th>page</th><td>/bread/</td>") {
		t.Errorf("the export is %s", page)
	}
	down := `add_filter('option_usher', fn ($settings) => ['address' => '` + b.usher.front + `/down'] + $settings);`
	if got := b.Run(t, down+`echo get_class(Usher\export('ada@example.com')), get_class(Usher\erase('ada@example.com'));`); got != "WP_ErrorWP_Error" {
		t.Errorf("with Usher down, an export and an erasure gave %s", got)
	}
	if got := b.privacyTool(t, "erase", "eraser"); !strings.Contains(got, `"items_removed":true`) {
		t.Errorf("the erasure gave %s", got)
	}
	if held := b.usher.call("/v1/users/2/data", ""); !strings.Contains(held, `"events":[]`) {
		t.Errorf("after the erasure, Usher holds %s", held)
	}
}

func (b *blog) outage(t *testing.T) {
	b.usher.call("/v1/events", `{"events": [{"user": "2", "page": "/pegs/"}]}`)
	b.usher.hung.Store(true)
	write(t, b.Folder(t, "mu-plugins"), "calls.php", `<?php add_action('http_api_debug', function ($response, $context, $class, $request, $url) {
		if (!wp_doing_cron() && str_contains($url, '/usher/')) trigger_error('plugins/usher kept a request waiting');
	}, 10, 5);`)
	b.publish("Lamps", `<!-- wp:usher/list /-->`)
	b.Run(t, `wp_trash_post(get_page_by_path('pegs', OBJECT, 'post')->ID); wp_delete_user(2);`)
	b.tab.Go(b.URL + "/lamps/")
	b.tab.Expect(`document.readyState + document.querySelector("[data-usher]").hidden`, "completetrue")
	feed, err := http.Get(b.URL + "/feed/")
	webtest.Must(t, err)
	defer feed.Body.Close()
	if text, _ := io.ReadAll(feed.Body); !strings.Contains(string(text), "Lamps") || strings.Contains(string(text), "<aside") {
		t.Errorf("the feed is %s", text)
	}

	b.usher.hung.Store(false)
	b.awaitQueue(t)
	b.awaitCatalogue(t, "/cookers/ Cookers", "/lamps/ Lamps")
	b.usher.await("/v1/users/2/data", "", `"events":[]`)
}
