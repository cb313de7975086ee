package dashboard

import (
	"errors"
	"strconv"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/site"
)

// shownPages is how many of the catalogue's pages are listed at a time.
const shownPages = 25

type cataloguePage struct {
	*call
	Attributes []engine.AttributeUse
	Pages      []engine.ListedPage
	Passing    int // pages, of which those from Offset up to End are listed
	Offset     int
}

func (v cataloguePage) First() int   { return v.Offset + 1 }
func (v cataloguePage) End() int     { return v.Offset + len(v.Pages) }
func (v cataloguePage) Earlier() int { return max(0, v.Offset-shownPages) }

func showCatalogue(c *call) (err error) {
	offset, _ := strconv.Atoi(c.Asked("offset"))
	v := cataloguePage{call: c, Attributes: c.Engine.AttributeUses(), Offset: max(offset, 0)}
	if v.Pages, v.Passing, err = c.Engine.Browse(c.Asked("filter"), v.Offset, shownPages); errors.Is(err, site.ErrInvalid) {
		c.fail(err)
	} else if err != nil {
		return err
	}
	return c.render("catalogue", v)
}
