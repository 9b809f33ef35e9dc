//go:build libav

#include <libavutil/hwcontext.h>

#include "shim.h"

enum { ROW = 4096 };

// FFmpeg allocates device memory only as frames, so a slab is one tall frame.
struct slabs {
    AVBufferRef *frames;
    AVFrame *newest;
    size_t used;
};

static void release_slab(void *slab, uint8_t *data) { av_buffer_unref((AVBufferRef **)&slab); }

// The pool calls it under its lock.
static AVBufferRef *cut_buffer(void *opaque, size_t size) {
    struct slabs *s = opaque;
    if (!s->newest->buf[0] || s->used + size > s->newest->buf[0]->size) {
        av_frame_unref(s->newest);
        if (av_hwframe_get_buffer(s->frames, s->newest, 0) < 0) return NULL;
        s->used = 0;
    }
    AVBufferRef *slab = av_buffer_ref(s->newest->buf[0]);
    AVBufferRef *buffer = slab ? av_buffer_create(slab->data + s->used, size, release_slab, slab, 0) : NULL;
    if (!buffer) av_buffer_unref(&slab);
    s->used += FFALIGN(size, ROW);
    return buffer;
}

static void free_slabs(void *opaque) {
    struct slabs *s = opaque;
    av_frame_free(&s->newest);
    av_buffer_unref(&s->frames);
    av_free(s);
}

AVBufferPool *shim_new_slab_pool(const AVFrame *frame, int buffers) {
    struct slabs *s = av_mallocz(sizeof *s);
    if (!s) return NULL;
    AVBufferPool *pool = NULL;
    s->newest = av_frame_alloc();
    s->frames = av_hwframe_ctx_alloc(((AVHWFramesContext *)frame->hw_frames_ctx->data)->device_ref);
    if (s->newest && s->frames) {
        AVHWFramesContext *frames = (AVHWFramesContext *)s->frames->data;
        frames->format = AV_PIX_FMT_CUDA;
        frames->sw_format = AV_PIX_FMT_0RGB32;
        frames->width = ROW / 4;
        frames->height = buffers * (FFALIGN(frame->buf[0]->size, ROW) / ROW);
        if (av_hwframe_ctx_init(s->frames) >= 0) pool = av_buffer_pool_init2(frame->buf[0]->size, s, cut_buffer, free_slabs);
    }
    if (!pool) free_slabs(s);
    return pool;
}
