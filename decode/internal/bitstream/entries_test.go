package bitstream

import (
	"slices"
	"testing"
)

func TestEntryPoints(t *testing.T) {
	const sps, otherSPS, idr, slice = "\x67\x01", "\x67\x02", "\x65\x88", "\x41\x9a"
	steps := []struct {
		units           []string
		keyframe, entry bool
	}{
		{[]string{idr}, true, true},
		{[]string{slice}, true, false}, // a recovery point
		{[]string{sps, idr}, true, true},
		{[]string{idr}, true, true}, // the extradata has that SPS
		{[]string{otherSPS, slice}, false, false},
		{[]string{idr}, true, false}, // a new decoder would have the wrong SPS
		{[]string{otherSPS, idr}, true, true},
	}
	for name, frame := range map[string]func(string) string{
		"\x01\x64\x00\x1e\xff\xe1\x00\x02" + sps: func(unit string) string { return "\x00\x00\x00\x02" + unit },
		"\x00\x00\x01" + sps:                     func(unit string) string { return "\x00\x00\x00\x01" + unit },
	} {
		e := NewEntries("h264", []byte(name))
		for i, step := range steps {
			var packet []byte
			for _, unit := range step.units {
				packet = slices.Concat(packet, []byte(frame(unit)))
			}
			if got := e.Next(packet, step.keyframe); got != step.entry {
				t.Errorf("extradata %q, packet %d: got %v", name, i, got)
			}
		}
	}
}

func FuzzEntries(f *testing.F) {
	f.Add(false, []byte("\x01\x64\x00\x1e\xff"), []byte("\x00\x00\x00\x02\x65\x88"), true)
	f.Add(false, []byte{}, []byte("\x00\x00\x01\x06\x05\xff\xff\x00\x00\x01\x67\x01"), false)
	f.Add(true, []byte{}, []byte("\x00\x00\x01\x4e\x01\x13\x01\x00\x00\x01\x26\x01"), true)
	f.Fuzz(func(t *testing.T, hevc bool, extradata, packet []byte, keyframe bool) {
		e := NewEntries(map[bool]string{false: "h264", true: "hevc"}[hevc], extradata)
		e.AltersPictures(packet)
		// A packet repeats its own parameter sets, so only a stream's history can change the answer.
		if first, again := e.Next(packet, keyframe), e.Next(packet, keyframe); first && !keyframe || again && !first {
			t.Errorf("got %v and then %v for a packet that is a keyframe: %v", first, again, keyframe)
		}
	})
}
