package xr18test

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/backline/backline/xr18/internal/wire"
)

// Faults are what the network does to each packet, in both directions.
type Faults struct {
	// Loss and Duplicate are chances from 0 to 1.
	Loss, Duplicate float64
	// Delay is added to each packet.
	Delay time.Duration
	// Jitter delays each packet by up to this long, which reorders them.
	Jitter time.Duration
	// Drop loses the messages to the mixer for which it returns true. It must not
	// call the Mixer.
	Drop func(Message) bool
}

// SetFaults replaces the faults.
func (m *Mixer) SetFaults(f Faults) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.faults = f
}

// peer is a client's socket, as the mixer sees it.
type peer struct {
	address string
	deliver func([]byte)
}

// agenda is what the mixer has yet to do, earliest first.
type agenda []task

type task struct {
	at time.Time
	do func()
}

// schedule runs do, with the lock held, at a time. Tasks of one time keep their order.
func (m *Mixer) schedule(at time.Time, do func()) {
	i, _ := slices.BinarySearchFunc(m.agenda, at, func(t task, at time.Time) int { return cmp.Or(t.at.Compare(at), -1) })
	m.agenda = slices.Insert(m.agenda, i, task{at, do})
	select {
	case m.wake <- struct{}{}:
	default:
	}
}

// after is schedule for work that a restart abandons.
func (m *Mixer) after(d time.Duration, do func()) {
	boots := m.boots
	m.schedule(time.Now().Add(d), func() {
		if boots == m.boots {
			do()
		}
	})
}

func (m *Mixer) run() {
	timer := time.NewTimer(time.Hour)
	defer timer.Stop()
	for {
		m.mu.Lock()
		for len(m.agenda) > 0 && !m.agenda[0].at.After(time.Now()) {
			next := m.agenda[0]
			m.agenda = m.agenda[1:]
			next.do()
		}
		timer.Stop()
		if len(m.agenda) > 0 {
			timer.Reset(time.Until(m.agenda[0].at))
		}
		m.mu.Unlock()
		select {
		case <-timer.C:
		case <-m.wake:
		case <-m.done:
			return
		}
	}
}

// travel takes a packet one way across the network: never, once or twice.
func (m *Mixer) travel(arrive func(at time.Time)) {
	copies := 1
	if m.random.Float64() < m.faults.Duplicate {
		copies++
	}
	for range copies {
		if m.random.Float64() >= m.faults.Loss {
			at := time.Now().Add(m.roundTrip/2 + m.faults.Delay + time.Duration(m.random.Float64()*float64(m.faults.Jitter)))
			m.schedule(at, func() { arrive(at) })
		}
	}
}

// receive takes a datagram from a client.
func (m *Mixer) receive(data []byte, from peer) {
	message, err := wire.Decode(data)
	if err != nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.faults.Drop != nil && m.faults.Drop(m.logged(message, from)) {
		return
	}
	m.inFlight++
	m.mostInUse = max(m.mostInUse, m.inFlight)
	leave := sync.OnceFunc(func() { m.inFlight-- })
	pending := len(m.agenda)
	m.travel(func(at time.Time) {
		if at.After(m.busyUntil) {
			m.busyUntil = at
		}
		m.busyUntil = m.busyUntil.Add(m.service)
		m.schedule(m.busyUntil, func() {
			m.schedule(time.Now().Add(m.roundTrip/2), leave)
			if !time.Now().Before(m.downUntil) {
				m.handle(message, from)
			}
		})
	})
	if len(m.agenda) == pending { // lost
		leave()
	}
}

func (m *Mixer) send(to peer, data []byte) {
	m.travel(func(time.Time) { to.deliver(data) })
}

// Listen serves UDP at an address such as "127.0.0.1:10024", or port 0 for any,
// and returns the address that it got.
func (m *Mixer) Listen(address string) (string, error) {
	socket, err := net.ListenPacket("udp4", address)
	if err != nil {
		return "", fmt.Errorf("xr18test: %w", err)
	}
	m.Serve(socket)
	return socket.LocalAddr().String(), nil
}

// Serve answers on a socket from now on. Close closes it.
func (m *Mixer) Serve(socket net.PacketConn) {
	m.mu.Lock()
	m.sockets = append(m.sockets, socket)
	m.mu.Unlock()
	m.running.Go(func() {
		buffer := make([]byte, wire.MaxDatagram)
		for {
			n, from, err := socket.ReadFrom(buffer)
			if errors.Is(err, net.ErrClosed) {
				return
			} else if err == nil {
				m.receive(buffer[:n], peer{from.String(), func(data []byte) { _, _ = socket.WriteTo(data, from) }})
			}
		}
	})
}

// Conn returns a socket in memory. Whatever address is written to, the mixer gets
// the datagram and answers from there; nothing reaches a network.
func (m *Mixer) Conn() net.PacketConn {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.ports++
	const receiveBuffer = 4096
	return &memoryConn{
		mixer: m, local: &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: m.ports},
		inbox: make(chan datagram, receiveBuffer), closed: make(chan struct{}), moved: make(chan struct{}),
	}
}

type datagram struct {
	data []byte
	from net.Addr
}

type memoryConn struct {
	mixer  *Mixer
	local  net.Addr
	inbox  chan datagram
	closed chan struct{}
	once   sync.Once

	mu       sync.Mutex
	deadline time.Time
	moved    chan struct{} // closed when the deadline changes
}

func (c *memoryConn) ReadFrom(buffer []byte) (int, net.Addr, error) {
	for {
		c.mu.Lock()
		deadline, moved := c.deadline, c.moved
		c.mu.Unlock()
		var expired <-chan time.Time
		if !deadline.IsZero() {
			expired = time.After(time.Until(deadline))
		}
		select {
		case d := <-c.inbox:
			return copy(buffer, d.data), d.from, nil
		case <-c.closed:
			return 0, nil, net.ErrClosed
		case <-expired:
			return 0, nil, os.ErrDeadlineExceeded
		case <-moved:
		}
	}
}

func (c *memoryConn) WriteTo(data []byte, to net.Addr) (int, error) {
	select {
	case <-c.closed:
		return 0, net.ErrClosed
	default:
	}
	c.mixer.receive(data, peer{c.local.String(), func(answer []byte) {
		select {
		case c.inbox <- datagram{answer, to}:
		default: // a full buffer drops, as a socket's does
		}
	}})
	return len(data), nil
}

func (c *memoryConn) Close() error {
	c.once.Do(func() { close(c.closed) })
	return nil
}

func (c *memoryConn) SetReadDeadline(t time.Time) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	close(c.moved)
	c.deadline, c.moved = t, make(chan struct{})
	return nil
}

func (c *memoryConn) SetDeadline(t time.Time) error    { return c.SetReadDeadline(t) }
func (c *memoryConn) SetWriteDeadline(time.Time) error { return nil }
func (c *memoryConn) LocalAddr() net.Addr              { return c.local }
