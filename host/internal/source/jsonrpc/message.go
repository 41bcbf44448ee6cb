// Package jsonrpc speaks JSON-RPC as pools and nodes do: a message a line over a connection, or
// a request at a time over HTTP.
package jsonrpc

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/adit-miner/adit/host/internal/source"
)

// Request is a call to make. Its id is chosen when it is sent.
type Request struct {
	Method string `json:"method"`
	// Params are sent as an empty list if nil.
	Params []any `json:"params"`
	// Version is the "jsonrpc" member, for the peers that want one.
	Version string `json:"jsonrpc,omitempty"`
	// Worker is eth-proxy's name for the rig.
	Worker string `json:"worker,omitempty"`
}

// withID returns the request as it goes on the wire. A nil id makes it a notification.
func (r Request) withID(id any) any {
	if r.Params == nil {
		r.Params = []any{}
	}
	return struct {
		ID any `json:"id"`
		Request
	}{id, r}
}

// Message is a request or a notification if it has a Method, and otherwise a reply.
type Message struct {
	// ID is nil if it was null or missing.
	ID     json.RawMessage
	Method string
	Params json.RawMessage
	Result json.RawMessage
	// Error is nil unless the peer reported one.
	Error *Error
	// Raw is the whole message, for the members that a dialect adds.
	Raw json.RawMessage
}

// parse reads one message, which keeps raw.
func parse(raw []byte, secret secret) (Message, error) {
	var wire *struct {
		ID, Params, Result, Error json.RawMessage
		Method                    string
	}
	if err := json.Unmarshal(raw, &wire); err != nil || wire == nil {
		return Message{}, fmt.Errorf("received something that is not JSON-RPC: %s", secret.printable(string(raw)))
	}
	message := Message{Method: wire.Method, Params: wire.Params, Result: wire.Result, Error: parseError(wire.Error), Raw: raw}
	if string(wire.ID) != "null" {
		message.ID = wire.ID
	}
	if message.Error != nil {
		message.Error.Message = secret.printable(message.Error.Message)
	}
	return message, nil
}

// Err returns Error as an error that is nil when there is none.
func (m Message) Err() error {
	if m.Error == nil {
		return nil
	}
	return m.Error
}

// Refusal returns nil if the result is true, and otherwise the peer's reason.
func (m Message) Refusal() error {
	if string(m.Result) == "true" {
		return nil
	}
	return cmp.Or[error](m.Err(), &Error{})
}

// codeUnknownJob is the one code for a stale share on which pools agree.
const codeUnknownJob = 21

// Verdict reads the reply to a share.
func (m Message) Verdict() source.Verdict {
	refusal, refused := errors.AsType[*Error](m.Refusal())
	if !refused {
		return source.Verdict{Outcome: source.Accepted}
	}
	text := strings.ToLower(refusal.Message)
	if refusal.Code == codeUnknownJob || strings.Contains(text, "stale") || strings.Contains(text, "job not found") {
		return source.Verdict{Outcome: source.Stale, Reason: refusal.reason()}
	}
	return source.Verdict{Outcome: source.Rejected, Reason: refusal.reason()}
}

// Unpack decodes a JSON list into the fields, in order. The first required of them must be there;
// elements past the last field are ignored. A null or missing list is an empty one.
func Unpack(list json.RawMessage, required int, fields ...any) error {
	var elements []json.RawMessage
	if len(list) > 0 && json.Unmarshal(list, &elements) != nil {
		return errors.New("not a list")
	}
	if len(elements) < required {
		return fmt.Errorf("has %d values, needs %d", len(elements), required)
	}
	for i, element := range elements[:min(len(elements), len(fields))] {
		if err := json.Unmarshal(element, fields[i]); err != nil {
			return fmt.Errorf("value %d: %s", i+1, source.Printable(err.Error()))
		}
	}
	return nil
}

// Number is a number that may come in quotes. Null and the empty string are 0.
type Number float64

// UnmarshalJSON implements [json.Unmarshaler].
func (n *Number) UnmarshalJSON(raw []byte) error {
	if string(raw) == `""` {
		return nil
	}
	if json.Unmarshal(bytes.Trim(raw, `"`), (*float64)(n)) != nil {
		return fmt.Errorf("%s is not a finite number", raw)
	}
	return nil
}

// Error is a peer's refusal. A received Message is printable and holds no password.
type Error struct {
	Code    int
	Message string
}

func (e *Error) Error() string {
	if e.Code == 0 {
		return e.reason()
	}
	return fmt.Sprintf("%s (code %d)", e.reason(), e.Code)
}

func (e *Error) reason() string { return cmp.Or(e.Message, "no reason given") }

// parseError reads [code, text, ...], {"code", "message"}, a bare text or code, or true.
func parseError(raw json.RawMessage) *Error {
	var value any
	if json.Unmarshal(raw, &value) != nil || value == nil || value == false {
		return nil
	}
	parts := []any{value}
	switch shape := value.(type) {
	case []any:
		parts = shape
	case map[string]any:
		parts = []any{shape["code"], shape["message"]}
	}
	var parsed Error
	for _, part := range parts {
		switch part := part.(type) {
		case float64:
			parsed.Code = cmp.Or(parsed.Code, int(part))
		case string:
			if code, err := strconv.Atoi(part); err == nil {
				parsed.Code = cmp.Or(parsed.Code, code)
			} else {
				parsed.Message = cmp.Or(parsed.Message, part)
			}
		}
	}
	return &parsed
}
