package config

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func saved(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "adit.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func loadFile(t *testing.T, text, flags string) *Options {
	t.Helper()
	options, err := Load(mining, append(strings.Fields(flags), "-c", saved(t, text)))
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return options
}

const cleanFile = `{
	"algo": "scrypt",
	"devices": "0,1",
	"threads": 2,
	"quiet": true,
	"param": "n=2048",
	"pools": [{"url": "stratum+tcp://a:1", "user": "José", "pass": "123"}]
}`

func TestFileAsPeopleSaveIt(t *testing.T) {
	edit := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanFile) }
	notepad, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(cleanFile)
	want := loadFile(t, cleanFile, "")
	wantPools(t, want, "scrypt stratum+tcp://a:1 José 123")
	for name, text := range map[string]string{
		"byte-order mark":   "\ufeff" + cleanFile,
		"UTF-16":            notepad,
		"CRLF":              edit("\n", "\r\n"),
		"quoted values":     edit(": 2,", `: "2",`, "true", `"True"`),
		"decimal point":     edit(": 2,", ": 2.0,"),
		"bare password":     edit(`"123"`, "123"),
		"trailing commas":   edit("}]", ",},],"),
		"comments":          "/* rig */" + edit("2,", "2, // half") + " // the end",
		"comment keys":      edit(`"algo"`, `"_comment": "a", "_comment": ["b"], "algo"`, `"url"`, `"name": "main", "_notes": 1, "url"`),
		"lists and objects": edit(`"0,1"`, "[0, 1]", `"n=2048"`, `{"N": 2048}`),
		"aliases":           edit(`"algo"`, `"Algorithm"`, `"pass"`, `"password"`),
		"cgminer's kernel":  edit(`"algo": "scrypt"`, `"kernel": "scrypt,scrypt", "intensity": "13,13"`),
		"blanks":            edit(`"algo"`, `"worker": null, "backend": "", "algo"`),
		"top-level pool":    edit(`"pools": [{`, "", "}]", ""),
		"disabled pool":     edit("[{", `[{"url": "b:1", "disabled": 1}, {"enabled": false}, {`),
	} {
		got := loadFile(t, text, "")
		got.Pools[0].Where = want.Pools[0].Where
		if !reflect.DeepEqual(got.Pools, want.Pools) || got.Threads != 2 || !got.Log.Quiet {
			t.Errorf("%s: got %#v", name, got)
		}
	}
}

func TestFlagsBeatTheEnvironmentWhichBeatsTheFile(t *testing.T) {
	const file = `{"algo": "x", "user": "top", "plugin-dir": ["one", "two"], "param": ["a=1", "b=1"],
		"pools": [{"url": "a:1", "user": "own", "pass": "a", "algo": "y"}, {"url": "b:1"}]}`
	wantPools(t, loadFile(t, file, ""), "y stratum+tcp://a:1 own a", "x stratum+tcp://b:1 top")
	wantPools(t, loadFile(t, file, "-o c:1"), "x stratum+tcp://c:1 top")
	t.Setenv("ADIT_PASS", "e")
	wantPools(t, loadFile(t, file, ""), "y stratum+tcp://a:1 own e", "x stratum+tcp://b:1 top e")
	o := loadFile(t, file, "-p b -k z --plugin-dir three --param b=2")
	wantPools(t, o, "z stratum+tcp://a:1 own b", "z stratum+tcp://b:1 top b")
	if !slices.Equal(o.PluginDirs, []string{"three"}) || o.Params["a"] != "1" || o.Params["b"] != "2" {
		t.Errorf("plugin folders %q, parameters %v", o.PluginDirs, o.Params)
	}
	t.Setenv("ADIT_CONFIG", saved(t, file))
	t.Setenv("ADIT_URL", "d:1")
	wantPools(t, mustLoad(t, ""), "x stratum+tcp://d:1 top e")
	t.Setenv("ADIT_THREADS", "many")
	wantRefusal(t, nil, "ADIT_THREADS: want a whole number")
}

func TestAParameterMayBeAWholeNumberWithAPoint(t *testing.T) {
	if got := loadFile(t, `{"param": {"n": 2048.0}}`, "-a scrypt -o pool.example:1 -u u").Pools[0].Params["n"]; got != "2048" {
		t.Errorf("n is %q", got)
	}
}

func TestVariablesInValues(t *testing.T) {
	t.Setenv("WALLET", `W"${X}`)
	host, _ := os.Hostname()
	t.Setenv("HOSTNAME", "")
	os.Unsetenv("HOSTNAME")
	for text, want := range map[string]string{
		"${WALLET}.%HOSTNAME%":     `W"${X}.` + host,
		"%WALLET%.${HOSTNAME}":     `W"${X}.` + host,
		"$WALLET $${WALLET} $$ 5%": "$WALLET ${WALLET} $$ 5%",
		"%C3%A9%40 100%sure%":      "%C3%A9%40 100%sure%",
	} {
		wantPools(t, loadFile(t, `{"algo": "x", "url": "a:1", "user": "`+text+`"}`, ""), "x stratum+tcp://a:1 "+want)
	}
}

func TestBadFiles(t *testing.T) {
	for text, want := range map[string]string{
		"":                                "is empty",
		"[]":                              "line 1: want an object",
		"{\n\"algo\": \"x\"\n\"url\": 1}": "line 3, column 1",
		"{\n\"pass\": hunter2}":           "line 2, column 9: invalid value",
		"{\n\"pass\": \"hunter2\n\"}":     "line 2",
		"{\n\n\"treads\": 2}":             `line 3: unknown key "treads" (the nearest is "threads")`,
		`{"pools": [{"url": "a:1", "usr": "u"}]}`: `the nearest is "user"`,
		`{"polls": []}`:                             `the nearest is "pools"`,
		"{\n\"threads\": \"two\"}":                  `line 2: "threads": want a whole number`,
		`{"quiet": "maybe"}`:                        "want true or false",
		`{"user": "a", "username": "b"}`:            "given twice",
		`{"user": ["a", "b"]}`:                      "want one text",
		`{"pools": {"url": "a:1"}}`:                 "must be a list",
		`{"pools": [{"user": "u"}]}`:                `no "url"`,
		`{"pools": [{"url": "a:1", "threads": 1}]}`: "whole rig",
		"{\"algo\": \"x\",\n\"url\": \"a:1\"}":      "line 2: pool stratum+tcp://a:1: no login",
		`{"user": "${ADIT_TEST_UNSET}"}`:            "ADIT_TEST_UNSET is not set",
		`{"user": "%ADIT_TEST_UNSET%"}`:             "ADIT_TEST_UNSET is not set",
		"{\"user\": \"Jos\xe9\"}":                   "not UTF-8",
		`{"config": "other.json"}`:                  "only for the command line",
		`{"cclock": 100}`:                           "no clock offsets",
		strings.Repeat(" ", maxFileSize) + "{}":     "larger than 256 KiB",
	} {
		wantRefusal(t, []string{"-c", saved(t, text)}, want)
	}
	wantRefusal(t, []string{"-c", filepath.Join(t.TempDir(), "absent.json")}, "absent.json")
	if o, err := Load(mining, []string{"-c", saved(t, "{"), "--help"}); err != nil || !o.Help {
		t.Errorf("--help beside a broken file: %v", err)
	}
}

func TestChanged(t *testing.T) {
	path := saved(t, cleanFile)
	before, _ := Load(mining, []string{"-c", path})
	after, _ := Load(mining, []string{"-c", path, "-u", "other", "-t", "3", "--log-format", "json"})
	if got := before.Changed(after); !slices.Equal(got, []string{"log-format", "threads"}) {
		t.Errorf("changed: %q", got)
	}
}
