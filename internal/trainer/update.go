package trainer

import (
	"context"
	"slices"

	"example.com/usher/internal/model"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// update adds what is new to a large site's model, without fitting anything. It returns
// session.ErrOutdated where that will not do: on a small site, after an erasure or
// a change of the recipe, and once much has changed or a day has passed since the last full training.
func (t *Trainer) update(ctx context.Context, began site.Time) error {
	last, err := t.lastProgress(ctx)
	if err != nil {
		return err
	}
	events, err := t.store.Events.BeginScan(ctx)
	if err != nil {
		return err
	}
	state := events.State
	if state.Erasures > state.ErasuresInModel || began-last.Fit.Began > fitAfter || session.IsLargeChange(int(state.Position-last.Fit.Position), last.Fit.Events) {
		return session.ErrOutdated
	}
	changes := model.Changes{Keep: t.keeper(last.Fit)}
	if changes.Settings, err = t.store.Settings.Read(ctx); err != nil {
		return err
	}
	u, err := model.BeginUpdate(func() ([]byte, error) {
		_, data, err := t.store.Models.Latest(ctx)
		return data, err
	})
	if err != nil {
		return err
	} else if u.Fitted != last.Fit.Began || u.Recipe != model.Recipe(&changes.Settings) {
		return session.ErrOutdated
	}
	if changes.Pages, err = t.changedPages(ctx, u.Model); err != nil {
		return err
	}
	if err := t.checkUsers(ctx, u.Model); err != nil {
		return err
	}
	if state.Forms != u.Basis.Forms {
		changes.ScanForms = t.formScanner(ctx)
	}
	in, err := t.sessionInput(ctx, events, changes.Pages)
	if err != nil {
		return err
	}
	changes.History = func(ctx context.Context, count func(*session.Person, int)) (*session.History, error) {
		return session.Update(ctx, in, last.Manifest, count)
	}
	if err := u.Apply(ctx, last.Totals, changes); err != nil {
		return err
	}
	r, err := t.put(ctx, u.Model, u.Kept, u.Encode, began, state)
	if err != nil {
		return err
	}
	return t.finish(ctx, r)
}

// changedPages lists those that a model lacks. A new price or stock is no reason to fit it again, but many new texts are.
func (t *Trainer) changedPages(ctx context.Context, m *model.Model) (pages []site.Page, err error) {
	known := m.Live.Catalogue
	_, err = t.store.Catalogue.Since(ctx, m.Basis.Pages, func(p site.Page) error {
		if was := known.Page(known.ID(p.URL)); known.SameText(&p) && slices.Equal(site.ItemIDs(p.ID, p.Attributes), site.ItemIDs(was.ID, was.Attributes)) {
			return nil
		}
		p.Layers = nil
		if pages = append(pages, p); session.IsLargeChange(len(pages), known.Size()) {
			return session.ErrOutdated
		}
		return nil
	})
	return pages, err
}

// checkUsers returns session.ErrOutdated if a model lacks many registrations.
func (t *Trainer) checkUsers(ctx context.Context, m *model.Model) error {
	changed := 0
	_, err := t.store.People.Users(ctx, m.Basis.Users, func(site.User) error {
		if changed++; session.IsLargeChange(changed, m.Users) {
			return session.ErrOutdated
		}
		return nil
	})
	return err
}
