package sdk

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
)

// namePattern keeps names safe in file names, flags and metric labels.
var namePattern = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)

// CheckName refuses what cannot name a plugin, an algorithm or a parameter.
func CheckName(name string) error {
	if !namePattern.MatchString(name) {
		return Invalidf("the name %q must be up to 64 lower-case letters, digits, '-' and '_'", name)
	}
	return nil
}

// Validate refuses a description, with its defaults filled in, that a host cannot work from.
func (i Info) Validate() error {
	if len(i.Names) == 0 {
		return errors.New("an algorithm has no name")
	}
	if err := i.validate(); err != nil {
		return fmt.Errorf("algorithm %q: %w", i.Name(), err)
	}
	return nil
}

func (i Info) validate() error {
	names := slices.Clone(i.Names)
	for _, parameter := range i.Parameters {
		names = append(names, parameter.Name)
	}
	for _, name := range names {
		if err := CheckName(name); err != nil {
			return err
		}
	}
	if err := i.Family.Validate(); err != nil {
		return err
	}
	switch {
	case i.DigestOrder != LittleEndian && i.DigestOrder != BigEndian:
		return fmt.Errorf("unknown digest order %q", i.DigestOrder)
	case i.CoinbaseHash != SHA256d && i.CoinbaseHash != SHA256:
		return fmt.Errorf("unknown coinbase hash %q", i.CoinbaseHash)
	case !(i.DifficultyMultiplier > 0) || math.IsInf(i.DifficultyMultiplier, 0):
		return fmt.Errorf("the difficulty multiplier %v is not a positive number", i.DifficultyMultiplier)
	}
	if err := i.Family.CheckWork(Work{Data: i.KnownAnswer.Data, Start: i.KnownAnswer.Nonce, Count: 1}); err != nil {
		return fmt.Errorf("known answer: %w", err)
	}
	return nil
}

// completePlugin fills in the defaults, in a copy, and catches an author's slips at start-up.
func completePlugin(p Plugin) (Plugin, error) {
	if err := CheckName(p.Name); err != nil {
		return p, fmt.Errorf("plugin: %w", err)
	}
	p.Algorithms = slices.Clone(p.Algorithms)
	for i, algorithm := range p.Algorithms {
		algorithm = withDefaults(algorithm)
		if err := algorithm.Validate(); err != nil {
			return p, fmt.Errorf("plugin %s: %w", p.Name, err)
		}
		if algorithm.Reference == nil {
			return p, fmt.Errorf("plugin %s: algorithm %q has no reference", p.Name, algorithm.Name())
		}
		p.Algorithms[i] = algorithm
	}
	return p, nil
}

func withDefaults(a Algorithm) Algorithm {
	a.DigestOrder = cmp.Or(a.DigestOrder, a.Family.DigestOrder())
	a.DifficultyMultiplier = cmp.Or(a.DifficultyMultiplier, 1)
	a.CoinbaseHash = cmp.Or(a.CoinbaseHash, SHA256d)
	a.Parameters = slices.Clone(a.Parameters)
	a.BackendNames = nil
	for _, backend := range a.Backends {
		a.BackendNames = append(a.BackendNames, backend.Name())
		for _, parameter := range backend.Parameters() {
			if !slices.ContainsFunc(a.Parameters, func(p Parameter) bool { return p.Name == parameter.Name }) {
				a.Parameters = append(a.Parameters, parameter)
			}
		}
	}
	return a
}
