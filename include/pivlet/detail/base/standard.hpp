// The standard headers that any of pivlet's may use, and must not include itself. NVRTC has none,
// so there `std`, as seen from inside pivlet, is made of libcu++ and the built-in functions.
#pragma once

#if !defined(__CUDACC_RTC__)

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <limits>
#include <type_traits>
#include <utility>

#else

#include <cuda/std/cstddef>
#include <cuda/std/cstdint>
#include <cuda/std/limits>
#include <cuda/std/type_traits>
#include <cuda/std/utility>

namespace pivlet::std {

using namespace ::cuda::std;  // NOLINT(google-build-using-namespace)

using ::copysign;
using ::fabs;
using ::fma;
using ::ldexp;
using ::log;
using ::memcpy;
using ::memset;
using ::sqrt;
using ::std::initializer_list;

}  // namespace pivlet::std

#endif
