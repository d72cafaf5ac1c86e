// One program is made of several builds of unit.cpp, which pass pivlet's types to one another.
#pragma once

#include <pivlet/pivlet.hpp>

namespace pivlet_test {

using poses = pivlet::batch_view<float, pivlet::host_memory, pivlet::layout_row_major, 4, 4>;
using statuses = pivlet::batch_view<pivlet::status, pivlet::host_memory, pivlet::layout_row_major>;

/// Holds one of each public type, so that -Wodr compares their definitions.
struct public_types {
  pivlet::result<pivlet::lu_factors<float, 2>> factors;
  pivlet::results<pivlet::vector<float, 2>, pivlet::signed_log<float>> pair;
  pivlet::quaternion<float, pivlet::wxyz> turn;
  pivlet::quaternion_view<pivlet::xyzw, decltype(pivlet::host_vectors<4>(turn.data(), 1))> turns;
  pivlet::cpu cpu;
  pivlet::gpu gpu;
  pivlet::host_workspace workspace;
};

struct unit {
  const char* name;
  bool has_exceptions;
  bool has_fused_multiply_add;

  /// These two return the line of the first check that failed, or 0.
  int (*check_by_value)(float one, float not_a_number);
  int (*check_on_gpu)(float one, float not_a_number);  // Null in a C++ file.

  pivlet::error (*invert)(const public_types& types, poses in_place, statuses verdicts);
  /// By the copy in compiled_once.cpp. Null in a program without that.
  pivlet::error (*determinants)(poses a, float* found);
  void (*raise)(const pivlet::error& found);
  /// The first entry of the product, rounded as this build rounds it.
  float (*dot)(pivlet::matrix<float, 2, 2> a, pivlet::vector<float, 2> b);
};

/// Each unit calls this before `main`.
bool enlist(const unit& one);

}  // namespace pivlet_test
