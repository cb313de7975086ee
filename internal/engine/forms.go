package engine

import (
	"example.com/usher/internal/model/forms"
	"example.com/usher/internal/secret"
	"example.com/usher/internal/site"
)

// A Prefill is what to fill a form in with.
type Prefill = forms.Prefill

// Prefill proposes values for a form from one user's earlier entries of it.
func (e *Engine) Prefill(user string, history forms.History, draft forms.Draft, now site.Time) (p Prefill) {
	if !e.HeldOut(site.Person{User: user}) {
		p = e.Model.Forms.Fill(history, draft, now, e.Settings.Forms)
	}
	p.Secret = secret.Fields(draft.Fields)
	return p
}
