package config

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/adit-miner/adit/host/internal/device"
	"github.com/adit-miner/adit/sdk"
)

// maxThreads is more than any processor has, and few enough to allocate for.
const maxThreads = 4096

// Titles that several sections share.
const (
	TitleWork   = "What to hash"
	TitleOutput = "Running and output"
)

// Running holds the sections of a rig that mines, whatever its pools.
var Running = []Section{
	Algorithm, Devices, Hardware,
	TimeLimit("stop after this many `SECONDS`"),
	JSON("print the totals as one JSON object at exit"),
	status, Plain, monitoring,
}

// Mining holds the sections of the mining command. A config file may have any of their flags,
// whichever command reads it.
var Mining = slices.Concat([]Section{Algorithm, pools}, Running, []Section{connections, solo, instead})

// Algorithm is -a and --param.
var Algorithm = Section{TitleWork, func(f *Flags, o *Options) {
	f.VarP(Parsed(&o.Algorithm, verbatim), "algo", "a", "algorithm `NAME`, or NAME:VALUE as in scrypt:2048; 'adit plugin list' shows them")
	f.Var(parameters(&o.Params), "param", "set a parameter of the algorithm as `KEY=VALUE`, overriding its tuning (repeatable)")
	f.Alias("algo", "algorithm")
	f.setScope(shared, "algo", "param")
}}

// Devices is the choice of hardware.
var Devices = Section{"Devices", func(f *Flags, o *Options) {
	f.Var(Parsed(&o.Backend, sdk.OneOf(device.Backends...)), "backend", "use only this `BACKEND`: cuda, opencl or cpu")
	f.VarP(Parsed(&o.Devices, device.ParseSelector), "devices", "d",
		"`LIST` of indexes, ranges, PCI addresses, UUIDs, cpu and all (default: every discrete GPU, or the CPU if there is none)")
	f.VarP(Parsed(&o.Threads, Integer(0, maxThreads)), "threads", "t", "use `N` CPU threads (default: all)")
	f.Alias("devices", "device")
	f.setScope(shared, "devices")
}}

// TimeLimit is --time-limit, with a command's own words.
func TimeLimit(usage string) Section {
	return Section{TitleOutput, func(f *Flags, o *Options) {
		f.Var(Parsed(&o.TimeLimit, Optional(Duration("s", 0))), "time-limit", usage)
	}}
}

// JSON is --json, with a command's own words.
func JSON(usage string) Section {
	return Section{TitleOutput, func(f *Flags, o *Options) { f.BoolVar(&o.JSON, "json", false, usage) }}
}

var status = Section{TitleOutput, func(f *Flags, o *Options) {
	o.StatusInterval = 10 * time.Second
	f.Var(Parsed(&o.StatusInterval, Duration("s", time.Second/10)), "status-interval", "`SECONDS` between status lines (default 10)")
	f.Alias("status-interval", "display-interval", "print-time")
}}

var instead = Section{"Instead of mining", func(f *Flags, o *Options) {
	f.BoolVar(&o.DryRun, "dry-run", false, "check the settings, show which device would mine where, and connect to nothing")
	f.BoolVar(&o.Benchmark, "benchmark", false, "the same as 'adit bench'")
	f.BoolVar(&o.ListDevices, "list-devices", false, "the same as 'adit devices'")
	f.Alias("list-devices", "ndevs")
}}

var pools = Section{"Pools (each -o opens one; the flags after it belong to it)", func(f *Flags, o *Options) {
	f.VarP(Parsed(&o.Source.URL, parseURL), "url", "o", "pool or node `URL`, as in stratum+tcp://HOST:PORT; each further one is a fallback")
	f.StringVarP(&o.Source.User, "user", "u", "", "`LOGIN`: usually a wallet address, or WALLET.WORKER")
	f.StringVarP(&o.Source.Password, "pass", "p", "", "`PASSWORD`, sent as it is; ADIT_PASS keeps it out of the process list")
	f.StringVarP(&o.Source.Worker, "worker", "w", "", "rig `NAME`, added to the login")
	f.VarP(Parsed(&o.Source.DifficultyFactor, Positive), "diff-factor", "f", "divide the pool's difficulty by `N`, on top of the algorithm's own factor")
	f.BoolVar(&o.Source.StrictDifficulty, "strict-difficulty", false, "hold back shares under the latest difficulty, for a pool that applies it at once")
	f.BoolVar(&o.Source.NoExtranonceSubscribe, "no-extranonce", false, "do not subscribe to changes of extranonce")
	f.Var(Parsed(&o.dialect, sdk.OneOf("ethv1", "ethproxy")), "ethstratum", "ethash `DIALECT`: ethv1 or ethproxy (default: detected)")
	f.BoolVarP(&o.Source.ReportHashrate, "report-hashrate", "R", false, "tell an ethash pool or node the hash rate")
	f.Alias("url", "pool")
	f.Alias("user", "username")
	f.Alias("pass", "password")
	f.Alias("worker", "rig-id")
	f.Alias("report-hashrate", "report-hr")
	f.setScope(shared, "worker", "diff-factor", "no-extranonce", "report-hashrate")
	f.setScope(own, "url", "user", "pass", "strict-difficulty", "ethstratum")
}}

var connections = Section{"Connections", func(f *Flags, o *Options) {
	f.Var(Parsed(&o.tls, onOff), "tls", "`on` uses TLS, like a stratum+tls:// URL")
	f.StringVar(&o.Source.Fingerprint, "tls-fingerprint", "", "accept only the certificate with this `SHA256`, whoever signed it")
	f.BoolVar(&o.Source.SkipVerify, "no-strict-ssl", false, "accept any certificate, and so any impostor")
	f.StringVarP(&o.Source.Proxy, "proxy", "x", "", "SOCKS5 proxy, as [USER:PASSWORD@]`HOST:PORT`")
	f.BoolVar(&o.Source.AllowRedirect, "allow-redirect", false, "let the pool send the rig to another host")
	f.Var(Parsed(&o.Source.Timeout, Duration("s", time.Second)), "timeout", "leave a pool that is silent for this many `SECONDS` (default 180)")
	o.Retries = -1
	f.VarP(Parsed(&o.Retries, Integer(-1, math.MaxInt32)), "retries", "r", "exit after `N` failed retries of every pool (default: never)")
	f.Var(Parsed(&o.RetryPause, Duration("s", time.Second/10)), "retry-pause", "`SECONDS` between retries (default: growing)")
	f.BoolVar(&o.Source.Dump, "protocol-dump", false, "log every message to and from pools, with passwords masked")
	f.Alias("proxy", "socks5")
	f.Alias("protocol-dump", "protocol")
	f.setScope(shared, "proxy", "timeout", "protocol-dump")
	f.setScope(own, "tls", "tls-fingerprint", "no-strict-ssl", "allow-redirect")
}}

var solo = Section{"Mining on a node (an http:// URL)", func(f *Flags, o *Options) {
	f.StringVar(&o.Source.PayoutAddress, "coinbase-addr", "", "`ADDRESS` that blocks mined by getblocktemplate pay")
	f.StringVar(&o.Source.BlockDir, "block-dir", "", "`FOLDER` for found blocks that the node never answers")
	f.Var(Parsed(&o.Source.PollInterval, Duration("ms", 10*time.Millisecond)), "farm-recheck", "ask for work every `MS` milliseconds")
	f.Alias("coinbase-addr", "btc-address")
	f.setScope(shared, "coinbase-addr", "block-dir", "farm-recheck")
}}

// Common holds the flags of every command.
var Common = Section{"For every command", func(f *Flags, o *Options) {
	f.StringVarP(&o.File, "config", "c", "", "read settings from a JSON `FILE`, whose keys are long flag names")
	f.StringArrayVar(&o.PluginDirs, "plugin-dir", nil, "look for plugins in this `FOLDER` first (repeatable)")
	f.StringVar(&o.Attach, "attach", "", "use first the plugin that was started with --debug and printed this `ADDRESS`")
	f.StringVar(&o.CacheDir, "cache-dir", "", "keep tuning and ethash caches in this `FOLDER` (default: the user's cache)")
	f.Var(Parsed(&o.Log.Format, sdk.OneOf("text", "json")), "log-format", "`FORMAT` of the log: text or json")
	f.StringVarP(&o.Log.File, "log-file", "l", "", "also append the log to a `FILE`")
	f.BoolVarP(&o.Log.Quiet, "quiet", "q", false, "log only warnings and errors")
	f.BoolVarP(&o.Log.Debug, "debug", "D", false, "log details")
	f.BoolVar(&o.Log.NoColor, "no-color", false, "never use colour")
	f.BoolVarP(&o.Version, "version", "V", false, "show the version")
	f.BoolVarP(&o.Help, "help", "h", false, "show this help")
	f.Alias("no-color", "nocolor")
	f.Alias("debug", "verbose")
	if dir, err := os.UserCacheDir(); err == nil {
		o.CacheDir = filepath.Join(dir, "adit")
	}
}}

func verbatim(text string) (string, error) { return text, nil }
