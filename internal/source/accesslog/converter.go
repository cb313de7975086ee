package accesslog

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"net/netip"
	"strings"

	"github.com/cespare/xxhash/v2"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
	"example.com/usher/internal/source/accesslog/format"
	"example.com/usher/internal/source/accesslog/robots"
)

// A batch is what a run of lines gives, judged each by itself.
type batch struct {
	end        int64 // the offset after its last line
	lines      int
	hits       []hit
	skipped    [reasonCount]int
	unreadable []source.BadLine // the first few, numbered within the batch
	formats    []string
	sawAgent   bool
	votes      map[string]int // for hosts in referrers, as the site's own
}

// A hit is a line that gives an event, unless the log as a whole says otherwise.
type hit struct {
	time     site.Time
	visitor  *visitor
	target   *target // nil for a mark
	referrer *referrer
	host     host
	noAgent  bool // the format has a place for one
}

type visitor struct {
	id             string
	address, agent uint64 // hashes, to count them by
	listedProxy    bool
	private        bool // its address is
}

type referrer struct{ host, page string }

// A host is a virtual host, as site.BareHost writes it.
type host struct {
	name  string // empty where the log has none
	named bool   // it is no address and no catch-all
}

func parseHost(text string) host {
	const longest = 255
	name := strings.Clone(site.BareHost(text[:min(len(text), longest)]))
	_, err := netip.ParseAddr(strings.Trim(name, "[]"))
	catchAll := name == "" || name == "_" || name == "localhost" || name == "default" || strings.ContainsAny(name, "*~$%\\/ ,")
	return host{name, err != nil && !catchAll}
}

// A converter turns lines into batches. Each works alone, with caches of its own.
type converter struct {
	rules   *site.AddressRules
	proxies Proxies
	parser  *format.Parser
	mac     hash.Hash
	latest  site.Time // that a line may have

	targets   cache[verdict]
	referrers cache[*referrer]
	hosts     cache[host]
	hops      cache[hop]
	robots    cache[bool]
	visitors  cache[*visitor]

	lastPage map[uint64]string // by hash of the peer, within a batch
	request  format.Request
	key      []byte
}

func (r *Reader) newConverter() *converter {
	return &converter{
		rules: r.options.Rules, proxies: r.proxies, parser: format.NewParser(r.layout, r.options.Zone),
		mac: hmac.New(sha256.New, r.options.Secret), lastPage: map[uint64]string{},
	}
}

// convert reads lines, of which the last may lack its ending, into b.
func (c *converter) convert(lines []byte, b *batch) {
	clear(c.lastPage)
	for len(lines) > 0 {
		line := lines
		if end := bytes.IndexByte(lines, '\n'); end >= 0 {
			line, lines = lines[:end], lines[end+1:]
		} else {
			lines = nil
		}
		b.lines++
		b.skipped[c.convertLine(trimLine(line), b)]++
	}
}

// trimLine drops spaces and a carriage return, and a byte order mark, which joined files have in the middle too.
func trimLine(line []byte) []byte {
	if len(line) > 0 && (line[0] <= ' ' || line[0] == "\uFEFF"[0]) {
		line = bytes.TrimLeft(line, "\uFEFF \x00")
	}
	for len(line) > 0 && (line[len(line)-1] == '\r' || line[len(line)-1] == ' ') {
		line = line[:len(line)-1]
	}
	return line
}

func (c *converter) convertLine(line []byte, b *batch) reason {
	if len(line) == 0 || line[0] == '#' {
		if columns := format.ParseColumns(line); columns != nil {
			c.parser.Columns = columns
		}
		return blank
	}
	r := &c.request
	switch {
	case len(line) > site.MaxLineBytes:
		return tooLong
	case !c.parser.Parse(line, r):
		switch format.Classify(line) {
		case format.Connection:
			return notHTTP
		case format.Message:
			return serverMessage
		}
		return b.reject(line, "it is in no log format that Usher knows")
	case r.Time < site.Dawn:
		return b.reject(line, "its time is before 1990")
	case r.Time > c.latest:
		return b.reject(line, "its time is more than a day ahead")
	}
	return c.judge(r, b)
}

func (b *batch) reject(line []byte, why string) reason {
	const shown = 5
	if len(b.unreadable) < shown {
		b.unreadable = append(b.unreadable, source.BadLine{Number: b.lines, Text: source.Excerpt(string(line)), Why: why})
	}
	return unreadable
}

// judge adds a hit for r, or says why not.
func (c *converter) judge(r *format.Request, b *batch) reason {
	if n := len(b.formats); n == 0 || b.formats[n-1] != r.Format {
		b.formats = appendNew(b.formats, r.Format)
	}
	b.sawAgent = b.sawAgent || len(r.Agent) > 0
	if len(r.Target) == 0 {
		return failed
	}
	if string(r.Method) != "GET" && r.Status != 404 {
		return notGet
	}
	if r.Target[0] != '/' {
		splitURL(r)
	}
	t := c.targets.get(r.Target, func(raw string) verdict { return judgeTarget(raw, c.rules) })
	isMark := t.probe == always || t.probe == ifMissing && r.Status == 404
	if !isMark {
		switch {
		case r.Status < 200 || r.Status >= 400:
			return failed
		case t.skip != kept:
			if t.skip == asset && len(r.Referrer) > 0 {
				c.vote(r, c.referrer(r), t.style, b)
			}
			return t.skip
		case r.Status >= 300 && r.Status != 304:
			return redirect
		case r.Status != 200 && r.Status != 304:
			return notPage
		}
		if skip := judgeResponse(r.Purpose, r.Destination, r.ContentType); skip != kept {
			return skip
		}
	}
	if len(r.Agent) > 0 && c.robots.get(r.Agent, func(string) bool { return robots.Known(r.Agent) }) {
		return robot
	}
	h := hit{time: r.Time, visitor: c.visitor(r), host: c.host(r), noAgent: r.LogsAgent && len(r.Agent) == 0}
	if !isMark {
		h.target = t.target
		if len(r.Referrer) > 0 {
			// Search engines send only their "/", which says nothing about where the visitor was here.
			if h.referrer = c.referrer(r); h.referrer.page != "/" {
				c.vote(r, h.referrer, false, b)
			}
		}
		c.lastPage[xxhash.Sum64(r.Address)] = t.page
	}
	b.hits = append(b.hits, h)
	return kept
}

// splitURL moves the host out of a target that is a whole URL, as load balancers log it.
func splitURL(r *format.Request) {
	scheme, rest, ok := bytes.Cut(r.Target, []byte("://"))
	if !ok || !bytes.EqualFold(scheme, []byte("http")) && !bytes.EqualFold(scheme, []byte("https")) {
		return
	}
	slash := bytes.IndexByte(rest, '/')
	if slash < 0 {
		slash, r.Target = len(rest), r.Target[len(scheme)+1:len(scheme)+2] // a slash
	} else {
		r.Target = rest[slash:]
	}
	if len(r.Host) == 0 {
		r.Host = rest[:slash]
	}
}

func (c *converter) host(r *format.Request) host {
	if len(r.Host) == 0 {
		return host{}
	}
	return c.hosts.get(r.Host, parseHost)
}

func (c *converter) referrer(r *format.Request) *referrer {
	return c.referrers.get(r.Referrer, func(raw string) *referrer {
		name, rest := site.SplitHost(raw)
		if name == "" {
			return &referrer{}
		}
		if !strings.HasPrefix(rest, "/") {
			rest = "/" + rest
		}
		from := &referrer{host: parseHost(name).name}
		if t := judgeTarget(rest, c.rules); t.skip == kept {
			from.page = t.page
		}
		return from
	})
}

// vote gathers evidence that a referrer's host is the site's own. The best is that
// this log has just served the same client the page referred to; a site that
// borrows a picture cannot show that.
func (c *converter) vote(r *format.Request, from *referrer, forStyle bool, b *batch) {
	switch {
	case from.host == "":
	case from.page != "" && c.lastPage[xxhash.Sum64(r.Address)] == from.page:
		b.votes[from.host] += 10
	case forStyle:
		b.votes[from.host]++
	}
}

// visitor names a client by a keyed hash, so that nobody without the site's secret can try addresses against it.
func (c *converter) visitor(r *format.Request) *visitor {
	address := withoutPort(bytes.TrimSpace(r.Address), r.HasPort)
	if len(r.Forwarded) > 0 || bytes.IndexByte(r.Address, ',') >= 0 { // else there is no choice, and a look-up is saved
		address = []byte(firstStranger(r.Address, r.Forwarded, r.HasPort, func(address []byte) hop { return c.hops.get(address, c.proxies.judge) }).address)
	}
	c.key = append(append(append(c.key[:0], address...), '\n'), r.Agent...)
	return c.visitors.get(c.key, func(key string) *visitor {
		client := c.proxies.judge(key[:len(address)])
		c.key = append(append(append(c.key[:0], client.address...), '\n'), r.Agent...)
		c.mac.Reset()
		c.mac.Write(c.key)
		digest := c.mac.Sum(c.key[:0])
		id := hex.AppendEncode(append(digest[len(digest):], site.LogVisitorPrefix...), digest[:10])
		return &visitor{string(id), xxhash.Sum64String(client.address), xxhash.Sum64(r.Agent), client.listed, client.trusted && client.address != ""}
	})
}
