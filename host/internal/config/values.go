package config

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/adit-miner/adit/sdk"
)

// Parsed returns a flag value that reads its text into a variable. The help shows no default
// for it, and the parser's error must say what it wants.
func Parsed[T any](into *T, parse func(string) (T, error)) pflag.Value {
	return &value{set: func(text string) (err error) {
		*into, err = parse(strings.TrimSpace(text))
		return err
	}}
}

type value struct {
	text string
	set  func(string) error
}

func (v *value) String() string { return v.text }
func (*value) Type() string     { return "" }

func (v *value) Set(text string) error {
	v.text = text
	return v.set(text)
}

// Integer makes a parser of decimal numbers from least to most.
func Integer(least, most int) func(string) (int, error) {
	return func(text string) (int, error) {
		canonical, err := sdk.IntegerIn(least, most)(strings.TrimSuffix(text, ".0"))
		if err != nil {
			return 0, err
		}
		return strconv.Atoi(canonical)
	}
}

// Unsigned parses a decimal 64-bit number. pflag's own would read 010 as eight.
func Unsigned(text string) (uint64, error) {
	number, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("want a decimal number from 0 to %d", uint64(math.MaxUint64))
	}
	return number, nil
}

// Positive parses a finite number above zero.
func Positive(text string) (float64, error) {
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || !(number > 0) || math.IsInf(number, 0) {
		return 0, errors.New("want a number above 0")
	}
	return number, nil
}

// Duration makes a parser of durations from least up. A bare number has the unit, such as "s".
func Duration(unit string, least time.Duration) func(string) (time.Duration, error) {
	return func(text string) (time.Duration, error) {
		if _, err := strconv.ParseFloat(text, 64); err == nil {
			text += unit
		}
		duration, err := time.ParseDuration(text)
		if err != nil || duration < least {
			return 0, fmt.Errorf("want a time of at least %v, in %s or with its unit, as in 5m", least, unit)
		}
		return duration, nil
	}
}

// Optional makes a parser whose variable stays nil unless the flag is given.
func Optional[T any](parse func(string) (T, error)) func(string) (*T, error) {
	return func(text string) (*T, error) {
		parsed, err := parse(text)
		return &parsed, err
	}
}

// onOff reads the ways in which people write a switch, as "true" or "false".
func onOff(text string) (string, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "on", "yes", "1":
		return "true", nil
	case "false", "off", "no", "0":
		return "false", nil
	}
	return "", errors.New("want true or false (or on, off)")
}

// parameters returns a flag value that adds each KEY=VALUE to a map.
func parameters(into *sdk.Params) pflag.Value {
	*into = sdk.Params{}
	return &value{set: func(text string) error {
		key, setting, found := strings.Cut(text, "=")
		if key = parameterKey(key); !found || key == "" {
			return errors.New("want KEY=VALUE; 'adit plugin list' shows the keys")
		}
		(*into)[key] = setting
		return nil
	}}
}

func parameterKey(text string) string {
	key, _, _ := strings.Cut(text, "=")
	return strings.ToLower(strings.TrimSpace(key))
}
