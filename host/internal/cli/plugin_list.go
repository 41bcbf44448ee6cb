package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/adit-miner/adit/host/internal/catalog"
	"github.com/adit-miner/adit/host/internal/config"
	"github.com/adit-miner/adit/sdk"
)

func pluginListCommand() command {
	return command{
		name: "plugin list", synopsis: "[--json]",
		summary: "list the plugins, their algorithms and parameters",
		details: `Lists plugin files in search order: each --plugin-dir, the user's folder, the system's, and the one
that adit is in. Of two that offer one name, the first is used.`,
		Sections: []config.Section{config.JSON("print the plugins as a JSON array")},
		run:      runPluginList,
	}
}

type listedPlugin struct {
	Name       string            `json:"name"`
	Version    string            `json:"version"`
	Path       string            `json:"path"`
	Error      string            `json:"error,omitempty"`
	Algorithms []listedAlgorithm `json:"algorithms"`
}

type listedAlgorithm struct {
	Name       string            `json:"name"`
	Aliases    []string          `json:"aliases"`
	Summary    string            `json:"summary"`
	Family     sdk.Family        `json:"family"`
	Backends   []string          `json:"backends"`
	Parameters []listedParameter `json:"parameters"`
	// ShadowedBy maps each name that selects an earlier plugin to that plugin's path.
	ShadowedBy map[string]string `json:"shadowed_by,omitempty"`
}

type listedParameter struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
	Default string `json:"default,omitempty"`
	Suffix  bool   `json:"suffix,omitempty"`
}

func runPluginList(ctx context.Context, in *invocation) error {
	plugins, err := in.discover(ctx, in.options)
	if err != nil {
		return err
	}
	if err := plugins.RequireAlgorithms(); err != nil {
		in.log.Warn(err.Error())
	}
	listed := []listedPlugin{}
	for _, plugin := range plugins.Plugins {
		listed = append(listed, listPlugin(plugins, plugin))
	}
	return in.print(listed, slices.Concat(pluginTable(listed), parameterTable(plugins.Algorithms())))
}

func listPlugin(plugins *catalog.Catalog, plugin *catalog.Plugin) listedPlugin {
	listed := listedPlugin{Name: plugin.Name, Version: plugin.Version, Path: plugin.Path, Algorithms: []listedAlgorithm{}}
	if plugin.Err != nil {
		listed.Error = plugin.Err.Error()
	}
	for _, info := range plugin.Algorithms {
		algorithm := listedAlgorithm{info.Name(), info.Names[1:], info.Summary, info.Family, info.BackendNames, []listedParameter{}, map[string]string{}}
		for _, p := range info.Parameters {
			algorithm.Parameters = append(algorithm.Parameters, listedParameter{p.Name, p.Summary, p.Default, p.Suffix})
		}
		for _, name := range info.Names {
			if first, _ := plugins.Offering(name); first.Plugin != plugin {
				algorithm.ShadowedBy[name] = first.Plugin.Path
			}
		}
		listed.Algorithms = append(listed.Algorithms, algorithm)
	}
	return listed
}

func pluginTable(plugins []listedPlugin) table {
	t := table{{"ALGORITHM", "FAMILY", "BACK ENDS", "PLUGIN", "FILE"}}
	for _, plugin := range plugins {
		if plugin.Error != "" {
			t.add("-", "-", "-", "broken", plugin.Path+": "+plugin.Error)
		}
		for _, algorithm := range plugin.Algorithms {
			names, file := append([]string{algorithm.Name}, algorithm.Aliases...), plugin.Path
			for _, name := range names {
				if path, shadowed := algorithm.ShadowedBy[name]; shadowed {
					file += " (" + name + " is shadowed by " + path + ")"
				}
			}
			t.add(strings.Join(names, ", "), algorithm.Family, strings.Join(algorithm.Backends, ", "), plugin.Name+" "+plugin.Version, file)
		}
	}
	return t
}

// parameterTable has each parameter once, since those of the back ends recur in every algorithm.
func parameterTable(algorithms []catalog.Algorithm) table {
	var parameters []listedParameter
	takers := map[listedParameter][]string{}
	for _, algorithm := range algorithms {
		for _, p := range algorithm.Parameters {
			parameter := listedParameter{p.Name, p.Summary, p.Default, p.Suffix}
			if takers[parameter] == nil {
				parameters = append(parameters, parameter)
			}
			takers[parameter] = append(takers[parameter], algorithm.Name())
		}
	}
	if len(parameters) == 0 {
		return nil
	}
	t := table{{}, {"--param", "DEFAULT", "FOR", "MEANING"}}
	for _, p := range parameters {
		names, meaning := strings.Join(takers[p], ", "), p.Summary
		if len(takers[p]) == len(algorithms) && len(algorithms) > 1 {
			names = "all"
		}
		if p.Suffix {
			meaning += " (also -a " + takers[p][0] + ":VALUE)"
		}
		t.add(p.Name, dash(p.Default), names, meaning)
	}
	return t
}
