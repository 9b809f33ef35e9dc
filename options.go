package vmafpipe

import (
	"io"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/pairing"
)

// Options describes a run. Only the two paths are needed; the zero value of
// every other field is its default. The command's flags have the same meanings.
type Options struct {
	// With Reference alone, a feature that needs no reference, which is cambi, measures that video.
	Reference, Distorted Input

	// Models are written as for --model: "v1", "version=vmaf_v0.6.1neg:name=neg",
	// "path=my.json". "auto" is the v1 or HDR model that fits the videos.
	// The default is vmaf_v0.6.1, and for HDR video "auto".
	Models []string
	// NoPrediction leaves out the default model, and the scores of any others.
	NoPrediction bool
	// Features are written as for --feature: "psnr", "cambi=full_ref=true".
	Features []string

	// Start and Duration choose an excerpt, by the distorted video's times. The zero values are the whole.
	Start, Duration Position
	// Samples, if not 0, scores that many excerpts of Duration, spread over the videos. The result is an estimate.
	Samples int
	// FrameCount is the most pairs to score; 0 means all.
	FrameCount int
	// Subsample scores every so many pairs.
	Subsample int
	// Shortest accepts inputs of unequal length.
	Shortest bool
	// Pair is "auto", "time" or "index".
	Pair string
	// FrameRate, if not 0, is that of both videos, whatever they state, so that their frames pair one for one.
	// Unlike with Pair, pictures that do not match are still an error. Frame.Time stays the video's own.
	FrameRate float64
	// Offset, if not nil, says that the distorted video starts that many frames into the reference. It may be negative.
	Offset *int
	// OffsetTime, if not 0, says the same as a time.
	OffsetTime time.Duration
	// AutoOffset finds the offset from the pictures, and follows them through dropped and repeated frames.
	AutoOffset bool

	// AsStored compares the pictures as they are: with their bars and combing, with no range assumed,
	// HDR against SDR, and with no frame standing in for a missing one.
	AsStored bool
	// Scale, if not zero, is the size at which both videos are scored. The default is the reference's.
	Scale Size
	// NoEncodeFormat tells CAMBI the scored size and depth in place of the distorted video's own, as FFmpeg's filter does.
	NoEncodeFormat bool
	// These state the colours of a video that does not, as Y4M and raw video cannot. ColorTransfer is "pq", "hlg" or "bt709",
	// ColorPrimaries "bt2020", "p3" or "bt709", ColorMatrix "bt2020", "bt709", "bt601" or "ictcp", and ColorRange "limited" or "full".
	ColorTransfer, ColorPrimaries, ColorMatrix, ColorRange string
	// NoFilmGrain leaves out the grain that AV1 and other decoders synthesise.
	NoFilmGrain bool
	// BitDepth, if not 0, raises shallower inputs to that depth before scoring.
	BitDepth int

	// Backend is "auto", "cpu", "cuda", "hip" or "vulkan". Device counts its devices from 0.
	Backend string
	Device  int
	// Vulkan, if not nil, scores on the caller's own device. It implies the back end "vulkan".
	Vulkan *VulkanDevice
	// Decoder is "auto", "libav" or "ffmpeg".
	Decoder string
	// HWAccel is "auto", "none" or "cuda".
	HWAccel string
	// Decoders is how many stretches of a file are decoded at once; 0 chooses, and 1 decodes serially.
	Decoders int
	// CAMBIResidual is "device" or "host": where a GPU back end pools CAMBI.
	CAMBIResidual string
	// Batch is the number of frames in a batch, by default 8, or down to 4 in a ladder.
	Batch int
	// Threads is the number of workers, by default one for each usable core.
	Threads int

	// CPUMask switches instruction sets off, with libvmaf's bits. No score depends on it.
	CPUMask uint64

	// Spool is the most bytes that a pipe is read ahead while the run waits for another, by default 4 GiB.
	Spool int64
	// Shard, if not zero, scores one part of the run. Merge joins the parts' JSON or NDJSON logs.
	Shard Shard

	// Pools are written as for --pool: "psnr_y.median", "vmaf.p1", "vmaf.worst5s".
	Pools []string
	// Gates are written as for --gate: "vmaf.p5>=80".
	Gates []string
	// Strict makes any warning an error that is ErrInput.
	Strict bool

	// Logs are written as the run goes.
	Logs []Log
	// HTML, if not empty, is the path of a report page, which is written at the end.
	HTML string
	// Table, if not empty, is the path of a table of the renditions: JSON if it ends in .json, and else CSV.
	Table string

	// OnStart is called once the inputs are open, before any frame is scored.
	OnStart func(Info)
	// OnFrames receives the scores in order, a batch at a time, and may keep them.
	// While it runs, the pipeline fills and then waits. An error from it ends the run.
	OnFrames func([]Frame) error
	// OnNotice receives notes and warnings as they arise, one call at a time.
	OnNotice func(Notice)
}

// Position is a place in a video, or a length: a number of Frames, or else a Time.
type Position = pairing.Position

// Shard is part Index of Count, from 1. The zero value is the whole run.
type Shard struct{ Index, Count int }

// Size is a picture's size.
type Size struct{ Width, Height int }

// Format is the format of planar YUV pictures.
type Format struct {
	Width, Height int
	BitDepth      int
	// Chroma is "420", "422", "444", or "400" for grey.
	Chroma string
}

func (f Format) String() string { return frame.Format(f).String() }

// Log is a log of a run.
type Log struct {
	// Path is put in place when the run ends, so an earlier file there survives a crash. Its folder is made if need be.
	Path string
	// Writer, if not nil, is written to instead.
	Writer io.Writer
	// Format is "xml", "json", "csv", "sub" or "ndjson". The default is the one that Path's extension names, and else XML.
	Format string
	// Precision is the number of decimals. The default is libvmaf's.
	Precision Precision
}

// Precision is a number of decimals from 1 to 17, or one of the constants.
type Precision int

// The precisions that a positive number cannot give.
const (
	DefaultPrecision Precision = 0
	// MaxPrecision writes as many digits as read back as the same float64.
	MaxPrecision Precision = -1
	// NoDecimals rounds to whole numbers.
	NoDecimals Precision = -2
)

// VulkanDevice is a Vulkan 1.2 device of the caller's, and one of its compute
// queues, which nothing else may use during the run. The device must have been
// created with these features: bufferDeviceAddress, scalarBlockLayout,
// shaderFloat64, shaderInt64, shaderSubgroupExtendedTypes,
// storageBuffer8BitAccess and storageBuffer16BitAccess.
//
// The run, or its Session's Close, frees what it allocates and leaves the device
// alive. It neither reads nor writes the pipeline cache.
type VulkanDevice struct {
	// The handles of types VkInstance, VkPhysicalDevice and VkDevice.
	Instance, PhysicalDevice, Device uintptr
	QueueFamily, QueueIndex          int
}
