package scrypt

import (
	"strings"
	"testing"
)

func TestCostIsReadAsNOrAsFactor(t *testing.T) {
	for value, want := range map[string]string{
		"32": "32", "1024": "1024", "02048": "2048", "1048576": "1048576",
		"5": "64", "9": "1024", "10": "2048", "19": "1048576",
	} {
		if got, err := parseCost(value); got != want || err != nil {
			t.Errorf("parseCost(%q) = %q, %v; want %s", value, got, err, want)
		}
	}
}

func TestCostIsRefusedWithItsCause(t *testing.T) {
	for cause, values := range map[string][]string{
		"could be N itself": {"2", "4", "8", "16"},
		"power of two":      {"", "big", "-1024", "0", "1", "3", "20", "31", "1000", "2097152", "99999999999999999999"},
	} {
		for _, value := range values {
			if _, err := parseCost(value); err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("parseCost(%q) gives %v, want an error with %q", value, err, cause)
			}
		}
	}
}
