//go:build linux

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// scaffold is the folder of a new plugin, which is named mine-1.
type scaffold struct {
	*machine
	dir string
}

func newScaffold(t *testing.T, language string, tools ...string) scaffold {
	for _, tool := range append(tools, "make") {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skip("install " + tool)
		}
	}
	m := newMachine(t)
	m.start("plugin new mine-1 --lang %s", language).wait(0)
	return scaffold{m, filepath.Join(m.home, "mine-1")}
}

// make runs with the developer's own caches, and downloads nothing.
func (s scaffold) make(args ...string) {
	s.Helper()
	command := exec.Command("make", args...)
	command.Dir, command.Env = s.dir, append(os.Environ(), "GOPROXY=off", "MAKEFLAGS=")
	if output, err := command.CombinedOutput(); err != nil {
		s.Fatalf("make %s: %v\n%s", args, err, output)
	}
}

func (s scaffold) edit(file, old, edited string) {
	s.Helper()
	text := string(s.read(filepath.Join(s.dir, file)))
	if !strings.Contains(text, old) {
		s.Fatalf("%s has no %q", file, old)
	}
	s.write(filepath.Join("mine-1", file), strings.Replace(text, old, edited, 1))
}

func (s scaffold) mine() {
	s.Helper()
	miner := s.start("demo -a mine-1 -d cpu -t 1 --json --plugin-dir mine-1")
	miner.await("share accepted")
	miner.stop()
}

func (s scaffold) wantBackends(want string) {
	s.Helper()
	var listed []struct{ Algorithms []struct{ Backends []string } }
	s.start("plugin list --json --plugin-dir mine-1").decode(&listed)
	if got := strings.Join(listed[0].Algorithms[0].Backends, " "); got != want {
		s.Errorf("the back ends are %s, want %s", got, want)
	}
}

// upgrade spoils the SDK's copy, as an older one would be, and renews it.
func (s scaffold) upgrade(spoiled string) {
	s.Helper()
	s.write(filepath.Join("mine-1", "adit-sdk", spoiled), "from an older SDK")
	s.start("plugin upgrade mine-1").wait(0)
}

func TestGoScaffold(t *testing.T) {
	s := newScaffold(t, "go", "go")
	for _, file := range []string{"go.mod", "adit-sdk/go.mod"} {
		if text := string(s.read(filepath.Join(s.dir, file))); strings.Contains(text, "go-nvml") || strings.Contains(text, "protoc-gen") {
			t.Errorf("%s has what only the host needs:\n%s", file, text)
		}
	}
	s.edit("go.mod", "google.golang.org/grpc v1.", "google.golang.org/grpc v0.")
	s.upgrade("sdk/gone.go")
	s.write("mine-1/kernels/kernel.sm61.ptx", "// source sha256 of an earlier kernel")
	s.make("build", "test", "SM=")
	s.wantBackends("opencl cpu")
	s.mine()
	s.start("plugin new mine-1").wait(1)
}

func TestChainExampleOfTheDocsBuildsInAGoScaffold(t *testing.T) {
	s := newScaffold(t, "go", "go")
	_, example, _ := strings.Cut(string(s.read("../../../docs/chains.md")), "```go\n")
	example, _, _ = strings.Cut(example, "```")
	s.write("mine-1/main.go", example)
	for _, name := range []string{"hash.go", "cpu.go", "kernels"} {
		s.must(os.RemoveAll(filepath.Join(s.dir, name)))
	}
	s.make()
	s.wantBackends("cuda opencl cpu")
	s.start("plugin install mine-1/adit-plugin-mine-1").wait(0)
}

func TestCScaffold(t *testing.T) {
	s := newScaffold(t, "c", "cc")
	s.upgrade("adit.h")
	s.make("test", "NVCC=false")
	s.wantBackends("opencl cpu")
	s.mine()
}

func TestCScaffoldKeepsNoStalePTX(t *testing.T) {
	s := newScaffold(t, "c", "cc", "nvcc")
	s.make()
	s.wantBackends("cuda opencl cpu")
	s.edit("kernel.cl", "swap_bytes(nonce)", "nonce")
	s.make("NVCC=false")
	s.wantBackends("opencl cpu")
}

func TestCUDAScaffold(t *testing.T) {
	s := newScaffold(t, "cuda", "nvcc")
	s.make("test")
	s.wantBackends("cuda cpu")

	// An edit to a header of the author's own must reach the build.
	s.write("mine-1/rounds.cuh", "")
	if exec.Command("make", "--question", "-C", s.dir).Run() == nil {
		t.Error("make takes the plugin for current")
	}
}
