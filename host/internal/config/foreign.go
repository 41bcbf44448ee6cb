package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/sdk"
)

// This file is the habits of other miners: what their flags mean here.

// poolURI is the long name of ethminer's -P, which makes ethash the default algorithm.
const poolURI = "pool-uri"

// spelling is another miner's flag for one of adit's settings.
type spelling struct {
	name, letter string
	// means names the setting. A flag with a value of its own takes none from the operator.
	means, value string
}

var spellings = []spelling{
	{name: poolURI, letter: "P", means: "url"},
	{name: "kernel", letter: "k", means: "algo"},
	{name: "scrypt", means: "algo", value: "scrypt"},
	{name: "cuda", letter: "U", means: "backend", value: sdk.CUDA},
	{name: "opencl", letter: "G", means: "backend", value: sdk.OpenCL},
}

// These set what adit tunes or decides by itself. They are ignored, with one warning.
var (
	ignoredValues = []string{
		"intensity", cgminerIntensity, "xintensity", "rawintensity", "gpu-threads", "thread-concurrency", "shaders",
		"worksize", "vectors", "lookup-gap", "gpu-platform", "gpu-dyninterval", "kernel-path", "scan-time", "scantime",
		"expiry", "queue", "log", "launch-config", "texture-cache", "cuda-schedule", "cpu-priority", "statsavg",
		"max-log-rate", "hwmon", "cu-grid-size", "cu-block-size", "cu-streams", "cu-schedule", "cuda-grid-size",
		"cuda-block-size", "cuda-streams", "cl-global-work", "cl-local-work", "dag-load-mode", "failover-timeout",
		"back-to-main-pool-sec", "cpu-affinity",
	}
	ignoredSwitches = []string{
		"failover-only", "no-submit-stale", "no-redirect", "keepalive", "no-watchdog", "no-longpoll", "no-getwork", "no-stratum",
	}
	ignoredLetters = map[string]string{"intensity": "i", cgminerIntensity: "I", "gpu-threads": "g", "scantime": "s"}
)

const cgminerIntensity = "cgminer-intensity"

// advice is for flags that adit refuses, and for letters that other miners give another meaning.
var advice = map[string]string{
	"-B":             "use --benchmark for a benchmark; to run in the background, use a service manager",
	"--background":   "adit mines in plain sight; use a service manager",
	"-N":             "use -a scrypt:N for scrypt's N, or --status-interval for the status line",
	"-S":             "use -o for a pool, or --log-file for a log",
	"-T":             "use --timeout for a pool's time limit",
	"-L":             "use --param for a lookup gap, --log-file for a log, or --list-devices",
	"-P":             "-P takes a pool's URI; use --protocol-dump to see the messages",
	"-R":             "-R reports the hash rate and takes no value; use --retry-pause for a pause",
	"-k":             "-k names the algorithm",
	"-G":             "-G selects OpenCL and takes no value",
	"-U":             "-U selects CUDA and takes no value",
	"--cu-devices":   "use --backend cuda and -d",
	"--cl-devices":   "use --backend opencl and -d",
	"--api-listen":   "use --api-cgminer PORT",
	"--api-allow":    "adit keeps no list of clients; bind the API to loopback or a private address",
	"--api-remote":   "use --api-token, which allows pausing and switching pools through --api-bind",
	"--api-password": "use --api-token, which guards control; reading needs no password",
	"--coin":         "use -a with the coin's algorithm",
	"--cclock":       "adit sets no clock offsets; --lock-cclock locks the clock",
	"--mclock":       "adit sets no clock offsets; --lock-mclock locks the clock",
}

var foreign = Section{Define: func(f *Flags, _ *Options) {
	add := func(name, letter string, takesValue bool) {
		if takesValue {
			f.StringP(name, letter, "", "")
		} else {
			f.BoolP(name, letter, false, "")
		}
		f.Lookup(name).Hidden = true
	}
	add("userpass", "O", true)
	add("diff-multiplier", "m", true)
	for _, s := range spellings {
		add(s.name, s.letter, s.value == "")
	}
	for _, name := range ignoredValues {
		add(name, ignoredLetters[name], true)
	}
	for _, name := range ignoredSwitches {
		add(name, "", false)
	}
}}

// notLogFile matches what ccminer's and cgminer's -l take: a launch configuration or an interval.
var notLogFile = regexp.MustCompile(`^(auto|\d+|[A-Za-z]?\d+x\d+)(,(auto|[A-Za-z]?\d+x\d+))*$`)

// translate returns the settings of adit's own that a setting stands for.
func (r *reader) translate(s setting) ([]setting, error) {
	r.seen[s.name] = true
	switch {
	case slices.Contains(ignoredValues, s.name), slices.Contains(ignoredSwitches, s.name),
		s.name == "log-file" && notLogFile.MatchString(s.value):
		if !slices.Contains(r.ignored, s.typed) {
			r.ignored = append(r.ignored, s.typed)
		}
		return nil, nil
	case s.name == "userpass":
		user, password, found := strings.Cut(s.value, ":")
		if !found {
			return []setting{s.as("user", user)}, nil
		}
		return []setting{s.as("user", user), s.as("pass", password)}, nil
	case s.name == "diff-multiplier":
		multiplier, err := Positive(strings.TrimSpace(s.value))
		if err != nil {
			return nil, s.blame(err)
		}
		return []setting{s.as("diff-factor", fmt.Sprint(1/multiplier))}, nil
	case s.name == "kernel":
		// cgminer names it once for each GPU.
		s.value = strings.Join(slices.Compact(strings.Split(s.value, ",")), ",")
	case s.name == poolURI && strings.HasPrefix(s.value, "-"):
		return nil, errors.New(advice["-P"])
	}
	i := slices.IndexFunc(spellings, func(other spelling) bool { return other.name == s.name })
	switch {
	case i < 0:
		return []setting{s}, nil
	case spellings[i].value == "":
		return []setting{s.as(spellings[i].means, s.value)}, nil
	case s.value == "true":
		return []setting{s.as(spellings[i].means, spellings[i].value)}, nil
	}
	return nil, nil
}

// habits returns the warnings about other miners' flags.
func (r *reader) habits(o *Options) []string {
	var warnings []string
	if len(r.ignored) > 0 {
		warnings = append(warnings, fmt.Sprintf("ignoring %s: adit decides such things itself, and --param overrides its tuning", strings.Join(r.ignored, ", ")))
	}
	cgminer := slices.ContainsFunc([]string{"scrypt", "kernel", cgminerIntensity, "thread-concurrency", "shaders", "gpu-threads"},
		func(name string) bool { return r.seen[name] })
	if worker := o.Source.Worker; cgminer && (worker == "64" || worker == "128" || worker == "256") {
		warnings = append(warnings, "-w "+worker+" names the worker here, and is not a work size")
	}
	return warnings
}

// whyNoPool recognises lolMiner's and BzMiner's -p.
func whyNoPool(o *Options) error {
	if _, err := source.ParseURL(o.Source.Password); err == nil {
		return errors.New("no pool: -p is the password; give the pool with --pool or -o")
	}
	return errors.New("no pool: give one with -o URL, or try 'adit demo'")
}
