#include "common/workload.hpp"

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <vector>

#include "common/data_files.hpp"
#include "common/random_matrices.hpp"

namespace pivlet_benchmarks {
namespace {

constexpr std::int64_t matrices_per_flaw = 100;

/// Enough that the rare doubtful ones occur, and that no branch predictor learns the pivots.
std::int64_t most_distinct(int n) {
  constexpr std::int64_t elements = 1 << 23;
  return std::clamp<std::int64_t>(elements / (n * n), matrices_per_flaw, 1 << 17);
}

char* start_of(buffer& memory, const operand& part) {
  return static_cast<char*>(memory.data()) + part.offset;
}

/// Puts the first `distinct` items, which are row-major, into the layout, and repeats them.
template <class T>
void complete(buffer& memory, const operand& part, std::int64_t distinct, matrix_layout layout) {
  char* const start = start_of(memory, part);
  const std::size_t bytes = part.end - part.offset;
  std::size_t filled = std::min(bytes, part.item_bytes * static_cast<std::size_t>(distinct));
  if (layout == matrix_layout::by_columns && part.columns > 1) {
    for (std::size_t offset = 0; offset < filled; offset += part.item_bytes) {
      T* const entries = reinterpret_cast<T*>(start + offset);
      const dense<T> copy(entries, part.rows, part.columns, matrix_layout::by_rows);
      copy.for_each([&](int i, int j) { entries[j * part.rows + i] = static_cast<T>(copy(i, j)); });
    }
  }
  for (; filled < bytes; filled *= 2)
    std::memcpy(start + filled, start, std::min(filled, bytes - filled));
}

}  // namespace

template <class T>
void workload::generate() {
  const int n = job_.n;
  distinct_ = std::min(job_.count, most_distinct(n));
  random_matrices<T> for_a(n);
  for (std::int64_t i = 0; i < (job_.is_broadcast ? 1 : distinct_); ++i)
    for_a.fill_matrix(static_cast<T*>(a_.data()) + i * job_.rows() * n, job_, flaw_of(i));

  random_matrices<T> for_b(-n);
  const bool has_unit_b = job_.data == data_kind::unit_b || job_.data == data_kind::sparse_unit_b;
  for (const operand& part : job_.inputs()) {
    T* const b = reinterpret_cast<T*>(start_of(b_, part));
    const int length = part.rows * part.columns;
    for_b.fill_gaussian(b, distinct_ * length);
    for (std::int64_t i = 0; has_unit_b && i < distinct_; ++i)
      for_b.fill_unit_vectors(b + i * length, part.rows, part.columns);
  }
}

template <class T>
void workload::read(const std::string& data_folder) {
  const int n = job_.n;
  const real_data data = read_real_data(job_, data_folder);
  if (data.a.empty()) throw std::runtime_error("no data for " + job_.name());
  distinct_ = std::min(job_.count, static_cast<std::int64_t>(data.a.size()) / (n * n));
  const auto round = [](double value) { return static_cast<real_of<T>>(value); };
  std::transform(data.a.begin(), data.a.begin() + distinct_ * n * n, static_cast<T*>(a_.data()),
                 round);
  if (!has_rhs(job_.op)) return;
  std::transform(data.b.begin(), data.b.begin() + distinct_ * n, static_cast<T*>(b_.data()), round);
}

workload::workload(const benchmark_case& job, matrix_layout layout, const std::string& data_folder)
    : job_(job), layout_(layout), a_(job.a_bytes()), b_(job.b_bytes()) {
  with_type(job.type, [&](auto zero) {
    using element = decltype(zero);
    if (is_from_files(job.data)) {
      read<element>(data_folder);
    } else {
      generate<element>();
    }
    complete<element>(a_, job.a(), distinct_, layout);
    for (const operand& part : job.inputs()) complete<element>(b_, part, distinct_, layout);
  });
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

}  // namespace pivlet_benchmarks
