//go:build bench && linux

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/adit-miner/adit/tools/bench/simulated"
)

// deviceTable mines on simulated GPUs, each of which finds about ten shares a second.
func (s *suite) deviceTable() table {
	t := table{name: "devices", columns: miningColumns}
	w := workload{algorithm: simulated.Name}
	for _, count := range []int{1, simulated.Devices} {
		var ids []string
		for i := range count {
			ids = append(ids, simulated.DeviceID(i))
		}
		for _, c := range []scenario{ordinary, fastBlocks} {
			t.rows = append(t.rows, row{fmt.Sprintf("%d/%s", count, c.name), func(ctx context.Context) ([]any, error) {
				miner := append(w.argsOn(cuda), "--devices", strings.Join(ids, ","))
				return s.mine(ctx, rate(count)*simulated.Rate, s.miningSeconds, c.poolArgs(w, simulated.HashesPerShare), miner)
			}})
		}
	}
	return t
}

// pluginTable times commands with a hundred more plugins: when adit first meets them, and again.
func (s *suite) pluginTable() table {
	const plugins = 100
	t := table{name: "plugins", columns: commandColumns}
	sm3 := workload{algorithm: "sm3"}
	for _, command := range [][]string{{"plugin", "list"}, hashArgs(sm3, 1)} {
		var folder string
		measure := func(ctx context.Context) (_ []any, err error) {
			if folder == "" {
				if folder, err = s.linkPlugins(plugins); err != nil {
					return nil, err
				}
			}
			return s.timeCommand(ctx, plugins, append(command, "--plugin-dir", folder)...)
		}
		name := fmt.Sprintf("%d/%s", plugins, command[0])
		t.rows = append(t.rows, row{name + "/first", measure}, row{name + "/again", func(ctx context.Context) ([]any, error) {
			if folder == "" {
				if _, err := measure(ctx); err != nil {
					return nil, err
				}
			}
			return measure(ctx)
		}})
	}
	return t
}

// linkPlugins returns a new folder of links to one plugin.
func (s *suite) linkPlugins(count int) (string, error) {
	folder, err := os.MkdirTemp(s.scratch, "plugins-")
	for i := 0; i < count && err == nil; i++ {
		err = os.Symlink(filepath.Join(s.home, "adit-plugin-sm3"), filepath.Join(folder, fmt.Sprintf("adit-plugin-copy%d", i)))
	}
	return folder, err
}
