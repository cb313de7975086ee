package pages

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/temoto/robotstxt"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source/pages/extract"
)

// A folder holds a static site's output, or its Markdown.
type folder struct {
	*collector
	fsys      fs.FS
	robots    *robotstxt.RobotsData
	files     []pageFile
	addressOf map[string]string // by a file's name, from "/"
	listed    map[string]bool   // addresses
	knownAt   map[string]string // by a file's name: the address it was stored under
}

type pageFile struct {
	name, address string
	stamp         string // its size and time
	markdown      bool
}

// rank decides between files with one address, such as index.html and README.md.
func (p pageFile) rank() int {
	switch {
	case !p.markdown:
		return 0
	case !strings.HasPrefix(strings.ToLower(path.Base(p.name)), "readme."):
		return 1
	}
	return 2
}

// What generators and tools keep beside the pages.
var skippedFolders = []string{"node_modules", "_drafts", "_layouts", "_includes", "_site", "_sources", "_static"}

func readFolder(ctx context.Context, fsys fs.FS, c *collector) error {
	f := &folder{collector: c, fsys: fsys, addressOf: map[string]string{}, listed: map[string]bool{}, knownAt: map[string]string{}}
	for address := range c.Known {
		f.knownAt[c.version(address).Request] = address
	}
	rules, _ := fs.ReadFile(fsys, "robots.txt") // most folders have none
	f.robots = parseRobots(rules)
	if err := fs.WalkDir(fsys, ".", f.list); err != nil {
		return err
	}
	slices.SortStableFunc(f.files, func(a, b pageFile) int { return a.rank() - b.rank() })
	spared := map[string]bool{}
	wholeList := len(c.report.Failures) == 0
	for files := range slices.Chunk(f.files, batchSize) {
		visits, err := inParallel(ctx, runtime.GOMAXPROCS(0), files, f.read)
		if err != nil {
			return err
		}
		for i, v := range visits {
			switch {
			case v.failed != nil:
				c.fail(files[i].name, v.failed)
				spared[f.knownAt[files[i].name]] = true
			case v.unchanged:
				c.keep(v.address)
			case v.page != nil:
				if err := c.add(v.page); err != nil {
					return err
				}
			}
		}
	}
	if wholeList {
		c.retireAllBut(spared)
	}
	return nil
}

func (f *folder) list(name string, entry fs.DirEntry, err error) error {
	if err != nil {
		f.fail(name, err)
		return nil
	}
	base, extension := entry.Name(), strings.ToLower(path.Ext(name))
	hidden := name != "." && strings.HasPrefix(base, ".")
	if entry.IsDir() && name != "." && (hidden || slices.Contains(skippedFolders, base)) {
		return fs.SkipDir
	}
	file := pageFile{name: name, markdown: slices.Contains([]string{".md", ".markdown", ".mdx"}, extension)}
	if hidden || strings.HasPrefix(name, "404.") || name == "404/index.html" || !file.markdown && !slices.Contains([]string{".html", ".htm", ".xhtml"}, extension) {
		return nil
	}
	info, err := fs.Stat(f.fsys, name)
	if err == nil && !info.Mode().IsRegular() {
		return nil
	} else if err == nil {
		file.stamp = fmt.Sprintf("%d-%d", info.Size(), info.ModTime().UnixNano())
	}
	location := "/" + name
	if file.markdown {
		// A file that cannot be read is reported when its turn comes.
		if m, err := f.readMarkdown(name); err == nil && m.Draft {
			f.addressOf[location] = ""
			return nil
		} else if err == nil {
			location = markdownLocation(name, m)
		}
	}
	t := place{rules: f.Rules}.target(&url.URL{Path: location})
	if why := cmp.Or(checkPublic(t), checkRobots(f.robots, t.request)); why != nil {
		f.avoid(location, why)
		return nil
	}
	file.address = t.address
	f.files, f.addressOf["/"+name], f.listed[t.address] = append(f.files, file), t.address, true
	return nil
}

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

func (f *folder) readFile(name string) ([]byte, error) {
	file, err := f.fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readAtMost(file, site.MaxPageBytes)
}

func readAtMost(r io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if len(data) > limit {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", limit>>20)
	}
	return data, err
}

func (f *folder) readMarkdown(name string) (*extract.Markdown, error) {
	text, err := f.readFile(name)
	if err != nil {
		return nil, err
	}
	return extract.ReadMarkdown(text, site.Now())
}

func (f *folder) read(file pageFile) visit {
	if address, known := f.knownAt[file.name]; known && file.stamp != "" && f.version(address).ETag == file.stamp {
		return visit{target: target{address: address}, unchanged: true}
	}
	read := f.readHTMLPage
	if file.markdown {
		read = f.readMarkdownPage
	}
	page, err := read(file)
	if page != nil {
		page.version, page.steady = version{Request: file.name, ETag: file.stamp}, true
	}
	return visit{page: page, failed: err}
}

// readHTMLPage returns no page for a file that only stands for another.
func (f *folder) readHTMLPage(file pageFile) (*draft, error) {
	body, err := f.readFile(file.name)
	if err != nil {
		return nil, err
	}
	d, err := extract.HTML(body, "", path.Base(file.name))
	if err != nil || d.Refresh != "" {
		return nil, err
	}
	at, address := &url.URL{Path: "/" + file.name}, file.address
	here := place{f.Rules, &url.URL{}}
	// A canonical link shows where the folder is published: its host, and perhaps a prefix, or no ".html".
	if canonical, err := at.Parse(d.Canonical); err == nil && d.Canonical != "" && (canonical.Scheme == "" || isURL(canonical.String())) {
		named := here.target(canonical)
		switch {
		case named.address != address && f.listed[named.address]:
			return nil, nil
		case checkPublic(named) == nil && strings.HasSuffix(bare(named.address), bare(address)):
			at, address, here.home = canonical, named.address, canonical
		}
	}
	page, _ := here.draft(address, at, d)
	return page, nil
}

func bare(address string) string {
	return strings.TrimSuffix(strings.TrimSuffix(address, ".html"), "/")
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
	page, _ := place{f.Rules, &url.URL{}}.draft(file.address, at, d)
	return page, nil
}
