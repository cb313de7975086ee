package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/render"
	"example.com/usher/internal/service"
)

func (a *app) recommendCommand() *cobra.Command {
	request, channel := engine.Request{Explain: true}, ""
	c := &cobra.Command{
		Use:   "recommend LIST [PAGE...]",
		Short: "Show a list, such as similar pages or what is bought together",
		Long:  "Show one of the lists " + strings.Join(engine.ListNames(), ", ") + ", or one from the settings.",
		Example: `  usher recommend together /product/1 --filter 'price < 50'
  usher recommend for_you --user u7`,
		Args: cobra.MinimumNArgs(1),
		RunE: a.withModel(func(ctx context.Context, s *service.Site, args []string) error {
			rendered, err := render.ParseChannel(channel)
			if err != nil {
				return err
			}
			request.List, request.Pages = args[0], args[1:]
			list, err := s.AsOwner().Recommend(ctx, request)
			if err != nil {
				return err
			}
			if rendered != render.JSON {
				return s.Renderer().List(a.out.data(), request.List, list.Items, rendered, true)
			}
			a.json = a.json || channel != ""
			return output(a, list, showList)
		}),
	}
	addListFlags(c, &request)
	flags := c.Flags()
	flags.StringVar(&request.Person.Visitor, "visitor", "", "answer for the visitor with this `id`")
	flags.StringVar(&request.Person.User, "user", "", "answer for the user with this `id`")
	flags.StringSliceVar(&request.Candidates, "candidates", nil, "rank only these `pages`")
	flags.IntVar(&request.Offset, "offset", 0, "the `number` of entries to skip")
	flags.StringVar(&channel, "channel", "", "render the list for a `channel`: html, text, voicexml or wml")
	return a.reports(c)
}

func (a *app) exportRecommendationsCommand() *cobra.Command {
	var request engine.Request
	c := &cobra.Command{
		Use:   "recommendations --list LIST",
		Short: "A list for every page or every user, as CSV, or with --json as JSON lines",
		Args:  cobra.NoArgs,
		RunE: a.withModel(func(ctx context.Context, s *service.Site, _ []string) error {
			return s.Export.Recommendations(ctx, a.out.data(), request, a.json)
		}),
	}
	addListFlags(c, &request)
	c.Flags().StringVar(&request.List, "list", "", "the list's `name`")
	c.MarkFlagRequired("list")
	return a.reports(c)
}

func addListFlags(c *cobra.Command, r *engine.Request) {
	c.Flags().StringVar(&r.Filter, "filter", "", "a `condition` on pages, as in 'price < 50'")
	c.Flags().StringSliceVar(&r.Exclude, "exclude", nil, "`pages` to leave out")
	c.Flags().IntVar(&r.Limit, "limit", 0, "the list's `length` (default 10)")
}

func showList(p printer, list engine.Items) {
	switch {
	case list.HeldOut:
		p.line("This person is in the hold-out, and gets the plain site.")
	case len(list.Items) == 0:
		p.line("The list is empty.")
	}
	if list.Notice != "" {
		p.line("%s", list.Notice)
	}
	showRecommendations(p, list.Items)
}

func showRecommendations(p printer, items []engine.Recommendation) {
	for _, r := range items {
		p.line("  %6s  %s", fmt.Sprintf("%.3f", r.Score), strings.TrimSpace(r.Page+"  "+r.Title+"  "+render.Price(r.Attributes)))
		showReasons(p, append([]string{r.Reason}, r.Why...))
	}
}

func showReasons(p printer, reasons []string) {
	if reasons = slices.Compact(reasons); len(reasons) > 0 {
		p.line("          %s", strings.Join(reasons[:min(len(reasons), 2)], "; "))
	}
}
