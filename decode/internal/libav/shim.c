//go:build libav

#include "shim.h"

#include <libavutil/hwcontext.h>
#include <libavutil/imgutils.h>
#include <libavformat/avformat.h>
#include <stdio.h>
#include <string.h>

// These stand in for cuda.h, which the build must not need.
#define CUDA_VERSION 0
typedef struct CUctx_st *CUcontext;
typedef struct CUstream_st *CUstream;
#include <libavutil/hwcontext_cuda.h>

static _Thread_local int capturing, only_demuxer;
static _Thread_local char captured[256];

// Frames are numbered from 1. A decoding thread works on the last that it took a buffer for.
enum { DAMAGED_FRAMES = 1024 };
static _Atomic uintptr_t frames, damaged[DAMAGED_FRAMES];
static _Thread_local uintptr_t decoding;
static _Thread_local const AVFrame *newest;

// A bit error can end an HEVC slice early. FFmpeg does not notice, and leaves what the buffer held before.
// So each row of blocks ends in a mark, which decoding overwrites.
static const uint8_t mark[8] = {0xf7, 0x0b, 0xe3, 0x9d, 0x15, 0xc6, 0x4a, 0xb8};
enum { BLOCK = 16 };

static uint8_t *mark_at(const AVFrame *frame, int width, int y) {
    return frame->data[0] + (ptrdiff_t)y * frame->linesize[0] + av_image_get_linesize(frame->format, width, 0) - sizeof mark;
}

static int is_marked(const AVCodecContext *codec, const AVFrame *frame, int width) {
    return codec->codec_id == AV_CODEC_ID_HEVC && !frame->hw_frames_ctx && width >= BLOCK;
}

int shim_unfinished(const AVCodecContext *codec, const AVFrame *frame) {
    if (!is_marked(codec, frame, frame->width)) return 0;
    for (int y = BLOCK / 4; y < frame->height; y += BLOCK)
        if (!memcmp(mark_at(frame, frame->width, y), mark, sizeof mark)) return 1;
    return 0;
}

static int numbered_buffer(AVCodecContext *codec, AVFrame *frame, int flags) {
    frame->opaque = (void *)(decoding = ++frames);
    newest = frame;
    const int error = avcodec_default_get_buffer2(codec, frame, flags);
    if (!error && is_marked(codec, frame, codec->width))
        for (int y = BLOCK / 4; y < codec->height; y += BLOCK) memcpy(mark_at(frame, codec->width, y), mark, sizeof mark);
    return error;
}

const AVFrame *shim_newest_frame(void) { return newest; }

void shim_watch_log(AVCodecContext *codec) { codec->get_buffer2 = numbered_buffer; }

int shim_logged_damage(const AVFrame *frame) {
    const uintptr_t number = (uintptr_t)frame->opaque;
    return number && damaged[number % DAMAGED_FRAMES] == number;
}

static int tells_of_damage(const char *format) {
    return strstr(format, "concealing") || strstr(format, "error while decoding MB") || strstr(format, "slice CRC mismatch");
}

// Other threads may belong to a host program that uses FFmpeg too, and keep the usual log.
static void on_log(void *owner, int level, const char *format, va_list arguments) {
    if (decoding && tells_of_damage(format)) damaged[decoding % DAMAGED_FRAMES] = decoding;
    if (!capturing) {
        av_log_default_callback(owner, level, format, arguments);
    } else if ((level & 0xff) <= AV_LOG_ERROR && !captured[0]) {
        if (only_demuxer && !(owner && *(const AVClass **)owner == avformat_get_class())) return;
        vsnprintf(captured, sizeof captured, format, arguments);
    }
}

void shim_install_log(void) { av_log_set_callback(on_log); }

void shim_capture_begin(int demuxer) {
    capturing = 1;
    only_demuxer = demuxer;
    captured[0] = 0;
    newest = NULL;
}

const char *shim_capture_end(void) {
    capturing = 0;
    decoding = 0;  // the thread may next serve another decoder
    return captured;
}

static enum AVPixelFormat only_cuda(AVCodecContext *codec, const enum AVPixelFormat *offered) {
    (void)codec;
    while (*offered != AV_PIX_FMT_NONE && *offered != AV_PIX_FMT_CUDA) offered++;
    return *offered;
}

int shim_use_cuda(AVCodecContext *codec, uintptr_t context, uintptr_t stream) {
    codec->hw_device_ctx = av_hwdevice_ctx_alloc(AV_HWDEVICE_TYPE_CUDA);
    if (!codec->hw_device_ctx) return AVERROR(ENOSYS);
    AVCUDADeviceContext *cuda = ((AVHWDeviceContext *)codec->hw_device_ctx->data)->hwctx;
    cuda->cuda_ctx = (CUcontext)context;
    cuda->stream = (CUstream)stream;
    codec->get_format = only_cuda;
    return av_hwdevice_ctx_init(codec->hw_device_ctx);
}

enum AVPixelFormat shim_layout(const AVFrame *frame) {
    return frame->hw_frames_ctx ? ((AVHWFramesContext *)frame->hw_frames_ctx->data)->sw_format : frame->format;
}

// FFmpeg 8 has nothing in place of this field that covers all codecs.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
int shim_has_grain(const AVCodecContext *codec) { return (codec->properties & FF_CODEC_PROPERTY_FILM_GRAIN) != 0; }
