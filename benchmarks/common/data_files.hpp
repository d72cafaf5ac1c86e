// Real matrices, from a folder of public data.
#pragma once

#include <string>
#include <vector>

#include "common/case.hpp"

namespace pivlet_benchmarks {

/// The orders of the Pele mechanisms lidryer, drm19, gri12, dodecane_lu and isooctane.
inline constexpr int pele_orders[] = {10, 22, 33, 54, 144};

/// Packed and row-major. Poses have no `b`.
struct real_data {
  std::vector<double> a;
  std::vector<double> b;
};

/// Reads the case's poses from the .npy and .txt files under `folder`/poses, or its systems from
/// each A.mtx and b.mtx under `folder`/matrices/pele. Returns nothing if there are none, and throws
/// on a file that cannot be read.
real_data read_real_data(const benchmark_case& job, const std::string& folder);

/// False if the case needs files that `folder`, which may be empty, does not have.
bool has_data(const benchmark_case& job, const std::string& folder);

}  // namespace pivlet_benchmarks
