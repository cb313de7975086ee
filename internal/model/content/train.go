package content

import (
	"context"

	"example.com/usher/internal/catalogue"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// Input is what a model is trained from.
type Input struct {
	Catalogue *catalogue.Catalogue // made from Pages and History
	Pages     []site.Page          // every stored page, by URL, after FillLanguages; Train clears their texts and links
	Reading   Reading              // what its For returned, or empty
	History   *session.History
	Users     []site.User
	Settings  site.ContentSettings
	Former    []Category // the last model's, if any: derived categories tend to keep these names
}

// A trainer holds what Train needs and a model does not keep.
type trainer struct {
	*Texts
	*Categories
	formula *Formula
	Input
	reader  *reader
	sources map[site.PageID]*site.Page
}

// Train builds a model. It works without pages, without traffic and without users.
//
// It clears the Text, Summary, Links and MenuLinks of each of in.Pages as soon as
// it has read them, so that the model grows into the memory that they held.
func Train(ctx context.Context, in Input) (*Model, error) {
	m := newModel(in.Catalogue)
	t := &trainer{m.Texts, m.Categories, m.Formula, in, newReader(&m.Texts.vocabulary), map[site.PageID]*site.Page{}}
	if err := t.readPages(ctx); err != nil {
		return nil, err
	}
	for _, step := range []func(){t.readAddresses, t.findVersions, t.categorize, t.buildIndex, t.clusterTastes, t.tune} {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		step()
	}
	t.vocabulary.known, t.vocabulary.added = t.vocabulary.added, nil
	return m, nil
}

func (t *trainer) readPages(ctx context.Context) error {
	r, read := t.Reading, t.Reading.documents != nil
	t.languages, t.digest, t.documents = FillLanguages(t.Pages, nil), r.digest, r.documents
	for i := range t.Pages {
		if err := ctx.Err(); err != nil {
			return err
		}
		source := &t.Pages[i]
		id := t.catalogue.ID(source.URL)
		if t.sources[id] = source; !read {
			t.documents = site.Pad(t.documents, int(id)+1)
			t.documents[id] = t.reader.read(source, t.languages[0])
			t.documents[id].ID = id
		}
		source.Text, source.Summary, source.Links, source.MenuLinks = "", "", nil, nil
	}
	if read {
		t.vocabulary.added, t.vocabulary.weighting, t.spellings, t.neighbours = r.terms, r.weighting, r.spellings, r.neighbours
		return nil
	}
	t.spellings = t.reader.spellings()
	pagesWithTerm := make([]int32, t.vocabulary.size())
	for _, p := range t.documents {
		if p != nil && p.Listed {
			for _, e := range p.Terms {
				pagesWithTerm[e.ID]++
			}
		}
	}
	t.vocabulary.weighting = newWeighting(pagesWithTerm, t.catalogue.Size())
	for _, p := range t.documents {
		if p != nil {
			t.vocabulary.weigh(p)
		}
	}
	return nil
}
