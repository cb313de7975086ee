package dashboard

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	json "github.com/go-json-experiment/json/v1"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/render"
	"example.com/usher/internal/report"
	"example.com/usher/internal/site"
)

const (
	mailChannel   = "mail"
	previewLength = 6
)

type previewPage struct {
	*call
	Page, Channel string
	Known         bool // the page
	Segments      []report.SegmentCard
	Answer        *engine.Answer
	Lists         []shownList
	Source        string // the answer on the channel, or
	Document      string // as a page to frame
}

// Channels lists the values and names of those to choose from.
func (previewPage) Channels() [][2]string {
	return [][2]string{
		{string(render.HTML), "HTML"}, {string(render.JSON), "JSON"}, {string(render.Text), "Text"},
		{mailChannel, "Mail"}, {string(render.VoiceXML), "VoiceXML"}, {string(render.WML), "WML"},
	}
}

// Level is how much a link to a page that is so likely would stand out.
func (v previewPage) Level(probability float64) engine.Level {
	return engine.LevelOf(probability, v.Engine.Settings.Navigation)
}

func showPreview(c *call) error {
	v := previewPage{call: c, Page: cmp.Or(c.Posted("next"), c.askedPage(), c.firstListed(), "/"), Channel: cmp.Or(c.Asked("channel"), c.Posted("shown"), string(render.HTML)), Segments: report.Of(c.Engine).SegmentCards()}
	_, v.Known = report.Of(c.Engine).Find(v.Page)
	if err := v.ask(); errors.Is(err, site.ErrInvalid) || errors.Is(err, site.ErrNotFound) {
		c.fail(err)
	} else if err != nil {
		return err
	}
	if v.Document != "" {
		// The frame inherits the policy, and a rendered page has its style inside it.
		c.w.Header().Set("Content-Security-Policy", securityPolicy+" 'unsafe-inline'")
	}
	return c.render("preview", v)
}

// firstListed is a page to begin with on a site that has no views.
func (c *call) firstListed() string {
	if pages, _, _ := c.Engine.Browse("", 0, 1); len(pages) > 0 {
		return pages[0].Address
	}
	return ""
}

// A shownList is a list with what it holds.
type shownList struct {
	Name, Holds string
	Items       []engine.Recommendation
}

// askAsShop adds the lists that go by orders and ratings.
func (v *previewPage) askAsShop(r engine.Request) error {
	if !v.Engine.Model.Orders.Any() {
		return nil
	}
	for _, r.List = range []string{"similar", "together", "for_you"} {
		list, err := v.Site.AsOwner().Recommend(v.ctx, r)
		if err != nil {
			return err
		}
		v.Lists = append(v.Lists, shownList{r.List, listContents[r.List], list.Items})
	}
	return nil
}

// previewedPerson is the one whom the form names, or nobody.
func (c *call) previewedPerson() (p site.Person, err error) {
	if c.person().Nobody() {
		return p, nil
	}
	switch found, err := c.findPeople(); {
	case err != nil:
		return p, err
	case len(found) == 0:
		return p, site.Errorf(site.ErrNotFound, "nothing is held on a user or a visitor with the id or mail address %q", c.Posted("id"))
	case len(found) > 1:
		return p, site.Errorf(site.ErrInvalid, "several users have that mail address; People lists their ids")
	default:
		return found[0].Person, nil
	}
}

func (v *previewPage) ask() (err error) {
	r := engine.Request{Page: v.Page, Limit: previewLength, Explain: true}
	if r.Person, err = v.previewedPerson(); err != nil {
		return err
	}
	if r.Person.Nobody() {
		r.Segment = v.Asked("segment")
	}
	answer, err := v.Site.AsOwner().Personalize(v.ctx, r)
	if err != nil {
		return err
	}
	// A person is offered their own private pages, which only their look-up shows.
	answer.Next = slices.DeleteFunc(answer.Next, func(p engine.Prediction) bool {
		_, public := report.Of(v.Engine).Find(p.Page)
		return !public
	})
	v.Answer = &answer
	return cmp.Or(v.write(answer), v.askAsShop(r))
}

func (v *previewPage) write(answer engine.Answer) error {
	if v.Channel == mailChannel {
		mail, err := v.Site.Renderer().Digest(render.Digest{Items: answer.Recommendations})
		v.Document = mail.HTML
		return err
	}
	var out, indented bytes.Buffer
	channel := render.Channel(v.Channel)
	err := v.Site.Renderer().Answer(&out, answer, channel, true)
	switch {
	case channel == render.HTML:
		v.Document = out.String()
	case channel == render.JSON && json.Indent(&indented, out.Bytes(), "", "  ") == nil:
		v.Source = indented.String()
	default:
		v.Source = out.String()
	}
	return err
}
