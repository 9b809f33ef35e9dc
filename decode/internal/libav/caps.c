//go:build libav

// FFmpeg asks the driver what the card can decode for every session. Each answer takes 10 ms, in which no other session
// can open. The static build links with --wrap=dlsym, so that the answers are remembered. Other builds do not use this file.

#ifdef __linux__

#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>

struct caps {  // CUVIDDECODECAPS in cuviddec.h
    uint32_t question[6], answer[16];
};

enum { MOST_ANSWERS = 32 };
static struct {
    int device;
    struct caps caps;
} answers[MOST_ANSWERS];
static int count;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static int (*_Atomic ask_driver)(struct caps *), (*_Atomic current_device)(int *);

static int remembered_caps(struct caps *caps) {
    int device, error = 0, i = 0;
    if (current_device(&device)) return ask_driver(caps);
    pthread_mutex_lock(&lock);
    while (i < count && (answers[i].device != device || memcmp(answers[i].caps.question, caps->question, sizeof caps->question))) i++;
    if (i < count) {
        *caps = answers[i].caps;
    } else if (!(error = ask_driver(caps)) && count < MOST_ANSWERS) {
        answers[count].device = device;
        answers[count++].caps = *caps;
    }
    pthread_mutex_unlock(&lock);
    return error;
}

__attribute__((weak)) void *__real_dlsym(void *library, const char *name);

void *__wrap_dlsym(void *library, const char *name) {
    void *function = __real_dlsym(library, name);
    if (!function || strcmp(name, "cuvidGetDecoderCaps")) return function;
    ask_driver = function;
    void *cuda = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    current_device = cuda ? __real_dlsym(cuda, "cuCtxGetDevice") : NULL;
    return current_device ? (void *)remembered_caps : function;
}

#endif
