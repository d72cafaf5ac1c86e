// A typed view of a batch in someone else's memory.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/layout.hpp"

namespace pivlet {
namespace type_detail {

/// A mistake in making a view. It is kept, so that the call which gets the view can report it.
enum class view_fault : std::uint8_t {
  none,
  slice_out_of_range,
  broadcast_of_several,
  refused,
  ragged
};

/// A view's run-time part. The axes are batch, row and column; one that it lacks has extent 1.
struct view_geometry {
  std::int64_t extents[3];
  std::int64_t strides[3];
  view_fault fault;
};

struct view_access {
  template <class View>
  PIVLET_HOST_DEVICE static constexpr View make(typename View::data_handle_type data,
                                                const view_geometry& geometry) {
    return View(data, geometry);
  }
  template <class View>
  PIVLET_HOST_DEVICE static constexpr const view_geometry& geometry(const View& view) {
    return view.geometry_;
  }
  template <class Item>
  PIVLET_HOST_DEVICE static constexpr auto place(const Item& one) {
    return one.place_;
  }
};

/// Wraps on overflow: the call that gets such a view refuses it for its extents.
PIVLET_HOST_DEVICE constexpr std::int64_t wrapping_product(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
}

template <class Layout>
struct layout_traits {
  static constexpr bool has_pointers = false;
  using item = Layout;
  using transposed = std::conditional_t<
      std::is_same_v<Layout, layout_row_major>, layout_column_major,
      std::conditional_t<std::is_same_v<Layout, layout_column_major>, layout_row_major, Layout>>;
  /// The layout after a `broadcast`, when the items no longer follow one another.
  using loosened = layout_stride;
};

template <class Item>
struct layout_traits<layout_pointers<Item>> {
  static constexpr bool has_pointers = true;
  using item = Item;
  using transposed = layout_pointers<typename layout_traits<Item>::transposed>;
  using loosened = layout_pointers<Item>;
};

template <int... Extents>
PIVLET_HOST_DEVICE constexpr int static_extent_of(int axis) {
  const int extents[] = {dynamic_extent, Extents..., 1, 1};
  return extents[axis];
}

/// Where one item of a view lies.
template <class T>
struct item_place {
  T* data;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t row_stride;
  std::int64_t column_stride;
};

}  // namespace type_detail

/// One item of a `batch_view`, from its `operator[]`, for `load`, `store` or a team's call.
template <class T, class Space, int... Extents>
class item_view {
 private:
  template <class, class, class, int...>
  friend class batch_view;
  friend struct type_detail::view_access;

  PIVLET_HOST_DEVICE constexpr explicit item_view(type_detail::item_place<T> place)
      : place_(place) {}

  type_detail::item_place<T> place_;
};

/// A batch of matrices (two `Extents`), vectors (one) or single values (none). Like `std::mdspan`,
/// whose words it borrows, it owns nothing and is cheap to copy. Axis 0 is the batch.
///
/// Make one with `host_matrices`, `device_vectors` and their like. Making a view checks nothing;
/// the call that gets it does.
template <class T, class Space, class Layout, int... Extents>
class batch_view {
  static_assert(sizeof...(Extents) <= 2, "pivlet: a view holds matrices, vectors or single values");
  using traits = type_detail::layout_traits<Layout>;

 public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;
  using memory_space = Space;
  using layout_type = Layout;
  using data_handle_type = std::conditional_t<traits::has_pointers, T* const*, T*>;

  /// An empty batch.
  constexpr batch_view() = default;

  /// A view converts to one that claims less: const elements, strides, or run-time extents.
  template <
      class U, class OtherLayout, int... Others,
      std::enable_if_t<(std::is_same_v<T, U> || std::is_same_v<T, const U>)&&(
                           std::is_same_v<Layout, OtherLayout> ||
                           std::is_same_v<Layout, typename type_detail::layout_traits<OtherLayout>::
                                                      loosened>)&&((Extents == Others ||
                                                                    Extents == dynamic_extent) &&
                                                                   ...),
                       int> = 0>
  PIVLET_HOST_DEVICE constexpr batch_view(const batch_view<U, Space, OtherLayout, Others...>& other)
      : batch_view(other.data_handle(), type_detail::view_access::geometry(other)) {}

  /// The number of axes, the batch's included.
  PIVLET_HOST_DEVICE static constexpr int rank() { return 1 + int{sizeof...(Extents)}; }

  /// An extent that is part of the type, or `dynamic_extent`.
  PIVLET_HOST_DEVICE static constexpr int static_extent(int axis) {
    return type_detail::static_extent_of<Extents...>(axis);
  }

  PIVLET_HOST_DEVICE constexpr data_handle_type data_handle() const { return data_; }
  PIVLET_HOST_DEVICE constexpr std::int64_t count() const { return geometry_.extents[0]; }
  PIVLET_HOST_DEVICE constexpr std::int64_t extent(int axis) const {
    return static_extent(axis) == dynamic_extent ? geometry_.extents[axis] : static_extent(axis);
  }
  PIVLET_HOST_DEVICE constexpr std::int64_t stride(int axis) const {
    return geometry_.strides[axis];
  }

  /// An element, unchecked: `(index, row, column)`, `(index, row)` or `(index)`. Use it only where
  /// the memory can be reached.
  template <class Index, class... Indices>
  PIVLET_HOST_DEVICE constexpr T& operator()(Index index, Indices... indices) const {
    static_assert(1 + sizeof...(Indices) == rank(),
                  "pivlet: give one index for each axis of the view, the batch's first");
    std::int64_t offset = 0;
    [[maybe_unused]] int axis = 1;
    ((offset += static_cast<std::int64_t>(indices) * stride(axis++)), ...);
    return start_of(static_cast<std::int64_t>(index))[offset];
  }

  /// One item, unchecked, for `load`, `store` or a team's call.
  PIVLET_HOST_DEVICE constexpr item_view<T, Space, Extents...> operator[](
      std::int64_t index) const {
    // Strides that follow from the type are spelled out, so that they can be constants.
    constexpr bool by_rows = std::is_same_v<typename traits::item, layout_row_major>;
    constexpr bool by_columns = std::is_same_v<typename traits::item, layout_column_major>;
    return item_view<T, Space, Extents...>({start_of(index), extent(1), extent(2),
                                            by_rows      ? (rank() == 3 ? extent(2) : 1)
                                            : by_columns ? 1
                                                         : stride(1),
                                            by_rows      ? 1
                                            : by_columns ? extent(1)
                                                         : stride(2)});
  }

  /// The same memory, with each matrix's rows and columns exchanged.
  [[nodiscard]] PIVLET_HOST_DEVICE constexpr auto transposed() const {
    static_assert(sizeof...(Extents) == 2, "pivlet: only a view of matrices can be transposed");
    using transpose =
        batch_view<T, Space, typename traits::transposed, static_extent(2), static_extent(1)>;
    return type_detail::view_access::make<transpose>(
        data_,
        {{count(), extent(2), extent(1)}, {stride(0), stride(2), stride(1)}, geometry_.fault});
  }

  /// The `length` items that start at `first`. If they are out of range, calls refuse the result.
  [[nodiscard]] PIVLET_HOST_DEVICE constexpr batch_view slice(std::int64_t first,
                                                              std::int64_t length) const {
    batch_view part = *this;
    if (first < 0 || length < 0 || first > count() || length > count() - first) {
      part.geometry_.fault = type_detail::view_fault::slice_out_of_range;
      part.geometry_.extents[0] = 0;
      return part;
    }
    if (data_ != nullptr && length > 0)
      part.data_ += type_detail::wrapping_product(first, stride(0));
    part.geometry_.extents[0] = length;
    return part;
  }

  /// This view's one item, `copies` times over. If it has not exactly one, calls refuse the result.
  [[nodiscard]] PIVLET_HOST_DEVICE constexpr batch_view<T, Space, typename traits::loosened,
                                                        Extents...>
  broadcast(std::int64_t copies) const {
    type_detail::view_geometry repeated = geometry_;
    if (count() != 1 && repeated.fault == type_detail::view_fault::none) {
      repeated.fault = type_detail::view_fault::broadcast_of_several;
    }
    repeated.extents[0] = count() == 1 ? copies : 0;
    repeated.strides[0] = 0;
    return type_detail::view_access::make<
        batch_view<T, Space, typename traits::loosened, Extents...>>(data_, repeated);
  }

 private:
  friend struct type_detail::view_access;

  PIVLET_HOST_DEVICE constexpr batch_view(data_handle_type data,
                                          const type_detail::view_geometry& geometry)
      : data_(data), geometry_(geometry) {}

  PIVLET_HOST_DEVICE constexpr T* start_of(std::int64_t index) const {
    if constexpr (traits::has_pointers) {
      return data_[index * stride(0)];
    } else {
      return data_ + index * stride(0);
    }
  }

  static constexpr int empty_rows = type_detail::static_extent_of<Extents...>(1);
  static constexpr int empty_columns = type_detail::static_extent_of<Extents...>(2);

  data_handle_type data_ = nullptr;
  type_detail::view_geometry geometry_{
      {0, empty_rows < 0 ? 0 : empty_rows, empty_columns < 0 ? 0 : empty_columns}, {}, {}};
};

}  // namespace pivlet
