//go:build linux

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/adit-miner/adit/host/internal/source/sourcetest"
)

func TestDemoWithoutAGPU(t *testing.T) {
	m := newMachine(t, "scrypt")
	m.env = append(m.env, "CUDA_VISIBLE_DEVICES=-1", "OCL_ICD_VENDORS="+t.TempDir())
	demo := m.start("demo -t 1 --json --status-interval 0.1 --difficulty 0.001")
	demo.await("earns nothing")
	demo.await(`H/s \(scrypt on cpu.*accepted=[1-9]`)
	demo.stop()
	if lines := strings.Count(demo.log.String(), "using the CPU: no discrete GPU (cuda: "); lines != 1 {
		t.Errorf("%d lines say why the CPU mines", lines)
	}
}

func TestDemoMinesTheOtherHeaderAlgorithms(t *testing.T) {
	for _, c := range []struct{ algorithm, plugin, difficulty string }{
		{"pluck", "pluck", "0.001"},
		{"haval256", "haval256", "0.001"},
		{"sm3", "sm3", "0.001"},
		{"x17", "haval256", "0.000001"},
		{"x13sm3", "sm3", "0.000001"},
	} {
		t.Run(c.algorithm, func(t *testing.T) {
			demo := newMachine(t, c.plugin).start("demo -a %s -d cpu -t 1 --json --difficulty %s", c.algorithm, c.difficulty)
			demo.await("share accepted")
			demo.stop()
		})
	}
}

func TestTimeLimitEndsWithASummary(t *testing.T) {
	summary := newMachine(t, "mock").start("demo -a mock -d 1 --time-limit 0.1").wait(0)
	if !strings.Contains(summary, "ACCEPTED") || !strings.Contains(summary, "cuda 1  card fe:02") {
		t.Errorf("printed:\n%s", summary)
	}
}

func TestMinerAndPoolAgree(t *testing.T) {
	m := newMachine(t, "scrypt")
	pool, url := m.startPool("-a scrypt:64 --difficulty 0.01")
	miner := m.start("-a scrypt:64 -o %s -u rig -d cpu -t 1 --json --log-format json", url)
	miner.await("share accepted")
	mined := miner.stop()
	var served struct{ Accepted uint64 }
	if pool.signal(syscall.SIGTERM).decode(&served); served.Accepted != *mined.Accepted {
		t.Errorf("the pool accepted %d shares, the miner says %d", served.Accepted, *mined.Accepted)
	}
	for line := range strings.Lines(miner.log.String()) {
		if !json.Valid([]byte(line)) {
			t.Errorf("not JSON: %s", line)
		}
	}
}

func TestNoPluginOutlivesTheHost(t *testing.T) {
	// Under nohup, adit would inherit that SIGHUP is ignored. A handler is not inherited.
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer signal.Stop(hangups)
	for sent, status := range map[syscall.Signal]int{syscall.SIGINT: 0, syscall.SIGTERM: 0, syscall.SIGHUP: 0, syscall.SIGKILL: -1} {
		t.Run(sent.String(), func(t *testing.T) {
			demo := newMachine(t, "scrypt").start("demo -d cpu -t 1 --difficulty 0.001")
			demo.await("share accepted")
			plugins := demo.children()
			if len(plugins) != 3 {
				t.Errorf("%d plugin processes, want the device's, the checker's and the pool's", len(plugins))
			}
			if sent == syscall.SIGKILL {
				demo.must(syscall.Kill(plugins[0], syscall.SIGSTOP)) // even a frozen one must go
			}
			demo.signal(sent).wait(status)
			sourcetest.Eventually(t, "the plugins' end", func() bool { return !slices.ContainsFunc(plugins, running) })
		})
	}
}

// acceptLogin plays a Stratum pool up to the login, and returns that.
func acceptLogin(t *testing.T, pool *sourcetest.Pool, answer string) []string {
	t.Helper()
	peer := pool.Accept()
	peer.Answer("mining.subscribe", `"result":[[],"00",4]`)
	var login []string
	if err := json.Unmarshal(peer.Answer("mining.authorize", answer).Params, &login); err != nil {
		t.Fatal(err)
	}
	return login
}

func TestPasswordGoesToThePoolAlone(t *testing.T) {
	m, pool := newMachine(t, "mock"), sourcetest.Listen(t)
	text := fmt.Sprintf(`{"algo": "mock-cpu", "pools": [{"url": %q, "user": "a:b/c", "pass": "from-the-file"}]}`, pool.Address())
	file := m.write("adit.json", text)
	miner := m.start("-c adit.json -p c=LTC,hunter2 -D --protocol-dump -l adit.log -r 0")
	login := acceptLogin(t, pool, `"result":null,"error":[24,"c=LTC,hunter2 is\u001b[2J\nwrong",null]`)
	if !slices.Equal(login, []string{"a:b/c", "c=LTC,hunter2"}) {
		t.Errorf("logged in with %q", login)
	}
	printed := miner.wait(1)
	miner.await(`\*\*\* is\[2J wrong`)
	logFile, _ := os.ReadFile(m.home + "/adit.log")
	if all := printed + miner.log.String() + string(logFile); len(logFile) == 0 || strings.Contains(all, "hunter2") || strings.Contains(all, "\x1b") {
		t.Errorf("the password or an escape was shown:\n%s", all)
	}
	if after, _ := os.ReadFile(file); string(after) != text {
		t.Errorf("the config file became %s", after)
	}
}

func TestNoDeviceLeftIsAFailure(t *testing.T) {
	m := newMachine(t, "mock")
	m.env = append(m.env, "GPU_MOCK_FAULT=no kernel image")
	demo := m.start("demo -a mock")
	demo.wait(1)
	demo.await(`(?s)setting the device aside.*setting the device aside.*no kernel image`)
}

func TestTimeLimitWithoutWorkIsAFailure(t *testing.T) {
	miner := newMachine(t, "mock").start("-a mock-cpu -o %s -u u --time-limit 0.1 --json", sourcetest.Listen(t).Address())
	if printed := miner.wait(1); !strings.Contains(printed, `"hashes":0`) {
		t.Errorf("printed %q", printed)
	}
	miner.await("nothing was mined within the time limit: no pool has sent a job")
}

func TestDryRun(t *testing.T) {
	m := newMachine(t, "mock")
	for line, want := range map[string]string{
		"-a mock -o a:1 -u u -o b:1":                           "[{mock [cuda 0 cuda 1]} {mock [cuda 0 cuda 1]}]",
		"-a mock -G -o a:1 -u u -d fe:02.0":                    "[{mock [opencl 1]}]",
		"-o a:1 -u u -a mock -d 0 -o b:1 -d 1":                 "[{mock [cuda 0]} {mock [cuda 1]}]",
		"-o a:1 -u u -a mock -o b:1 -a mock-cpu":               "[{mock [cuda 0 cuda 1]} {mock-cpu [cpu]}]",
		"-o a:1 -u u -a mock -d all -o b:1 -a mock-cpu -d cpu": "[{mock [cuda 0 cuda 1]} {mock-cpu [cpu]}]",
	} {
		var pools []struct {
			Algorithm string
			Devices   []string
		}
		line = strings.NewReplacer("a:1", "127.0.0.1:1", "b:1", "127.0.0.1:2").Replace(line)
		if m.start("--dry-run --json %s", line).decode(&pools); fmt.Sprint(pools) != want {
			t.Errorf("%s: got %v, want %s", line, pools, want)
		}
	}
	m.start("--dry-run -a mock -o 127.0.0.1:1 -u u -t 2").await("only GPUs are mining")
	for flag, want := range map[string]string{"--tstop 70,71,72": "3 values for 2 selected GPUs", "--tstop 70": "cannot honour"} {
		m.start("--dry-run -a mock -o 127.0.0.1:1 -u u %s", flag).await(want)
	}
}

func TestReload(t *testing.T) {
	m := newMachine(t, "mock")
	const easy = " --difficulty 0.00002"
	first, firstURL := m.startPool("-a mock" + easy)
	second, secondURL := m.startPool("-a mock-cpu" + easy)
	m.write("adit.json", fmt.Sprintf(`{"algo": "mock", "url": %q, "user": "one", "devices": 0}`, firstURL))
	miner := m.start("-c adit.json --json")
	miner.await("share accepted")

	m.write("adit.json", "{\n\"pass\": hunter2}")
	miner.await("not reloaded, and nothing has changed: adit.json: line 2")
	m.write("adit.json", fmt.Sprintf("{\"url\": %q, \"user\": \"one\",\n\n\"algo\": \"moc\"}", firstURL))
	miner.await(`nothing has changed: adit.json: line 3: unknown algorithm "moc"`)
	if strings.Contains(first.log.String(), "miner left") || strings.Contains(miner.log.String(), "hunter2") {
		t.Error("a broken file ended the connection, or was quoted")
	}

	m.write("adit.json", fmt.Sprintf(`{"user": "one", "threads": 1, "time-limit": 600, "pools": [
		{"url": %q, "algo": "mock", "devices": 0}, {"url": %q, "algo": "mock-cpu", "devices": "cpu", "user": "two"}]}`, firstURL, secondURL))
	second.await("worker=two")
	miner.await("a restart is needed for the new time-limit\n")
	miner.await("share accepted: device=(2|cpu)")

	miner.signal(syscall.SIGHUP).await(`(?s)reloaded the config file.*reloaded the config file`)
	mined := miner.stop()
	var accepted uint64
	for _, pool := range []*process{first, second} {
		var served struct{ Connections, Accepted uint64 }
		if pool.signal(os.Interrupt).decode(&served); served.Connections != 1 || served.Accepted == 0 {
			t.Errorf("a pool saw %+v", served)
		}
		accepted += served.Accepted
	}
	if accepted != *mined.Accepted {
		t.Errorf("the pools accepted %d shares, the miner says %d", accepted, *mined.Accepted)
	}
}
