package engine

import "example.com/usher/internal/site"

// Forget makes the addresses of an erased person unknown to the model, so that
// they are answered as ones that do not exist. Pages that the owner imported, or
// that many people viewed, are nobody's own, and stay.
func (e *Engine) Forget(erased func(address string) bool) {
	live := e.Model.Live
	var theirs []string
	live.RLock()
	for i, address := range live.Pages.Addresses() {
		if page := site.PageID(i); !live.Shared(page) && erased(address) {
			if _, imported := e.Content.Card(page); !imported {
				theirs = append(theirs, address)
			}
		}
	}
	live.RUnlock()

	live.Lock()
	defer live.Unlock()
	for _, address := range theirs {
		live.Pages.Forget(address)
	}
}
