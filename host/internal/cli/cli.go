// Package cli holds adit's commands. Each reads its options with package config, finds plugins
// and devices through an invocation, and leaves the work to package rig.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"unicode"

	"github.com/adit-miner/adit/host/internal/config"
	"github.com/adit-miner/adit/host/internal/logging"
	"github.com/adit-miner/adit/sdk"
)

// The exit statuses.
const (
	exitDone    = 0
	exitFailure = 1
	exitUsage   = 2
)

// command is one thing that adit does. An error of its run that matches [sdk.ErrInvalid] is bad usage.
type command struct {
	// name is the words after "adit": none for mining.
	name string
	// synopsis follows the name in the help; summary is a phrase, and details a paragraph.
	synopsis, summary, details string
	config.Command
	run func(context.Context, *invocation) error
}

// commands are made afresh, since some keep their own flags' values.
func commands() []command {
	return []command{
		mineCommand(),
		demoCommand(),
		poolCommand(),
		benchCommand(),
		hashCommand(),
		searchCommand(),
		devicesCommand(),
		pluginListCommand(),
		pluginInstallCommand(),
		pluginRemoveCommand(),
		pluginNewCommand(),
		pluginTestCommand(),
		pluginUpgradeCommand(),
		pluginServeCommand(),
	}
}

// Program is adit with its surroundings. Results go to Stdout and logs to Stderr.
type Program struct {
	Version        string
	Stdout, Stderr io.Writer
	// interrupt does what Ctrl-C does. A live view gets that as a key and not as a signal.
	interrupt func()
}

// Main runs a command line until it is done or a signal stops it, and returns the exit status.
func (p Program) Main(args []string) int {
	if status, served := p.serveForHost(args); served {
		return status
	}
	ctx, restore := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer restore()
	defer context.AfterFunc(ctx, restore)() // a second signal ends adit at once

	// Dying of SIGPIPE would lose the last shares, and leave the cards' settings as adit has set them.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	p.Stdout, p.Stderr = stopIfBroken(p.Stdout, stop), stopIfBroken(p.Stderr, stop)
	p.interrupt = restore
	return p.run(ctx, args)
}

func (p Program) run(ctx context.Context, args []string) int {
	if len(args) == 0 && !config.InEnvironment() {
		fmt.Fprint(p.Stderr, overview(""))
		return exitUsage
	}
	chosen, args, err := findCommand(args)
	if err != nil {
		return p.refuse(command{}, err)
	}
	options, err := config.Load(chosen.Command, args)
	switch {
	case err != nil:
		return p.refuse(chosen, err)
	case options.Help:
		fmt.Fprint(p.Stdout, chosen.help())
		return exitDone
	case options.Version:
		fmt.Fprintln(p.Stdout, "adit", p.Version)
		return exitDone
	}
	in, err := p.invoke(chosen, args, options)
	if err != nil {
		fmt.Fprintln(p.Stderr, "adit:", logging.Clean(err.Error()))
		return exitFailure
	}
	defer in.log.Close()
	defer in.roster.Close()

	err = chosen.run(ctx, in)
	if err == nil {
		return exitDone
	}
	if ctx.Err() != nil && (errors.Is(err, ctx.Err()) || errors.Is(err, context.Cause(ctx)) || errors.Is(err, syscall.EPIPE)) {
		in.log.Warn("stopped before the end", "reason", err)
		return exitDone
	}
	in.log.Error(err.Error())
	if errors.Is(err, sdk.ErrInvalid) {
		return exitUsage
	}
	return exitFailure
}

func (p Program) refuse(c command, err error) int {
	fmt.Fprintf(p.Stderr, "adit: %s\nSee '%s --help'.\n", logging.Clean(err.Error()), c.title())
	return exitUsage
}

// findCommand takes the command's name out of the arguments. Flags may come before it.
func findCommand(args []string) (command, []string, error) {
	word, rest := config.CutWord(args)
	if word == "help" || word == "version" {
		return findCommand(append(rest, "--"+word))
	}
	all := commands()
	name := word
	inGroup := func(c command) bool { return strings.HasPrefix(c.name, word+" ") }
	if slices.ContainsFunc(all, inGroup) {
		var second string
		if second, rest = config.CutWord(rest); second == "" {
			return groupCommand(word), rest, nil
		}
		name += " " + second
	}
	if i := slices.IndexFunc(all, func(c command) bool { return c.name == name }); i >= 0 {
		return all[i], rest, nil
	}
	switch {
	case name == "mine":
		return mineCommand(), rest, nil
	case name == word && (args[0] != word || !unicode.IsLetter([]rune(word)[0]) || strings.Contains(word, ":")):
		return mineCommand(), args, nil // a stray word among the flags, which config explains
	}
	var names []string
	for _, c := range all[1:] {
		names = append(names, c.name)
	}
	return command{}, nil, fmt.Errorf("unknown command %q (there are: %s)", name, strings.Join(names, ", "))
}

// groupCommand is the first word of a two-word command, alone.
func groupCommand(word string) command {
	return command{
		name: word, synopsis: "COMMAND", details: overview(word + " "),
		run: func(context.Context, *invocation) error {
			return sdk.Invalidf("'adit %s' needs a command; 'adit %[1]s --help' lists them", word)
		},
	}
}
