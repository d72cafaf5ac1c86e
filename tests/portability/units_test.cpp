// Each unit must behave as its own flags say, whatever else is linked into the program. This file
// has no test framework, since each program builds it with its own compiler.
#include <cstdio>
#include <limits>
#include <stdexcept>
#include <vector>

#include "by_value_checks.hpp"
#include "unit.hpp"

namespace pivlet_test {
namespace {

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

std::vector<unit>& units() {
  static std::vector<unit> all;
  return all;
}

int check_batches(const unit& subject) {
  constexpr int count = 12003;  // Enough for two threads, and a short pack at any width.
  const auto pose = sample_matrix<4>(1.0F);
  std::vector<pivlet::matrix<float, 4, 4>> batch(count, pose);
  std::vector<pivlet::status> verdicts(count);
  const poses a = pivlet::host_matrices(batch.data(), count);
  checker check;
  if (subject.determinants != nullptr) {
    std::vector<float> found(count);
    check.that(!subject.determinants(a, found.data()), __LINE__);
    for (const float each : found) check.close(each, 2.9430848F, __LINE__);
  }
  batch[3](0, 1) = not_a_number;
  public_types types{};
  types.cpu.threads = 2;
  check.that(!subject.invert(types, a, pivlet::host_array(verdicts.data(), count)), __LINE__);
  check.that(verdicts[3] == pivlet::status::non_finite, __LINE__);
  check.solves(pose, {batch.back(), verdicts.back()}, pivlet::identity<float, 4>(), __LINE__);
  return check.failed_line;
}

/// One unit's error is thrown by another. A copy from a file without exceptions would abort.
int check_errors(const unit& subject) {
  if (!subject.has_exceptions) return 0;
  pivlet::status verdict{};
  try {
    subject.raise(units().front().invert({}, {}, pivlet::host_array(&verdict, 1)));
  } catch (const std::invalid_argument&) {
    return 0;
  }
  return __LINE__;
}

/// In x x - x x, only a fused product keeps its rounding error.
int check_rounding(const unit& subject) {
  const float x = 1 + 0x1p-12F;
  const bool is_fused = subject.dot({x, -x, 0, 0}, {x, x}) != 0;
  return is_fused == subject.has_fused_multiply_add ? 0 : __LINE__;
}

bool passes(const unit& subject) {
  const auto report = [&](const char* part, int line) {
    if (line != 0) std::printf("%s: %s: failed at line %d\n", subject.name, part, line);
    return line == 0;
  };
  return report("by value", subject.check_by_value(1, not_a_number)) &&
         report("batches", check_batches(subject)) && report("errors", check_errors(subject)) &&
         report("rounding", check_rounding(subject)) &&
         (subject.check_on_gpu == nullptr || report("GPU", subject.check_on_gpu(1, not_a_number)));
}

}  // namespace

bool enlist(const unit& one) {
  units().push_back(one);
  return true;
}

}  // namespace pivlet_test

int main() {
  bool passed = pivlet_test::units().size() >= 2;
  for (const auto& each : pivlet_test::units()) passed = pivlet_test::passes(each) && passed;
  return passed ? 0 : 1;
}
