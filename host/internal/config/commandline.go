package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// CutWord takes out the first argument that is not a mining flag or its value, which may name a
// command. It returns "" if there is none.
func CutWord(args []string) (word string, rest []string) {
	flags := newReader(Command{}).known
	flags.SetInterspersed(false)
	if flags.ParseAll(args, func(*pflag.Flag, string) error { return nil }) != nil || flags.NArg() == 0 {
		return "", args
	}
	i := len(args) - flags.NArg()
	return args[i], slices.Delete(slices.Clone(args), i, i+1)
}

func (r *reader) commandLine(args []string) (layer, error) {
	var settings []setting
	var last *pflag.Flag
	err := r.known.ParseAll(args, func(flag *pflag.Flag, text string) error {
		if err := r.checkArgs(last); err != nil {
			return err
		}
		last = flag
		typed := spell(flag, args)
		read, err := r.read(setting{name: flag.Name, value: text, typed: typed})
		if slices.ContainsFunc(read, func(s setting) bool { return r.accepted.Lookup(s.name) == nil }) {
			return fmt.Errorf("this command does not take %s", typed)
		}
		if err == nil && r.isFlag(text) && slices.Contains(args, text) {
			return fmt.Errorf("%s is followed by a flag and not by its value, as after an empty shell variable; --%s=VALUE takes any value", typed, flag.Name)
		}
		settings = append(settings, read...)
		return err
	})
	if err == nil {
		err = r.checkArgs(last)
	}
	if err != nil {
		return layer{}, r.explain(err)
	}
	return r.positionalLayer(settings)
}

// isFlag reports whether a word is a known flag, which pflag would take for the value of the one before.
func (r *reader) isFlag(word string) bool {
	if long, isLong := strings.CutPrefix(word, "--"); isLong {
		name, _, _ := strings.Cut(long, "=")
		return r.known.Lookup(name) != nil
	}
	return len(word) == 2 && word[0] == '-' && r.known.ShorthandLookup(word[1:]) != nil
}

// spell returns a flag as the operator is likely to have typed it.
func spell(flag *pflag.Flag, args []string) string {
	if short := "-" + flag.Shorthand; flag.Shorthand != "" && slices.Contains(args, short) {
		return short
	}
	return "--" + flag.Name
}

// checkArgs refuses a stray word. It does not quote one that may be the rest of a password.
func (r *reader) checkArgs(after *pflag.Flag) error {
	switch {
	case r.TakesArgs || r.known.NArg() == 0:
		return nil
	case strings.IndexAny(r.known.Arg(0), "‐‑–—−") == 0:
		return errors.New("a flag starts with a typographic dash, as a web page may give it: type - or -- in its place")
	case after == nil && strings.Contains(r.known.Arg(0), ":"):
		return errors.New("unexpected argument: a pool's URL goes after -o")
	case after == nil:
		return fmt.Errorf("unexpected argument %q", r.known.Arg(0))
	case advice["-"+after.Shorthand] != "" && after.NoOptDefVal != "":
		return errors.New(advice["-"+after.Shorthand])
	case after.NoOptDefVal != "":
		return fmt.Errorf("unexpected argument after --%s, which takes no value", after.Name)
	}
	return fmt.Errorf("unexpected argument after the value of --%s; quote a value that has spaces", after.Name)
}

// explain rewords pflag's errors, which quote the whole argument.
func (r *reader) explain(err error) error {
	if unknown, is := errors.AsType[*pflag.NotExistError](err); is {
		typed := "--" + unknown.GetSpecifiedName()
		if unknown.GetSpecifiedShortnames() != "" {
			typed = typed[1:]
		}
		switch {
		case advice[typed] != "":
			return fmt.Errorf("%s is not offered: %s", typed, advice[typed])
		case strings.HasPrefix(typed, "--"):
			return fmt.Errorf("unknown flag %s (the nearest is --%s)", typed, r.accepted.nearest(typed[2:]))
		}
		return fmt.Errorf("unknown flag %s", typed)
	}
	if missing, is := errors.AsType[*pflag.ValueRequiredError](err); is {
		if hint := advice["-"+missing.GetFlag().Shorthand]; hint != "" {
			return errors.New(hint)
		}
		return fmt.Errorf("--%s needs a value", missing.GetFlag().Name)
	}
	return err
}
