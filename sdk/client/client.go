// Package client is the host's side of the plugin protocol: it starts a plugin, or attaches to
// one, and calls it with the SDK's types. It checks the form of what a plugin says, and leaves
// the truth of it to the caller.
package client

import (
	"context"
	"errors"
	"fmt"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/adit-miner/adit/sdk"
	pluginpb "github.com/adit-miner/adit/sdk/proto"
)

// Description is what a plugin says of itself.
type Description struct {
	Name       string
	Version    string
	Algorithms []sdk.Info
}

// Selection is an algorithm with the operator's parameters.
type Selection struct {
	Algorithm string
	Params    sdk.Params
	// CacheDir is a folder that the plugin may keep files in, or empty.
	CacheDir string
	// Backend is the back end to open. When listing devices, empty means all.
	Backend string
}

// Resolution is a selection as the plugin understands it.
type Resolution struct {
	// Params holds every parameter that has a value, in its canonical spelling.
	Params sdk.Params
	// BenchmarkWeight is non-zero if the parameters select a benchmark that is no proof of work.
	// It is the number of hashes that one nonce stands for.
	BenchmarkWeight uint32
}

// Inventory is what an algorithm can run on.
type Inventory struct {
	Devices []sdk.Device
	// Unavailable says, by back end, why it found no device.
	Unavailable map[string]string
}

// Describe asks the plugin what it offers, and refuses a description that is not valid.
func (c *Client) Describe(ctx context.Context) (Description, error) {
	reply, err := c.rpc.Describe(ctx, &pluginpb.DescribeRequest{})
	if err != nil {
		return Description{}, c.explain(ctx, err)
	}
	return descriptionFromProto(reply)
}

// Resolve checks the parameters. An error that is the operator's to fix matches [sdk.ErrInvalid].
func (c *Client) Resolve(ctx context.Context, selection Selection) (Resolution, error) {
	reply, err := c.rpc.Resolve(ctx, selectionToProto(selection))
	if err != nil {
		return Resolution{}, c.explain(ctx, err)
	}
	return Resolution{Params: reply.GetParams(), BenchmarkWeight: reply.GetBenchmarkWeight()}, nil
}

// Devices lists the devices of each back end. This loads the GPU drivers into the plugin.
func (c *Client) Devices(ctx context.Context, selection Selection) (Inventory, error) {
	reply, err := c.rpc.ListDevices(ctx, selectionToProto(selection))
	if err != nil {
		return Inventory{}, c.explain(ctx, err)
	}
	inventory := Inventory{Unavailable: reply.GetUnavailable()}
	for _, device := range reply.GetDevices() {
		inventory.Devices = append(inventory.Devices, deviceFromProto(device))
	}
	return inventory, nil
}

// Hash returns the reference's output for each input. With none, it only prepares the set-up.
func (c *Client) Hash(ctx context.Context, selection Selection, setup sdk.Setup, inputs ...[]byte) ([]sdk.Output, error) {
	request := &pluginpb.HashRequest{Selection: selectionToProto(selection), Setup: setupToProto(setup), Inputs: inputs}
	reply, err := c.rpc.Hash(ctx, request)
	if err != nil {
		return nil, c.explain(ctx, err)
	}
	if len(reply.GetOutputs()) != len(inputs) {
		return nil, fmt.Errorf("the plugin returned %d digests for %d inputs", len(reply.GetOutputs()), len(inputs))
	}
	outputs := make([]sdk.Output, len(inputs))
	for i, output := range reply.GetOutputs() {
		if outputs[i], err = outputFromProto(output); err != nil {
			return nil, err
		}
	}
	return outputs, nil
}

// explain turns the failure of a call into words for the operator.
func (c *Client) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	failure := status.Convert(err)
	switch failure.Code() {
	case codes.InvalidArgument:
		return sdk.Invalidf("%s", failure.Message())
	case codes.Unavailable, codes.Canceled:
		if exit := c.exitError(); exit != nil {
			return exit
		}
	case codes.DeadlineExceeded:
		return context.DeadlineExceeded
	}
	return errors.New(failure.Message())
}
