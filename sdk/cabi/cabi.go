// Package cabi turns a shared object that exports the C interface of adit.h into a plugin.
//
// A library can crash the process that loads it, so a host calls [Load] only in a child, which
// passes the result to [sdk.Serve].
package cabi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/internal/dl"
)

// library is a loaded shared object. Its optional functions may be nil.
type library struct {
	requiredAPI
	searchAPI
	openAPI
	closeAPI
	prepareAPI
	wordsAPI

	description cDescription
	parameters  []sdk.Parameter
}

// Load opens a shared object, which stays loaded.
func Load(path string) (sdk.Plugin, error) {
	// The system would look for a bare name in its own folders.
	path, err := filepath.Abs(path)
	if err != nil {
		return sdk.Plugin{}, err
	}
	l, err := bind(path)
	if err != nil {
		return sdk.Plugin{}, err
	}
	algorithm, err := l.algorithm()
	if err != nil {
		return sdk.Plugin{}, fmt.Errorf("%s: %w", path, err)
	}
	return sdk.Plugin{Name: algorithm.Name(), Version: dl.GoString(l.description.version), Algorithms: []sdk.Algorithm{algorithm}}, nil
}

func bind(path string) (*library, error) {
	// The version comes first: in another one, the other symbols may differ.
	var version versionAPI
	if err := dl.Bind(path, &version); err != nil {
		return nil, err
	}
	if theirs := version.Version(); theirs != Version {
		return nil, fmt.Errorf("%s has interface version %d, and this adit loads version %d: rebuild it after 'adit plugin upgrade', or use another adit",
			path, theirs, Version)
	}
	l := &library{}
	if err := dl.Bind(path, &l.requiredAPI); err != nil {
		return nil, err
	}
	description := l.Describe()
	if description == nil {
		return nil, fmt.Errorf("%s: adit_describe returned NULL", path)
	}
	l.description = *description
	if err := dl.Bind(path, &l.searchAPI); err != nil && l.description.backends != 0 {
		return nil, err
	}
	for _, optional := range []any{&l.openAPI, &l.closeAPI, &l.prepareAPI, &l.wordsAPI} {
		_ = dl.Bind(path, optional)
	}
	return l, nil
}

func (l *library) algorithm() (sdk.Algorithm, error) {
	info, infoErr := l.info()
	backends, backendsErr := l.backends()
	return sdk.Algorithm{Info: info, Reference: l.reference, Backends: backends}, cmp.Or(infoErr, backendsErr)
}

func (l *library) reference(_ context.Context, env sdk.Env, setup sdk.Setup) (sdk.HashFunc, error) {
	converted, err := l.setup(env.Params, setup)
	return func(input []byte) (sdk.Output, error) {
		var output cOutput
		if message := l.Hash(&converted, input, uintptr(len(input)), &output); message != "" {
			return sdk.Output{}, sdk.Invalidf("%s", message)
		}
		return l.output(output), nil
	}, err
}

func (l *library) setup(params sdk.Params, setup sdk.Setup) (cSetup, error) {
	converted := cSetup{height: -1, seedSize: uint32(len(setup.Seed))}
	if copy(converted.seed[:], setup.Seed) < len(setup.Seed) {
		return cSetup{}, sdk.Invalidf("a seed has at most %d bytes, not %d", len(converted.seed), len(setup.Seed))
	}
	if setup.HasHeight {
		converted.height = int64(setup.Height)
	}
	for i, parameter := range l.parameters {
		converted.parameters[i] = int32(params.Int(parameter.Name))
	}
	return converted, nil
}

func (l *library) output(output cOutput) sdk.Output {
	return sdk.Output{Digest: output.digest, Extra: output.extra[:l.description.extraSize]}
}

// failure turns what a function returned into an error.
func failure(message string) error {
	if message == "" {
		return nil
	}
	return errors.New(message)
}
