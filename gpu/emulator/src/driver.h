// The entry points of driver.cpp that hip.cpp builds on.
#pragma once

#include <functional>
#include <vector>

#include "scheduler.h"

using Stream = std::vector<std::function<void()>>;

extern "C" {
int cuDeviceGetName(char *name, int size, int device);
int cuDeviceTotalMem_v2(size_t *bytes, int device);
int cuDevicePrimaryCtxRetain(void **context, int device);
int cuDevicePrimaryCtxRelease_v2(int device);
int cuCtxSetCurrent(void *context);
int cuMemGetInfo_v2(size_t *free, size_t *total);
int cuMemAlloc_v2(char **out, size_t size);
int cuMemHostAlloc(char **out, size_t size, unsigned flags);
int cuMemFree_v2(char *address);
int cuMemFreeHost(char *address);
int cuStreamCreate(Stream **stream, unsigned flags);
int cuStreamDestroy_v2(Stream *stream);
int cuStreamSynchronize(Stream *stream);
int cuMemcpyHtoDAsync_v2(char *to, char *from, size_t size, Stream *stream);
int cuMemcpyDtoHAsync_v2(char *to, char *from, size_t size, Stream *stream);
int cuMemsetD8Async(char *to, unsigned char value, size_t size, Stream *stream);
int cuLaunchKernel(const emulation::Kernel *kernel, unsigned x, unsigned y, unsigned z, unsigned threads, unsigned, unsigned,
                   unsigned, Stream *stream, void **, void **extra);
}
