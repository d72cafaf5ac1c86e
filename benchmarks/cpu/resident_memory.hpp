#pragma once

#include <cstdlib>
#include <fstream>
#include <optional>
#include <string>

#if defined(__GLIBC__)
#include <malloc.h>
#endif

namespace pivlet_benchmarks {

/// The most memory that the process has held, in KiB. Only Linux tells.
inline std::optional<double> peak_resident_memory() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (double kibibytes = 0; word == "VmHWM:" && status >> kibibytes) return kibibytes;
  }
  return std::nullopt;
}

/// How far `call` raises the resident memory at its peak, however it allocates, in KiB. The kernel
/// counts pages in bunches, so this is good to a few hundred KiB.
template <class Call>
std::optional<double> extra_memory_of(const Call& call) {
#if defined(__GLIBC__)
  malloc_trim(0);  // Freed pages could be used again unseen.
#endif
  constexpr const char* forget_the_peak = "5";
  if (!(std::ofstream("/proc/self/clear_refs") << forget_the_peak << std::flush))
    return std::nullopt;
  const std::optional<double> before = peak_resident_memory();
  call();
  const std::optional<double> after = peak_resident_memory();
  if (!before || !after) return std::nullopt;
  return *after > *before ? *after - *before : 0;
}

}  // namespace pivlet_benchmarks
