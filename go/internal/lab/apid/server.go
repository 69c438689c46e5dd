// Package apid is the front of a node's Talos API: TLS, roles, and the routing of `node` and `nodes`.
package apid

import (
	"context"
	"crypto/tls"
	"net"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
)

// Port is where every node listens.
const Port = 50000

const maxMessageSize = 32 << 20

// Node is one boot of a node, as the target of calls.
type Node interface {
	// Service returns the implementation of a gRPC service.
	Service(name string) any
	// ChecksRoles is false where RBAC is off, and every client may do everything.
	ChecksRoles() bool
	// Lifetime ends when the node goes down.
	Lifetime() context.Context
	// Serve decides whether run is called, and what becomes of its reply.
	Serve(ctx context.Context, method string, run func() error) error
}

// Endpoint is a node as a client dials it.
type Endpoint interface {
	Node
	// Is says whether target is one of the node's own names or addresses.
	Is(target string) bool
	// Forwards says whether it holds the certificate with which to call other nodes.
	Forwards() bool
	Dial(ctx context.Context, target string) (Node, error)
}

// Server serves the connections that it is handed.
type Server struct {
	grpc     *grpc.Server
	listener *listener
}

// NewServer starts a server. It asks for its TLS settings at each handshake.
func NewServer(endpoint Endpoint, settings func() *tls.Config) *Server {
	s := &Server{listener: &listener{conns: make(chan net.Conn), closed: make(chan struct{})}}
	s.grpc = grpc.NewServer(
		grpc.Creds(credentials.NewTLS(&tls.Config{
			MinVersion:         tls.VersionTLS13,
			GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) { return settings(), nil },
		})),
		grpc.MaxRecvMsgSize(maxMessageSize),
		grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error { return route(endpoint, stream) }))
	go func() { _ = s.grpc.Serve(s.listener) }() // it ends with Stop
	return s
}

// Accept takes over a connection.
func (s *Server) Accept(conn net.Conn) {
	select {
	case s.listener.conns <- conn:
	case <-s.listener.closed:
		_ = conn.Close()
	}
}

// Stop gives replies that are on their way some time to leave. The caller then closes the connections.
func (s *Server) Stop(grace time.Duration) {
	stopped := make(chan struct{})
	go func() {
		s.grpc.GracefulStop()
		close(stopped)
	}()
	select {
	case <-stopped:
	case <-time.After(grace):
	}
}

type listener struct {
	conns  chan net.Conn
	closed chan struct{}
	close  sync.Once
}

func (l *listener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *listener) Close() error {
	l.close.Do(func() { close(l.closed) })
	return nil
}

func (*listener) Addr() net.Addr { return &net.TCPAddr{Port: Port} }
