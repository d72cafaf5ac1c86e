// Runs any operation's `attempt` in SIMD lanes.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/pack.hpp"
#include "pivlet/detail/call/job.hpp"
#include "pivlet/detail/context/lane_context.hpp"
#include "pivlet/detail/cpu/lane_driver.hpp"
#include "pivlet/detail/cpu/lane_mover.hpp"
#include "pivlet/detail/cpu/pooled_matrix.hpp"
#include "pivlet/detail/cpu/register_mover.hpp"
#include "pivlet/detail/cpu/team.hpp"

PIVLET_NAMESPACE_BEGIN(detail::host)

/// Above this, a matrix of packs outgrows the cache, and SIMD within one matrix takes over. A
/// gradient holds five such matrices, and the widest packs would take too much of the stack.
template <class Routine>
inline constexpr int largest_order_in_lanes =
    is_complex<typename Routine::stored>                       ? 16
    : Routine::operation::is_gradient&& PIVLET_SIMD_BYTES > 32 ? 22
                                                               : 32;

/// Whether the version with loops takes `option::of_measures`. Refining an inverse holds five
/// matrices too.
template <class Routine>
inline constexpr bool measures_in_lanes =
    Routine::has_measures && !(Routine::operation::solves_identity && PIVLET_SIMD_BYTES > 32);

/// A `lane_context`'s access to `count` matrices, from `first` on.
template <class Job, class P, bool CanMeasure>
struct pack_access {
  static constexpr bool can_measure = CanMeasure;

  const Job& batch;
  std::int64_t first;
  int count;
  std::int64_t last;  // Of this thread's matrices, exclusive.
  pack_notes<P>* notes;

  /// Pivots beside floats move as a float's bits, a piece at a time.
  template <class Stored>
  static constexpr bool is_moved_as_float = std::is_same_v<Stored, int> &&
                                            sizeof(scalar_of<P>) == sizeof(int) &&
                                            (lane_traits<P>::lanes > 1);

  /// Added to 2^23, a whole number is the sum's last bits. Other integers give no valid pivot.
  PIVLET_INLINE static P from_small_integers(P bits) {
    const P whole(0x1p23F);
    const auto given = typename P::words(bits.lanes);
    const auto is_too_large = typename P::words(given >> 23U != 0);
    return opaque(P(typename P::native((given & ~is_too_large) | typename P::words(whole.lanes)))) -
           whole;
  }
  PIVLET_INLINE static P to_small_integers(P numbers) {
    return P(typename P::native(typename P::words(opaque(opaque(numbers) + P(0x1p23F)).lanes) &
                                0x7fffffU));
  }

  /// Arrays of up to 16 real entries can go straight to registers and back.
  template <class Stored, class Local>
  static constexpr bool is_small = lane_traits<P>::lanes > 1 &&
                                   std::is_same_v<Stored, scalar_of<P>>&& decltype(Local::rows)::
                                       is_fixed&& decltype(Local::columns)::is_fixed &&
                                   sizeof(Local::elements) <= 16 * sizeof(P);
  template <class Local>
  using mover = register_mover<
      P, shape::matrix<decltype(Local::rows)::capacity, decltype(Local::columns)::capacity>,
      fixed_extent<1>>;

  template <class Local>
  PIVLET_INLINE bool is_whole(const operand& stored, int first_column) const {
    return (decltype(Local::columns)::capacity > 1 ||
            (first_column == 0 && stored.row_stride == 1)) &&
           mover<Local>::is_whole(stored);
  }

  PIVLET_INLINE int columns() const { return batch.shape.k; }
  PIVLET_INLINE const settings<scalar_of<P>>& options() const { return batch.options; }

  template <class Stored, class Context, class Local>
  PIVLET_INLINE void load([[maybe_unused]] const Context& context, int position, int first_column,
                          bool transposed, Local& values) const {
    if constexpr (is_moved_as_float<Stored>) {
      load<float>(context, position, first_column, transposed, values);
      context.repeat(0, values.rows, [&](int i) PIVLET_INLINE_LAMBDA {
        values(i) = from_small_integers(values(i));
      });
    } else if constexpr (is_small<Stored, Local>) {
      const operand& source = batch.operands[position];
      if (!transposed && count == lane_traits<P>::lanes && is_whole<Local>(source, first_column))
        return mover<Local>(source, {}, last).load_to_registers(first, values);
      Local loaded({}, {});  // Or `values` would have an address on the usual path too.
      load_through_memory<Stored>(position, first_column, transposed, loaded);
      copy_local(loaded, values);
    } else {
      load_through_memory<Stored>(position, first_column, transposed, values);
    }
  }

  template <class Stored, class Context, class Local>
  PIVLET_INLINE void store([[maybe_unused]] const Context& context, int position, int first_column,
                           mask_of<P> wanted, Local& values) const {
    [[maybe_unused]] const operand& target = batch.operands[position];
    [[maybe_unused]] const lane_mover<P, Stored> through_memory(target, first, first_column,
                                                                values.rows, values.columns);
    if constexpr (is_moved_as_float<Stored>) {
      context.repeat(0, values.rows,
                     [&](int i) PIVLET_INLINE_LAMBDA { values(i) = to_small_integers(values(i)); });
      store<float>(context, position, first_column, wanted, values);
    } else if constexpr (is_small<Stored, Local>) {
      if (count == lane_traits<P>::lanes && all(wanted) && is_whole<Local>(target, first_column))
        return mover<Local>(target, {}, last).store_from_registers(first, values);
      Local copy({}, {});
      copy_local(values, copy);
      through_memory.store(count, wanted, copy.elements);
    } else {
      through_memory.store(count, wanted, reinterpret_cast<P*>(values.elements));
    }
  }

  template <class Stored, class Local>
  PIVLET_INLINE void load_through_memory(int position, int first_column, bool transposed,
                                         Local& values) const {
    operand source = batch.operands[position];
    if (transposed) source.transpose();
    lane_mover<P, Stored>(source, first, first_column, values.rows, values.columns)
        .load(count, reinterpret_cast<P*>(values.elements));
  }

  PIVLET_INLINE damping_terms<P> damping() const { return load_damping<P>(batch, first, count); }

  /// Loads the stored triangle into the lower one of `values`. Whole matrices load fastest, so the
  /// upper one may get anything.
  template <class Stored, class Context, class Local>
  PIVLET_INLINE void load_triangle(const Context& context, int position, Local& values) const {
    const bool is_upper = batch.options.is_upper();
    if (!batch.options.has(option::packed))
      return load<Stored>(context, position, 0, is_upper, values);
    auto line = packed_local(values);
    load<Stored>(context, position, 0, false, line);
    for_lower_triangle(context, [&](int i, int j) PIVLET_INLINE_LAMBDA {
      values(i, j) = line(packed_index(i, j, context.order(), is_upper));
    });
  }

  template <class Stored, class Context, class Local>
  PIVLET_INLINE void store_packed(const Context& context, int position, mask_of<P> wanted,
                                  Local& values) const {
    const bool is_upper = batch.options.is_upper();
    auto line = packed_local(values);
    for_lower_triangle(context, [&](int i, int j) PIVLET_INLINE_LAMBDA {
      line(packed_index(i, j, context.order(), is_upper)) = is_upper ? values(j, i) : values(i, j);
    });
    store<Stored>(context, position, 0, wanted, line);
  }

  template <class V, class Order>
  PIVLET_INLINE static auto packed_local(const local_matrix<V, Order, Order>& full) {
    if constexpr (std::is_same_v<Order, pooled_extent>) {
      return local_matrix<V, Order, fixed_extent<1>>(full.rows.with(packed_size(full.rows)), {});
    } else {
      using size = bounded_extent<packed_size(Order::capacity)>;
      return local_matrix<V, size, fixed_extent<1>>(size{packed_size(full.rows)}, {});
    }
  }
};

/// `Order` holds n, and `Rows` m.
template <class Routine, class Order, class Rows>
class per_thread_program {
  using P = widest_pack<typename Routine::real>;
  static constexpr bool can_measure = !Order::is_fixed && measures_in_lanes<Routine>;
  using access_type = pack_access<job_for<Routine>, P, can_measure>;

 public:
  static constexpr int lanes = lane_traits<P>::lanes;

  per_thread_program(const job_for<Routine>& batch, std::int64_t last)
      : batch_(batch), last_(last) {}

  /// Returns a bit for each lane that it postponed.
  PIVLET_INLINE unsigned run(std::int64_t first, int count, bool may_postpone = false) const {
    pack_notes<P> notes{{}, may_postpone};
    const outcome<P> tried = attempt({batch_, first, count, last_, &notes});
    if (PIVLET_UNLIKELY(count < lanes || any(either(!tried.accepted, tried.is_ill_conditioned)) ||
                        (can_measure && batch_.options.has(option::of_measures)))) {
      finish_lanes<Routine, team, largest_order_in_lanes<Routine>>(batch_, first, count, tried,
                                                                   notes);
    } else {
      write_ok<lanes>(batch_.statuses, first);
    }
    return notes.postponed;
  }

 private:
  /// Out of line, so that its arrays and those of the recovery are not on the stack together.
  PIVLET_OUT_OF_LINE static outcome<P> attempt(const access_type access) {
    using context = lane_context<typename Routine::stored, P, Order, access_type, Rows>;
    return Routine::operation::template attempt<Routine::chosen_mode>(
        context(Order::of(access.batch.shape.n), access, Rows::of(access.batch.shape.m)));
  }

  const job_for<Routine>& batch_;
  std::int64_t last_;
};

PIVLET_NAMESPACE_END
