package legacy

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// record is fields in order, which clients that match patterns depend on.
type record []field

type field struct {
	key   string
	value any
}

// decimal is a number that is written without an exponent.
func decimal(value float64, places int) json.Number {
	return json.Number(strconv.FormatFloat(value, 'f', places, 64))
}

// text writes KEY=value fields and the bar that ends a record.
func (r record) text(separator string, escape *strings.Replacer) string {
	fields := make([]string, len(r))
	for i, f := range r {
		fields[i] = f.key + "=" + escape.Replace(fmt.Sprint(f.value))
	}
	return strings.Join(fields, separator) + "|"
}

func (r record) MarshalJSON() ([]byte, error) {
	members := make([][]byte, len(r))
	for i, f := range r {
		value, err := json.Marshal(f.value)
		if err != nil {
			return nil, err
		}
		members[i] = fmt.Appendf(nil, "%q:%s", f.key, value)
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(","))), nil
}

// word returns the command of a request in text, and whether something has ended it.
func word(request []byte) (command string, ended bool) {
	if end := bytes.IndexAny(request, "|\r\n\x00"); end >= 0 {
		request, ended = request[:end], true
	}
	return strings.ToLower(string(bytes.TrimSpace(request))), ended
}
