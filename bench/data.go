package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"example.com/usher/internal/ingest/normalize"
	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
	"example.com/usher/internal/source/records"
	"example.com/usher/internal/source/table"
)

// activeUsers of the simulated ones have clicks.
const activeUsers = 3000

// An input is a file that is made, or found, when a row first needs it.
type input struct {
	name string
	path func() string
}

type data struct {
	databases                          []database
	logs                               []input
	clicks, pages, large, small, forms input
	orders, products                   input

	// These are always simulated.
	export, plainExport, users, memberClicks, memberPages, manyPages, manyPagesClicks input

	traffic func() traffic
}

func (b *bench) data() *data {
	size := b.size
	file := func(given, simulatedName string, simulate func(io.Writer)) input {
		if given != "" {
			return input{shortName(given), func() string { return given }}
		}
		return input{"simulated " + simulatedName, sync.OnceValue(func() string { return b.write(simulatedName, simulate) })}
	}
	magazine, portal, archive := simulatedSite{size(5000)}, simulatedSite{20}, simulatedSite{size(100_000)}
	d := &data{
		databases:       b.databases(),
		clicks:          file(b.clicks, "clicks", magazine.clicks("visitor", size(12_000))),
		pages:           file(b.pages, "pages", magazine.catalogue),
		large:           file(b.large, "large table", portal.clicks("visitor", size(400_000))),
		small:           file(b.small, "small table", portal.clicks("visitor", size(40_000))),
		forms:           file(b.forms, "forms", simulatedForms(size(1000))),
		orders:          file(b.orders, "orders", simulatedShop{magazine}.orders),
		products:        file(b.products, "products", simulatedShop{magazine}.products),
		export:          file("", "export", magazine.export(size(20_000))),
		plainExport:     file("", "plain table", magazine.clicks("visitor", size(20_000))),
		users:           file("", "users", simulatedUsers(size(10_000))),
		memberClicks:    file("", "clicks of users", simulatedSite{size(500)}.clicks("user", size(activeUsers))),
		memberPages:     file("", "pages for users", simulatedSite{size(500)}.catalogue),
		manyPages:       file("", sprintf("%d pages", archive.pages), archive.catalogue),
		manyPagesClicks: file("", "clicks on many pages", archive.clicks("visitor", size(2000))),
	}
	for i, log := range b.logs {
		d.logs = append(d.logs, input{fmt.Sprintf("%s ×%d", shortName(log.path), log.copies), sync.OnceValue(func() string {
			return b.write(fmt.Sprint("log ", i), log.multiply)
		})})
	}
	if d.logs == nil {
		d.logs = []input{file("", "log", simulatedSite{size(1000)}.log(size(40_000)))}
	}
	d.traffic = sync.OnceValue(func() traffic { return readTraffic(d.clicks.path(), d.pages.path()) })
	return d
}

func (b *bench) size(n int) int { return max(100, int(float64(n)*b.scale)) }

// shortName keeps the folder, since data sets tend to name their files alike.
func shortName(path string) string {
	name, _, _ := strings.Cut(filepath.Base(path), ".")
	return filepath.ToSlash(filepath.Join(filepath.Base(filepath.Dir(path)), name))
}

func (b *bench) write(name string, content func(io.Writer)) (path string) {
	file := must(os.Create(filepath.Join(b.folder, name)))
	defer file.Close()
	w := bufio.NewWriterSize(file, 1<<20)
	content(w)
	check(w.Flush())
	return file.Name()
}

func read(path string, use func(io.Reader)) {
	file := must(os.Open(path))
	defer file.Close()
	plain := must(source.Decompress(file))
	defer plain.Close()
	use(plain)
}

func eachLine(path string, use func(line []byte)) {
	read(path, func(r io.Reader) {
		lines := bufio.NewScanner(r)
		for lines.Buffer(nil, 1<<24); lines.Scan(); {
			use(lines.Bytes())
		}
		check(lines.Err())
	})
}

func countLines(path string) (n int) {
	eachLine(path, func([]byte) { n++ })
	return n
}

// multiply writes the log's copies, uncompressed. The clients of each get new addresses.
func (l accessLog) multiply(w io.Writer) {
	last := netip.MustParseAddr("10.0.0.0")
	for range l.copies {
		renamed := map[string]string{}
		eachLine(l.path, func(line []byte) {
			client, rest, _ := bytes.Cut(line, []byte(" "))
			if renamed[string(client)] == "" {
				last = last.Next()
				renamed[string(client)] = last.String()
			}
			fmt.Fprintf(w, "%s %s\n", renamed[string(client)], rest)
		})
	}
}

// traffic is what requests to a site are drawn from.
type traffic struct {
	visitors, pages []string // each once
	titles          []string
}

func readTraffic(clicks, catalogue string) (t traffic) {
	settings := site.DefaultSettings()
	visitors, pages := map[string]bool{}, map[string]bool{}
	read(clicks, func(r io.Reader) {
		must(records.Events(clicks, r, records.EventOptions{Normalizer: normalize.FileEvents(settings.AddressRules(), site.Now()), Now: site.Now()}, func(events []site.Event) error {
			for _, e := range events {
				if id := map[site.EventType]string{site.View: e.Visitor, site.Purchase: e.User}[e.Type]; id != "" {
					visitors[strings.Clone(id)], pages[strings.Clone(e.Page)] = true, true
				}
			}
			return nil
		}))
	})
	read(catalogue, func(r io.Reader) {
		must(records.Pages(catalogue, r, table.Options{}, site.PlainTypes(), normalize.NewPages(settings.AddressRules()), func(pages []site.Page) error {
			for _, p := range pages {
				t.titles = append(t.titles, strings.Clone(p.Title))
			}
			return nil
		}))
	})
	if len(visitors) == 0 {
		fail("%s has no views by visitors, and no purchases by users", clicks)
	}
	t.visitors, t.pages = slices.Sorted(maps.Keys(visitors)), slices.Sorted(maps.Keys(pages))
	return t
}

// readDrafts returns prefill requests: every tenth entry of a table, with one of its fields typed.
func readDrafts(path string) (drafts []request) {
	read(path, func(r io.Reader) {
		must(records.Forms(path, r, table.Options{}, site.Now(), func(entries []site.Event) error {
			for i := 0; i < len(entries); i += 10 {
				e, typed := entries[i], object{}
				if fields := slices.Sorted(maps.Keys(e.Values)); len(fields) > 0 {
					field := fields[len(drafts)%len(fields)]
					typed[field] = e.Values[field]
				}
				drafts = append(drafts, withJSON("POST", "/v1/prefill", object{"user": e.User, "form": e.Name, "values": typed}))
			}
			return nil
		}))
	})
	return drafts
}
