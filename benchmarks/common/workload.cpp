#include "common/workload.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <random>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include "common/data_files.hpp"

namespace pivlet_benchmarks {
namespace {

constexpr std::int64_t matrices_per_flaw = 100;

/// Enough that the rare doubtful ones occur, and that no branch predictor learns the pivots.
std::int64_t distinct_gaussians(int n) {
  constexpr std::int64_t elements = 1 << 23;
  return std::clamp<std::int64_t>(elements / (n * n), matrices_per_flaw, 1 << 17);
}

template <class T>
void fill_gaussian(T* values, std::int64_t count, std::mt19937_64& random) {
  using real = decltype(std::real(T{}));
  std::normal_distribution<real> normal;
  real* const parts = reinterpret_cast<real*>(values);
  std::generate_n(parts, std::is_same_v<T, real> ? count : 2 * count,
                  [&] { return normal(random); });
}

/// Makes the last row a sum of others, which rounding hides from an elimination, or nearly so.
template <class T>
void spoil(T* a, int n, flaw kind) {
  using real = decltype(std::real(T{}));
  if (kind == flaw::none) return;
  if (kind == flaw::not_a_number) {
    a[n * n / 2] = std::numeric_limits<real>::quiet_NaN();
    return;
  }
  const int summed_rows = std::min(n - 1, 2);
  // So few digits that the sum is exact.
  for (int k = 0; k < summed_rows * n; ++k) a[k] = std::round(std::real(a[k]) * 1024) / 1024;
  const real noise = kind == flaw::singular ? 0 : 16 * std::numeric_limits<real>::epsilon();
  T* const last_row = a + (n - 1) * n;
  for (int column = 0; column < n; ++column) {
    T sum = 0;
    for (int row = 0; row < summed_rows; ++row) sum += real{3} * a[row * n + column];
    last_row[column] = sum + noise * last_row[column];
  }
}

/// Normal equations. In a flawed one, the last row and column repeat the first, or nearly so.
template <class T>
void fill_symmetric(T* a, int n, std::mt19937_64& random, flaw kind) {
  using real = decltype(std::real(T{}));
  const int rows = 2 * n;
  std::vector<real> jacobian(static_cast<std::size_t>(rows * n));
  fill_gaussian(jacobian.data(), rows * n, random);
  const auto column = [&](int j) {
    return jacobian.data() + (kind != flaw::none && j == n - 1 ? 0 : j) * rows;
  };
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j <= i; ++j) {
      a[i * n + j] = a[j * n + i] =
          static_cast<real>(std::inner_product(column(i), column(i) + rows, column(j), 0.0));
    }
  }
  if (kind == flaw::nearly_singular) a[n * n - 1] *= 1 + 16 * std::numeric_limits<real>::epsilon();
  if (kind == flaw::not_a_number) a[n * n - 1] = std::numeric_limits<real>::quiet_NaN();
}

void repeat_to_fill(buffer& memory, std::size_t filled) {
  auto* const bytes = static_cast<char*>(memory.data());
  for (; filled < memory.bytes(); filled *= 2) {
    std::memcpy(bytes + filled, bytes, std::min(filled, memory.bytes() - filled));
  }
}

}  // namespace

workload::workload(const benchmark_case& job, const std::string& data_folder)
    : job_(job), a_(job.a_bytes()), b_(job.b_bytes()) {
  const int n = job.n;
  const int b_length = has_side(job.op) ? n : 0;
  with_type(job.type, [&](auto zero) {
    using element = decltype(zero);
    auto* const a = static_cast<element*>(a_.data());
    auto* const b = static_cast<element*>(b_.data());
    if (job.data == data_kind::gaussian || job.data == data_kind::doubtful) {
      distinct_ = std::min(job.count, distinct_gaussians(n));
      std::mt19937_64 for_a(static_cast<std::uint64_t>(n));
      std::mt19937_64 for_b(static_cast<std::uint64_t>(-n));
      fill_gaussian(b, distinct_ * b_length, for_b);
      if (is_symmetric(job.op)) {
        for (std::int64_t i = 0; i < distinct_; ++i)
          fill_symmetric(a + i * n * n, n, for_a, flaw_of(i));
      } else {
        fill_gaussian(a, distinct_ * n * n, for_a);
        for (std::int64_t i = 0; i < distinct_; ++i) spoil(a + i * n * n, n, flaw_of(i));
      }
    } else {
      const real_data data = read_real_data(job, data_folder);
      if (data.a.empty()) throw std::runtime_error("no data for " + job.name());
      distinct_ = std::min(job.count, static_cast<std::int64_t>(data.a.size()) / (n * n));
      const auto round = [](double value) { return static_cast<decltype(std::real(zero))>(value); };
      std::transform(data.a.begin(), data.a.begin() + distinct_ * n * n, a, round);
      std::transform(data.b.begin(), data.b.begin() + distinct_ * b_length, b, round);
    }
  });
  repeat_to_fill(a_, job.bytes_of(distinct_ * n * n));
  repeat_to_fill(b_, job.bytes_of(distinct_ * b_length));
}

flaw workload::flaw_of(std::int64_t index) const {
  if (job_.data != data_kind::doubtful) return flaw::none;
  const std::int64_t original = index % distinct_;
  const std::int64_t group = original / matrices_per_flaw;
  // The place moves from group to group, so that every SIMD lane has its turn.
  if (original % matrices_per_flaw != group * 37 % matrices_per_flaw) return flaw::none;
  constexpr flaw in_turn[] = {flaw::nearly_singular, flaw::singular, flaw::not_a_number};
  return in_turn[group % 3];
}

void transpose_matrices(const benchmark_case& job, void* matrices) {
  with_type(job.type, [&](auto zero) {
    const int n = job.n;
    auto* item = static_cast<decltype(zero)*>(matrices);
    for (std::int64_t index = 0; index < job.count; ++index, item += n * n) {
      for (int i = 1; i < n; ++i) {
        for (int j = 0; j < i; ++j) std::swap(item[i * n + j], item[j * n + i]);
      }
    }
  });
}

void transpose_outputs(const benchmark_case& job, void* output) {
  const std::vector<int> columns = job.outputs();
  for (std::size_t index = 0; index < columns.size(); ++index) {
    if (columns[index] == job.n)
      transpose_matrices(job, static_cast<char*>(output) + job.output_offset(index));
  }
}

buffer column_major_matrices(const workload& work) {
  buffer result(work.job().a_bytes());
  std::memcpy(result.data(), work.a(), result.bytes());
  transpose_matrices(work.job(), result.data());
  return result;
}

}  // namespace pivlet_benchmarks
