// Package bitstream finds the packets of a compressed video at which a new
// decoder gives exactly the frames that one running from the start gives.
// A container's keyframe flag does not promise that.
package bitstream

import (
	"bytes"
	"iter"
	"slices"
)

// keyframeCodecs reset all their state at every keyframe.
var keyframeCodecs = []string{"vp8", "vp9", "av1", "prores", "dnxhd", "ffv1", "utvideo", "magicyuv", "jpeg2000", "v210"}

// Knows reports whether Entries understands a codec, by FFmpeg's name.
func Knows(codec string) bool {
	return codec == "h264" || codec == "hevc" || slices.Contains(keyframeCodecs, codec)
}

// Entries judges a stream's packets, in order.
type Entries struct {
	codec      string
	extradata  []byte
	lengthSize int // of a NAL unit's length; 0 where start codes part them
	// inBand holds the parameter sets that packets have brought, other than those of
	// the extradata. A new decoder lacks them unless its first packet repeats them.
	inBand map[string]bool
}

// NewEntries starts on a stream.
func NewEntries(codec string, extradata []byte) *Entries {
	e := &Entries{codec: codec, extradata: extradata, inBand: map[string]bool{}}
	// The byte of avcC or hvcC that holds the size.
	if at := map[string]int{"h264": 4, "hevc": 21}[codec]; at > 0 && len(extradata) > at && extradata[0] == 1 {
		e.lengthSize = int(extradata[at]&3) + 1
	}
	return e
}

// Next reports whether decoding can start at the next packet.
func (e *Entries) Next(packet []byte, keyframe bool) bool {
	if e.codec != "h264" && e.codec != "hevc" {
		return keyframe
	}
	const maxRemembered = 64 // a stream with more will never repeat them all
	refresh, repeated := false, map[string]bool{}
	for unit := range e.units(packet) {
		isRefresh, isParameterSet := e.classify(unit[0])
		refresh = refresh || isRefresh
		if isParameterSet && !bytes.Contains(e.extradata, unit) {
			if len(e.inBand) > maxRemembered {
				return false
			}
			e.inBand[string(unit)], repeated[string(unit)] = true, true
		}
	}
	return keyframe && refresh && len(repeated) == len(e.inBand)
}

// AltersPictures reports whether a packet of H.264 or HEVC has an SEI message
// that may change how its pictures are shown: film grain or an orientation.
func (e *Entries) AltersPictures(packet []byte) bool {
	const registered, filmGrain, orientation = 4, 19, 47
	const aomGrain = "\xb5\x58\x90\x01" // the start of a registered message
	for unit := range e.units(packet) {
		var messages []byte
		if e.codec == "h264" && unit[0]&31 == 6 {
			messages = unit[1:]
		} else if e.codec == "hevc" && unit[0]>>1&63 == 39 && len(unit) > 2 {
			messages = unit[2:]
		}
		messages = bytes.ReplaceAll(messages, []byte{0, 0, 3}, []byte{0, 0})
		number := func() (sum int) {
			for more := true; more && len(messages) > 0; messages = messages[1:] {
				sum, more = sum+int(messages[0]), messages[0] == 255
			}
			return sum
		}
		for len(messages) > 1 {
			kind, size := number(), number()
			if kind == filmGrain || kind == orientation || kind == registered && bytes.HasPrefix(messages, []byte(aomGrain)) {
				return true
			}
			messages = messages[min(size, len(messages)):]
		}
	}
	return false
}

// Leads reports whether a packet is shown before the keyframe that it follows. Only HEVC marks such pictures.
func (e *Entries) Leads(packet []byte) bool {
	if e.codec == "hevc" {
		for unit := range e.units(packet) {
			if kind := unit[0] >> 1 & 63; kind < 32 { // a slice
				return kind >= 6 && kind <= 9
			}
		}
	}
	return false
}

// classify takes a NAL unit's first byte. H.264's recovery points need not be
// exact, so only IDR pictures count; HEVC's random access points are.
func (e *Entries) classify(header byte) (refresh, parameterSet bool) {
	if e.codec == "h264" {
		kind := header & 31
		return kind == 5, kind == 7 || kind == 8
	}
	kind := header >> 1 & 63
	return kind >= 19 && kind <= 21, kind >= 32 && kind <= 34
}

// units yields a packet's NAL units, none of them empty.
func (e *Entries) units(packet []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for len(packet) > e.lengthSize {
			var unit []byte
			if e.lengthSize == 0 {
				unit, packet, _ = bytes.Cut(packet, []byte{0, 0, 1})
			} else {
				length := 0
				for _, b := range packet[:e.lengthSize] {
					length = length<<8 | int(b)
				}
				packet = packet[e.lengthSize:]
				length = min(length, len(packet))
				unit, packet = packet[:length], packet[length:]
			}
			if unit = bytes.TrimRight(unit, "\x00"); len(unit) > 0 && !yield(unit) {
				return
			}
		}
	}
}
