package config

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/adit-miner/adit/sdk"
)

// setting is one flag, variable or key with its value.
type setting struct {
	name, value string
	// typed is what messages call it, after where, which is empty or a file and line.
	typed, where string
}

func (s setting) as(name, value string) setting {
	s.name, s.value = name, value
	return s
}

// blame names the setting in an error. It leaves out the value, which may be a misplaced password.
func (s setting) blame(err error) error { return fmt.Errorf("%s%s: %w", s.where, s.typed, err) }

// layer is what one origin says: the file, the environment or the command line.
type layer struct {
	common []setting
	// pools holds each pool's own settings, its URL first.
	pools [][]setting
}

// Command is what a command accepts.
type Command struct {
	// Sections are its flags, beside [Common].
	Sections []Section
	// TakesArgs allows arguments that are not flags.
	TakesArgs bool
}

// reader reads the options once.
type reader struct {
	Command
	// known has the flags of the command, of mining and of other miners; accepted, the command's.
	known, accepted *Flags
	seen            map[string]bool
	ignored         []string
	fileText        []byte
}

func newReader(command Command) *reader {
	command.Sections = append(slices.Clone(command.Sections), Common)
	r := &reader{Command: command, seen: map[string]bool{}}
	r.accepted = define(&Options{}, command.Sections...)
	r.known = r.bind(&Options{})
	return r
}

func (r *reader) bind(o *Options) *Flags {
	return define(o, slices.Concat(r.Sections, Mining, []Section{foreign})...)
}

// Load reads a command's options. Flags beat the environment, which beats the file. Its errors
// match [sdk.ErrInvalid].
func Load(command Command, args []string) (*Options, error) {
	options, err := newReader(command).load(args)
	if err != nil {
		return nil, sdk.Invalidf("%w", err)
	}
	return options, nil
}

func (r *reader) load(args []string) (*Options, error) {
	flags, err := r.commandLine(args)
	if err != nil {
		return nil, err
	}
	// Help must work whatever else is broken.
	o, _, err := r.apply(flags.common)
	if err != nil || o.Help || o.Version {
		return o, err
	}
	environment, err := r.environment()
	if err != nil {
		return nil, err
	}
	if o, _, err = r.apply(environment.common, flags.common); err != nil {
		return nil, err
	}
	var defaults, file layer
	if o.File != "" {
		if file, err = r.file(o.File); err != nil {
			return nil, err
		}
	}
	if r.seen[poolURI] {
		defaults.common = []setting{{name: "algo", value: "ethash"}}
	}
	return r.merge(defaults, file, environment, flags)
}

// merge applies the layers, the weakest first. The pools are those of the strongest that has any.
func (r *reader) merge(layers ...layer) (*Options, error) {
	common := make([][]setting, len(layers))
	listing := 0
	for i, l := range layers {
		common[i] = l.common
		if len(l.pools) > 0 {
			listing = i
		}
	}
	o, flags, err := r.apply(common...)
	if err != nil {
		return nil, err
	}
	o.Args, o.Warnings, o.FileText, o.general = r.known.Args(), r.habits(o), r.fileText, map[string]string{}
	flags.VisitAll(func(flag *pflag.Flag) {
		if flags.scopes[flag.Name] == general {
			o.general[flag.Name] = flag.Value.String()
		}
	})
	if r.accepted.Lookup("url") == nil || o.Benchmark || o.ListDevices {
		return o, nil
	}
	for _, own := range layers[listing].pools {
		forPool, _, err := r.apply(slices.Insert(slices.Clone(common), listing+1, own)...)
		if err != nil {
			return nil, err
		}
		if err := forPool.complete(); err != nil {
			return nil, fmt.Errorf("%spool %s: %w", forPool.Where["url"], forPool.Source.URL, err)
		}
		o.Pools = append(o.Pools, forPool.Pool)
	}
	if len(o.Pools) == 0 {
		return nil, whyNoPool(o)
	}
	return o, nil
}

// apply sets fresh options. A later group's values replace an earlier one's, lists included.
func (r *reader) apply(groups ...[]setting) (*Options, *Flags, error) {
	o := &Options{Where: map[string]string{}}
	flags := r.bind(o)
	for _, group := range groups {
		for _, s := range group {
			if list, isList := flags.Lookup(s.name).Value.(pflag.SliceValue); isList {
				_ = list.Replace(nil)
			}
		}
		for _, s := range group {
			if err := flags.Lookup(s.name).Value.Set(s.value); err != nil {
				return nil, nil, s.blame(err)
			}
			o.Where[s.name] = s.where
		}
	}
	return o, flags, nil
}

// read returns adit's own settings for a known flag's text.
func (r *reader) read(s setting) ([]setting, error) {
	var err error
	switch {
	case r.known.Lookup(s.name).Value.Type() == "bool":
		s.value, err = onOff(s.value)
	case takesPath[s.name]:
		s.value, err = expandPath(s.value)
	}
	if err != nil {
		return nil, s.blame(err)
	}
	return r.translate(s)
}

// environment reads ADIT_URL, ADIT_PASS and so on, for the command's flags.
func (r *reader) environment() (layer, error) {
	var settings []setting
	var failures []error
	r.accepted.VisitAll(func(flag *pflag.Flag) {
		variable := "ADIT_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		if text := os.Getenv(variable); text != "" && !commandLineOnly(flag.Name) {
			read, err := r.read(setting{name: flag.Name, value: text, typed: variable})
			settings, failures = append(settings, read...), append(failures, err)
		}
	})
	if err := errors.Join(failures...); err != nil {
		return layer{}, err
	}
	return keyedLayer(settings, nil)
}

func commandLineOnly(name string) bool { return name == "help" || name == "version" }

// InEnvironment reports whether the environment says where to mine, so that no flag is needed.
func InEnvironment() bool { return os.Getenv("ADIT_URL") != "" || os.Getenv("ADIT_CONFIG") != "" }
