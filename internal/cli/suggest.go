package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/render"
	"example.com/usher/internal/service"
)

func (a *app) suggestCommand() *cobra.Command {
	request, channel := engine.Request{Explain: true}, ""
	c := &cobra.Command{
		Use:   "suggest PAGE",
		Short: "Show what Usher would offer on a page, and why",
		Args:  cobra.ExactArgs(1),
		RunE: a.withSite(func(ctx context.Context, s *service.Site, args []string) error {
			rendered, err := render.ParseChannel(channel)
			if err != nil {
				return err
			}
			if err := a.load(ctx, s); err != nil {
				return err
			}
			request.Page = args[0]
			answer, err := s.AsOwner().Personalize(ctx, request)
			if err != nil {
				return err
			}
			if rendered != render.JSON {
				return s.Renderer().Answer(a.out.data(), answer, rendered, true)
			}
			if m := s.Engine().Model; m.Version > 0 && m.Steps == 0 {
				a.messages.line("The model was trained without page views, so these chances are only guesses. Lists that go by orders come from `usher recommend`.")
			}
			a.json = a.json || channel != ""
			return output(a, answer, showAnswer)
		}),
	}
	flags := c.Flags()
	flags.StringVar(&request.Person.Visitor, "visitor", "", "answer for the visitor with this `id`")
	flags.StringVar(&request.Person.User, "user", "", "answer for the user with this `id`")
	flags.StringVar(&request.Segment, "segment", "", "answer for a new member of the segment with this `id`")
	flags.StringSliceVar(&request.History, "history", nil, "the `pages` viewed before this one, oldest first")
	flags.StringVar(&request.Category, "category", "", "recommend only from the category with this `name`")
	flags.StringVar(&request.Filter, "filter", "", "recommend only pages that pass this `condition`")
	flags.IntVar(&request.Limit, "limit", 10, "the `length` of each list")
	flags.StringVar(&channel, "channel", "", "render the answer for a `channel`: html, text, voicexml or wml")
	return a.reports(c)
}

func showAnswer(p printer, answer engine.Answer) {
	p.line("On %s, the estimated chance that a visitor views another page is %s", answer.Page, percent(answer.Continues))
	if answer.Segment != nil {
		p.line("Segment: %s (%s)", answer.Segment.Name, answer.Segment.ID)
	}
	if answer.HeldOut {
		p.line("This person is in the hold-out, and gets the plain site.")
	}
	if answer.Notice != "" {
		p.line("%s", answer.Notice)
	}
	p.heading("Next")
	for _, next := range answer.Next {
		p.line("  %6s  %s", percent(next.Probability), strings.TrimSpace(next.Page+"  "+next.Title))
		showReasons(p, next.Why)
	}
	p.heading("Recommended")
	showRecommendations(p, answer.Recommendations)
	if len(answer.Next)+len(answer.Recommendations) == 0 && !answer.HeldOut {
		p.heading("Nothing to offer. Usher suggests a page only once you import it with --pages, or once 3 people have viewed it (5 in a log).")
	}
}
