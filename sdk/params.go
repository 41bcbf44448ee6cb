package sdk

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Parameter is a setting that the operator can give with --param NAME=VALUE.
type Parameter struct {
	Name    string
	Summary string
	// Default is empty for a setting that is tuned unless it is given.
	Default string
	// Suffix lets the algorithm name "NAME:VALUE" set this parameter.
	Suffix bool
	// Parse checks a value and returns its canonical spelling. Nil accepts anything.
	// It stays in the plugin: the host sees the other fields only.
	Parse func(value string) (string, error) `json:"-"`
}

// Params maps parameter names to values that [Parameter.Parse] has passed.
type Params map[string]string

// Int returns the value of a parameter that is parsed as an integer, or 0 if it has none.
func (p Params) Int(name string) int {
	value, _ := strconv.Atoi(p[name])
	return value
}

// Choices returns the operator's value of an integer parameter or, failing that, the candidates.
func (p Params) Choices(name string, candidates ...int) []int {
	if _, given := p[name]; given {
		return []int{p.Int(name)}
	}
	return candidates
}

// IntegerIn makes a [Parameter.Parse] for the integers from least to most.
func IntegerIn(least, most int) func(string) (string, error) {
	return func(value string) (string, error) {
		n, err := strconv.Atoi(value)
		if err != nil || n < least || n > most {
			return "", fmt.Errorf("want a whole number from %d to %d", least, most)
		}
		return strconv.Itoa(n), nil
	}
}

// OneOf makes a [Parameter.Parse] for some lower-case words, which may be typed in any case.
func OneOf(words ...string) func(string) (string, error) {
	return func(value string) (string, error) {
		if value = strings.ToLower(value); !slices.Contains(words, value) {
			return "", fmt.Errorf("want one of %s", strings.Join(words, ", "))
		}
		return value, nil
	}
}

// resolveParams checks the given values against the declared parameters and adds the defaults.
func resolveParams(declared []Parameter, given map[string]string) (Params, error) {
	params := Params{}
	byName := map[string]Parameter{}
	for _, parameter := range declared {
		byName[parameter.Name] = parameter
		if parameter.Default != "" {
			params[parameter.Name] = parameter.Default
		}
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		parameter, known := byName[strings.ToLower(name)]
		if !known {
			return nil, Invalidf("unknown parameter %q (known: %s)", name, strings.Join(slices.Sorted(maps.Keys(byName)), ", "))
		}
		value := strings.TrimSpace(given[name])
		if parameter.Parse != nil {
			var err error
			if value, err = parameter.Parse(value); err != nil {
				return nil, Invalidf("parameter %s=%q: %w", parameter.Name, given[name], err)
			}
		}
		params[parameter.Name] = value
	}
	return params, nil
}
