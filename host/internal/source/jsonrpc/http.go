package jsonrpc

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync/atomic"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/source/dial"
)

// maxBody leaves room for the template of the fullest block, which is some 10 MB of JSON.
const maxBody = 64 << 20

// Client calls a node over HTTP. It is safe for concurrent use, and a slow call delays no other.
type Client struct {
	options source.Options
	env     source.Env
	dump    hclog.Logger
	http    *http.Client
	lastID  atomic.Uint64
}

// NewClient checks the options, and connects to nothing yet.
func NewClient(options source.Options, env source.Env) (*Client, error) {
	dialer, err := dial.New(options)
	if err != nil {
		return nil, err
	}
	if _, err := url.Parse(options.URL.String() + options.URL.Path); err != nil {
		return nil, fmt.Errorf("the path of the URL: %w", errors.Unwrap(err))
	}
	client := &Client{options: options, env: env, http: &http.Client{
		Transport: dialer.Transport(),
		// The login goes only where the operator pointed it.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	if options.Dump {
		client.dump = env.Log
	}
	return client, nil
}

// Call is Wait, limited to ReplyTimeout.
func (c *Client) Call(ctx context.Context, result any, method string, params ...any) error {
	ctx, cancel := context.WithTimeoutCause(ctx, ReplyTimeout, ErrNoReply)
	defer cancel()
	return c.Wait(ctx, result, method, params...)
}

// Wait calls a method and decodes its result. If the node refuses, the error wraps an [*Error].
func (c *Client) Wait(ctx context.Context, result any, method string, params ...any) error {
	reply, err := c.post(ctx, Request{Method: method, Params: params, Version: "2.0"})
	if err == nil {
		err = reply.Err()
	}
	if err != nil {
		return fmt.Errorf("%s: %w", method, err)
	}
	if err := json.Unmarshal(reply.Result, result); err != nil {
		return fmt.Errorf("%s: malformed result: %s", method, source.Printable(err.Error()))
	}
	return nil
}

func (c *Client) post(ctx context.Context, call Request) (Message, error) {
	secret := secret(c.options.Password)
	body, err := encode(call.withID(c.lastID.Add(1)))
	if err != nil {
		return Message{}, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.options.URL.String()+c.options.URL.Path, bytes.NewReader(body))
	if err != nil {
		return Message{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", c.env.Agent)
	if c.options.User != "" {
		request.SetBasicAuth(c.options.User, c.options.Password)
	}
	secret.dump(c.dump, "sent", body)
	response, err := c.http.Do(request)
	if err != nil {
		return Message{}, errors.Unwrap(err) // The wrapper quotes the path, which can hold a key.
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(io.LimitReader(response.Body, maxBody+1)); err != nil {
		return Message{}, err
	}
	if len(body) > maxBody {
		return Message{}, fmt.Errorf("the reply is longer than the limit of %d MiB", maxBody>>20)
	}
	secret.dump(c.dump, "received", body)

	// Nodes send their refusals with a failing status, so the body comes first.
	reply, err := parse(body, secret)
	switch status := response.StatusCode; {
	case status == http.StatusOK || reply.Error != nil:
		return reply, err
	case status == http.StatusUnauthorized:
		return Message{}, errors.New("the node refused the RPC user or password (HTTP 401)")
	default:
		return Message{}, fmt.Errorf("HTTP %d %s", status, http.StatusText(status))
	}
}
