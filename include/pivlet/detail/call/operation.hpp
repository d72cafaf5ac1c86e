// The optional members of an operation. docs/internals/architecture.md lists the required ones.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/call/mistake.hpp"
#include "pivlet/detail/call/operands.hpp"
#include "pivlet/detail/call/settings.hpp"
#include "pivlet/status.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

struct operation_defaults {
  /// The bits of `option::` that every call must give.
  static constexpr unsigned required_options = 0;
  /// Whether its right-hand sides are the n columns of the identity, so that k is n.
  static constexpr bool solves_identity = false;
  /// Whether a failure fills its outputs with zeros, in place of NaN or the `fill_value`.
  static constexpr bool is_gradient = false;
  /// `wxyz` or `xyzw`, if it returns a quaternion but takes none.
  using quaternion_order = void;

  // Its own compile-time messages, if the general ones would mislead.
  static constexpr mistake on_wrong_value = mistake::not_a_value;
  static constexpr mistake on_wrong_shape = mistake::none;
  /// If set, the operation takes only float and double, and refuses other elements with this.
  /// With `narrow_element`, it takes their complex types too.
  static constexpr mistake on_other_element = mistake::none;

  // An unchecked call recovers nothing. A matrix that it does not accept gets this status, or
  // `invalid_argument` if an operand such as its pivots is out of range.
  static constexpr status unchecked_failure = status::singular;
  template <class Context>
  PIVLET_HOST_DEVICE static bool has_valid_operands(const Context& /*context*/) {
    return true;
  }
  /// The most squares that its `attempt` holds at once, counting those that it reads. If it is 0,
  /// the attempt is not written for subwarps: see context/rows.hpp.
  PIVLET_HOST_DEVICE static constexpr int squares_held(mode /*chosen*/) { return 0; }
  /// Whether its checked subwarp kernel spills on the usual path if it has only 128 registers.
  static constexpr bool needs_more_registers = false;

  /// On the CPU, each run-time order up to this one is unrolled, unless a faster kernel takes it.
  /// That is several times as fast as loops, and costs compile time.
  static constexpr int largest_unrolled_on_cpu = 4;

  /// Whether it goes by its extents, where the other operations go by their order. A GPU thread
  /// then keeps a static matrix of up to `register_bytes`.
  static constexpr bool is_decomposition = false;
  static constexpr int register_bytes = 0;
  /// If not 0, the most threads that a GPU team could keep busy. Its size then follows its memory.
  PIVLET_HOST_DEVICE static constexpr int useful_threads(extents /*shape*/) { return 0; }
  PIVLET_HOST_DEVICE static constexpr int fewest_threads(extents /*shape*/) { return 1; }
  /// Whether its `attempt` decides every status, and returns it through `outcome_of`.
  static constexpr bool decides = false;
  static constexpr int item_operands = usual_operands;

  /// Whether the unchecked output is still true for a zero pivot, and so needs no fill.
  static constexpr bool has_singular_results = false;
};

struct gradient_defaults : operation_defaults {
  static constexpr bool is_gradient = true;
  static constexpr unsigned options = option::of_batches;
  static constexpr int largest_unrolled_on_cpu = 0;
  static constexpr mistake on_other_element = mistake::gradient_element;
};

/// An operation on one stored type, in one mode. Drivers are compiled once for each.
template <class Operation, class S, mode Mode>
struct routine {
  using operation = Operation;
  using operands = typename Operation::operands;
  using stored = S;
  using real = real_for<S>;
  static constexpr mode chosen_mode = Mode;
  static constexpr bool is_checked = Mode != mode::unchecked;
  static constexpr bool recovers = is_checked;
  /// Whether lanes and subwarps can take its `option::of_measures`. A 16-bit result is measured
  /// once it is rounded, which only a team does.
  static constexpr bool has_measures =
      is_checked && !is_narrow<S> && (Operation::options & option::of_measures) != 0;
  /// Measuring keeps an inverse, for which an operation with three squares has room already.
  static constexpr int squares_held = Mode == mode::measuring
                                          ? least(Operation::squares_held(Mode) + 1, 3)
                                          : Operation::squares_held(Mode);
};

template <class Routine>
struct unrecovered : Routine {
  static constexpr bool recovers = false;
};

PIVLET_NAMESPACE_END
