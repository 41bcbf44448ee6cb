package rig

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/adit-miner/adit/host/internal/supervisor"
)

// ErrSomeStayed matches the failure of a replacement that other devices have moved to.
var ErrSomeStayed = errors.New("only some devices have moved")

// Replace moves the devices that run an algorithm to another plugin, one at a time, and returns
// when the last has moved. They keep their own parameters. A device on which the new plugin fails
// stays with the old one; if that is the first device, nothing has changed.
func (r *Rig) Replace(ctx context.Context, algorithm Algorithm) error {
	r.replacing.Lock()
	defer r.replacing.Unlock()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(r.mining, cancel)()

	successors, devices, err := r.successors(algorithm)
	if err != nil {
		return err
	}
	adopted := false
	var failures []error
	for _, d := range devices {
		for _, program := range successors {
			switch err := d.Replace(ctx, program); {
			case errors.Is(err, supervisor.ErrNotRunning):
			case err == nil:
				adopted = true
				r.adopt(successors)
			case !adopted:
				return err
			default:
				failures = append(failures, err)
			}
		}
	}
	r.adopt(successors)
	for _, d := range devices {
		d.Revive()
	}
	if len(failures) > 0 {
		return fmt.Errorf("%w: %w", ErrSomeStayed, errors.Join(failures...))
	}
	return nil
}

// successors returns a program for each that the algorithm replaces, and the devices to move.
func (r *Rig) successors(algorithm Algorithm) ([]*supervisor.Program, []*device, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var successors []*supervisor.Program
	for _, old := range r.programs {
		was, is := old.Info, algorithm.Info
		if was.Name() != is.Name() {
			continue
		}
		// The pools' sources were made from these.
		if was.Family != is.Family || was.DigestOrder != is.DigestOrder ||
			was.DifficultyMultiplier != is.DifficultyMultiplier || was.CoinbaseHash != is.CoinbaseHash {
			return nil, nil, fmt.Errorf("the new plugin changes how %s is mined on a pool, which needs a restart", is.Name())
		}
		algorithm.Params = old.Params
		successors = append(successors, supervisor.NewProgram(algorithm, r.timing, r.log))
	}
	if r.started.IsZero() || len(successors) == 0 {
		return successors, nil, nil
	}
	return successors, slices.Clone(r.deviceOrder), nil
}

// adopt makes the programs the ones that plugins are started from.
func (r *Rig) adopt(programs []*supervisor.Program) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, program := range programs {
		r.programs[program.Key()] = program
	}
	for _, g := range r.groups {
		g.direct()
	}
}
