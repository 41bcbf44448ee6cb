package sdk_test

import (
	"errors"
	"maps"
	"strings"
	"testing"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/client"
)

func TestParametersAreCheckedAndSpeltOneWay(t *testing.T) {
	plugin := serve(t, fakePlugin(&fakeDevice{}))
	resolve := func(params sdk.Params) (client.Resolution, error) {
		return plugin.Resolve(t.Context(), client.Selection{Algorithm: "fake", Params: params})
	}
	got, err := resolve(sdk.Params{"Colour": " RED"})
	if want := (sdk.Params{"size": "4", "colour": "red"}); err != nil || !maps.Equal(got.Params, want) {
		t.Errorf("got %v and %v, want %v", got.Params, err, want)
	}
	for cause, params := range map[string]sdk.Params{
		"from 1 to 9": {"size": "10"}, "one of red, blue": {"colour": ""}, "known: colour, size": {"shape": "1"},
	} {
		if _, err := resolve(params); !errors.Is(err, sdk.ErrInvalid) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%v gave %v, want %q", params, err, cause)
		}
	}
}

func TestAnAuthorsSlipsAreNamedAtStartUp(t *testing.T) {
	for cause, spoil := range map[string]func(*sdk.Algorithm){
		"has no name":             func(a *sdk.Algorithm) { a.Names = nil },
		"lower-case":              func(a *sdk.Algorithm) { a.Names = []string{"../x"} },
		`work family "equihash"`:  func(a *sdk.Algorithm) { a.Family = "equihash" },
		"not a positive number":   func(a *sdk.Algorithm) { a.DifficultyMultiplier = -1 },
		"known answer: header wo": func(a *sdk.Algorithm) { a.Family = sdk.Header },
		"has no reference":        func(a *sdk.Algorithm) { a.Reference = nil },
	} {
		plugin := fakePlugin(&fakeDevice{})
		spoil(&plugin.Algorithms[0])
		if _, err := client.InProcess(t.Context(), plugin, nil); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}
