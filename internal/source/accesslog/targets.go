package accesslog

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"example.com/usher/internal/site"
)

// A verdict is what a request's address alone says about it.
type verdict struct {
	skip    reason // kept for a page or a search
	probe   probing
	style   bool // a style sheet or script, which other sites seldom borrow
	*target      // nil unless kept
}

// A target is a canonical address, and the words searched for there, if any.
type target struct {
	page, search string
	raw          string // the start of the address as it was asked for
}

// probing says when a request gives its client away as a robot.
type probing uint8

const (
	never probing = iota
	ifMissing
	always
)

func set(words string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		members[word] = true
	}
	return members
}

// These tables are only read. Names are in lower case, and without a script's extension.
var (
	styleExtensions = set(`css js mjs`)
	assetExtensions = set(`png jpg jpeg jpe jfif gif webp avif apng heic jxl svg svgz ico cur bmp xbm tif tiff
		woff woff2 ttf otf eot map wasm swf class xsl xslt less scss htc axd webmanifest appcache vtt srt
		mp3 mp4 m4a m4v m4s m3u8 mpd ts webm ogg ogv oga opus wav flac aac aif aiff au mid mov avi mpg mpeg mkv wmv wma flv ra ram glb gltf pbf`)
	downloadExtensions = set(`pdf ps eps doc docx xls xlsx ppt pptx pps odt ods odp rtf epub mobi csv tsv txt log ics vcf psd
		zip gz tgz bz2 tbz xz zst z 7z rar tar jar war gem whl exe msi dll dmg pkg deb rpm apk ipa appimage iso img bin dat
		xpi crx torrent sig asc md5 sha1 sha256 pem crt patch diff sh py rb c h cc cpp conf cfg ini yml yaml toml sql bak`)
	scriptExtensions = set(`php asp aspx ashx jsp cgi pl do action cfm`)
	feedNames        = set(`feed feeds rss rss2 atom rdf wp-rss wp-rss2 wp-atom wp-feed wp-commentsrss2`)

	// A site that runs one of these answers for it. Whoever asks a site that does not is looking for a way in.
	backOffices = set(`wp-admin wp-login wp-signup xmlrpc administrator phpmyadmin pma myadmin adminer cpanel phpinfo
		fckeditor actuator boaform hnap1 phpunit eval-stdin`)
	secrets = set(`.env .git .svn .hg .aws .ssh .htpasswd .htaccess .ds_store .vscode wp-config`)

	adminNames  = set(`admin _admin admincp wp-admin server-status server-info`)
	signInNames = set(`login logon logout logoff log-in log-out log_in log_out signin signout sign-in sign-out sign_in sign_out
		sso saml oauth oauth2 signin-oidc reset-password forgot-password password-reset password_reset`)
	apiNames        = set(`api _api graphql jsonapi rpc odata`)
	backgroundNames = set(`wp-json wp-cron wp-includes wp-content wp-comments-post admin-ajax ajax trackback cdn-cgi .well-known _next _nuxt
		socket.io sockjs signalr`)
	usherRoutes  = set(`v1 dashboard unsubscribe healthz readyz metrics`)
	machineNames = set(`health healthz healthcheck health-check livez readyz ping metrics cron nginx_status oembed`)
)

// judgeTarget reads a path with its query. Only what may be a page pays for being made canonical.
func judgeTarget(raw string, rules *site.AddressRules) verdict {
	if !strings.HasPrefix(raw, "/") {
		return verdict{skip: notPage}
	}
	raw = strings.ReplaceAll(raw, `\x`, "%") // as Apache and nginx log bytes outside ASCII
	file, query, _ := strings.Cut(strings.ToLower(raw), "?")
	file, _, _ = strings.Cut(file, "#")
	file, _, _ = strings.Cut(file, ";")
	t := judgePath(file)
	if t.skip == kept {
		t.skip = judgeQuery(query)
	}
	if t.probe == never && (strings.Contains(raw, "../../") || strings.Contains(raw, "etc/passwd")) {
		t.probe = ifMissing
	}
	if t.skip == kept {
		if page, search, err := rules.Canonical(raw); err == nil {
			t.target = newTarget(page, search, raw)
		} else {
			t.skip = tooLong
		}
	}
	return t
}

func newTarget(page, search, raw string) *target {
	if len(raw) > site.MaxAddressBytes { // not to hold on to a long query
		return &target{strings.Clone(page), strings.Clone(search), strings.Clone(raw[:site.MaxAddressBytes])}
	}
	return &target{page, search, raw}
}

func judgePath(file string) verdict {
	extension := strings.TrimPrefix(path.Ext(file), ".")
	switch {
	case file == "/robots.txt":
		return verdict{skip: robot, probe: always}
	case styleExtensions[extension]:
		return verdict{skip: asset, style: true}
	case assetExtensions[extension]:
		return verdict{skip: asset}
	}
	if scriptExtensions[extension] {
		file = file[:len(file)-len(extension)-1]
	}
	parts := strings.FieldsFunc(file, func(r rune) bool { return r == '/' })
	for _, part := range parts {
		switch {
		case secrets[part] || strings.HasPrefix(part, ".env.") || strings.HasPrefix(part, "wp-config."):
			return verdict{skip: robot, probe: always}
		case backOffices[part] && !isSubject(parts):
			return verdict{skip: admin, probe: ifMissing}
		}
	}
	switch {
	case extension == "rss" || extension == "atom" || extension == "rdf" || extension == "xml":
		return verdict{skip: feed}
	case extension == "json":
		return verdict{skip: background}
	case downloadExtensions[extension]:
		return verdict{skip: download}
	}
	return verdict{skip: judgeParts(parts, extension == "html" || extension == "htm")}
}

// isSubject knows the folders whose pages are named for what they are about, as /tag/rss is.
func isSubject(parts []string) bool {
	for _, part := range parts[:max(len(parts)-1, 0)] {
		switch part {
		case "tag", "tags", "category", "categories", "topic", "topics", "wiki", "docs", "doc", "reference", "help":
			return !slices.Contains(parts, "wp-admin") && parts[len(parts)-1] != "wp-login"
		}
	}
	return false
}

// judgeParts goes by where in the path a telling name stands: /api/users is an API, and /docs/api/users is about one.
func judgeParts(parts []string, isHTML bool) reason {
	if len(parts) == 0 {
		return kept
	}
	first, last := parts[0], parts[len(parts)-1]
	second := parts[min(1, len(parts)-1)] // after a language, or an application's name
	switch {
	case isSubject(parts):
		if len(parts) > 2 && feedNames[last] && !isSubject(parts[len(parts)-2:]) {
			return feed
		}
		return kept
	case !isHTML && (isUshers(parts) || slices.ContainsFunc(parts, func(part string) bool { return backgroundNames[part] })):
		return background
	case feedNames[last] || first == "feed" || first == "feeds" || first == "rss":
		return feed
	case adminNames[first] || adminNames[second]:
		return admin
	case signInNames[first] || first == "auth" || signInNames[strings.TrimSuffix(last, path.Ext(last))]:
		return admin
	case !isHTML && (apiNames[first] || apiNames[second]), len(parts) == 1 && machineNames[first]:
		return background
	case last == "embed" && len(parts) > 1:
		return background
	}
	return kept
}

// isUshers knows Usher's own routes, which a site that passes them on logs too. Some hold a user's id.
func isUshers(parts []string) bool {
	if at := slices.Index(parts, "v1"); at >= 1 && at+2 < len(parts) && parts[at+1] == "users" {
		return true // under any prefix
	}
	return len(parts) > 1 && (parts[0] == "usher" || parts[0] == "_usher") && usherRoutes[parts[1]]
}

// judgeQuery finds the parameters that make a page's address ask for something else.
func judgeQuery(query string) reason {
	for pair := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(pair, "=")
		switch name {
		case "feed":
			return feed
		case "rest_route", "wc-ajax", "ajax", "_rsc", "_data", "doing_wp_cron":
			return background
		case "preview", "preview_id", "customize_changeset_uuid", "elementor-preview":
			return admin
		case "action", "do":
			if value == "edit" || signInNames[value] {
				return admin
			}
		case "format", "output", "alt", "type", "flav", "flavor", "flavour", "view":
			if feedNames[strings.TrimRight(value, "0123456789.")] {
				return feed
			} else if value == "json" {
				return background
			} else if signInNames[value] {
				return admin
			}
		}
	}
	return kept
}

// judgeResponse goes by the headers that some logs hold.
func judgeResponse(purpose, destination, contentType []byte) reason {
	has := func(text []byte, part string) bool { return bytes.Contains(text, []byte(part)) }
	switch {
	case has(purpose, "prefetch") || has(purpose, "preview"):
		return prefetch
	case len(contentType) == 0 || has(contentType, "html") || has(contentType, "wap.wml") || has(contentType, "voicexml"):
		// A service worker, or a script that swaps pages, asks for HTML with the destination "empty".
		if len(destination) == 0 || string(destination) == "document" || string(destination) == "empty" && len(contentType) > 0 {
			return kept
		}
		return background
	case has(contentType, "image/") || has(contentType, "font") || has(contentType, "css") || has(contentType, "script"):
		return asset
	case has(contentType, "xml"):
		return feed
	case has(contentType, "json") || has(contentType, "event-stream"):
		return background
	}
	return download
}
