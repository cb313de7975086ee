package trainer

import (
	"example.com/usher/internal/model"
	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
)

// RecordNote is the note that describes the stored model.
const RecordNote = "last training"

// A record is stored beside a model, and has what it takes to tell when the next is due.
type record struct {
	Version int64
	Format  string
	// The Basis has the pages and users that the training saw, even if it left them to the replicas.
	model.Facts

	Pages, FormEntries int
}

func recordOf(m *model.Model, seen store.State) record {
	r := record{Format: model.Format(), Facts: m.Facts, Pages: m.Live.CatalogueSize(), FormEntries: m.Forms.Entries}
	r.Basis.Pages, r.Basis.Users = seen.Pages, seen.Users
	return r
}

// erasureDue reports whether the model still holds someone who is erased, and has
// had its rest. Erasures that come meanwhile share the next training.
func (r *record) erasureDue(state store.State, now site.Time) bool {
	return r.Version > 0 && state.Erasures > r.Basis.Erasures && now-r.Trained-r.Took >= min(erasureRest, restFactor*r.Took)
}

// outgrown reports whether the model is missing, or the store has changed enough since it was trained.
func (r *record) outgrown(at Situation, now site.Time) bool {
	state := at.State
	removed := state.Model == 0 && state.LastModel >= r.Version
	if r.Version == 0 || removed || at.Loaded != nil && at.Loaded.AwaitsModel() {
		return state.HasData()
	}
	if state.Imports > r.Basis.Imports || at.Recipe != r.Recipe || r.IsUpdate() && now-r.Fitted > fitAfter {
		return true
	}
	age := now - r.Trained - r.Took
	if age < max(leastRest, restFactor*r.Took) {
		return false
	}
	enough := func(added, before int64) bool {
		return added > 0 && (age > staleAfter || float64(added) >= max(leastGrowth, growth*float64(before)))
	}
	// Each revision is at least one change. Only a loaded model tells how many there are.
	pages, users := state.Pages-r.Basis.Pages, state.Users-r.Basis.Users
	if pages+users > 0 && at.Loaded != nil && at.Loaded.Engine.Model.Version == r.Version {
		pages, users = int64(at.Loaded.NewPages), int64(at.Loaded.NewUsers)
	}
	return enough(int64(state.Position-r.Basis.Position), int64(r.Basis.Position)) ||
		enough(pages, int64(r.Pages)) || enough(users, int64(r.Users)) ||
		enough(state.Forms-r.Basis.Forms, int64(r.FormEntries))
}
