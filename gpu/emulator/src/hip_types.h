// What hip.cpp needs of HIP's header, for machines that lack it. With
// REAL_HIP_HEADER the compiler checks hip.cpp against the real one instead.
#pragma once

#ifdef REAL_HIP_HEADER
#include <hip/hip_runtime_api.h>
#else
enum hipError_t : int {
    hipSuccess = 0,
    hipErrorInvalidValue = 1,
    hipErrorInvalidDevice = 101,
    hipErrorInvalidImage = 200,
    hipErrorNoBinaryForGpu = 209,
    hipErrorNotFound = 500,
};
using hipDevice_t = int;
using hipDeviceptr_t = void *;
using hipModule_t = struct ihipModule_t *;
using hipFunction_t = struct ihipModuleSymbol_t *;
using hipStream_t = struct ihipStream_t *;
#define HIP_LAUNCH_PARAM_BUFFER_POINTER reinterpret_cast<void *>(1)
#define HIP_LAUNCH_PARAM_BUFFER_SIZE reinterpret_cast<void *>(2)
#define HIP_LAUNCH_PARAM_END reinterpret_cast<void *>(3)
#endif

// Later versions made the source of a copy const.
#if HIP_VERSION_MAJOR >= 7
using UploadSource = const void *;
#else
using UploadSource = void *;
#endif
