/* Everything that a HIP program sees. */
#ifndef SOFTMMA_HIP_RUNTIME_H
#define SOFTMMA_HIP_RUNTIME_H

#include <hip/hip_runtime_api.h>
#include <hip/hip_vector_types.h>
#include <hip/library_types.h>

/* Programs count on getting these from here, whatever their compiler. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#if defined(__SOFTMMA_HIPCC__) && defined(__cplusplus)
#include <hip/softmma/amdgcn.hpp>
#include <hip/softmma/amdgcn_arithmetic.hpp>
#include <hip/softmma/atomics.hpp>
#include <hip/softmma/device_math.hpp>
#include <hip/softmma/lanes.hpp>
#include <hip/softmma/launch.hpp>
#include <hip/softmma/matrix_builtins.hpp>
#include <hip/softmma/rewritten.hpp>

/* Programs count on getting these with HIP. */
#include <algorithm>
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <string>
#endif

#endif
