// How a kernel tells the team kernel, launched after it, which matrices it did not accept.
#pragma once

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)

#include "pivlet/detail/base/arithmetic.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/call/job.hpp"
#include "pivlet/detail/call/operation.hpp"
#include "pivlet/detail/context/vector_tile.hpp"
#include "pivlet/detail/gpu/parked_rhs.hpp"
#include "pivlet/status.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

/// The mark is a status that is not `ok`. Without statuses, it is an infinity as the first entry of
/// x, unless x is b: see gpu/parked_rhs.hpp.
template <class Routine>
class doubt_marks {
  using S = typename Routine::stored;
  using T = typename Routine::real;
  static constexpr int output = Routine::operands::input_count;

 public:
  /// Whether the routine is a checked solve, whose last input is b. No other is ever marked.
  static constexpr bool exist = Routine::chosen_mode == mode::checked && !is_narrow<S> &&
                                Routine::operands::count == output + 1 &&
                                Routine::operands::template has<dim::k> &&
                                Routine::operands::at(output).replaces == output - 1;

  /// Whether no mark needs a `parked_rhs`. Behind pointers, the host cannot tell whether x is b.
  static bool have_room(const job_for<Routine>& batch) {
    return batch.statuses.data != nullptr || !vector_batches::of_items(batch).may_be_in_place();
  }

  __device__ PIVLET_INLINE static bool is_parked(const job_for<Routine>& batch,
                                                 std::int64_t index) {
    return is_real<S> && batch.statuses.data == nullptr &&
           x_of(batch, index).data ==
               static_cast<void*>(batch.operands[output - 1].template at<S>(index).data);
  }

  /// Blocks that share a matrix may set and read its mark at once, so the accesses are volatile.
  __device__ PIVLET_INLINE static void set(const job_for<Routine>& batch, std::int64_t index,
                                           bool is_doubtful = true) {
    if (batch.statuses.data != nullptr) {
      status_of(batch, index) = is_doubtful ? status::ill_conditioned : status::ok;
    } else if (is_parked(batch, index)) {
      parked_rhs<T>::mark(x_of(batch, index));
    } else {
      first_entry(batch, index) = is_doubtful ? infinity<T>() : 0;
    }
  }

  __device__ PIVLET_INLINE static bool is_set(const job_for<Routine>& batch, std::int64_t index) {
    if (batch.statuses.data != nullptr) return status_of(batch, index) != status::ok;
    if (is_parked(batch, index)) return parked_rhs<T>::is_marked(x_of(batch, index));
    return !is_smaller(T{first_entry(batch, index)}, infinity<T>());
  }

  /// For one thread, before a marked system is solved.
  __device__ PIVLET_INLINE static void restore_input(const job_for<Routine>& batch,
                                                     std::int64_t index) {
    if (is_parked(batch, index)) parked_rhs<T>::unmark(x_of(batch, index));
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
      const bool is_marked = own < batch.count && is_set(batch, own);
      if (!members.any(is_marked)) continue;
      const std::int64_t to_end = members.largest(is_marked ? batch.count - own : 0);
      members.sync();
      return batch.count - to_end;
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
    return *x_of(batch, index).data;
  }
  /// For complex numbers, only its first entry is of use.
  __device__ PIVLET_INLINE static strided_matrix<T> x_of(const job_for<Routine>& batch,
                                                         std::int64_t index) {
    return batch.operands[output].template part<S, false>(index, 0).template as<T>();
  }
};

PIVLET_NAMESPACE_END

#endif
