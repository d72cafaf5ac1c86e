// Runs a fused solve for two right-hand sides on any number of them, in SIMD lanes.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/call/job.hpp"
#include "pivlet/detail/cpu/lane_driver.hpp"
#include "pivlet/detail/cpu/lane_mover.hpp"
#include "pivlet/detail/cpu/per_thread_program.hpp"
#include "pivlet/detail/cpu/register_mover.hpp"
#include "pivlet/detail/cpu/team.hpp"

PIVLET_NAMESPACE_BEGIN(detail::host)

/// Each pair factors the matrix again. For a small one, that costs less than keeping its factors
/// and checking each column by itself.
template <class Algorithm, class Order>
class column_pairs_program {
  using routine = typename Algorithm::routine;
  using operation = typename routine::operation;
  using T = typename routine::real;
  using V = widest_pack<T>;

 public:
  static constexpr int lanes = lane_traits<V>::lanes;

  PIVLET_INLINE column_pairs_program(const job_for<routine>& batch, std::int64_t last)
      : batch_(batch),
        n_(Order::of(batch.shape.n)),
        matrices_(batch.operands[operation::a], n_, last),
        first_b_(first_pair(batch, operation::b)),
        first_x_(first_pair(batch, operation::x)) {}

  PIVLET_INLINE void run(std::int64_t first, int count) const {
    if constexpr (routine::operands::has_symmetric) {
      finish(first, count, attempt(first, count, load_damping<V>(batch_, first, count)));
    } else {
      finish(first, count, attempt(first, count));
    }
  }

 private:
  /// Of an odd number of columns, the first is paired with itself.
  static operand first_pair(const job_for<routine>& batch, int position) {
    operand columns = batch.operands[position];
    if (batch.shape.k % 2 != 0) columns.column_stride = 0;
    return columns;
  }

  /// Out of line, so that its arrays and those of the recovery are not on the stack together.
  template <class... Damping>
  PIVLET_OUT_OF_LINE outcome<V> attempt(std::int64_t first, int count,
                                        const Damping&... damping) const {
    const auto a = matrices_.load(first, count);
    const int k = batch_.shape.k;
    outcome<V> tried{mask_of<V>(true)};
    for (int start = 0, end = 2 - k % 2; start < k; start = end, end += 2) {
      local_matrix<V, Order, fixed_extent<2>> b(n_, {});
      local_matrix<V, Order, fixed_extent<2>> x(n_, {});
      lane_mover<V, T>(start == 0 ? first_b_ : batch_.operands[operation::b], first, start, n_, 2)
          .load(count, b.elements);
      tried.accepted = both(tried.accepted, Algorithm::in_thread(x, a, b, damping...));
      lane_mover<V, T>(start == 0 ? first_x_ : batch_.operands[operation::x], first, start, n_, 2)
          .store(count, tried.accepted, x.elements);
      tried.finished_rhs = select(tried.accepted, V(static_cast<T>(end)), tried.finished_rhs);
      if (!any(tried.accepted)) break;
    }
    return tried;
  }

  PIVLET_INLINE void finish(std::int64_t first, int count, const outcome<V>& tried) const {
    if (PIVLET_UNLIKELY(count < lanes || !all(tried.accepted))) {
      finish_lanes<routine, team, largest_order_in_lanes<routine>>(batch_, first, count, tried);
    } else {
      write_ok<lanes>(batch_.statuses, first);
    }
  }

  const job_for<routine>& batch_;
  Order n_;
  register_mover<V, shape::square, Order> matrices_;
  operand first_b_;
  operand first_x_;
};

PIVLET_NAMESPACE_END
