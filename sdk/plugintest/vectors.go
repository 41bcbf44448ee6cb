package plugintest

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/plugintest/conformance"
)

// Vector is a known answer from another implementation.
type Vector struct {
	Name string
	// Algorithm is NAME or NAME:VALUE, as -a takes it. It defaults to the plugin's first.
	Algorithm string
	Setup     sdk.Setup
	// Input is the bytes as hashed, Hash the digest and Extra, if given, the extra bytes. All are
	// in hexadecimal, and not reversed.
	Input, Hash, Extra string
}

// Vectors runs [Answers] on a file in the folder that ADIT_VECTORS names, and skips without one.
// The file is a JSON object with an "algorithm" and a list of "vectors", each a [Vector].
func Vectors(t *testing.T, plugin sdk.Plugin, file string, options ...Option) {
	t.Helper()
	algorithm, vectors := ReadVectors[Vector](t, file)
	for i, vector := range vectors {
		vectors[i].Algorithm = cmp.Or(vector.Algorithm, algorithm)
	}
	Answers(t, plugin, vectors, options...)
}

// ReadVectors reads a file as [Vectors] does, for a test whose vectors have fields of their own.
func ReadVectors[V any](t *testing.T, file string) (algorithm string, vectors []V) {
	t.Helper()
	folder := os.Getenv("ADIT_VECTORS")
	if folder == "" {
		t.Skipf("set ADIT_VECTORS to a folder that holds %s", file)
	}
	text, err := os.ReadFile(filepath.Join(folder, file))
	if err != nil {
		t.Fatal(err)
	}
	var parsed struct {
		Algorithm string
		Vectors   []V
	}
	if err := json.Unmarshal(text, &parsed); err != nil || len(parsed.Vectors) == 0 {
		t.Fatalf("%s holds no vectors (%v)", file, err)
	}
	return parsed.Algorithm, parsed.Vectors
}

// Answers holds the reference to every vector, and the search of each back end to those whose
// input has the length of the family's work.
func Answers(t *testing.T, plugin sdk.Plugin, vectors []Vector, options ...Option) {
	t.Helper()
	h := serve(t, plugin, options)
	var names []string
	groups := map[string][]Vector{}
	for _, vector := range vectors {
		name := cmp.Or(vector.Algorithm, h.algorithms[0].Name())
		if groups[name] == nil {
			names = append(names, name)
		}
		groups[name] = append(groups[name], vector)
	}
	var subjects []subject
	for _, name := range names {
		subjects = append(subjects, vectorSubject(name, h.suiteFor(t, name), groups[name]))
	}
	h.run(t, subjects)
}

func (h *harness) suiteFor(t *testing.T, spelling string) *conformance.Suite {
	t.Helper()
	name, value, suffixed := strings.Cut(spelling, ":")
	for _, info := range h.algorithms {
		suffix := slices.IndexFunc(info.Parameters, func(p sdk.Parameter) bool { return p.Suffix })
		if !slices.Contains(info.Names, name) || suffixed && suffix < 0 {
			continue
		}
		options := h.Options
		if suffixed {
			options.Params = withParam(options.Params, info.Parameters[suffix].Name, value)
		}
		return conformance.New(h.plugin, info, options)
	}
	t.Fatalf("the plugin has no algorithm %q", spelling)
	return nil
}

func vectorSubject(name string, suite *conformance.Suite, vectors []Vector) subject {
	each := func(t *testing.T, check func(conformance.Answer) error) {
		for _, vector := range vectors {
			output := sdk.Output{Digest: sdk.Digest(sdk.MustHex(vector.Hash)), Extra: sdk.MustHex(vector.Extra)}
			if err := check(conformance.Answer{Setup: vector.Setup, Input: sdk.MustHex(vector.Input), Output: output}); err != nil {
				t.Errorf("%s: %v", vector.Name, err)
			}
		}
	}
	return subject{
		name:  name,
		suite: suite,
		reference: func(t *testing.T) {
			each(t, func(answer conformance.Answer) error { return suite.CheckReference(t.Context(), answer) })
		},
		device: func(t *testing.T, session *conformance.Session) { each(t, session.CheckAnswer) },
	}
}
