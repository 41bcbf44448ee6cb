//go:build linux

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/adit-miner/adit/host/internal/api"
	"github.com/adit-miner/adit/host/internal/source/sourcetest"
)

// listener returns the address that a flag has opened.
func (p *process) listener(flag string) string {
	p.Helper()
	return p.await(flag + ` is listening: url="?\w+://([\d.:]+)`)
}

// fetch returns a body, on a connection of its own.
func (m *machine) fetch(method, url, token string) (status int, body []byte) {
	m.Helper()
	request, err := http.NewRequest(method, url, nil)
	m.must(err)
	request.Close = true
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	m.must(err)
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	m.must(err)
	return response.StatusCode, body
}

func (p *process) awaitStatus(what string, holds func(api.Status) bool) (status api.Status) {
	p.Helper()
	url := "http://" + p.listener("api-bind") + "/api/v1/status"
	sourcetest.Eventually(p, what, func() bool {
		_, body := p.fetch(http.MethodGet, url, "")
		status = api.Status{}
		p.must(json.Unmarshal(body, &status))
		return holds(status)
	})
	return status
}

func TestControl(t *testing.T) {
	const token = "a-token-for-tests"
	m := newMachine(t, "mock")
	m.env = append(m.env, "ADIT_API_TOKEN="+token)
	_, first := m.startPool("-a mock --difficulty 0.00002")
	_, second := m.startPool("-a mock --difficulty 0.00002")
	miner := m.start("-a mock -d 0 -o %s -u rig -o %s -b 127.0.0.1:0 --json", first, second)
	order := func(path string, want int) {
		if status, body := m.fetch(http.MethodPost, "http://"+miner.listener("api-bind")+"/api/v1/"+path, token); status != want {
			t.Fatalf("%s: %d %s", path, status, body)
		}
	}
	status := miner.awaitStatus("a share", func(s api.Status) bool { return s.Pools[0].Accepted > 0 && s.Health == "mining" })
	if d := status.Devices[0]; *d.Bus != 0xfe || *d.Pool != 0 || status.Plugins[0].Name != "mock" || status.Pools[1].State != "standby" {
		t.Errorf("the status is %+v", status)
	}
	order("devices/0/pause", http.StatusOK)
	miner.awaitStatus("the pause", func(s api.Status) bool { return s.Health == "paused" })
	order("pools/2/switch", http.StatusNotFound)
	order("pools/1/switch", http.StatusOK)
	order("resume", http.StatusOK)
	miner.awaitStatus("a share on the second pool", func(s api.Status) bool { return s.Pools[1].Accepted > 0 })
	miner.stop()
}

func TestNoPasswordIsServed(t *testing.T) {
	m, pool := newMachine(t, "mock"), sourcetest.Listen(t)
	miner := m.start("-a mock-cpu -o stratum+tcp://rig:hunter2@%s -b 127.0.0.1:0", pool.Address())
	acceptLogin(t, pool, `"result":null,"error":[24,"hunter2 is wrong",null]`)
	status := miner.awaitStatus("the refusal", func(s api.Status) bool { return s.Pools[0].State == "down" && !s.Healthy })
	if text, _ := json.Marshal(status); strings.Contains(string(text), "hunter2") || !strings.Contains(string(text), "*** is wrong") {
		t.Errorf("served %s", text)
	}
}

func TestATakenPortStopsTheStart(t *testing.T) {
	miner := newMachine(t, "mock").start("demo -a mock-cpu -b %d", sourcetest.Listen(t).Port())
	miner.wait(1)
	miner.await(`--api-bind: listen tcp 127\.0\.0\.1:\d+: .*in use`)
}

func TestPollsAndIdleClientsLeakNothing(t *testing.T) {
	t.Parallel() // It mostly waits for the idle clients to be dropped.
	const anyPort = "127.0.0.1:0"
	m := newMachine(t, "mock")
	miner := m.start("demo -a mock -d 0 --difficulty 0.0002 --time-limit 0 --json -b %s --api-claymore %[1]s --api-ccminer %[1]s --api-cgminer %[1]s", anyPort)
	polls := []struct{ flag, request, reply string }{
		{"api-bind", "GET /api/v1/status HTTP/1.0\r\n\r\n", `"hashes_per_second"`},
		{"api-bind", "GET /metrics HTTP/1.0\r\n\r\n", "adit_device_hashes_total"},
		{"api-claymore", `{"id":0,"method":"miner_getstat2"}`, `"result"`},
		{"api-ccminer", "threads", "CARD=card fe:01"},
		{"api-cgminer", "summary+devs", "MHS av="},
	}
	send := func(address, request string) net.Conn {
		conn, err := net.Dial("tcp", address)
		m.must(err)
		_ = conn.SetDeadline(time.Now().Add(sourcetest.Patience))
		_, _ = io.WriteString(conn, request)
		return conn
	}
	descriptors := func() int {
		open, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", miner.cmd.Process.Pid))
		m.must(err)
		return len(open)
	}
	before := miner.awaitStatus("a share", func(s api.Status) bool { return s.Accepted > 0 })
	descriptorsBefore := descriptors()

	var idlers []net.Conn
	for _, poll := range polls {
		address := miner.listener(poll.flag)
		idlers = append(idlers, send(address, ""), send(address, poll.request[:3]))
		for range 1000 / len(polls) {
			conn := send(address, poll.request)
			reply, err := io.ReadAll(conn)
			if conn.Close(); err != nil || !strings.Contains(string(reply), poll.reply) {
				t.Fatalf("%q: got %q, %v", poll.request, reply, err)
			}
		}
	}
	after := miner.awaitStatus("more shares", func(s api.Status) bool { return s.Accepted > before.Accepted })
	if d := after.Devices[0]; d.Status != "mining" || d.Restarts != 0 {
		t.Errorf("the device is %+v", d)
	}

	for _, conn := range idlers {
		defer conn.Close()
		if _, err := io.ReadAll(conn); err != nil {
			t.Fatalf("an idle client was not dropped: %v", err)
		}
	}
	sourcetest.Eventually(t, "the descriptors to be closed", func() bool { return descriptors() <= descriptorsBefore })
	miner.stop()
}

// A build without NVML and a machine without the driver are alike in this.
func TestAnUnguardedCardIsAnnounced(t *testing.T) {
	m := newMachine(t, "mock")
	m.env = append(m.env, "GPU_MOCK_VENDOR=NVIDIA")
	const demo = "demo -a mock -d 0 --difficulty 0.0002 --time-limit 0.1 --quiet"
	miner := m.start(demo)
	miner.wait(0)
	miner.await(`WARN.*no thermal guard: card=0000:fe:01.0 reason=.*(NVML|NVIDIA)`)
	miner = m.start(demo + " --tstop 70")
	miner.wait(1)
	miner.await(`cannot honour its temperature`)
}
