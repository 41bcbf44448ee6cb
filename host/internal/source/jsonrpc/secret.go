package jsonrpc

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/host/internal/source"
)

// secret is a password that must stay out of logs, even when a pool repeats it.
type secret string

const (
	masked = "***"
	// A password shorter than this, such as the usual "x", is masked only as a whole JSON
	// string. Masking it inside words would garble them and so spell it out.
	shortestMaskedInText = 4
)

func (s secret) mask(text string) string {
	if s == "" {
		return text
	}
	line, _ := encode(string(s)) // A string always encodes.
	quoted := string(bytes.TrimSpace(line))
	if len(s) < shortestMaskedInText {
		return strings.ReplaceAll(text, quoted, `"`+masked+`"`)
	}
	escaped := quoted[1 : len(quoted)-1]
	// PHP and some other encoders escape slashes too.
	return strings.NewReplacer(escaped, masked, strings.ReplaceAll(escaped, "/", `\/`), masked, string(s), masked).Replace(text)
}

func (s secret) printable(text string) string { return source.Printable(s.mask(text)) }

// dump logs one message, unless log is nil. The logger escapes its control characters.
func (s secret) dump(log hclog.Logger, direction string, message []byte) {
	if log != nil {
		log.Info(direction, "line", hclog.Quote(s.mask(string(bytes.TrimSpace(message)))))
	}
}

// encode returns one line of JSON. It leaves <, > and & alone, as some pools compare raw text.
func encode(value any) ([]byte, error) {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return line.Bytes(), err
}
