package bank

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"net/http"
)

// art draws a page's picture: tiles in its category's colours, laid by its address.
func (b *bank) art(w http.ResponseWriter, r *http.Request) {
	page := b.library.Pages["/"+r.PathValue("page")]
	if page == nil {
		http.NotFound(w, r)
		return
	}
	const columns, rows = 6, 2
	shapes := []string{
		"M0 0h2a2 2 0 0 1-2 2z",                      // a quarter circle
		"M0 2a2 2 0 0 1 2-2a2 2 0 0 1-2 2z",          // a leaf
		"M0 0h2a1 1 0 0 1-2 0zM0 1h2a1 1 0 0 1-2 0z", // two bowls
		"M.4 1a.6 .6 0 0 1 1.2 0a.6 .6 0 0 1-1.2 0z", // a coin
	}
	random, colours := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(page.Path))), 0)), page.Category.Colours
	w.Header().Set("Content-Type", "image/svg+xml")
	w.Header().Set("Cache-Control", "max-age=3600")
	fmt.Fprintf(w, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" width="600" height="200">`, 2*columns, 2*rows)
	for tile := range columns * rows {
		order := random.Perm(len(colours))
		fmt.Fprintf(w, `<g transform="translate(%d %d) rotate(%d 1 1)"><path d="M0 0h2v2H0z" fill="%s" shape-rendering="crispEdges"/><path d="%s" fill="%s"/></g>`,
			2*(tile%columns), 2*(tile/columns), 90*random.IntN(4), colours[order[0]], shapes[random.IntN(len(shapes))], colours[order[1]])
	}
	fmt.Fprint(w, "</svg>")
}
