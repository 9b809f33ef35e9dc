//go:build libav

package libav

/*
#include <libavformat/avformat.h>
#include <libavutil/dovi_meta.h>
#include <libavutil/pixdesc.h>
#include "shim.h"

static int index_flags(const AVIndexEntry *entry) { return entry->flags; }
*/
import "C"

import (
	"encoding/binary"
	"unsafe"

	"github.com/asticode/go-astiav"

	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/source"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
)

// This file reads what FFmpeg knows of a stream and go-astiav does not reach.

// rawParameters works as rawPacket does.
func rawParameters(p *astiav.CodecParameters) *C.AVCodecParameters {
	return *(**C.AVCodecParameters)(unsafe.Pointer(p))
}

func colorOf(pixels C.int, colorRange, space, primaries, transfer, siting uint32) frame.Color {
	return source.ColorOf(astiav.PixelFormat(pixels).String(), C.GoString(C.av_color_range_name(colorRange)),
		C.GoString(C.av_color_space_name(space)), C.GoString(C.av_color_primaries_name(primaries)),
		C.GoString(C.av_color_transfer_name(transfer)), C.GoString(C.av_chroma_location_name(siting)))
}

// describeStream fills in how a stream says that its pictures look.
func describeStream(info *source.Info, p *astiav.CodecParameters) {
	raw := rawParameters(p)
	info.Color = colorOf(raw.format, raw.color_range, raw.color_space, raw.color_primaries, raw.color_trc, raw.chroma_location)
	// As in FFmpeg's decoders, the first of the two letters is the field that is shown first.
	info.Interlaced = raw.field_order > C.AV_FIELD_PROGRESSIVE
	info.BottomFieldFirst = raw.field_order == C.AV_FIELD_BB || raw.field_order == C.AV_FIELD_BT
	if data := sideData(p, C.AV_PKT_DATA_DOVI_CONF); len(data) >= C.sizeof_AVDOVIDecoderConfigurationRecord {
		record := (*C.AVDOVIDecoderConfigurationRecord)(unsafe.Pointer(&data[0]))
		info.DolbyVisionOnly = source.DolbyVisionOnly(int(record.dv_profile), int(record.dv_bl_signal_compatibility_id))
	}
}

// describeFrame is describeStream for one frame.
func describeFrame(info *source.Info, f *astiav.Frame) {
	raw := rawFrame(f)
	info.Color = colorOf(raw.format, raw.color_range, raw.colorspace, raw.color_primaries, raw.color_trc, raw.chroma_location)
	info.Interlaced, info.PixelAspect = raw.flags&C.AV_FRAME_FLAG_INTERLACED != 0, f.SampleAspectRatio().Float64()
	info.BottomFieldFirst = info.Interlaced && raw.flags&C.AV_FRAME_FLAG_TOP_FIELD_FIRST == 0
}

func statedProgressive(p *astiav.CodecParameters) bool {
	return rawParameters(p).field_order == C.AV_FIELD_PROGRESSIVE
}

func isIntraOnly(p *astiav.CodecParameters) bool {
	d := C.avcodec_descriptor_get(rawParameters(p).codec_id)
	return d != nil && d.props&C.AV_CODEC_PROP_INTRA_ONLY != 0 || source.IntraOnly(p.CodecID().Name())
}

func sideData(p *astiav.CodecParameters, kind C.enum_AVPacketSideDataType) []byte {
	raw := rawParameters(p)
	if found := C.av_packet_side_data_get(raw.coded_side_data, raw.nb_coded_side_data, kind); found != nil {
		return unsafe.Slice((*byte)(found.data), found.size)
	}
	return nil
}

func matrixIn(data []byte) (m displayMatrix, ok bool) {
	_, err := binary.Decode(data, binary.NativeEndian, m[:])
	return m, err == nil
}

func streamMatrix(p *astiav.CodecParameters) (displayMatrix, bool) {
	return matrixIn(sideData(p, C.AV_PKT_DATA_DISPLAYMATRIX))
}

// frameMatrix is the container's, or else the bitstream's.
func frameMatrix(f *astiav.Frame) (displayMatrix, bool) {
	if found := C.av_frame_get_side_data(rawFrame(f), C.AV_FRAME_DATA_DISPLAYMATRIX); found != nil {
		return matrixIn(unsafe.Slice((*byte)(found.data), found.size))
	}
	return displayMatrix{}, false
}

// streamCrop is the container's: a clean aperture, or Matroska's PixelCrop.
func streamCrop(p *astiav.CodecParameters) (top, bottom, left, right int) {
	var sides [4]uint32
	_, _ = binary.Decode(sideData(p, C.AV_PKT_DATA_FRAME_CROPPING), binary.LittleEndian, sides[:]) // there may be none
	return int(sides[0]), int(sides[1]), int(sides[2]), int(sides[3])
}

// indexEntry is a packet as a container's index lists it.
type indexEntry struct {
	position, time int64 // the time is that of decoding
	key, discarded bool
}

func (e indexEntry) is(packet *astiav.Packet) bool {
	return e.position == packet.Pos() && e.discarded == packet.Flags().Has(astiav.PacketFlagDiscard)
}

func indexOf(s *astiav.Stream) []indexEntry {
	raw := *(**C.AVStream)(unsafe.Pointer(s)) // as in rawPacket
	index := make([]indexEntry, C.avformat_index_get_entries_count(raw))
	for i := range index {
		e := C.avformat_index_get_entry(raw, C.int(i))
		flags := C.index_flags(e)
		index[i] = indexEntry{int64(e.pos), int64(e.timestamp), flags&C.AVINDEX_KEYFRAME != 0, flags&C.AVINDEX_DISCARD_FRAME != 0}
	}
	return index
}
