// Package protocol chooses the protocol that serves an algorithm at a URL.
package protocol

import (
	"fmt"

	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/source/ethash"
	"github.com/adit-miner/adit/host/internal/source/solo"
	"github.com/adit-miner/adit/host/internal/source/stratum"
	"github.com/adit-miner/adit/sdk"
)

// New checks the options and returns their source, which connects to nothing until it is run.
func New(options source.Options, algorithm sdk.Info, env source.Env) (source.Source, error) {
	env.Log = env.Log.With("pool", options.String())
	made, err := choose(options, algorithm, env)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", options, err)
	}
	return made, nil
}

func choose(options source.Options, algorithm sdk.Info, env source.Env) (source.Source, error) {
	switch family, dialect := algorithm.Family, options.URL.Dialect; {
	case family == sdk.Header && dialect == source.Stratum:
		return stratum.New(options, algorithm, env)
	case family == sdk.Ethash && dialect == source.Node:
		return ethash.NewNode(options, env)
	case family == sdk.Ethash:
		return ethash.NewPool(options, algorithm, env)
	case family == sdk.Header && dialect == source.Node:
		return solo.New(options, algorithm, env)
	default:
		return nil, fmt.Errorf("this URL scheme does not serve %s: use stratum+tcp or stratum+tls", algorithm.Name())
	}
}
