package source

import (
	"strings"

	"github.com/adit-miner/adit/host/internal/logging"
)

// longestText is ample for a reason or a message of the day, and keeps a log line readable.
const longestText = 300

// Printable makes a pool's text fit for a log or a terminal: short, and free of control characters.
func Printable(text string) string {
	if len(text) > longestText {
		text = strings.ToValidUTF8(text[:longestText], "") + "..."
	}
	return logging.Clean(text)
}
