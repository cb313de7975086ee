package cli

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/usher/internal/model"
	"example.com/usher/internal/report"
	"example.com/usher/internal/web/setup"
)

// telling is a number of held-out queries. On fewer, a table of percentages says more than it knows.
const telling = 30

func (a *app) showSummary(p printer, s report.Summary) {
	if t := s.Totals; t.Views > 0 {
		p.heading("Visitors, %s", strings.Join(slices.Compact([]string{day(t.Start), day(t.End)}), " to "))
		p.line("  %s, %s, %s; %s of sessions end at their first page", count(t.People, "person", "people"),
			count(t.Sessions, "session", "sessions"), count(t.Views, "page view", "page views"), percent(t.OnePage))
	}
	if s.Robots > 0 {
		p.line("  Left out for behaving like robots: %s, with %s", count(s.Robots, "client", "clients"), count(s.RobotViews, "view", "views"))
	}
	if len(s.TopPages) > 0 {
		p.heading("Top pages")
		rows := [][]string{{"views", "people", "page"}}
		for _, top := range s.TopPages {
			rows = append(rows, []string{number(top.Views), number(top.People), short(top.Page)})
		}
		p.table("rrl", rows...)
	}
	if s.Totals.Views+s.Users+len(s.Segments) > 0 {
		showAudience(p, s)
	}
	if s.Accuracy.Clicks >= telling {
		showAccuracy(p, s.Accuracy)
	}
	showOrders(p, s.Orders)
	if s.Catalogue > 0 {
		var names []string
		for _, category := range s.Categories[:min(len(s.Categories), 12)] {
			names = append(names, category.Name)
		}
		p.heading("Content: %s in %s", count(s.Catalogue, "page", "pages"), count(len(s.Categories), "category", "categories"))
		p.paragraph(strings.Join(names, "; "))
	}
	if s.FormEntries > 0 {
		p.heading("Forms: %s to prefill from", count(s.FormEntries, "entry", "entries"))
	}
	if len(s.Missing) > 0 {
		p.heading("What needs attention")
		for _, missing := range s.Missing {
			p.paragraph(missing)
		}
	}
	p.heading("Next")
	var next [][]string
	if len(s.TopPages) > 0 {
		next = append(next, []string{a.command("suggest " + setup.ShellWord(s.TopPages[0].Page)), "shows an answer, with its reasons"})
	}
	if s.Orders.Any() {
		next = append(next, []string{a.command("recommend popular"), "shows the best sellers; other lists are for_you, together and similar"})
	}
	p.table("ll", append(next, []string{a.command("serve"), "serves the dashboard, the API and the script for your pages"})...)
}

func showAudience(p printer, s report.Summary) {
	if s.Users > 0 {
		p.heading("Segments, with %s", count(s.Users, "registered user", "registered users"))
	} else {
		p.heading("Segments")
	}
	var rows [][]string
	for _, segment := range s.Segments {
		rows = append(rows, []string{percent(segment.Share), segment.ID, segment.Name})
	}
	if len(rows) > 0 {
		for _, group := range s.Unplaced {
			rows = append(rows, []string{percent(group.Share), "none", group.Why})
		}
		p.table("rll", rows...)
	}
	p.paragraph(s.Verdict)
}

func showAccuracy(p printer, accuracy model.Accuracy) {
	if accuracy.Clicks == 0 {
		return
	}
	p.heading("Accuracy on the latest %s, held out from training", count(accuracy.Clicks, "click", "clicks"))
	rows := [][]string{{"", "next page first", "in the first 3", "MRR@10", "recommendations, nDCG@10"}}
	for _, s := range accuracy.Rows {
		rows = append(rows, []string{
			s.Name, percent(s.Hit1), percent(s.Hit3),
			fmt.Sprintf("%.3f ± %.3f", s.MRR, s.MRRMargin), fmt.Sprintf("%.3f ± %.3f", s.NDCG, s.NDCGMargin),
		})
	}
	p.table("l", rows...)
	p.paragraph("MRR@10 and nDCG@10 are 1 if the pages that people really viewed top the list, and 0 if none is in its first ten.")
	p.paragraph("Method for next pages: " + accuracy.Method + "; " + accuracy.Why + ".")
	p.paragraph("Method for recommendations: " + accuracy.RecommendationsMethod + "; " + accuracy.RecommendationsWhy + ".")
}

func showOrders(p printer, o model.Orders) {
	if o.Orders > 0 {
		p.heading("Orders")
		p.line("  %s by %s, of %s, worth %s after returns", count(o.Orders, "order", "orders"),
			count(o.Customers, "customer", "customers"), count(o.Products, "product", "products"), number(int(math.Round(o.Money))))
	}
	if o.Other > 0 {
		p.heading("Carts, likes, dislikes and ratings: %s", number(o.Other))
	}
	if o.ForYou.Baskets < telling {
		return
	}
	p.heading("Accuracy on the latest %s, held out from training", count(o.ForYou.Baskets, "basket", "baskets"))
	rows := [][]string{{"", "nDCG@10", "best sellers", "coverage", "top share", "method"}}
	row := func(list string, a model.ListAccuracy) {
		if a.Baskets >= telling {
			rows = append(rows, []string{
				list, fmt.Sprintf("%.3f ± %.3f", a.NDCG, a.Margin), fmt.Sprintf("%.3f", a.BestSellers), percent(a.Coverage), percent(a.TopShare), a.Method.String(),
			})
		}
	}
	row("for_you", o.ForYou)
	row("together", o.Together)
	p.table("lrrrrl", rows...)
	p.paragraph("nDCG@10 is 1 if the products that were bought top the list, and 0 if none is in its first ten. " +
		"Best sellers is the same score for a list of those. Coverage is the share of products that were ever listed, " +
		"and top share is the share of lists that held the most listed product.")
}
