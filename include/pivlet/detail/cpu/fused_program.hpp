// Runs a fused algorithm in SIMD lanes: loads whole operands, computes, and stores.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/value_list.hpp"
#include "pivlet/detail/call/job.hpp"
#include "pivlet/detail/context/solo_team.hpp"
#include "pivlet/detail/cpu/lane_driver.hpp"
#include "pivlet/detail/cpu/register_mover.hpp"

PIVLET_NAMESPACE_BEGIN(detail::host)

template <class Algorithm, class Order, class Inputs = typename Algorithm::inputs,
          class Outputs = typename Algorithm::outputs>
class fused_program;

template <class Algorithm, class Order, std::size_t... Input, class... InputShapes,
          std::size_t... Output, class... OutputShapes>
class fused_program<Algorithm, Order, indexed_shapes<std::index_sequence<Input...>, InputShapes...>,
                    indexed_shapes<std::index_sequence<Output...>, OutputShapes...>> {
  using routine = typename Algorithm::routine;
  using V = widest_pack<typename routine::real>;
  template <class Shape>
  using mover = register_mover<V, Shape, Order>;

 public:
  static constexpr int lanes = lane_traits<V>::lanes;

  /// It will run matrices up to `last`, exclusive.
  PIVLET_INLINE fused_program(const job_for<routine>& batch, std::int64_t last)
      : batch_(batch),
        statuses_(batch.statuses),
        n_(Order::of(batch.shape.n)),
        movers_(list_of(mover<InputShapes>(batch.operands[Input], n_, last)...,
                        mover<OutputShapes>(batch.operands[input_count + Output], n_, last)...)) {}

  PIVLET_INLINE void run(std::int64_t first, int count) const {
    value_list<typename mover<OutputShapes>::local_type...> outputs;
    (set_extents<OutputShapes>(item_at<Output>(outputs), n_), ...);
    const auto compute = [&](const auto&... extra) PIVLET_INLINE_LAMBDA {
      return Algorithm::in_thread(item_at<Output>(outputs)...,
                                  item_at<Input>(movers_).load(first, count)..., extra...);
    };
    if constexpr (Algorithm::decides) {
      finish(first, count, compute(batch_.options.fill.re), item_at<Output>(outputs)...);
    } else if constexpr (routine::operands::has_symmetric) {
      finish(first, count, compute(load_damping<V>(batch_, first, count)),
             item_at<Output>(outputs)...);
    } else {
      finish(first, count, compute(), item_at<Output>(outputs)...);
    }
  }

 private:
  static constexpr std::size_t input_count = sizeof...(Input);

  /// Stores the accepted lanes. The others' outputs are left alone until they are recovered,
  /// because they may be the inputs.
  template <class... Outputs>
  PIVLET_INLINE void finish(std::int64_t first, int count, mask_of<V> accepted,
                            Outputs&... outputs) const {
    if (PIVLET_UNLIKELY(count < lanes || !all(accepted))) {
      (item_at<input_count + Output>(movers_).store_lanes(first, count, accepted, outputs), ...);
      using recovery_team =
          lean_team_for<routine, solo_team, Order::capacity, Algorithm::rhs_count>;
      finish_lanes<routine, recovery_team, Order::capacity>(batch_, first, count,
                                                            outcome<V>{accepted});
    } else {
      (item_at<input_count + Output>(movers_).store(first, outputs), ...);
      write_ok<lanes>(statuses_, first);
    }
  }

  template <class... Outputs>
  PIVLET_INLINE void finish(std::int64_t first, int count, verdict<V> found,
                            Outputs&... outputs) const {
    if (PIVLET_UNLIKELY(count < lanes)) {
      (item_at<input_count + Output>(movers_).store_lanes(first, count, mask_of<V>(true), outputs),
       ...);
    } else {
      (item_at<input_count + Output>(movers_).store(first, outputs), ...);
    }
    if (PIVLET_UNLIKELY(count < lanes || !all(found.is(status::ok)))) {
      for (int lane = 0; lane < count; ++lane) statuses_.write(first + lane, found.of_lane(lane));
    } else {
      write_ok<lanes>(statuses_, first);
    }
  }

  const job_for<routine>& batch_;
  // A copy: a store to a status may alias the job, and would make the compiler read that again.
  status_sink statuses_;
  Order n_;
  value_list<mover<InputShapes>..., mover<OutputShapes>...> movers_;
};

/// The job's order is known to lie between `Smallest` and `Largest`. Each small one is unrolled.
template <class Algorithm, int Smallest, int Largest,
          template <class...> class Program = fused_program, class Job>
error run_fused(cpu where, const Job& batch) {
  if constexpr (Smallest > largest_unrolled_order) {
    using order = bounded_extent<Algorithm::orders.largest>;
    return run_in_lanes<Program<Algorithm, order>>(where, batch, batch.shape.n);
  } else {
    if constexpr (Smallest < Largest) {
      if (batch.shape.n > Smallest)
        return run_fused<Algorithm, Smallest + 1, Largest, Program>(where, batch);
    }
    return run_in_lanes<Program<Algorithm, fixed_extent<Smallest>>>(where, batch, Smallest);
  }
}

PIVLET_NAMESPACE_END
