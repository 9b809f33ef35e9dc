// Package nut reads raw video from a NUT stream, the one container in which
// FFmpeg writes several such videos to a pipe. It skips timestamps and checksums.
package nut

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
)

// Stream is one video.
type Stream struct {
	// Format has the chroma 444 for planar RGB, whose planes are G, B and R.
	Format frame.Format
	RGB    bool
	// Rate is 0 if none is stated.
	Rate float64
}

const (
	signature = "nut/multimedia container\x00"
	// A packet starts with N and seven more bytes, of which the first tells its kind. Any other byte starts a frame.
	packetMark                           = 'N'
	mainPacket, streamPacket, infoPacket = 'M', 'S', 'I'
	// Above longPacket, a packet's length has a checksum of its own.
	longPacket, longestPacket, checksumSize = 4096, 1 << 20, 4
	// Only a frame of at most shortFrame bytes may have its start elided.
	shortFrame = 4096
)

// The flags of a frame, which say what its header holds.
const (
	hasTime     = 1 << 3
	hasStream   = 1 << 4
	hasSize     = 1 << 5
	hasChecksum = 1 << 6
	hasReserved = 1 << 7
	hasElision  = 1 << 10
	hasMatch    = 1 << 11
	hasFlags    = 1 << 12
)

// code is what a frame's first byte stands for.
type code struct{ flags, stream, size, sizeStep, reserved, elision uint64 }

// Reader reads one NUT stream.
type Reader struct {
	Streams []Stream

	in      fields
	codes   []code
	elided  [][]byte
	started bool // the headers that follow are repeats
}

// Open reads up to the first frame. It returns io.EOF if there is not a byte.
func Open(source io.Reader) (*Reader, error) {
	r := &Reader{in: fields{Reader: bufio.NewReader(source)}}
	if _, err := r.in.Peek(1); err != nil {
		return nil, err
	}
	if start := r.in.bytes(uint64(len(signature))); string(start) != signature {
		return nil, cmp.Or(r.in.err, errors.New("it is not NUT"))
	}
	if err := r.skipToFrame(); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	r.started = true
	return r, nil
}

// Next reads a frame into the buffer that it is given for that stream, which has the length of the stream's pictures.
// It returns io.EOF after the last.
func (r *Reader) Next(buffer func(stream int) []byte) (stream int, picture []byte, err error) {
	if err := r.skipToFrame(); err != nil {
		return 0, nil, err
	}
	first, _ := r.in.ReadByte() // it has been peeked at
	if int(first) >= len(r.codes) {
		return 0, nil, errors.New("a frame precedes the main header")
	}
	c := r.codes[first]
	field := func(flag, otherwise uint64) uint64 {
		if c.flags&flag != 0 {
			return r.in.number()
		}
		return otherwise
	}
	c.flags ^= field(hasFlags, 0)
	c.stream = field(hasStream, c.stream)
	field(hasTime, 0)
	c.size += c.sizeStep * field(hasSize, 0)
	field(hasMatch, 0)
	c.elision = field(hasElision, c.elision)
	r.in.skipNumbers(field(hasReserved, c.reserved))
	if c.flags&hasChecksum != 0 {
		r.in.bytes(checksumSize)
	}
	if r.in.err != nil {
		return 0, nil, r.in.err
	} else if c.stream >= uint64(len(r.Streams)) || c.size != uint64(r.Streams[c.stream].Format.Bytes()) || c.elision >= uint64(len(r.elided)) {
		return 0, nil, fmt.Errorf("a frame of %d bytes does not fit its stream %d", c.size, c.stream)
	}
	picture, known := buffer(int(c.stream)), 0
	if c.size <= shortFrame {
		known = copy(picture, r.elided[c.elision])
	}
	_, err = io.ReadFull(r.in, picture[known:])
	r.in.fail(err)
	return int(c.stream), picture, r.in.err
}

// skipToFrame reads the packets that come before the next frame.
func (r *Reader) skipToFrame() error {
	for {
		if next, err := r.in.Peek(1); err != nil || next[0] != packetMark {
			return err
		}
		start, length := r.in.bytes(8), r.in.number()
		if length > longPacket {
			r.in.bytes(checksumSize)
		}
		data := r.in.bytes(length)
		if r.in.err != nil {
			return r.in.err
		} else if r.started {
			continue
		}
		packet := &fields{Reader: bufio.NewReader(bytes.NewReader(data))}
		switch start[1] {
		case mainPacket:
			r.readCodes(packet)
		case streamPacket:
			r.Streams = append(r.Streams, readStream(packet))
		case infoPacket:
			r.readRate(packet)
		}
		if packet.err != nil {
			return packet.err
		}
	}
}

// readCodes takes from the main header the table of frames' first bytes, and the starts that frames may leave out.
func (r *Reader) readCodes(p *fields) {
	if version := p.number(); version != 3 {
		p.fail(fmt.Errorf("it has version %d of NUT", version))
	}
	p.skipNumbers(2)              // the count of streams, and the distance of sync points
	p.skipNumbers(2 * p.number()) // time bases
	// An entry stands for a run of codes with rising sizes. It gives only its first values, and some others carry over.
	const time, sizeStep, stream, size, reserved, count, match, elision = 0, 1, 2, 3, 4, 5, 6, 7
	values := [...]uint64{time: 0, sizeStep: 1, match: 0, elision: 0}
	for r.codes = nil; len(r.codes) < 256 && p.err == nil; {
		flags, given := p.number(), p.number()
		values[size], values[reserved] = 0, 0
		for i := range min(given, uint64(len(values))) {
			values[i] = p.number()
		}
		if p.skipNumbers(given - min(given, uint64(len(values)))); given <= count {
			values[count] = values[sizeStep] - values[size]
		}
		for i := uint64(0); i < values[count] && len(r.codes) < 256; i++ {
			if len(r.codes) == packetMark {
				r.codes = append(r.codes, code{})
			}
			r.codes = append(r.codes, code{flags, values[stream], values[size] + i, values[sizeStep], values[reserved], values[elision]})
		}
	}
	r.elided = [][]byte{nil}
	for n := p.number(); n > 0 && p.err == nil; n-- {
		r.elided = append(r.elided, p.text())
	}
}

func readStream(p *fields) (s Stream) {
	p.skipNumbers(2) // its number and its class
	tag := string(p.text())
	p.skipNumbers(5) // timing and flags
	p.text()         // the codec's own header
	s.Format = frame.Format{Width: int(p.number()), Height: int(p.number()), BitDepth: 8}
	// The tag of a deep format ends with the depth.
	if len(tag) == 4 && tag[3] <= 16 {
		tag, s.Format.BitDepth = tag[:3], int(tag[3])
	}
	s.RGB, s.Format.Chroma = tag == "G3\x00", chromas[tag]
	if s.Format.Chroma == "" {
		p.fail(fmt.Errorf("the pixel format %q is unknown", tag))
	} else {
		p.fail(s.Format.Check())
	}
	return s
}

var chromas = map[string]string{
	"I420": frame.YUV420, "Y3\x0b": frame.YUV420, "Y42B": frame.YUV422, "Y3\x0a": frame.YUV422,
	"444P": frame.YUV444, "Y3\x00": frame.YUV444, "G3\x00": frame.YUV444, "Y800": frame.Gray, "Y1\x00": frame.Gray,
}

// readRate looks for a stream's frame rate in a packet of metadata, all of which FFmpeg writes as text.
func (r *Reader) readRate(p *fields) {
	stream := p.number() - 1
	p.skipNumbers(3) // the chapter
	for n := p.number(); n > 0 && p.err == nil && stream < uint64(len(r.Streams)); n-- {
		name, _, value := p.text(), p.number(), p.text()
		var over, under float64
		if _, err := fmt.Sscanf(string(value), "%f/%f", &over, &under); err == nil && string(name) == "r_frame_rate" && under > 0 {
			r.Streams[stream].Rate = over / under
		}
	}
}

// fields reads NUT's types. After an error, which it keeps, it returns zeros.
type fields struct {
	*bufio.Reader
	err error
}

func (f *fields) fail(err error) {
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	f.err = cmp.Or(f.err, err)
}

// number reads groups of seven bits, the highest first.
func (f *fields) number() (n uint64) {
	for range binary.MaxVarintLen64 {
		b, err := f.ReadByte()
		if f.fail(err); f.err != nil {
			return 0
		}
		if n = n<<7 | uint64(b&0x7f); b < 0x80 {
			return n
		}
	}
	f.fail(errors.New("a number does not end"))
	return 0
}

func (f *fields) skipNumbers(n uint64) {
	for ; n > 0 && f.err == nil; n-- {
		f.number()
	}
}

func (f *fields) bytes(n uint64) []byte {
	if n > longestPacket {
		f.fail(fmt.Errorf("a field has %d bytes", n))
		return nil
	}
	data := make([]byte, n)
	_, err := io.ReadFull(f, data)
	f.fail(err)
	return data
}

func (f *fields) text() []byte { return f.bytes(f.number()) }
