package pages

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"path"
	"runtime"
	"slices"
	"strings"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source/pages/extract"
)

// A folder holds a static site's output, or its Markdown.
type folder struct {
	*collector
	fsys      fs.FS
	scope     scope
	robots    *robots
	sections  map[string]*extract.Markdown // by folder: the nearest _index.md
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
	f.scope, f.sections = scope{rules: c.Rules, home: &url.URL{}}, map[string]*extract.Markdown{}
	if home, err := f.readHTML("index.html"); err == nil {
		f.scope.published = publishedHost(&url.URL{Path: "/"}, home.Canonical)
	}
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
			case v.avoided != nil:
				c.avoid(files[i].address, v.avoided)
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
	if entry.IsDir() {
		return f.enter(name)
	}
	file := pageFile{name: name, markdown: slices.Contains([]string{".md", ".markdown", ".mdx"}, extension)}
	if hidden || strings.HasPrefix(name, "404.") || name == "404/index.html" || !file.markdown && !slices.Contains([]string{".html", ".htm", ".xhtml"}, extension) {
		return nil
	}
	if file.markdown && f.hasHTMLTwin(name) {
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
	t := f.scope.target(&url.URL{Path: location})
	if why := cmp.Or(checkPublic(t), f.robots.check(site.PathOf(t.address))); why != nil {
		f.avoid(location, why)
		return nil
	}
	file.address = t.address
	f.files, f.addressOf["/"+name], f.listed[t.address] = append(f.files, file), t.address, true
	return nil
}

// hasHTMLTwin reports whether a.md or a.html.md is only the source of a.html, which many sites publish beside it.
func (f *folder) hasHTMLTwin(name string) bool {
	stem := strings.TrimSuffix(strings.TrimSuffix(name, path.Ext(name)), ".html")
	_, err := fs.Stat(f.fsys, stem+".html")
	return err == nil
}

// enter notes what a folder's _index.md hands down, and skips one of Hugo's headless bundles.
func (f *folder) enter(name string) error {
	f.sections[name] = f.sections[path.Dir(name)]
	if section, err := f.readMarkdown(path.Join(name, "_index.md")); err == nil {
		f.sections[name] = section
	}
	if bundle, err := f.readMarkdown(path.Join(name, "index.md")); err == nil && bundle.Headless {
		return fs.SkipDir
	}
	return nil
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
	return extract.ReadMarkdown(text, f.sections[path.Dir(name)], site.Now())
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
	if err == errCopy {
		return visit{avoided: err}
	} else if page != nil {
		page.judge(effects{}, effects{})
		page.version.Request, page.version.ETag, page.steady = file.name, file.stamp, true
	}
	return visit{page: page, failed: err}
}

func (f *folder) readHTML(name string) (*extract.Document, error) {
	body, err := f.readFile(name)
	if err != nil {
		return nil, err
	}
	return extract.HTML(body, "", path.Base(name))
}

// readHTMLPage returns no page for a file that only redirects.
func (f *folder) readHTMLPage(file pageFile) (*draft, error) {
	d, err := f.readHTML(file.name)
	if err != nil || d.Refresh != "" {
		return nil, err
	}
	at, address, here, copyOf := &url.URL{Path: "/" + file.name}, file.address, f.scope, ""
	// A canonical link shows where the folder is published: its host, and perhaps a prefix, or no ".html".
	if canonical, err := at.Parse(d.Canonical); err == nil && d.Canonical != "" && (canonical.Scheme == "" || isURL(canonical.String())) {
		named := here.target(canonical)
		itself := checkPublic(named) == nil && strings.HasSuffix(bare(named.address), bare(site.PathOf(address)))
		switch {
		case !here.has(canonical) && (f.knowsItsHost() || !itself && !f.listed[named.address]):
			return nil, errCopy
		case named.address != address && f.listed[named.address]:
			copyOf = named.address
		case itself:
			at, address, here.home = canonical, named.address, canonical
		}
	}
	page, _ := here.draft(address, at, d)
	page.version.Canonical = copyOf
	return page, nil
}

func (f *folder) knowsItsHost() bool {
	return f.scope.published != "" || slices.ContainsFunc(f.Rules.Hosts(), func(host string) bool { return !site.IsLoopback(host) })
}
