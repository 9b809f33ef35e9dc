//go:build libav

// NVDEC conceals errors in a bitstream, and tells of that only through cuvidGetDecodeStatus, which FFmpeg
// does not call. This file finds the two arguments of that call in FFmpeg's private data.

#include "shim.h"

// The private layouts below are those of FFmpeg 8.0 and 8.1.
#if defined(__linux__) && LIBAVCODEC_VERSION_MAJOR == 62
#define NEWEST_KNOWN AV_VERSION_INT(62, 28, 255)

#include <dlfcn.h>
#include <pthread.h>

struct surface {  // NVDECFrame in libavcodec/nvdec.h
    unsigned index, reference_index;
    void *index_holder, *reference_index_holder;
    void **decoder;  // NVDECDecoder, which starts with the CUvideodecoder
};

struct decode_data {  // FrameDecodeData in libavcodec/decode.h
    void *post_process, *post_process_opaque, *post_process_opaque_free;
    struct surface *hwaccel;
};

struct status {  // CUVIDGETDECODESTATUS in cuviddec.h
    int value;
    unsigned reserved[31];
    void *reserved_pointers[8];
};
enum { STATUS_ERROR = 8, STATUS_CONCEALED = 9 };

static int (*get_status)(void *decoder, int index, struct status *);
static int (*push_context)(uintptr_t), (*pop_context)(uintptr_t *);

// FFmpeg has loaded both libraries by now.
static void find_functions(void) {
    void *cuda = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD), *video = dlopen("libnvcuvid.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (!cuda || !video) return;
    push_context = dlsym(cuda, "cuCtxPushCurrent_v2");
    pop_context = dlsym(cuda, "cuCtxPopCurrent_v2");
    if (push_context && pop_context) get_status = dlsym(video, "cuvidGetDecodeStatus");
}

ShimSurface shim_newest_surface(void) {
    const AVFrame *frame = shim_newest_frame();
    const struct decode_data *data = frame && frame->hw_frames_ctx && avcodec_version() <= NEWEST_KNOWN ? frame->private_ref : NULL;
    if (!data || !data->hwaccel || !data->hwaccel->decoder) return (ShimSurface){0};
    return (ShimSurface){(uintptr_t)frame->opaque, (uintptr_t)*data->hwaccel->decoder, (int)data->hwaccel->index};
}

int shim_concealed(ShimSurface surface, uintptr_t context) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_functions);
    if (!get_status || push_context(context)) return 0;
    struct status status = {0};
    const int failed = get_status((void *)surface.decoder, surface.index, &status);
    pop_context(&context);
    return !failed && (status.value == STATUS_ERROR || status.value == STATUS_CONCEALED);
}

#else

ShimSurface shim_newest_surface(void) { return (ShimSurface){0}; }
int shim_concealed(ShimSurface surface, uintptr_t context) { return 0; }

#endif
