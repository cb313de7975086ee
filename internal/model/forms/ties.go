package forms

import "slices"

// identifies reports whether the value of field c may depend on that of field by, as
// an account does on the payee. In doubt it does.
func identifies(by, c *column) bool {
	switch {
	case by.field == c.field || by.role == remark:
		return false
	case by.role == quantity: // as a quantity does a total
		return c.role == quantity && oneToOne(by, c)
	case by.own:
		return c.own
	case by.role == freeText && c.role != freeText:
		// A field that is known to name the party leaves nothing for another text to explain.
		return !c.explained
	}
	return true
}

// dependsOn reports whether a value must not stay beside a value of t's field that it
// was never submitted with. It need not if it has gone with several of them. That is
// not enough where an account could meet the wrong name, since one payee may have
// been spelled in several ways, or have had several accounts.
func dependsOn(c *column, id valueID, t typedValue) bool {
	switch {
	case !identifies(t.column, c):
		return false
	case t.preset && t.role == freeText && t.id == unseen:
		return c.strict && !c.own // such as a radio button that this user has always changed
	case t.role == identifier && !t.preset, t.role != identifier && c.strict && !c.own:
		return true
	}
	return !goesWithSeveral(c, id, t.column)
}

// minCompanions is with how many different values of another field a value must have
// been submitted to count as the user's own rather than as belonging to one of them.
const minCompanions = 3

func goesWithSeveral(c *column, id valueID, other *column) bool {
	companions := make([]valueID, 0, minCompanions)
	for row, held := range c.cells {
		if with := other.cells[row]; held == id && with != empty && !slices.Contains(companions, with) {
			if companions = append(companions, with); len(companions) == minCompanions {
				return true
			}
		}
	}
	return false
}

// ties returns the values in the form that a value must have been submitted with, and
// whether it has been. If some submission agrees with all that is typed, they include
// all of that. Otherwise they are those that it depends on: a new shop gets the
// user's usual cost centre, and a new amount the payee's account.
func (s *situation) ties(c *column, id valueID) (ties []typedValue, ok bool) {
	for _, t := range s.shown {
		if s.familiar() && s.isGiven(t.column) || dependsOn(c, id, t) {
			ties = append(ties, t)
		}
	}
	return ties, submittedWith(c, id, ties)
}

func submittedWith(c *column, id valueID, others []typedValue) bool {
	for row, held := range slices.Backward(c.cells) {
		if held == id && agrees(others, row) {
			return true
		}
	}
	return false
}
