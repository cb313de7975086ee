package table

import "strings"

// SafeCell keeps a spreadsheet from running text as a formula, by an apostrophe before it.
func SafeCell(text string) string {
	if needsGuard(text) || isGuardedNumber(text) {
		return "'" + text
	}
	return text
}

// PlainCell is the inverse of SafeCell. It also opens ="007", the other way of
// keeping a spreadsheet's hands off a text.
func PlainCell(cell string) string {
	switch {
	case len(cell) < 2:
	case cell[0] == '\'' && (needsGuard(cell) || isGuardedNumber(cell)):
		return cell[1:]
	case len(cell) > 2 && cell[:2] == `="` && strings.IndexByte(cell[2:], '"') == len(cell)-3:
		return cell[2 : len(cell)-1]
	}
	return cell
}

// needsGuard looks past apostrophes, so that a text's own are told from the guard.
func needsGuard(text string) bool {
	text = strings.TrimLeft(text, "'")
	return text != "" && strings.IndexByte("=+-@\t\r", text[0]) >= 0
}

// isGuardedNumber knows '02130, as Shopify and Mailchimp keep a spreadsheet from changing a number.
func isGuardedNumber(text string) bool {
	digits := strings.TrimLeft(text, "'")
	return digits != text && digits != "" && strings.Trim(digits, "0123456789.,- ") == ""
}
