// Partial pivoting in SIMD lanes, for a matrix of packs in memory. Each lane has its own pivot row.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/pack.hpp"
#include "pivlet/detail/base/pack_transpose.hpp"
#include "pivlet/detail/base/scalar.hpp"
#include "pivlet/detail/triangular/pivots.hpp"

#if PIVLET_SIMD_BYTES != 0

PIVLET_NAMESPACE_BEGIN(detail::host)

/// Searches a column from the top down, and then exchanges each lane's chosen row with the top one.
/// The rows are `Stride` packs apart.
template <class V, int Stride>
class pivot_rows {
  using T = scalar_of<V>;
  using offsets = typename V::bits;
  static constexpr int lanes = lane_traits<V>::lanes;

 public:
  PIVLET_INLINE explicit pivot_rows(V top_entry) : largest_(magnitude(top_entry)) {}

  /// Takes the next row's entry. The first of equals wins.
  PIVLET_INLINE void consider(V entry) {
    const V candidate = magnitude(entry);
    const mask_of<V> is_better = candidate > largest_;
    next_ += Stride * int{sizeof(V)};
    chosen_ ^= (chosen_ ^ next_) & is_better.lanes;
    largest_ = larger(candidate, largest_);
  }

  /// The chosen rows, as bits that only `exchange` understands.
  PIVLET_INLINE V places() const { return V(typename V::native(chosen_)); }

  /// The same for the rows that lie `packs` after the top one.
  static PIVLET_INLINE V places_of(V packs) {
    // Added to this, a whole number is the sum's last bits.
    const V whole(
        static_cast<T>(typename real_traits<T>::bits{1} << real_traits<T>::mantissa_bits));
    const V bytes = opaque(packs * V(T{sizeof(V)}));
    return V(typename V::native(offsets(opaque(bytes + whole).lanes) - offsets(whole.lanes)));
  }

  /// Exchanges `count` entries, from `top` on. It costs the same wherever the pivots are, so no
  /// branch depends on them, except to spare the matrices that need no pivoting.
  static PIVLET_INLINE void exchange(V places, V* top, int count) {
    const auto chosen = offsets(places.lanes);
    if (!any(mask_of<V>(chosen != 0))) return;
    constexpr std::make_integer_sequence<int, lanes_in_pass> pass;
    exchange_lanes<0>(chosen, top, count, pass);
    if constexpr (lanes > lanes_in_pass) exchange_lanes<lanes_in_pass>(chosen, top, count, pass);
  }

 private:
  /// Each lane takes an address register.
  static constexpr int lanes_in_pass = least(lanes, 8);
  static_assert(lanes <= 2 * lanes_in_pass);

  template <int First, int... Lane>
  static PIVLET_INLINE void exchange_lanes(offsets chosen, V* top, int count,
                                           std::integer_sequence<int, Lane...> /*lanes*/) {
    V* const lower[] = {
        reinterpret_cast<V*>(reinterpret_cast<char*>(top) + chosen[First + Lane])...};
    for (std::ptrdiff_t j = 0; j < count; ++j) {
      const V before = computed_here(top[j]);
      V after = before;
      ((after = with_lane_of<First + Lane>(after, lower[Lane][j])), ...);
      (store_lane<First + Lane>(before, lower[Lane] + j), ...);
      top[j] = after;
    }
  }

  template <int Lane>
  static PIVLET_INLINE void store_lane(V value, V* target) {
    const T element = value.lanes[Lane];
    std::memcpy(reinterpret_cast<char*>(target) + Lane * sizeof(T), &element, sizeof element);
  }

  template <int Taken>
  static PIVLET_INLINE V with_lane_of(V kept, V other) {
    return blend<Taken>(kept, other, std::make_integer_sequence<int, lanes>{});
  }

  template <int Taken, int... Lane>
  static PIVLET_INLINE V blend(V kept, V other, std::integer_sequence<int, Lane...> /*lanes*/) {
    return V(pick_elements<T, (Lane == Taken ? lanes + Lane : Lane)...>(kept.lanes, other.lanes));
  }

  V largest_;
  offsets next_{};  // In bytes from the top row.
  offsets chosen_{};
};

PIVLET_NAMESPACE_END

#endif
