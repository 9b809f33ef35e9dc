// Package shard cuts a run into parts that are scored apart, and joins their logs.
package shard

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/pairing"
	"github.com/vmaf-pipe/vmaf-pipe/report"
)

// FormatVersion is the version of Part, and of what its bytes mean.
const FormatVersion = 1

// Part is what a shard's log holds for merging, beside each frame's exact values.
type Part struct {
	FormatVersion int `json:"format_version"`
	Index         int `json:"index"` // from 1
	Count         int `json:"count"`
	// The part was to have the pairs from First up to End, which is -1 in the last. It has Pairs of them, sampled or not.
	First int `json:"first"`
	End   int `json:"end"`
	Pairs int `json:"pairs"`

	Subsample int            `json:"subsample"`
	Precision int            `json:"precision"` // of the log, as report.Create takes it
	Keys      []string       `json:"keys"`
	Models    []report.Model `json:"models"`
	Format    Format         `json:"format"`
	Inputs    [2]Input       `json:"inputs"`
	// Settings has all else that a score depends on, by flag.
	Settings map[string]string `json:"settings"`
	Terms    pairing.Terms     `json:"pairing"`

	// Checksum covers the frames. Seams cover the pictures of the pairs from First and from End on.
	Checksum uint32    `json:"checksum"`
	Seams    [2]uint32 `json:"seams"`
	// Sightings are what each pair showed the check of the pairing.
	Sightings []byte `json:"sightings"`
	// Aggregating and Summands are what plan.Replay needs of each pair.
	Aggregating []string `json:"aggregating"`
	Summands    []byte   `json:"summands"`
	// RecordChecksum covers Sightings and Summands. It is optional in format 1.
	RecordChecksum *uint32 `json:"record_checksum,omitempty"`
}

// Format is a frame.Format as shards store it. Chroma is a place in frame.Chromas.
type Format struct {
	Width  int   `json:"width"`
	Height int   `json:"height"`
	Depth  int   `json:"depth"`
	Chroma uint8 `json:"chroma"`
}

// FormatOf returns the stored form of a format.
func FormatOf(f frame.Format) Format {
	return Format{f.Width, f.Height, f.BitDepth, uint8(slices.Index(frame.Chromas, f.Chroma))}
}

// Frame returns the format that is stored. It fails its Check if Chroma is unknown.
func (f Format) Frame() frame.Format {
	format := frame.Format{Width: f.Width, Height: f.Height, BitDepth: f.Depth}
	if int(f.Chroma) < len(frame.Chromas) {
		format.Chroma = frame.Chromas[f.Chroma]
	}
	return format
}

// Input describes an input.
type Input struct {
	Fingerprint string  `json:"fingerprint"`
	Format      Format  `json:"format"`
	Rate        float64 `json:"rate"`
	Codec       string  `json:"codec"`
	Decoder     string  `json:"decoder"`
}

func (p *Part) String() string { return fmt.Sprintf("%d/%d", p.Index, p.Count) }

func addToChecksum(sum uint32, f report.Frame) uint32 {
	data := make([]byte, 0, 8*(4+len(f.Values)))
	for _, n := range []int64{int64(f.Index), int64(f.RefIndex), int64(f.DisIndex), f.Time.Microseconds()} {
		data = binary.LittleEndian.AppendUint64(data, uint64(n))
	}
	return crc32.Update(sum, crc32.IEEETable, report.Pack(data, f.Values))
}

// recordChecksum covers what the part holds of each pair beside its frame.
func (p *Part) recordChecksum() uint32 {
	return crc32.Update(crc32.ChecksumIEEE(p.Sightings), crc32.IEEETable, p.Summands)
}
