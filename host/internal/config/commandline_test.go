package config

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/adit-miner/adit/host/internal/device"
	"github.com/adit-miner/adit/sdk"
)

var mining = Command{Sections: Mining}

func mustLoad(t *testing.T, line string) *Options {
	t.Helper()
	options, err := Load(mining, strings.Fields(line))
	if err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	return options
}

func wantRefusal(t *testing.T, args []string, text string) {
	t.Helper()
	_, err := Load(mining, args)
	if !errors.Is(err, sdk.ErrInvalid) || !strings.Contains(err.Error(), text) {
		t.Errorf("%q: got %v, want bad usage with %q", args, err, text)
	} else if strings.Contains(err.Error(), "hunter2") {
		t.Errorf("%q: the error shows the password: %v", args, err)
	}
}

// wantPools compares each pool as "ALGORITHM URL LOGIN PASSWORD".
func wantPools(t *testing.T, options *Options, want ...string) {
	t.Helper()
	var got []string
	for _, p := range options.Pools {
		got = append(got, strings.TrimSpace(fmt.Sprint(p.Algorithm, " ", p.Source.URL, " ", p.Source.Login(), " ", p.Source.Password)))
	}
	if !slices.Equal(got, want) {
		t.Errorf("pools:\n got %q\nwant %q", got, want)
	}
}

func TestOtherMinersLines(t *testing.T) {
	for line, want := range map[string]string{
		"-a scrypt -o stratum+tcp://pool.example:3433 -u WALLET -p c=LTC,d=128":             "scrypt stratum+tcp://pool.example:3433 WALLET c=LTC,d=128",
		"--scrypt -o stratum+tcp://pool.example:3334 -u user.rig -p x -I 13":                "scrypt stratum+tcp://pool.example:3334 user.rig x",
		"-k pluck -o stratum+tcp://pool.example:3333 -u user.rig -p x":                      "pluck stratum+tcp://pool.example:3333 user.rig x",
		"-U -R -P stratum1+tcp://WALLET.rig@pool.example:4444 --farm-recheck 200":           "ethash stratum1+tcp://pool.example:4444 WALLET.rig",
		"-P stratum1+tcp://WALLET@pool.example:9999/rig/me%40example.org":                   "ethash stratum1+tcp://pool.example:9999 WALLET/rig/me@example.org",
		"-a etchash -o stratum+tcp://pool.example:1010 -u WALLET -p x -w rig0":              "etchash stratum+tcp://pool.example:1010 WALLET.rig0 x",
		"--algo ETCHASH --pool pool.example:1010 --user WALLET.rig --ethstratum=ETHV1":      "ETCHASH stratum2+tcp://pool.example:1010 WALLET.rig",
		"--algorithm=x17 --url=pool.example:1 --username=a:b/c --password=-p=,":             "x17 stratum+tcp://pool.example:1 a:b/c -p=,",
		"-a scrypt -o http://127.0.0.1:9332 -O u:p --no-getwork --no-stratum --no-longpoll": "scrypt http://127.0.0.1:9332 u p",
		"-a x17 -o pool.example:1 -O user:pa:ss":                                            "x17 stratum+tcp://pool.example:1 user pa:ss",
		"-a etchash --tls on -P stratum://W@pool.example:1":                                 "etchash stratum+tls://pool.example:1 W",
		"-P WALLET@127.0.0.1:9999/rig/me@example.org":                                       "ethash stratum+tcp://127.0.0.1:9999 WALLET/rig/me@example.org",
		"-P WALLET.r#01@127.0.0.1:4444":                                                     "ethash stratum+tcp://127.0.0.1:4444 WALLET.r#01",
	} {
		wantPools(t, mustLoad(t, line), want)
	}
	o := mustLoad(t, "-U -R -P stratum1+tcp://W@pool.example:4444 --farm-recheck 200")
	if pool := o.Pools[0].Source; o.Backend != sdk.CUDA || !pool.ReportHashrate || pool.PollInterval != 200*time.Millisecond {
		t.Errorf("ethminer's flags gave back end %q and %#v", o.Backend, pool)
	}
}

func TestDifficultyFlagsMeanWhatTheyDoInCcminer(t *testing.T) {
	for _, flag := range []string{"--diff-factor 256", "-f 256", "--diff-multiplier 0.00390625", "-m 0.00390625"} {
		if got := mustLoad(t, "-a x17 -o pool.example:1 -u u "+flag).Pools[0].Source.DifficultyFactor; got != 256 {
			t.Errorf("%s gives the factor %v", flag, got)
		}
	}
}

func TestLoginsFollowTheirPools(t *testing.T) {
	const a, b, c = "x stratum+tcp://a:1", "x stratum+tcp://b:1", "x stratum+tcp://c:1"
	for line, want := range map[string][]string{
		"-o a:1 -u u1 -p p1 -o b:1 -o c:1 -u u3":       {a + " u1 p1", b + " u1 p1", c + " u3"},
		"-u u1 -p p1 -o a:1 -o b:1 -u u2 -o c:1 -p p3": {a + " u1 p1", b + " u2", c + " u2 p3"},
		"-p all -o u1@a:1 -o u2:own@b:1 -o c:1":        {a + " u1 all", b + " u2 own", c + " u2 own"},
		"-u old -o a:1 -u new -p p1 -p p2":             {a + " new p2"},
		"-o a:1 -u u1 -o b:1 -u u2 -w rig":             {a + " u1.rig", b + " u2.rig"},
		"-o a:1 -u u1 -p p1 -o http://n:1":             {a + " u1 p1", "x http://n:1"},
	} {
		wantPools(t, mustLoad(t, "-a x "+line), want...)
	}
	wantRefusal(t, strings.Fields("-a x -o http://n:1 -u rpc -p hunter2 -o a:1"), "pool stratum+tcp://a:1: no login")
}

func TestPoolsWithTheirOwnWork(t *testing.T) {
	o := mustLoad(t, "-o a:1 -u u -a x17 -d 0 --no-strict-ssl -o b:1 -a scrypt -d 1 -o c:1 -x proxy:1 --param N=2048 -o socks5:own:1|d:1")
	wantPools(t, o, "x17 stratum+tcp://a:1 u", "scrypt stratum+tcp://b:1 u", "scrypt stratum+tcp://c:1 u", "scrypt stratum+tcp://d:1 u")
	for i, pool := range o.Pools {
		devices, _ := device.ParseSelector(fmt.Sprint(min(i, 1)))
		proxy := []string{"proxy:1", "proxy:1", "proxy:1", "socks5://own:1"}[i]
		if !reflect.DeepEqual(pool.Devices, devices) || pool.Source.Proxy != proxy || pool.Source.SkipVerify != (i == 0) || pool.Params["n"] != "2048" {
			t.Errorf("pool %d: %#v", i, pool)
		}
	}
	wantPools(t, mustLoad(t, "-o a:1 -u u -o b:1 -a sm3"), "sm3 stratum+tcp://a:1 u", "sm3 stratum+tcp://b:1 u")
}

func TestWarnings(t *testing.T) {
	const pool = "--scrypt -o a:1 -u u "
	for line, want := range map[string][]string{
		"-w rig": nil,
		"-I 13 --thread-concurrency 8192 --HWMON 1 -i 20.5 -I 14 --failover-only": {"ignoring -I, --thread-concurrency, --hwmon, -i, --failover-only:"},
		"-l T30x16": {"ignoring -l:"},
		"-w 256":    {"not a work size"},
	} {
		o := mustLoad(t, pool+line)
		if !slices.EqualFunc(o.Warnings, want, strings.Contains) || o.Log.File != "" {
			t.Errorf("%s: warnings %q and log file %q, want %q and none", line, o.Warnings, o.Log.File, want)
		}
	}
}

func TestBadCommandLines(t *testing.T) {
	const pool = "-a x -o a:1 -u u "
	for line, want := range map[string]string{
		"-a x -u u":                     "no pool",
		"-a x -p pool.example:1 -w W":   "--pool",
		"-o a:1 -u u":                   "no algorithm",
		"-a x -o a:1 -o b:1 -u u":       "no login",
		"-a x -o u:hunter2@a":           "HOST:PORT",
		"-P stratum3+tcp://W@a:1":       "stratum3",
		pool + "-P":                     "--protocol-dump",
		pool + "-P -q":                  "--protocol-dump",
		pool + "-R 30":                  "--retry-pause",
		pool + "-B":                     "--benchmark",
		pool + "-N 20":                  "scrypt:N",
		pool + "-S":                     "use -o",
		pool + "-T 60":                  "--timeout",
		pool + "-L 2":                   "--param",
		pool + "--cclock 100":           "--lock-cclock",
		pool + "--pasword=hunter2":      "the nearest is --password",
		pool + "-Zhunter2":              "unknown flag -Z",
		pool + "-p my hunter2 -q":       "quote a value",
		pool + "–q":                     "typographic dash",
		pool + "-w":                     "--worker needs a value",
		pool + "-t -1":                  "-t: want a whole number",
		pool + "--time-limit NaN":       "--time-limit: want a time",
		pool + "--time-limit 1e99":      "--time-limit: want a time",
		pool + "--backend metal":        "cuda, opencl, cpu",
		pool + "-d 0,x":                 `"x" is not an index`,
		pool + "--param n":              "KEY=VALUE",
		pool + "--diff-factor 0":        "above 0",
		pool + "-a y -o b:1":            "both before and after",
		"-a x -o tls://u@a:1 --tls off": "asks for TLS",
		"-P stratum1+tcp://u@a:1 --ethstratum ethv1": "contradicts",
		pool + strings.Repeat("-o b:1 ", maxPools):   "more than 100 pools",
	} {
		wantRefusal(t, strings.Fields(line), want)
	}
	wantRefusal(t, append(strings.Fields(pool), "-p", "hunter2\r"), "line break")
	if _, err := Load(Command{Sections: []Section{Algorithm}}, []string{"-U"}); err == nil || !strings.Contains(err.Error(), "does not take -U") {
		t.Errorf("another command's flag: %v", err)
	}
}

func TestPathsAsPeopleTypeThem(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	t.Setenv("USERPROFILE", "/home/me")
	t.Setenv("ADIT_CACHE_DIR", "~/cache")
	o := mustLoad(t, "-a x -o http://127.0.0.1:1 --block-dir=~/blocks --plugin-dir=~ --plugin-dir=a/~ --log-file=~adit.log")
	got := fmt.Sprintln(o.CacheDir, o.Pools[0].Source.BlockDir, o.PluginDirs, o.Log.File)
	if want := "/home/me/cache /home/me/blocks [/home/me a/~] ~adit.log\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	wantRefusal(t, []string{"--block-dir", "D:\blocks"}, "control character")
	wantRefusal(t, []string{"--log-file", "adit.log\r"}, "Windows line end")
}

func TestAFlagIsNotTakenForAMissingValue(t *testing.T) {
	for _, rest := range []string{"-u --plain", "-u -p hunter2", "-u --pass=hunter2", "-u me -p -q", "-u me --log-file --json"} {
		wantRefusal(t, strings.Fields("-a x -o h:1 "+rest), "not by its value")
	}
	wantPools(t, mustLoad(t, "-a x -o h:1 -u --me --pass=-q"), "x stratum+tcp://h:1 --me -q")
}

func TestCutWord(t *testing.T) {
	for line, want := range map[string]string{
		"demo -a x":                   "demo|-a x",
		"-q --plugin-dir demo hash 0": "hash|-q --plugin-dir demo 0",
		"-u bench -p demo":            "|-u bench -p demo",
	} {
		if word, rest := CutWord(strings.Fields(line)); word+"|"+strings.Join(rest, " ") != want {
			t.Errorf("%s: got %q and %q, want %s", line, word, rest, want)
		}
	}
}
