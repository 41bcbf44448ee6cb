package cli

import (
	"slices"
	"testing"
)

type writes []string

func (w *writes) Write(text []byte) (int, error) {
	*w = append(*w, string(text))
	return len(text), nil
}

func TestATableIsOneWrite(t *testing.T) {
	var got writes
	err := table{{"DEVICE", "RATE"}, {"a\tb\x1b", "1"}}.write(&got)
	if want := []string{"DEVICE  RATE\na b     1\n"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
}
