package catalog

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/client"
)

// listTimeout allows for a driver that has to wake a dozen cards.
const listTimeout = time.Minute

// Request is an algorithm as the operator gave it.
type Request struct {
	// Name is NAME or NAME:VALUE, in any case.
	Name   string
	Params sdk.Params
	// Where, if not empty, goes before an error about the request.
	Where string
}

// Choice is an algorithm with parameters that its plugin has accepted.
type Choice struct {
	Algorithm
	// Selection has the parameters in their canonical spelling, and no back end.
	Selection client.Selection
	// BenchmarkWeight is that of [client.Resolution].
	BenchmarkWeight uint32
}

// Label returns the algorithm's name, with its suffix unless that is the default.
func (c Choice) Label() string {
	if suffix, found := c.suffixParameter(); found && c.Selection.Params[suffix.Name] != suffix.Default {
		return c.Name() + ":" + c.Selection.Params[suffix.Name]
	}
	return c.Name()
}

// Choose resolves each request. A parameter is left out for an algorithm that does not declare
// it if another of the requested ones does. An error of the operator's matches [sdk.ErrInvalid].
func (c *Catalog) Choose(ctx context.Context, requests ...Request) ([]Choice, error) {
	choices := make([]Choice, len(requests))
	for i, request := range requests {
		var err error
		if choices[i].Algorithm, err = c.find(request.Name); err != nil {
			return nil, fmt.Errorf("%s%w", request.Where, err)
		}
	}
	for i, request := range requests {
		params := sdk.Params{}
		for name, value := range request.Params {
			if choices[i].declares(name) || !slices.ContainsFunc(choices, func(other Choice) bool { return other.declares(name) }) {
				params[name] = value
			}
		}
		if err := c.resolve(ctx, &choices[i], request.Name, params); err != nil {
			return nil, fmt.Errorf("%s%s: %w", request.Where, request.Name, err)
		}
	}
	return choices, nil
}

// algorithmName returns the name in a [Request]'s, as [Catalog.Offering] takes it.
func algorithmName(typed string) string {
	name, _, _ := strings.Cut(typed, ":")
	return strings.ToLower(name)
}

func (c *Catalog) find(typed string) (Algorithm, error) {
	name := algorithmName(typed)
	if algorithm, found := c.Offering(name); found {
		return algorithm, nil
	}
	if err := c.RequireAlgorithms(); err != nil {
		return Algorithm{}, err
	}
	return Algorithm{}, sdk.Invalidf("unknown algorithm %q (installed: %s)", name, strings.Join(c.Names(), ", "))
}

// Names returns the installed algorithms' names, sorted.
func (c *Catalog) Names() []string {
	names := map[string]bool{}
	for _, algorithm := range c.Algorithms() {
		names[algorithm.Name()] = true
	}
	return slices.Sorted(maps.Keys(names))
}

// RequireAlgorithms says where plugins were looked for, if none works.
func (c *Catalog) RequireAlgorithms() error {
	if len(c.Algorithms()) > 0 {
		return nil
	}
	return fmt.Errorf("no working %sNAME was found in %s", FilePrefix, strings.Join(c.options.Dirs, ", "))
}

func (c *Catalog) resolve(ctx context.Context, choice *Choice, typed string, params sdk.Params) error {
	_, value, suffixed := strings.Cut(typed, ":")
	suffix, takesSuffix := choice.suffixParameter()
	if suffixed {
		if !takesSuffix {
			return sdk.Invalidf("%s takes nothing after a colon", choice.Name())
		}
		if other, given := params[suffix.Name]; given && other != value {
			return sdk.Invalidf("the name and --param %s=%s set the same thing; give one of them", suffix.Name, other)
		}
		params[suffix.Name] = value
	}
	choice.Selection = c.selection(choice.Algorithm, params)
	err := c.ask(ctx, choice.Plugin, c.probeTimeout(), func(ctx context.Context, process *client.Client) error {
		resolution, err := process.Resolve(ctx, choice.Selection)
		choice.Selection.Params, choice.BenchmarkWeight = resolution.Params, resolution.BenchmarkWeight
		return err
	})
	if err == nil && suffixed {
		c.options.Log.Info(fmt.Sprintf("%s means %s with %s=%s", typed, choice.Name(), suffix.Name, choice.Selection.Params[suffix.Name]))
	}
	return err
}

func (c *Catalog) selection(algorithm Algorithm, params sdk.Params) client.Selection {
	return client.Selection{Algorithm: algorithm.Name(), Params: params, CacheDir: c.cacheFolder("plugins", algorithm.Plugin.Name)}
}

// Devices lists one back end's devices, or says why it has none. It asks the first algorithm
// with that back end, among the preferred and then all, in a process of its own: a driver that
// crashes takes no other with it, and none stays loaded.
func (c *Catalog) Devices(ctx context.Context, backend string, preferred ...Algorithm) ([]sdk.Device, error) {
	candidates := slices.Concat(preferred, c.Algorithms())
	first := slices.IndexFunc(candidates, func(a Algorithm) bool { return slices.Contains(a.BackendNames, backend) })
	if first < 0 {
		return nil, errors.New("no installed plugin has this back end")
	}
	selection := c.selection(candidates[first], nil)
	selection.Backend = backend
	var inventory client.Inventory
	err := c.ask(ctx, candidates[first].Plugin, listTimeout, func(ctx context.Context, process *client.Client) (err error) {
		inventory, err = process.Devices(ctx, selection)
		return err
	})
	if reason, given := inventory.Unavailable[backend]; given {
		err = errors.New(reason)
	}
	return inventory.Devices, err
}

func (a Algorithm) declares(parameter string) bool {
	return slices.ContainsFunc(a.Parameters, func(p sdk.Parameter) bool { return p.Name == parameter })
}

func (a Algorithm) suffixParameter() (sdk.Parameter, bool) {
	for _, parameter := range a.Parameters {
		if parameter.Suffix {
			return parameter, true
		}
	}
	return sdk.Parameter{}, false
}
