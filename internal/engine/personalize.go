package engine

import (
	"cmp"

	"example.com/usher/internal/features"
	"example.com/usher/internal/model/navigation"
	"example.com/usher/internal/model/segments"
	"example.com/usher/internal/site"
)

// Personalize answers a request: the dispatcher of the second paper.
func (e *Engine) Personalize(r *Request, p *Profile) (Answer, error) {
	address, _, err := e.Rules.Canonical(r.Page)
	if err = cmp.Or(err, r.Check()); err != nil {
		return Answer{}, err
	}
	answer := Answer{Page: address, Model: e.Model.Version}
	if e.Model.Version == 0 {
		answer.Notice = "This site has no model yet, so the answer is based only on counts of the events that it has been sent. Run `usher learn` on an access log, or send events."
	}
	answer.Lists = e.furtherLists(r, p)
	if e.HeldOut(r.Person) {
		answer.HeldOut = true
		for _, link := range r.Links {
			answer.Links = append(answer.Links, Link{Page: link, Level: Normal})
		}
		return answer, nil
	}

	q, err := e.beginSelected(r, p, "")
	if err != nil {
		return Answer{}, err
	}
	defer q.end()
	if q.cluster, err = e.clusterOf(r.Segment); err != nil {
		return Answer{}, err
	}
	if q.category, err = e.categoryNamed(r.Category); err != nil {
		return Answer{}, err
	}
	if q.locate(address); q.page == site.NoPage && answer.Notice == "" {
		answer.Notice = "Usher knows nothing of this page, so the answer is based on the rest of the site."
	}

	q.method = e.Model.Methods.Next
	answer.Next = q.predictions()
	answer.Continues, answer.Links = rounded(q.ranking.Continues), q.rateLinks()
	if r.Shortcuts {
		answer.Shortcuts = q.show(&shortcuts)
	}
	q.method = e.recommender()
	answer.Recommendations = q.show(&recommendations)
	answer.Segment = e.Segment(q.segmentIndex(), r.Access)
	return answer, nil
}

// furtherLists lets no list's mistake spoil the others.
func (e *Engine) furtherLists(r *Request, p *Profile) (lists []Items) {
	for _, asked := range r.Lists {
		asked.Access, asked.Person, asked.Page, asked.Time, asked.Explain, asked.Charge = r.Access, r.Person, r.Page, r.Time, r.Explain, r.Charge
		list, err := e.Recommend(&asked, p)
		if err != nil {
			list.Error = err.Error()
		}
		lists = append(lists, list)
	}
	return lists
}

func (q *query) predictions() []Prediction {
	items := q.run(&next)
	predictions := make([]Prediction, len(items))
	for i, it := range items {
		predictions[i] = Prediction{Page: q.pages.address(it.page), Probability: rounded(it.score)}
		if page := q.engine.pages.Page(it.page); page.Listed {
			predictions[i].Title = page.Title
		}
		if q.request.Explain {
			predictions[i].Why = q.ranking.Explain(q.ranking.Index(it.page), navigation.Next)
		}
	}
	return predictions
}

// Lists are an answer's two lists, by page number.
type Lists struct {
	Next, Recommendations []site.ScoredPage
	Continues             float32
}

// Replay returns the lists that the owner would be served for a query of the past, with each of several methods.
func (e *Engine) Replay(past features.Query, methods []navigation.Method) []Lists {
	q := e.begin(&Request{Access: Owner}, &Profile{})
	defer q.end()
	q.person, q.segment, q.placed = past.Person, segments.None, true
	q.setTrail(append(q.trail, past.Trail[max(0, len(past.Trail)-site.MaxTrailSteps):]...))
	q.page, q.feedback = q.trail[len(q.trail)-1].Page, append(q.feedback, past.Feedback...)
	lists := make([]Lists, len(methods))
	for i, method := range methods {
		if q.method = method; method != navigation.Formula {
			lists[i].Next = q.pagesOf(&next)
		}
		lists[i].Recommendations = q.pagesOf(&recommendations)
		lists[i].Continues = q.ranking.Continues
	}
	return lists
}

func (q *query) pagesOf(l *list) []site.ScoredPage {
	items := q.run(l)
	pages := make([]site.ScoredPage, len(items))
	for i, it := range items {
		pages[i] = site.ScoredPage{Page: it.page, Score: it.score}
	}
	return pages
}

// recommender is the method that ranks pages to read.
func (e *Engine) recommender() navigation.Method {
	if e.Settings.Content.Method == site.Formula {
		return navigation.Formula
	}
	return e.Model.Methods.Recommendations
}
