// What go-astiav does not reach of FFmpeg. shim.go wraps it.
#include <libavcodec/avcodec.h>
#include <libavutil/frame.h>

// While a thread captures, FFmpeg's log is kept from the terminal, and its first error is kept:
// with demuxer set, the first of a demuxer's.
void shim_capture_begin(int demuxer);
const char *shim_capture_end(void);
void shim_install_log(void);

// H.264's threads can hand a frame out before they have marked its damage on it, and FFV1
// marks none. Their logs tell in time, and these read that.
void shim_watch_log(AVCodecContext *codec);
int shim_logged_damage(const AVFrame *frame);

// Whether such a decoder has left a part of a frame undecoded.
int shim_unfinished(const AVCodecContext *codec, const AVFrame *frame);

// Makes a decoder give frames in a CUDA context, ordered on a stream, or else fail.
int shim_use_cuda(AVCodecContext *codec, uintptr_t context, uintptr_t stream);

// Returns a pool of device buffers like a frame's, which are cut from slabs of so many; or NULL.
AVBufferPool *shim_new_slab_pool(const AVFrame *frame, int buffers);

// The layout of a frame's samples, also when they are on a device.
enum AVPixelFormat shim_layout(const AVFrame *frame);

// Whether a decoder has met film grain in its stream.
int shim_has_grain(const AVCodecContext *codec);

// The decoder's own frame that this thread last took a buffer for while it captured, or NULL.
const AVFrame *shim_newest_frame(void);

// Where NVDEC decodes a frame. A frame number of 0 means that this is not known.
typedef struct {
    uintptr_t frame, decoder;
    int index;
} ShimSurface;

// The surface of shim_newest_frame. It is valid until the frame has been received and another packet is sent.
ShimSurface shim_newest_surface(void);

// Whether NVDEC met an error in the picture on a surface.
int shim_concealed(ShimSurface surface, uintptr_t context);
