package sdk_test

import (
	"context"
	"crypto/sha256"
	"sync"
	"testing"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/client"
)

// fakeDevice is a back end and its searcher. It hashes ethash-family work with SHA-256.
type fakeDevice struct {
	// prepare and search, if set, run first in the methods of those names.
	prepare func(ctx context.Context, env sdk.Env, setup sdk.Setup) error
	search  func(batch sdk.Work) error
	blind   bool

	env sdk.Env
	mu  sync.Mutex
	// batches leaves out the self-test, whose data is all zeros.
	batches []sdk.Work
}

func (*fakeDevice) Name() string                   { return sdk.CPU }
func (*fakeDevice) Parameters() []sdk.Parameter    { return nil }
func (*fakeDevice) Devices() ([]sdk.Device, error) { return []sdk.Device{{ID: "fake"}}, nil }
func (*fakeDevice) Shape() sdk.Shape               { return sdk.Shape{Lanes: 3, Granule: 16, MaxBatch: 256} }
func (*fakeDevice) Close() error                   { return nil }

func (d *fakeDevice) Open(_ context.Context, env sdk.Env, _ sdk.OpenRequest) (sdk.Searcher, error) {
	d.env = env
	return d, nil
}

func (d *fakeDevice) Prepare(ctx context.Context, setup sdk.Setup) error {
	if d.prepare == nil || setup.Seed == nil {
		return nil
	}
	return d.prepare(ctx, d.env, setup)
}

func (d *fakeDevice) Search(_ int, batch sdk.Work) ([]sdk.Solution, error) {
	if batch.Data[0] != 0 {
		d.mu.Lock()
		d.batches = append(d.batches, batch)
		d.mu.Unlock()
		if d.search != nil {
			if err := d.search(batch); err != nil {
				return nil, err
			}
		}
	}
	var solutions []sdk.Solution
	for i := range batch.Count {
		digest := sha256.Sum256(sdk.Ethash.Input(batch.Data, batch.Start+i))
		if !d.blind && batch.Target.MetBy(digest, sdk.BigEndian) {
			solutions = append(solutions, sdk.Solution{Nonce: batch.Start + i, Digest: digest})
		}
	}
	return solutions, nil
}

func (d *fakeDevice) hashed() (nonces uint64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, batch := range d.batches {
		nonces += batch.Count
	}
	return nonces
}

func fakePlugin(device *fakeDevice) sdk.Plugin {
	return sdk.Plugin{Name: "fake", Algorithms: []sdk.Algorithm{{
		Names:  []string{"fake"},
		Family: sdk.Ethash,
		Parameters: []sdk.Parameter{
			{Name: "size", Default: "4", Parse: sdk.IntegerIn(1, 9)},
			{Name: "colour", Parse: sdk.OneOf("red", "blue")},
		},
		KnownAnswer: sdk.KnownAnswer{Data: make([]byte, 32), Digest: sha256.Sum256(make([]byte, 40))},
		Reference:   sdk.Plain(sha256.Sum256),
		Backends:    []sdk.Backend{device},
	}}}
}

func serve(t *testing.T, plugin sdk.Plugin) *client.Client {
	t.Helper()
	c, err := client.InProcess(t.Context(), plugin, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

func open(t *testing.T, plugin sdk.Plugin) *client.Stream {
	t.Helper()
	stream, err := serve(t, plugin).Mine(t.Context(), client.MineOptions{Algorithm: "fake", Backend: sdk.CPU})
	if err != nil {
		t.Fatal(err)
	}
	return stream
}

func work(id, start, count uint64, target sdk.Target) client.Assignment {
	data := make([]byte, 32)
	data[0] = byte(id)
	return client.Assignment{ID: id, Data: data, Start: start, Count: count, Target: target}
}

// await returns the first event of its type that is wanted.
func await[E client.Event](t *testing.T, stream *client.Stream, wanted func(E) bool) E {
	t.Helper()
	for {
		event, err := stream.Recv()
		if err != nil {
			t.Fatal(err)
		}
		if event, ok := event.(E); ok && wanted(event) {
			return event
		}
	}
}

func lastReportOn(id uint64) func(client.Report) bool {
	return func(r client.Report) bool { return r.WorkID == id && r.Done }
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
