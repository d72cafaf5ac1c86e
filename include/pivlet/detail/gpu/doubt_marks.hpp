// How a kernel tells the team kernel, launched after it, which matrices it did not accept.
#pragma once

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)

#include "pivlet/detail/base/arithmetic.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/call/job.hpp"
#include "pivlet/status.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

/// The mark is a status that is not `ok`. Without statuses, it is an infinity as the first entry of
/// the first output.
template <class Routine>
class doubt_marks {
  using T = typename Routine::real;
  static constexpr int output = Routine::operands::input_count;

 public:
  /// Whether marking is safe. A mark in the output must not overwrite an input, which the teams
  /// will read; behind pointers, the host cannot tell whether it would.
  static bool have_room(const job_for<Routine>& batch) {
    constexpr int replaced = Routine::operands::at(output).replaces;
    const operand& target = batch.operands[output];
    for (int i = 0; i < output && batch.statuses.data == nullptr; ++i) {
      const operand& input = batch.operands[i];
      if ((replaced == i || replaced == any_input) &&
          (input.has_pointers || target.has_pointers || input.data == target.data))
        return false;
    }
    return true;
  }

  /// Blocks that share a matrix may set and read its mark at once, so the accesses are volatile.
  __device__ PIVLET_INLINE static void set(const job_for<Routine>& batch, std::int64_t index,
                                           bool is_doubtful = true) {
    if (batch.statuses.data != nullptr) {
      status_of(batch, index) = is_doubtful ? status::ill_conditioned : status::ok;
    } else {
      first_entry(batch, index) = is_doubtful ? infinity<T>() : 0;
    }
  }

  __device__ PIVLET_INLINE static bool is_set(const job_for<Routine>& batch, std::int64_t index) {
    if (batch.statuses.data != nullptr) return status_of(batch, index) != status::ok;
    return !is_smaller(T{first_entry(batch, index)}, infinity<T>());
  }

  /// The first of `index`, `index + step` and so on that is marked, or else one past the batch. The
  /// members look at one each, so that the team seldom waits for memory.
  template <class Team>
  __device__ PIVLET_INLINE static std::int64_t find_next(const Team& members,
                                                         const job_for<Routine>& batch,
                                                         std::int64_t index, std::int64_t step) {
    PIVLET_ROLLED
    for (; index < batch.count; index += members.size() * step) {
      const std::int64_t own = index + members.rank() * step;
      const std::int64_t to_end =
          members.largest(own < batch.count && is_set(batch, own) ? batch.count - own : 0);
      members.sync();
      if (to_end != 0) return batch.count - to_end;
    }
    return index;
  }

 private:
  __device__ PIVLET_INLINE static volatile status& status_of(const job_for<Routine>& batch,
                                                             std::int64_t index) {
    return *batch.statuses.find(index);
  }
  __device__ PIVLET_INLINE static volatile T& first_entry(const job_for<Routine>& batch,
                                                          std::int64_t index) {
    return *batch.operands[output].template at<T>(index).data;
  }
};

PIVLET_NAMESPACE_END

#endif
