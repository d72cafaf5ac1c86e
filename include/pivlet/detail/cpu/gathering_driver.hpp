// The driver of cpu/lane_driver.hpp, for packs whose matrices need not be neighbours. The lanes of
// a pack take the same steps, so it gathers matrices of one order, or those that need a slow step.
#pragma once

#include "pivlet/backend.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/call/job.hpp"
#include "pivlet/detail/cpu/lane_driver.hpp"
#include "pivlet/detail/cpu/threads.hpp"
#include "pivlet/error.hpp"

PIVLET_NAMESPACE_BEGIN(detail::host)

/// Matrices of one order that wait until they fill a pack.
template <class Program, class T, int OperandCount>
class waiting_pack {
  using job_type = job<T, OperandCount>;
  static constexpr auto lanes = std::size_t{Program::lanes};

 public:
  void add(const job_type& batch, std::int64_t index, int order) {
    indices_[count_++] = index;
    if (count_ == Program::lanes) run(batch, order);
  }

  /// Runs them as a batch of their own, behind pointers.
  PIVLET_OUT_OF_LINE void run(const job_type& batch, int order) {
    if (count_ == 0) return;
    job_type own = batch;
    own.shape.n = order;
    void* starts[std::size_t{OperandCount}][lanes];
    for (int position = 0; position < OperandCount; ++position)
      point_at(own.operands[position], order, starts[position]);

    T dampings[2][lanes];
    for (int lane = 0; lane < count_; ++lane) {
      const damping_terms<T> terms = batch.damping_at(indices_[lane]);
      dampings[0][lane] = terms.relative;
      dampings[1][lane] = terms.absolute;
    }
    status statuses[lanes];
    T reports[2][lanes] = {};
    own.relative_dampings = {dampings[0], 1};
    own.absolute_dampings = {dampings[1], 1};
    own.statuses = {statuses, 1};
    own.conditions = {reports[0], 1};
    own.backward_errors = {reports[1], 1};

    Program(own, count_).run(0, count_);
    for (int lane = 0; lane < count_; ++lane) {
      batch.statuses.write(indices_[lane], statuses[lane]);
      batch.conditions.write(indices_[lane], reports[0][lane]);
      batch.backward_errors.write(indices_[lane], reports[1][lane]);
    }
    count_ = 0;
  }

 private:
  void point_at(operand& matrices, int order, void** starts) const {
    for (int lane = 0; lane < count_; ++lane) {
      const std::int64_t offset = indices_[lane] * matrices.batch_stride;
      starts[lane] = matrices.has_pointers
                         ? static_cast<void**>(matrices.data)[offset]
                         : static_cast<char*>(matrices.data) + offset * matrices.step_bytes;
    }
    if (matrices.varying == own_stride::row) matrices.row_stride = order;
    if (matrices.varying == own_stride::column) matrices.column_stride = order;
    matrices.data = static_cast<void*>(starts);
    matrices.batch_stride = 1;
    matrices.item_packing = packing::none;
    matrices.has_pointers = true;
  }

  std::int64_t indices_[lanes];
  int count_ = 0;
};

template <class Program, int Capacity, class T, int OperandCount>
void run_gathered_packs(const void* erased, int /*worker*/, std::int64_t first, std::int64_t last) {
  const auto& batch = *static_cast<const job<T, OperandCount>*>(erased);
  waiting_pack<Program, T, OperandCount> waiting[std::size_t{Capacity} + 1];
  const int n = batch.shape.n;
  if (batch.orders.data != nullptr) {
    for (; first < last; ++first) {
      const int order = *batch.orders.find(first);
      if (order < 0 || order > n) {
        batch.statuses.write(first, status::invalid_argument);
      } else {
        waiting[order].add(batch, first, order);
      }
    }
  }
  for (const Program program(batch, last); first < last; first += Program::lanes) {
    const auto count = static_cast<int>(least<std::int64_t>(last - first, Program::lanes));
    const unsigned postponed = program.run(first, count, true);
    for (int lane = 0; lane < count && postponed >> lane != 0; ++lane) {
      if ((postponed >> lane & 1U) != 0) waiting[n].add(batch, first + lane, n);
    }
  }
  for (int order = 0; order <= n; ++order) waiting[order].run(batch, order);
}

/// `Capacity` is the largest order that the program takes.
template <class Program, int Capacity, class T, int OperandCount>
error run_in_gathered_lanes([[maybe_unused]] cpu where,
                            [[maybe_unused]] const job<T, OperandCount>& batch) {
#if !defined(__CUDA_ARCH__)  // Spares the device pass from compiling what it would never run.
  // A chunk of mixed orders must be long enough to fill packs of each.
  const std::int64_t chunk = chunk_for(batch.shape.size()) * (batch.orders.data != nullptr ? 8 : 1);
  run_on_threads(where.threads, batch.count, chunk,
                 run_gathered_packs<Program, Capacity, T, OperandCount>, &batch);
#endif
  return {};
}

PIVLET_NAMESPACE_END
