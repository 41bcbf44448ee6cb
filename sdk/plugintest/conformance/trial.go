package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/client"
	"github.com/adit-miner/adit/sdk/cpu"
)

// Result is the outcome of one check.
type Result struct {
	// Subject is "plugin" or a [Variant].
	Subject, Check string
	// Note says what a check that passed has covered.
	Note string
	// Err says what to fix. It matches [ErrNotTested] for a back end that is absent.
	Err error
}

const wholePlugin = "plugin"

// Trial makes every check on one algorithm of a plugin, in processes of its own: one for the
// reference, and one for each device, as a rig does.
type Trial struct {
	Command client.Command
	Info    sdk.Info
	Options
	// Backend, if set, is the only one that is checked.
	Backend string
	Log     hclog.Logger
	// Report is called with each result as it comes.
	Report func(Result)
}

// Run makes the checks.
func (t Trial) Run(ctx context.Context) {
	t.inProcess(ctx, wholePlugin, func(reference *client.Client) {
		t.Report(Result{Subject: wholePlugin, Check: "handshake"})
		suite := New(reference, t.Info, t.Options)
		patient, cancel := suite.patiently(ctx)
		defer cancel()
		err := CheckKnownAnswer(patient, reference, t.Info)
		t.Report(Result{Subject: wholePlugin, Check: "known-answer", Err: err})
		if err != nil {
			return // the devices would be compared with a reference that is wrong
		}
		variants := suite.Variants()
		if len(variants) == 0 {
			t.Report(Result{Subject: wholePlugin, Check: "open", Err: errors.New("nothing can mine: give the algorithm a back end, such as cpu.Reference()")})
		}
		for _, backend := range []string{sdk.CUDA, sdk.OpenCL, sdk.CPU} {
			if !slices.Contains(t.Info.BackendNames, backend) && cmp.Or(t.Backend, backend) == backend {
				t.Report(Result{Subject: backend, Check: "open", Err: fmt.Errorf("%w: the plugin was built without this back end", ErrNotTested)})
			}
		}
		for _, variant := range variants {
			if cmp.Or(t.Backend, variant.Backend) == variant.Backend && ctx.Err() == nil {
				t.inProcess(ctx, variant.String(), func(miner *client.Client) { t.checkDevice(ctx, suite.minedBy(miner), variant) })
			}
		}
	})
}

// inProcess runs a part of the trial in a new process, which must then end when it is asked to.
func (t Trial) inProcess(ctx context.Context, subject string, part func(*client.Client)) {
	process, err := client.Start(ctx, t.Command, t.Log)
	if err != nil {
		t.Report(Result{Subject: subject, Check: "handshake", Err: err})
		return
	}
	part(process)
	_, gone := process.Describe(ctx)
	process.Close()
	switch {
	case t.Command.Attach != "":
	case gone != nil:
		t.Report(Result{Subject: subject, Check: "clean-exit", Err: gone})
	case !process.ExitedCleanly():
		t.Report(Result{Subject: subject, Check: "clean-exit", Err: errors.New("asked to end, the plugin did not exit with status 0 " +
			"within a second: stop its threads, and return from main")})
	case subject == wholePlugin:
		t.Report(Result{Subject: subject, Check: "clean-exit"})
	}
}

func (t Trial) checkDevice(ctx context.Context, suite *Suite, variant Variant) {
	subject := variant.String()
	var session *Session
	device, err := suite.FindDevice(ctx, variant)
	if err == nil {
		session, err = suite.Open(ctx, variant, device)
	}
	if variant.Level != "" && variant.Level != cpu.Portable && errors.Is(err, sdk.ErrInvalid) {
		err = fmt.Errorf("%w: %w", ErrNotTested, err) // the plugin was built without this instruction set
	}
	t.Report(Result{subject, "open", device.Name, err})
	if err != nil {
		return
	}
	for _, check := range Checks {
		note, err := session.Run(ctx, check)
		t.Report(Result{subject, check.Name, note, err})
		if session.Ended() {
			return
		}
	}
	t.Report(Result{Subject: subject, Check: "close", Err: session.Close()})
}
