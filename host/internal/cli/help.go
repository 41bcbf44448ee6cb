package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/adit-miner/adit/host/internal/config"
)

const introduction = `adit is a proof-of-work miner whose algorithms are plugins.

Try it:    adit demo
Then mine: adit -a scrypt -o stratum+tcp://HOST:PORT -u WALLET

`

func (c command) title() string { return strings.TrimSpace("adit " + c.name) }

// overview lists the commands whose names start with a prefix.
func overview(prefix string) string {
	var text strings.Builder
	if prefix == "" {
		text.WriteString(introduction)
	}
	list := table{{"Commands:"}}
	for _, c := range commands() {
		if strings.HasPrefix(c.name, prefix) {
			list = append(list, []string{"  " + c.title(), c.summary})
		}
	}
	_ = list.write(&text) // a Builder does not fail
	fmt.Fprintf(&text, "\n'adit %sCOMMAND --help' shows a command's flags.\n", prefix)
	return text.String()
}

func (c command) help() string {
	var text strings.Builder
	if c.name == "" {
		text.WriteString(overview("") + "\n")
	}
	fmt.Fprintf(&text, "Usage: %s %s\n\n%s\n", c.title(), c.synopsis, strings.TrimSpace(c.details))
	text.WriteString(config.Usage(append(slices.Clone(c.Sections), config.Common)))
	return text.String()
}
