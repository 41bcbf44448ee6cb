package sourcetest

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net"
	"testing"
	"time"
)

// Pool is a listener whose side of each connection is written by the test.
type Pool struct {
	t        testing.TB
	listener *net.TCPListener
}

// Listen opens a pool on a free loopback port, until the test ends.
func Listen(t testing.TB) *Pool {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return &Pool{t, listener}
}

// Address returns HOST:PORT.
func (p *Pool) Address() string { return p.listener.Addr().String() }

// Port returns the port alone.
func (p *Pool) Port() int { return p.listener.Addr().(*net.TCPAddr).Port }

// Accept waits for the next connection.
func (p *Pool) Accept() *Peer {
	p.t.Helper()
	_ = p.listener.SetDeadline(time.Now().Add(Patience))
	conn, err := p.listener.Accept()
	if err != nil {
		p.t.Fatal(err)
	}
	_ = conn.SetDeadline(time.Now().Add(Patience))
	p.t.Cleanup(func() { conn.Close() })
	return &Peer{Conn: conn, t: p.t, lines: bufio.NewReader(conn)}
}

// Peer is the pool's end of a connection.
type Peer struct {
	net.Conn
	t     testing.TB
	lines *bufio.Reader
}

// Message is what the miner sent.
type Message struct {
	ID, Params, Result, Error json.RawMessage
	Method                    string
}

// Next reads the next message.
func (p *Peer) Next() Message {
	p.t.Helper()
	line, err := p.lines.ReadBytes('\n')
	var message Message
	if err == nil {
		err = json.Unmarshal(line, &message)
	}
	if err != nil {
		p.t.Fatalf("the miner sent %q: %v", line, err)
	}
	return message
}

// Expect reads the next message, which must have that method, or none if it is a reply.
func (p *Peer) Expect(method string) Message {
	p.t.Helper()
	message := p.Next()
	if message.Method != method {
		p.t.Fatalf("want %q, got %s", method, message)
	}
	return message
}

// Send writes a line. The miner may hang up halfway, so failure is not an error.
func (p *Peer) Send(line string) { _, _ = p.Write([]byte(line + "\n")) }

// Notify sends a notification, given the text of its parameters.
func (p *Peer) Notify(method, params string) {
	p.Send(fmt.Sprintf(`{"id":null,"method":%q,"params":%s}`, method, params))
}

// Answer reads a request of that method and replies with the members, such as `"result":true`.
func (p *Peer) Answer(method, members string) Message {
	p.t.Helper()
	request := p.Expect(method)
	p.Send(fmt.Sprintf(`{"id":%s,%s}`, request.ID, members))
	return request
}
