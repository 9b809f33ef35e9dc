package child

import (
	"bytes"
	"encoding/binary"
	"io"
	"strings"
	"testing"
	"time"
)

func inBoxes(path, body string) string {
	if outer, inner, nested := strings.Cut(path, "/"); nested {
		path, body = outer, inBoxes(inner, body)
	}
	return string(binary.BigEndian.AppendUint32(nil, uint32(8+len(body)))) + path + body
}

func inElement(name, body string) string { return name + string([]byte{0x80 | byte(len(body))}) + body }

func containers() map[string]margins {
	fractions, _ := binary.Append(nil, binary.BigEndian, []int32{85, 1, 56, 1, 1, 2, 1, 1})
	zeros := func(n int) string { return strings.Repeat("\x00", n) }
	entry := inBoxes("avc1", zeros(24)+"\x00\x60\x00\x40"+zeros(50)+inBoxes("avcC", "x")+inBoxes("clap", string(fractions)))
	sound := inBoxes("trak/mdia/hdlr", zeros(8)+"soun")
	video := inBoxes("trak/mdia", inBoxes("hdlr", zeros(8)+"vide")+inBoxes("minf/stbl/stsd", zeros(8)+entry))
	tracks := inElement("\x16\x54\xae\x6b", inElement("\xae", inElement("\xe0", inElement("\x54\xaa", "\x08")+inElement("\x54\xcc", "\x01\x00"))))
	return map[string]margins{
		inBoxes("ftyp", "qt") + inBoxes("moov", sound+video):                                             {top: 5, bottom: 3, left: 6, right: 5},
		inElement("\x1a\x45\xdf\xa3", "x") + "\x18\x53\x80\x67\x01\xff\xff\xff\xff\xff\xff\xff" + tracks: {bottom: 8, left: 256},
	}
}

func cropIn(data []byte) margins {
	return cropOf(io.NewSectionReader(bytes.NewReader(data), 0, 1<<62), 0)
}

func TestAContainersCrop(t *testing.T) {
	for data, want := range containers() {
		if got := cropIn([]byte(data)); got != want {
			t.Errorf("%q: got %+v", data, got)
		}
	}
}

func FuzzContainers(f *testing.F) {
	for data := range containers() {
		f.Add([]byte(data))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if times, _ := indexedTimes(io.NewSectionReader(bytes.NewReader(data), 0, 1<<62), 0, time.Second); len(times) > 0 && times[0] != time.Second {
			t.Errorf("the first frame is at %v", times[0])
		}
		if m := cropIn(data); min(m.top, m.bottom, m.left, m.right) < 0 {
			t.Errorf("got %+v", m)
		}
	})
}
