package dashboard

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/experiment"
	"example.com/usher/internal/site"
)

type campaignsPage struct {
	*call
	Rows    []campaignRow
	Page    string
	Slots   []string
	Preview *engine.Answer
}

type campaignRow struct {
	site.Campaign
	Name, State string
	Result      *experiment.Result
}

func showCampaigns(c *call) error {
	results, err := c.Site.Experiments.Glance(c.ctx)
	if err != nil {
		return err
	}
	v, now := campaignsPage{call: c, Page: cmp.Or(c.Asked("page"), "/"), Slots: c.Site.Current().Campaigns.Slots()}, site.Now()
	for name, campaign := range c.Engine.Settings.Campaigns {
		row := campaignRow{Campaign: campaign, Name: name, State: "running"}
		if campaign.Over(now) {
			row.State = "ended"
		} else if now < campaign.Start.Time() {
			row.State = "starts " + date(campaign.Start.Time())
		}
		if i := slices.IndexFunc(results, func(r experiment.Result) bool { return r.Kind == site.OfCampaign && r.Name == name }); i >= 0 {
			row.Result = &results[i]
		}
		v.Rows = append(v.Rows, row)
	}
	slices.SortFunc(v.Rows, func(a, b campaignRow) int {
		return cmp.Or(cmp.Compare(a.Slot, b.Slot), cmp.Compare(b.Priority, a.Priority), cmp.Compare(a.Name, b.Name))
	})
	if err := v.preview(); errors.Is(err, site.ErrInvalid) || errors.Is(err, site.ErrNotFound) {
		c.fail(err)
	} else if err != nil {
		return err
	}
	return c.render("campaigns", v)
}

// preview fills every slot and recommends, for a person or for someone of whom nothing is known but their audience.
func (v *campaignsPage) preview() (err error) {
	r := engine.Request{Page: v.Page, Audience: v.Asked("audience"), Limit: previewLength}
	if r.Person, err = v.previewedPerson(); err != nil {
		return err
	}
	preview, err := v.Site.AsOwner().Personalize(v.ctx, r)
	if err != nil {
		return err
	}
	preview.Slots = map[string]engine.Content{}
	for r.Slots = range slices.Chunk(v.Slots, site.MaxRequestLists) {
		answer, err := v.Site.AsOwner().Personalize(v.ctx, r)
		if err != nil {
			return err
		}
		maps.Copy(preview.Slots, answer.Slots)
	}
	v.Preview = &preview
	return nil
}

// A campaignForm is a campaign as the owner types it.
type campaignForm struct {
	site.Campaign
	Name string
	New  bool
	Rows []variantRow
}

type variantRow struct {
	site.Variant
	Name string
	Own  bool // it leaves the slot its own content
}

type campaignPage struct {
	*call
	Form         campaignForm
	Lists, Slots []string
}

func showCampaign(c *call) error {
	settings, name := c.Engine.Settings, c.Asked("name")
	stored, exists := settings.Campaigns[name]
	v := campaignPage{c, campaignForm{Campaign: stored, Name: name, New: !exists}, slices.AppendSeq(engine.ListNames(), maps.Keys(settings.Lists)), c.Site.Current().Campaigns.Slots()}
	for _, name := range slices.Sorted(maps.Keys(stored.Variants)) {
		v.Form.Rows = append(v.Form.Rows, variantRow{stored.Variants[name], name, stored.Variants[name] == site.Variant{}})
	}
	if c.r.Method == http.MethodPost {
		v.Form, _ = c.postedCampaign()
	}
	slices.Sort(v.Lists)
	v.Form.addSpareRows()
	return c.render("campaign", v)
}

// addSpareRows gives even a new campaign room for a few variants, since adding one later begins another experiment.
func (f *campaignForm) addSpareRows() {
	const leastRows = 4
	wanted := min(max(len(f.Rows)+spareRows, leastRows), site.MaxVariants)
	for letter := 'a'; len(f.Rows) < wanted; letter++ {
		if !slices.ContainsFunc(f.Rows, func(row variantRow) bool { return row.Name == string(letter) }) {
			f.Rows = append(f.Rows, variantRow{Name: string(letter)})
		}
	}
}

// postedCampaign leaves out the variants that were left empty.
func (c *call) postedCampaign() (f campaignForm, err error) {
	number := func(field, text string) int {
		n, wrong := strconv.Atoi(cmp.Or(text, "0"))
		if wrong != nil {
			err = site.Errorf(site.ErrInvalid, "the %s must be a whole number", field)
		}
		return n
	}
	f = campaignForm{Name: c.Posted("name"), New: c.Posted("new") != "", Campaign: site.Campaign{
		Slot: c.Posted("slot"), Audience: c.Posted("audience"), Goal: c.Posted("goal"), Split: c.Posted("split"),
		Start: site.Moment(c.Posted("start")), End: site.Moment(c.Posted("end")),
		Priority: number("priority", c.Posted("priority")), Cap: number("cap", c.Posted("cap")), CapDays: number("cap's days", c.Posted("cap_days")),
	}}
	for _, field := range c.rows("variant") {
		row := variantRow{Name: field("variant"), Own: field("list") == ownContent}
		if !row.Own {
			text := strings.ReplaceAll(field("text"), "\r\n", "\n")
			row.Variant = site.Variant{Title: field("title"), Text: text, Image: field("image"), Link: field("link"), List: field("list")}
		}
		if row.List != "" {
			row.Limit = number("list's length", field("limit"))
		}
		// A form changes the spaces and line ends of a text, which must not begin a new experiment.
		if stored := c.Engine.Settings.Campaigns[f.Name].Variants[row.Name]; withPlainSpaces(stored) == withPlainSpaces(row.Variant) {
			row.Variant = stored
		}
		if row.Variant == (site.Variant{}) && !row.Own {
			continue
		}
		err = cmp.Or(err, refuseTaken(f.Variants, "a variant", row.Name))
		f.Rows = append(f.Rows, row)
		put(&f.Variants, row.Name, row.Variant)
	}
	return f, err
}

func withPlainSpaces(v site.Variant) site.Variant {
	v.Title, v.Text = strings.Join(strings.Fields(v.Title), " "), strings.Join(strings.Fields(v.Text), " ")
	return v
}

// ownContent stands among the lists to choose from, under a name that no list can have.
const ownContent = "(own)"

func saveCampaign(c *call) (string, error) {
	f, err := c.postedCampaign()
	if f.New {
		err = cmp.Or(err, refuseTaken(c.Engine.Settings.Campaigns, "a campaign", f.Name))
	}
	if err == nil && len(f.Variants) == 0 {
		err = site.Errorf(site.ErrInvalid, "a campaign needs a variant with a title, a text, an image or a list")
	}
	if err != nil {
		return "", err
	}
	return "campaigns?done=saved", c.set(func(s *site.Settings) { put(&s.Campaigns, f.Name, f.Campaign) })
}

func endCampaign(c *call) (string, error) {
	return "campaigns?done=saved", c.set(func(s *site.Settings) {
		if campaign, ok := s.Campaigns[c.Posted("name")]; ok {
			campaign.End = site.Moment((site.Now() / site.Second * site.Second).String())
			if campaign.Start.Time() >= campaign.Ends() {
				campaign.Start = ""
			}
			s.Campaigns[c.Posted("name")] = campaign
		}
	})
}

func deleteCampaign(c *call) (string, error) {
	return "campaigns?done=removed", c.set(func(s *site.Settings) { delete(s.Campaigns, c.Posted("name")) })
}
