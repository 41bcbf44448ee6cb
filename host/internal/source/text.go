package source

import (
	"strings"
	"unicode"
)

// longestText is ample for a reason or a message of the day, and keeps a log line readable.
const longestText = 300

// Printable makes a pool's text fit for a log or a terminal: short, and free of control characters.
func Printable(text string) string {
	if len(text) > longestText {
		text = strings.ToValidUTF8(text[:longestText], "") + "..."
	}
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsPrint(r):
			return r
		}
		return -1
	}, text)
}
