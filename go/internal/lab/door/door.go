// Package door is a TCP port that can fail in the ways a network does.
package door

import (
	"errors"
	"io"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
)

// Mode is how a door treats connections.
type Mode string

// The modes. A change of mode breaks the connections made before it, or silences them.
const (
	Open    Mode = "open"
	Refused Mode = "refused"
	Silent  Mode = "silent"
	Reset   Mode = "reset"
)

// Door listens on one port of several addresses. It starts as Refused.
type Door struct {
	port  uint16
	serve func(net.Conn)

	mu        sync.Mutex
	mode      Mode
	listeners []net.Listener
	conns     map[*conn]struct{}
}

// New returns a door that, while open, hands each connection to serve.
func New(port uint16, serve func(net.Conn)) *Door {
	return &Door{port: port, serve: serve, mode: Refused, conns: map[*conn]struct{}{}}
}

// Set changes the mode. The addresses count when the door begins to listen.
func (d *Door) Set(mode Mode, addresses ...netip.Addr) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if mode == d.mode {
		return nil
	}
	if d.mode == Refused {
		if err := d.listen(addresses); err != nil {
			return err
		}
	}
	d.mode = mode
	if mode == Refused {
		d.stopListening()
	}
	for c := range d.conns {
		if mode == Silent {
			c.silent.Store(true)
		} else {
			c.reset()
		}
	}
	return nil
}

// Cut breaks the present connections, as a change of host does.
func (d *Door) Cut() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for c := range d.conns {
		if !c.silent.Load() {
			c.reset()
		}
	}
}

func (d *Door) listen(addresses []netip.Addr) error {
	for _, address := range addresses {
		listener, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(netip.AddrPortFrom(address, d.port)))
		if err != nil {
			d.stopListening()
			return err
		}
		d.listeners = append(d.listeners, listener)
		go d.accept(listener)
	}
	return nil
}

func (d *Door) stopListening() {
	for _, listener := range d.listeners {
		_ = listener.Close()
	}
	d.listeners = nil
}

func (d *Door) accept(listener *net.TCPListener) {
	for {
		socket, err := listener.AcceptTCP()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err == nil {
			d.admit(&conn{Conn: socket, door: d, closed: make(chan struct{})})
		}
	}
}

func (d *Door) admit(c *conn) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.conns[c] = struct{}{}
	switch d.mode {
	case Open:
		go d.serve(c)
	case Silent:
		c.silent.Store(true)
	case Refused, Reset:
		c.reset()
	}
}

// conn is a connection that can fall silent: from then on nothing passes, not even its end.
type conn struct {
	net.Conn
	door   *Door
	silent atomic.Bool
	closed chan struct{}
}

func (c *conn) Read(data []byte) (int, error) {
	n, err := c.Conn.Read(data)
	if c.silent.Load() {
		<-c.closed
		return 0, net.ErrClosed
	}
	return n, err
}

func (c *conn) Write(data []byte) (int, error) {
	if c.silent.Load() {
		return len(data), nil
	}
	return c.Conn.Write(data)
}

func (c *conn) Close() error {
	c.door.mu.Lock()
	defer c.door.mu.Unlock()
	if !c.silent.Load() {
		c.end()
	}
	return nil
}

func (c *conn) reset() {
	if socket, ok := c.Conn.(*net.TCPConn); ok {
		_ = socket.SetLinger(0)
	}
	c.end()
}

// end needs the door's lock.
func (c *conn) end() {
	if _, open := c.door.conns[c]; open {
		delete(c.door.conns, c)
		close(c.closed)
		_ = c.Conn.Close()
	}
}

// Forward joins a connection to an address until either side ends.
func Forward(client net.Conn, address string) {
	defer func() { _ = client.Close() }()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
}
