// Package control carries commands to a running lab.
package control

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"time"

	"daytwo.talos/internal/lab/breakpoint"
	"daytwo.talos/internal/lab/fault"
	"daytwo.talos/internal/lab/layout"
	"daytwo.talos/internal/lab/scenario"
)

const (
	format = 1
	port   = 50001
	// commandTimeout bounds the slowest command, the wait for all nodes.
	commandTimeout = 5 * time.Minute
)

// Lab is what can be commanded.
type Lab interface {
	Fault(context.Context, fault.Fault) error
	Replace(node string, maintenance bool) error
	Add(name string, keys scenario.Node) error
	Wipe(node string) error
	Destroy(node string) error
	Break(breakpoint.Request)
	WaitReady(context.Context) error
	// Sync brings the journal up to date.
	Sync()
	Down()
}

// Command is one request. With no field set, it is a Sync.
type Command struct {
	Fault       *fault.Fault        `json:"fault,omitempty"`
	Break       *breakpoint.Request `json:"break,omitempty"`
	Replace     string              `json:"replace,omitempty"`
	Maintenance bool                `json:"maintenance,omitempty"`
	Add         string              `json:"add,omitempty"`
	Keys        scenario.Node       `json:"keys,omitzero"`
	Wipe        string              `json:"wipe,omitempty"`
	Destroy     string              `json:"destroy,omitempty"`
	Wait        bool                `json:"wait,omitempty"`
	Down        bool                `json:"down,omitempty"`
}

// contact is the content of lab.json. The token keeps a stale file from commanding another lab on the same range.
type contact struct {
	Format  int    `json:"format"`
	Address string `json:"address"`
	Token   string `json:"token"`
	PID     int    `json:"pid"`
}

type envelope struct {
	Command
	Token string `json:"token"`
}

func contactFile(dir layout.Dir) string { return dir.Path("lab.json") }

// Server is a lab's end.
type Server struct {
	// Range holds a and b of the range 127.a.b.0/24, which the server's port claims for this lab.
	Range [2]byte

	listener net.Listener
	token    string
}

// Listen finds a free range, and says in dir how to reach the lab.
func Listen(dir layout.Dir) (server *Server, err error) {
	server = &Server{token: rand.Text()}
	for range 20 {
		_, _ = rand.Read(server.Range[:]) // it never fails
		server.Range[0] = 1 + server.Range[0]%254
		address := netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, server.Range[0], server.Range[1], 3}), port).String()
		if server.listener, err = net.Listen("tcp", address); err == nil {
			data, _ := json.Marshal(contact{Format: format, Address: address, Token: server.token, PID: os.Getpid()})
			return server, layout.Write(contactFile(dir), data)
		}
	}
	return nil, fmt.Errorf("the lab needs all of 127.0.0.0/8 on the loopback interface, as Linux has it: %w", err)
}

// Close stops taking commands.
func (s *Server) Close() { _ = s.listener.Close() }

// Serve answers commands until Close.
func (s *Server) Serve(lab Lab) {
	for {
		conn, err := s.listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err == nil {
			go s.answer(conn, lab)
		}
	}
}

func (s *Server) answer(conn net.Conn, lab Lab) {
	defer func() { _ = conn.Close() }()
	var request envelope
	if json.NewDecoder(conn).Decode(&request) != nil || subtle.ConstantTimeCompare([]byte(request.Token), []byte(s.token)) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), commandTimeout)
	defer cancel()
	var err error
	switch {
	case request.Fault != nil:
		err = lab.Fault(ctx, *request.Fault)
	case request.Replace != "":
		err = lab.Replace(request.Replace, request.Maintenance)
	case request.Add != "":
		err = lab.Add(request.Add, request.Keys)
	case request.Wipe != "":
		err = lab.Wipe(request.Wipe)
	case request.Destroy != "":
		err = lab.Destroy(request.Destroy)
	case request.Break != nil:
		lab.Break(*request.Break)
	case request.Wait:
		err = lab.WaitReady(ctx)
	case request.Down:
		// The connection ends with the process, which is how the caller knows that it is over.
		lab.Down()
		<-ctx.Done()
		err = errors.New("the lab did not stop")
	default:
		lab.Sync()
	}
	var failure string
	if err != nil {
		failure = err.Error()
	}
	_ = json.NewEncoder(conn).Encode(failure) // the caller may have gone
}

// ErrNotRunning says that no lab answers for a directory.
var ErrNotRunning = errors.New("no lab is running")

// Send runs a command in the lab of dir.
func Send(dir layout.Dir, command Command) error {
	notRunning := fmt.Errorf("%w in %s", ErrNotRunning, dir)
	data, err := os.ReadFile(contactFile(dir))
	if err != nil {
		return notRunning
	}
	var lab contact
	if err := json.Unmarshal(data, &lab); err != nil {
		return fmt.Errorf("%s: %w", contactFile(dir), err)
	}
	if lab.Format > format {
		return fmt.Errorf("%s has format %d, and this talos-lab reads up to %d", contactFile(dir), lab.Format, format)
	}
	conn, err := net.Dial("tcp", lab.Address)
	if err != nil {
		return notRunning
	}
	defer func() { _ = conn.Close() }()
	var failure string
	if json.NewEncoder(conn).Encode(envelope{Command: command, Token: lab.Token}) != nil || json.NewDecoder(conn).Decode(&failure) != nil {
		return notRunning
	}
	if failure != "" {
		return errors.New(failure)
	}
	return nil
}
