package pages

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"strings"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source/pages/extract"
)

var datedPost = regexp.MustCompile(`(?:^|/)_posts/(?:.*/)?(\d{4})-(\d\d)-(\d\d)-([^/]+)$`)

// markdownLocation is where generators put a page by default: a/b.md at /a/b/, and a Jekyll post by its date.
func markdownLocation(name string, m *extract.Markdown) string {
	if _, location := site.SplitHost(m.URL); location != "" && !strings.ContainsAny(location, ":{") {
		return "/" + strings.TrimPrefix(location, "/")
	}
	name = strings.TrimSuffix(name, path.Ext(name))
	if post := datedPost.FindStringSubmatch(name); post != nil {
		return path.Join("/", strings.ToLower(path.Join(m.Categories...)), post[1], post[2], post[3], cmp.Or(m.Slug, post[4])+".html")
	}
	if base := strings.ToLower(path.Base(name)); base == "index" || base == "_index" || base == "readme" {
		name = path.Dir(name)
	}
	if strings.HasPrefix(m.Slug, "/") {
		return m.Slug
	} else if m.Slug != "" {
		name = path.Join(path.Dir(name), m.Slug)
	}
	return strings.TrimSuffix(path.Join("/", name), "/") + "/"
}

func (f *folder) readMarkdownPage(file pageFile) (*draft, error) {
	m, err := f.readMarkdown(file.name)
	if err != nil {
		return nil, err
	}
	d, err := m.Document()
	if err != nil {
		return nil, err
	}
	// Generators turn a link to another source file into one to its page.
	written := &url.URL{Path: "/" + file.name}
	for i, link := range d.Links {
		if u, err := written.Parse(link); err == nil && u.Host == "" {
			if address, isFile := f.addressOf[u.Path]; isFile {
				d.Links[i] = address
			}
		}
	}
	at, err := url.Parse(file.address)
	if err != nil {
		return nil, err
	}
	if image, err := written.Parse(d.Image); err == nil && d.Image != "" {
		d.Image = image.String()
	}
	if post := datedPost.FindStringSubmatch(file.name); post != nil && d.Published == 0 {
		d.Published = extract.Date(strings.Join(post[1:4], "-"))
	}
	if strings.HasPrefix(path.Base(file.name), "_index.") {
		d.Kind = site.Directory
	}
	page, _ := f.scope.draft(file.address, at, d)
	return page, nil
}
