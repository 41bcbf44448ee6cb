package config

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
	"github.com/spf13/pflag"
)

// Section is a group of flags. Sections with one title share a heading in the help.
type Section struct {
	Title string
	// Define binds the flags to fields of the options. It is called for each reading, and each pool.
	Define func(*Flags, *Options)
}

// scope says which pools a flag on the command line applies to.
type scope int

const (
	// general flags are not about a pool.
	general scope = iota
	// shared flags apply to all pools if they are given once, and otherwise each to the pool
	// that it follows and the ones after.
	shared
	// own flags apply to the pool that they follow, or to all if they precede the first.
	own
)

// Flags is a flag set with aliases and scopes.
type Flags struct {
	*pflag.FlagSet
	aliases map[string]string
	scopes  map[string]scope
}

func newFlags() *Flags {
	f := &Flags{pflag.NewFlagSet("adit", pflag.ContinueOnError), map[string]string{}, map[string]scope{}}
	f.SortFlags = false
	f.SetOutput(io.Discard)
	f.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		name = strings.ReplaceAll(strings.ToLower(name), "_", "-")
		if canonical, found := f.aliases[name]; found {
			name = canonical
		}
		return pflag.NormalizedName(name)
	})
	return f
}

// Alias gives a flag more long names, which the help does not show.
func (f *Flags) Alias(name string, aliases ...string) {
	for _, alias := range aliases {
		f.aliases[alias] = name
	}
}

func (f *Flags) setScope(s scope, names ...string) {
	for _, name := range names {
		f.scopes[name] = s
	}
}

// define binds the sections to the options. Of two flags with one name, the first counts.
func define(o *Options, sections ...Section) *Flags {
	all := newFlags()
	for _, section := range sections {
		f := newFlags()
		section.Define(f, o)
		all.AddFlagSet(f.FlagSet)
		maps.Copy(all.aliases, f.aliases)
		maps.Copy(all.scopes, f.scopes)
	}
	return all
}

// nearest returns the name, of those in the help and their aliases, that is most like a wrong one.
func (f *Flags) nearest(wrong string, more ...string) string {
	names := more
	f.VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			names = append(names, flag.Name)
		}
	})
	names = append(names, slices.Sorted(maps.Keys(f.aliases))...)
	wrong = fmt.Sprintf("%.64s", strings.ToLower(wrong))
	best, bestScore := "", -1.0
	for _, name := range names {
		if score := levenshtein.Match(wrong, name, nil); score > bestScore {
			best, bestScore = name, score
		}
	}
	return best
}

// Usage returns the help for the sections' flags.
func Usage(sections []Section) string {
	const columns = 100
	var text strings.Builder
	var done []string
	for _, section := range sections {
		if slices.Contains(done, section.Title) {
			continue
		}
		done = append(done, section.Title)
		group := slices.DeleteFunc(slices.Clone(sections), func(s Section) bool { return s.Title != section.Title })
		flags := define(&Options{}, group...)
		flags.VisitAll(func(flag *pflag.Flag) {
			if flag.Value.Type() == "bool" {
				flag.Value, flag.NoOptDefVal = &value{}, "" // or pflag adds [=true|false] to every switch
			}
		})
		fmt.Fprintf(&text, "\n%s:\n%s", section.Title, flags.FlagUsagesWrapped(columns))
	}
	return text.String()
}
