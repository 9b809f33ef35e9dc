//go:build libav

package libav

import (
	"errors"
	"io"
	"testing"

	"github.com/asticode/go-astiav"

	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/source"
)

// DecodeWithHandover falls back after so many frames. A software decoder stands in
// for the card until then, and the replay is kept as the card's path keeps it.
func DecodeWithHandover(t *testing.T, path string, at int) (pictures []string) {
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	s, err := Open(t.Context(), source.Input{Request: source.Request{Name: path}})
	must(err)
	defer s.Close()
	d, err := newDecoder(s.track, source.Settings{Threads: 1})
	must(err)
	defer d.close()
	onCard := true
	read := func() (*astiav.Packet, error) {
		packet, err := s.demuxer.next()
		if err == nil && onCard {
			d.replay.keep(packet.Clone())
		}
		return packet, err
	}
	for {
		if len(pictures) == at {
			onCard = false
			must(d.fallBack(errors.New("trouble")))
		}
		f, err := d.next(read)
		if errors.Is(err, io.EOF) {
			return pictures
		}
		if must(err); onCard {
			d.replay.gave(f.Pts())
		}
		samples, err := f.Data().Bytes(1)
		must(err)
		pictures = append(pictures, string(samples))
		f.Free()
	}
}
