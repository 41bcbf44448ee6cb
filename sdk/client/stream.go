package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/adit-miner/adit/sdk"
	pluginpb "github.com/adit-miner/adit/sdk/proto"
)

// MineOptions says what to mine, and on what.
type MineOptions struct {
	Selection
	DeviceID string
	// Threads is the number of CPU threads; 0 means all.
	Threads int
	// SkipTuning starts at once, with a cached or default configuration.
	SkipTuning bool
	// Nonces, unless 0, is how many will be assigned in all. A short job is spared a long set-up.
	Nonces uint64
	// Patience, unless 0, is how long [Stream.Recv] waits for an event before it ends the stream.
	Patience time.Duration
	// OnProgress, unless nil, is shown each [Progress] as it is received.
	OnProgress func(Progress)
}

// Assignment is work under an id that its reports will carry. An id is used once on a stream.
type Assignment struct {
	ID uint64
	sdk.Work
}

// Event is a [Ready], [Progress], [Report] or [Refusal].
type Event interface{ event() }

// Ready says that the device is open and has passed the known answer.
type Ready struct{}

// Progress says that a slow step is advancing. The step is over when Done reaches Total.
type Progress struct {
	Step        string
	Done, Total uint64
}

// Report holds what was finished since the last report on the same work. One comes with every
// solution, when work ends, and otherwise about five times a second.
type Report struct {
	WorkID    uint64
	Hashes    uint64
	Solutions []sdk.Solution
	// Done marks the last report on this work, whether it was finished or preempted.
	Done bool
	// Throttled says that the device had to wait for earlier solutions to be received.
	Throttled bool
}

// Refusal says that the work cannot be done. No report follows, and the device remains usable.
type Refusal struct {
	WorkID uint64
	Reason string
}

func (Ready) event()    {}
func (Progress) event() {}
func (Report) event()   {}
func (Refusal) event()  {}

// Stream is an open device. One goroutine may assign while another receives.
type Stream struct {
	client *Client
	ctx    context.Context
	end    context.CancelCauseFunc
	rpc    pluginpb.Plugin_MineClient

	options MineOptions
}

// Mine opens a device and holds it until ctx ends. Work may be assigned at once; a failure to
// open arrives through [Stream.Recv].
func (c *Client) Mine(ctx context.Context, options MineOptions) (*Stream, error) {
	stream := &Stream{client: c, options: options}
	stream.ctx, stream.end = context.WithCancelCause(ctx)
	var err error
	if stream.rpc, err = c.rpc.Mine(stream.ctx); err != nil {
		defer stream.end(nil)
		return nil, c.explain(ctx, err)
	}
	return stream, stream.send(&pluginpb.Command{Command: &pluginpb.Command_Open{Open: &pluginpb.Open{
		Selection:  selectionToProto(options.Selection),
		DeviceId:   options.DeviceID,
		Threads:    uint32(options.Threads),
		SkipTuning: options.SkipTuning,
		Nonces:     options.Nonces,
	}}})
}

// Assign queues work behind what the device has.
func (s *Stream) Assign(work ...Assignment) error { return s.assign(false, work) }

// Preempt drops the nonces that the device has not started, and queues the work, if any.
func (s *Stream) Preempt(work ...Assignment) error { return s.assign(true, work) }

// LimitSolutions says how many solutions the caller is ready for, counted from the stream's start.
// The device then waits for a higher limit, and so finds nothing that would go stale in a queue.
// It may overshoot or ignore the limit.
func (s *Stream) LimitSolutions(limit uint64) error {
	return s.send(&pluginpb.Command{Command: &pluginpb.Command_Assign{Assign: &pluginpb.Assign{SolutionLimit: limit}}})
}

func (s *Stream) assign(preempt bool, work []Assignment) error {
	assign := &pluginpb.Assign{Preempt: preempt}
	for _, w := range work {
		assign.Work = append(assign.Work, &pluginpb.Work{
			Id: w.ID, Data: w.Data, Start: w.Start, Count: w.Count, Target: w.Target[:], Setup: setupToProto(w.Setup),
		})
	}
	return s.send(&pluginpb.Command{Command: &pluginpb.Command_Assign{Assign: assign}})
}

func (s *Stream) send(command *pluginpb.Command) error {
	// io.EOF means that the stream has ended, and gRPC keeps the reason for Recv.
	if err := s.rpc.Send(command); err != nil && !errors.Is(err, io.EOF) {
		return s.client.explain(s.ctx, err)
	}
	return nil
}

// Recv waits for the next event. While it is not called, solutions back up and the device stops.
func (s *Stream) Recv() (Event, error) {
	if patience := s.options.Patience; patience > 0 {
		defer time.AfterFunc(patience, func() { s.end(fmt.Errorf("the plugin is frozen: nothing came of it for %s", patience)) }).Stop()
	}
	for {
		message, err := s.rpc.Recv()
		if errors.Is(err, io.EOF) {
			return nil, errors.New("the plugin stopped mining without a reason")
		} else if err != nil {
			return nil, s.client.explain(s.ctx, err)
		}
		switch event := message.GetEvent().(type) {
		case *pluginpb.Event_Ready:
			return Ready{}, nil
		case *pluginpb.Event_Progress:
			progress := Progress{event.Progress.GetStep(), event.Progress.GetDone(), event.Progress.GetTotal()}
			if s.options.OnProgress != nil {
				s.options.OnProgress(progress)
			}
			return progress, nil
		case *pluginpb.Event_Report:
			return reportFromProto(event.Report)
		case *pluginpb.Event_Refusal:
			return Refusal{event.Refusal.GetWorkId(), event.Refusal.GetReason()}, nil
		}
	}
}

// Close asks the plugin to release the device, and waits until it has. It discards the events
// that remain, and must not be called while another goroutine receives.
func (s *Stream) Close() error {
	defer s.end(nil)
	err := s.rpc.CloseSend()
	for err == nil {
		_, err = s.rpc.Recv()
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return s.client.explain(s.ctx, err)
}
