package proxy

import (
	"context"
	"log/slog"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"time"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/site"
)

// patience is how long a page waits for Usher's answer.
const patience = 50 * time.Millisecond

// modify puts the rewriter in the way of a page, and leaves other bodies alone.
func (p *proxy) modify(response *http.Response) error {
	request, h := response.Request, response.Header
	asked := request.Context().Value(visitorURL{}).(*url.URL)
	p.relocate(h, asked)

	// A revalidated copy stays marked as differing from the origin's bytes.
	if response.StatusCode == http.StatusNotModified && strings.Contains(request.Header.Get("If-None-Match"), "W/"+h.Get("ETag")) {
		weakenETag(h)
	}
	if !isPage(response) {
		return nil
	}
	if request.Method != http.MethodHead {
		answer, ok := askInTime(request.Context(), p.Log, p.Ask, asked.RequestURI())
		if !ok {
			return nil
		}
		response.Body = p.stream(response.Body, h.Get("Content-Encoding") != "", p.newRewriter(asked, answer, h))
	}
	response.ContentLength = -1
	for _, name := range [...]string{"Content-Length", "Accept-Ranges", "Content-MD5", "Digest", "Content-Digest", "Repr-Digest"} {
		h.Del(name)
	}
	weakenETag(h)
	return nil
}

// relocate keeps a redirect to the origin's own address on the proxy.
func (p *proxy) relocate(h http.Header, asked *url.URL) {
	rest, ok := strings.CutPrefix(h.Get("Location"), p.Origin.Scheme+"://"+p.Origin.Host)
	switch {
	case !ok || asked.Host == p.Origin.Host:
	case strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, `/\`):
		h.Set("Location", "/."+rest) // or it would name a host
	case strings.HasPrefix(rest, "/"):
		h.Set("Location", rest)
	case rest == "" || rest[0] == '?' || rest[0] == '#':
		h.Set("Location", "/"+rest)
	}
}

func isPage(response *http.Response) bool {
	h := response.Header
	mediaType, _, _ := mime.ParseMediaType(h.Get("Content-Type"))
	encoding := strings.Join(h.Values("Content-Encoding"), ",")
	return response.StatusCode == http.StatusOK && mediaType == "text/html" && response.ContentLength != 0 &&
		(encoding == "" || strings.EqualFold(encoding, "gzip")) &&
		!mentions(h, "Content-Disposition", "attachment") &&
		!mentions(h, "Cache-Control", "no-transform") && !mentions(response.Request.Header, "Cache-Control", "no-transform")
}

func mentions(h http.Header, name, word string) bool {
	return strings.Contains(strings.ToLower(strings.Join(h.Values(name), ",")), word)
}

// weakenETag says that the page means what the origin's does, in other bytes.
// The origin still matches it in If-None-Match, and no longer in If-Range.
func weakenETag(h http.Header) {
	if etag := h.Get("ETag"); etag != "" && !strings.HasPrefix(etag, "W/") {
		h.Set("ETag", "W/"+etag)
	}
}

// listsOf asks for a page's lists, up to the limit. After one that is late or fails, the tag is left to fill the rest.
func (p *proxy) listsOf(page string) func(Slot) []engine.Recommendation {
	left := site.MaxRequestLists
	return func(slot Slot) []engine.Recommendation {
		if left--; left < 0 || p.List == nil {
			return nil
		}
		slot.Page = page
		items, ok := askInTime(context.Background(), p.Log, p.List, slot)
		if !ok {
			left = 0
		}
		return items
	}
}

// askInTime gives up on an answer that fails or is late, whether or not ask
// heeds its context.
func askInTime[Q, A any](ctx context.Context, log *slog.Logger, ask func(context.Context, Q) (A, error), question Q) (none A, ok bool) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	answers := make(chan A, 1)
	go func() {
		defer close(answers)
		defer func() {
			if cause := recover(); cause != nil {
				log.Error("answering for the proxy panicked", "cause", cause)
			}
		}()
		if answer, err := ask(ctx, question); err == nil {
			answers <- answer
		}
	}()
	select {
	case answer, ok := <-answers:
		return answer, ok
	case <-ctx.Done():
		return none, false
	}
}
