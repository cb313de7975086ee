package simulation

import "example.com/usher/client"

// The campaign whose past is simulated, and the slot that the bank's offers share.
const (
	OfferSlot      = "offer"
	TestedCampaign = "savings"
	TestedGoal     = "apply: Saving"
	TestedPage     = "/saving/easy-access"
)

// appeal is the chance that a stranger follows each variant. That is all the difference that its experiment has to find.
var appeal = map[string]float64{"rate": 0.04, "habit": 0.35}

// seeOffer shows a stranger the tested campaign, and reports whether they followed it.
func (v *visit) seeOffer() bool {
	if v.variant == "" || v.clock.Before(Launch(v.now)) {
		return false
	}
	shown := client.Event{Type: client.Impression, Slot: OfferSlot, Campaign: TestedCampaign, Variant: v.variant}
	if v.record(shown); !v.chance(appeal[v.variant]) {
		return false
	}
	shown.Type = client.Click
	v.record(shown)
	if v.open(TestedPage); v.chance(0.6) {
		v.record(client.Event{Type: client.Goal, Page: TestedPage, Goal: TestedGoal})
	}
	return true
}
