package input

import (
	"context"
	"io"
	"os"
	"sync"
)

const (
	tsPacket = 188
	tsSync   = 0x47
)

// IsTransportStream reports whether the file starts as MPEG-TS. It consumes nothing.
func (f *File) IsTransportStream() bool {
	if first, _ := f.Peek(1); len(first) == 0 || first[0] != tsSync {
		return false
	}
	start, _ := f.Peek(tsPacket + 1)
	return len(start) > tsPacket && start[tsPacket] == tsSync
}

// continuity follows the counters of an MPEG-TS. FFmpeg calls a packet corrupt wherever one jumps,
// but they also start anew where segments were joined, and nothing is lost there.
type continuity struct {
	mu      sync.Mutex
	partial []byte
	video   map[int]*tsStream
	// fresh says that the last program table had a new muxer's counter; tables counts them.
	fresh  bool
	tables int

	started, foreign, restarted, lost bool
}

type tsStream struct {
	counter byte
	tables  int // continuity.tables at its last packet
}

// OnlyRestarts reports whether the counters that were read so far have jumped, and only at joins.
func (f *File) OnlyRestarts() bool { return f.continuity.onlyRestarts() }

// OnlyRestartsIn is File.OnlyRestarts for a whole local file.
func OnlyRestartsIn(ctx context.Context, path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var c continuity
	for buffer := make([]byte, 1024*tsPacket); !c.foreign && !c.lost && ctx.Err() == nil; {
		n, err := file.Read(buffer)
		if c.add(buffer[:n]); err != nil {
			return err == io.EOF && len(c.partial) == 0 && c.onlyRestarts()
		}
	}
	return false
}

func (c *continuity) onlyRestarts() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.restarted && !c.lost && !c.foreign
}

// splice allows any counters in what follows.
func (c *continuity) splice() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.restarted = c.restarted || c.started
	clear(c.video)
}

// restart follows a seek, which may end within a packet.
func (c *continuity) restart() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.partial, c.started = c.partial[:0], false
	clear(c.video)
}

func (c *continuity) add(data []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(data) > 0 && !c.foreign {
		if len(c.partial) == 0 && data[0] != tsSync {
			c.foreign = c.video == nil
			c.lost = c.lost || c.started
			data = data[1:]
			continue
		}
		n := min(len(data), tsPacket-len(c.partial))
		if c.partial, data = append(c.partial, data[:n]...), data[n:]; len(c.partial) == tsPacket {
			c.packet(c.partial)
			c.partial = c.partial[:0]
		}
	}
}

func (c *continuity) packet(p []byte) {
	if c.video == nil {
		c.video = map[int]*tsStream{}
	}
	id, counter, starts := int(p[1]&0x1f)<<8|int(p[2]), p[3]&15, p[1]&0x40 != 0
	payload, announced := p[4:], false
	if p[3]&0x20 != 0 { // an adaptation field
		payload, announced = p[min(5+int(p[4]), tsPacket):], p[4] > 0 && p[5]&0x80 != 0
	}
	s := c.video[id]
	switch {
	case id == 0:
		c.fresh, c.tables = counter <= 1, c.tables+1
	case p[3]&0x10 == 0: // without a payload the counter stands still
	case s == nil:
		if starts && len(payload) > 3 && string(payload[:3]) == "\x00\x00\x01" && payload[3]>>4 == 0xe {
			c.video[id], c.started = &tsStream{counter, c.tables}, true
		}
	default:
		jumps := counter != (s.counter+1)&15 && !announced
		joined := jumps && starts && counter <= 1 && c.fresh && c.tables > s.tables
		c.restarted = c.restarted || joined
		c.lost = c.lost || jumps && !joined || p[1]&0x80 != 0
		*s = tsStream{counter, c.tables}
	}
}
