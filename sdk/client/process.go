package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"
)

// exitDelay is how long a broken connection may precede the news that the process has ended.
const exitDelay = 500 * time.Millisecond

// process is a go-plugin runner. go-plugin's own would hand the plugin the host's standard input
// and leave it running after the host is killed.
type process struct {
	cmd            *exec.Cmd
	name           string
	socketDir      string
	stdout, stderr io.ReadCloser
	lastWords      lastWords

	mu              sync.Mutex
	started, killed bool
	// exited is closed once the process has been waited for.
	exited chan struct{}
}

func newProcess(command Command) *process {
	cmd := exec.Command(command.Path, command.Args...)
	cmd.Env = append(allowedEnvironment(), command.Env...)
	cmd.SysProcAttr = processAttributes()
	return &process{cmd: cmd, name: cmp.Or(command.Name, "the plugin"), exited: make(chan struct{})}
}

// spawner runs functions on a thread that never ends, because Linux sends the parent-death signal
// when the thread that started a process does.
var spawner = sync.OnceValue(func() chan<- func() {
	requests := make(chan func())
	go func() {
		runtime.LockOSThread()
		for request := range requests {
			request()
		}
	}()
	return requests
})

func (p *process) Start(context.Context) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.killed {
		return context.Canceled
	}
	// Nothing is written here. The plugin exits when this pipe closes, with the host at the latest.
	_, stdinErr := p.cmd.StdinPipe()
	var stdoutErr, stderrErr error
	p.stdout, stdoutErr = p.cmd.StdoutPipe()
	p.stderr, stderrErr = p.cmd.StderrPipe()
	if err := errors.Join(stdinErr, stdoutErr, stderrErr); err != nil {
		return err
	}
	result := make(chan error)
	spawner() <- func() { result <- p.cmd.Start() }
	err := <-result
	p.started = err == nil
	return err
}

func (p *process) Wait(context.Context) error {
	err := p.cmd.Wait()
	p.kill() // whatever it left behind
	close(p.exited)
	return err
}

func (p *process) Kill(context.Context) error {
	p.kill()
	return nil
}

func (p *process) kill() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.started && !p.killed {
		killGroup(p.cmd.Process)
		// go-plugin waits for the output's end, which a child that has left the group can put off.
		time.AfterFunc(exitDelay, func() { _, _ = p.stdout.Close(), p.stderr.Close() })
	}
	p.killed = true
}

func (p *process) succeeded() bool {
	select {
	case <-p.exited:
		return p.cmd.ProcessState.Success()
	default:
		return false
	}
}

func (p *process) exitError(name string) error {
	select {
	case <-p.exited:
		return fmt.Errorf("%s ended (%s)%s", name, p.cmd.ProcessState, p.lastWords.suffix())
	case <-time.After(exitDelay):
		return nil
	}
}

// startError replaces go-plugin's page of advice with the one line that applies.
func (p *process) startError(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return fmt.Errorf("the plugin did not answer in time: %w", context.Cause(ctx))
	}
	reason, _, _ := strings.Cut(err.Error(), "\n")
	if output, garbled := strings.CutPrefix(reason, "Unrecognized remote plugin message: "); garbled && output != "" {
		return fmt.Errorf("not an adit plugin: it printed %.80q", output)
	} else if garbled || strings.HasPrefix(reason, "plugin exited") {
		if exit := p.exitError("the plugin"); exit != nil {
			return exit
		}
	}
	return errors.New(reason)
}

func (p *process) ID() string {
	if p.cmd.Process == nil {
		return ""
	}
	return strconv.Itoa(p.cmd.Process.Pid)
}

func (p *process) Name() string                  { return p.cmd.Path }
func (p *process) Stdout() io.ReadCloser         { return p.stdout }
func (p *process) Stderr() io.ReadCloser         { return p.stderr }
func (*process) Diagnose(context.Context) string { return "" }

func (*process) PluginToHost(network, address string) (string, string, error) {
	return network, address, nil
}

func (*process) HostToPlugin(network, address string) (string, string, error) {
	return network, address, nil
}
