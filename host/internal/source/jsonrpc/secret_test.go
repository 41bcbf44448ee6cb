package jsonrpc

import "testing"

func TestAPasswordIsMaskedHoweverAPoolEscapesIt(t *testing.T) {
	if got := secret(`a/"b`).mask(`a/"b a/\"b a\/\"b`); got != "*** *** ***" {
		t.Errorf("got %s", got)
	}
}
