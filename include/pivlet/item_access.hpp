// Copies one item of a view to a `matrix` or a `vector`, and back.
#pragma once

#include "pivlet/batch_view.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/operand_rules.hpp"
#include "pivlet/matrix.hpp"

PIVLET_API_BEGIN

namespace detail {

/// What `load` returns. It is a valid type even after a mistake, so that the user sees only our
/// message.
template <class T, int... Extents>
struct object_for {
  static constexpr bool exists = sizeof...(Extents) > 0 && ((Extents > 0) && ...);
  static_assert(exists,
                "pivlet: load and store take an item of matrices or vectors with static extents, "
                "such as device_matrices<3, 3>(pointer, count)[i]; a single value is view(i)");
  static constexpr int rows = most(static_extent_of<Extents...>(1), 1);
  using type = std::conditional_t<
      sizeof...(Extents) == 2,
      matrix<std::remove_cv_t<T>, rows, most(static_extent_of<Extents...>(2), 1)>,
      vector<std::remove_cv_t<T>, rows>>;
};

template <class T, int Count>
struct alignas(Count * sizeof(T)) aligned_run {
  T elements[std::size_t{Count}];
};

/// Calls `move(k, element)` for each element of a packed and aligned item, which `Loads` or is
/// stored in runs of up to 16 bytes. k counts in the order of memory.
template <bool Loads, int Size, int Count, class T, class Move>
PIVLET_HOST_DEVICE PIVLET_INLINE void move_in_runs(T* data, Move move) {
  using run = aligned_run<std::remove_const_t<T>, Count>;
  PIVLET_UNROLL_IF(Size <= most_unrolled_elements)
  for (int start = 0; start < Size; start += Count) {
    run moved;
    if constexpr (Loads) moved = *reinterpret_cast<const run*>(data + start);
    PIVLET_UNROLL_IF(true)
    for (int k = 0; k < Count; ++k) move(start + k, moved.elements[k]);
    if constexpr (!Loads) *reinterpret_cast<run*>(data + start) = moved;
  }
}

/// Calls `move(k, element)` for element k of the `Object`, and its place in memory.
template <bool Loads, class Object, class T, class Move>
PIVLET_HOST_DEVICE PIVLET_INLINE void move_item(item_place<T> place, Move move) {
  constexpr int rows = Object::rows();
  constexpr int columns = Object::columns();
#if defined(__CUDA_ARCH__)
  // The longest run that divides the item, so that a packed batch is aligned alike throughout.
  constexpr int count = greatest_common_divisor(Object::size(), most(16 / int{sizeof(T)}, 1));
  if constexpr (count > 1 && 16 % sizeof(T) == 0) {
    const bool is_aligned = reinterpret_cast<std::uintptr_t>(place.data) % (count * sizeof(T)) == 0;
    if (is_aligned && place.row_stride == columns && (columns == 1 || place.column_stride == 1))
      return move_in_runs<Loads, Object::size(), count>(place.data, move);
    if (is_aligned && columns > 1 && place.row_stride == 1 && place.column_stride == rows) {
      return move_in_runs<Loads, Object::size(), count>(
          place.data, [&](int k, auto& element)
                          PIVLET_INLINE_LAMBDA { move(k % rows * columns + k / rows, element); });
    }
  }
#endif
  PIVLET_UNROLL_IF(rows * columns <= most_unrolled_elements)
  for (int k = 0; k < rows * columns; ++k)
    move(k, place.data[k / columns * place.row_stride + k % columns * place.column_stride]);
}

}  // namespace detail

/// A copy of `view[i]`, in any layout. Use it only where the memory can be reached.
///
///     const pivlet::matrix<float, 4, 4> pose = pivlet::load(poses[i]);
template <class T, class Space, int... Extents>
[[nodiscard]] PIVLET_HOST_DEVICE PIVLET_INLINE auto load(
    const item_view<T, Space, Extents...>& item) {
  using object = typename detail::object_for<T, Extents...>::type;
  object made;
  detail::move_item<true, object>(detail::view_access::place(item),
                                  [&](int k, const T& element)
                                      PIVLET_INLINE_LAMBDA { made.elements[k] = element; });
  return made;
}

///     pivlet::store(inverses[i], inverse.value);
template <class T, class Space, int... Extents, class Value>
PIVLET_HOST_DEVICE PIVLET_INLINE void store(
    [[maybe_unused]] const item_view<T, Space, Extents...>& item,
    [[maybe_unused]] const Value& value) {
  using wanted = detail::object_for<T, Extents...>;
  using object = typename wanted::type;
  constexpr bool suits = !std::is_const_v<T> && detail::have_one_shape<object, Value> &&
                         std::is_same_v<typename detail::operand_facts<Value>::element, T>;
  static_assert(suits || !wanted::exists,
                "pivlet: store takes an item that is not const, and a matrix or vector of its "
                "extents and element type; of a result, pass the .value");
  if constexpr (suits) {
    detail::move_item<false, object>(detail::view_access::place(item),
                                     [&](int k, T& element)
                                         PIVLET_INLINE_LAMBDA { element = value.elements[k]; });
  }
}

PIVLET_API_END
