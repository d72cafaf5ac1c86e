// What the static checks need to know of an argument's type. Every type has these facts, so that a
// wrong one gets our message and not the compiler's.
#pragma once

#include "pivlet/batch_view.hpp"
#include "pivlet/detail/base/element.hpp"
#include "pivlet/detail/base/operand_rules.hpp"
#include "pivlet/matrix.hpp"
#include "pivlet/quaternion_types.hpp"
#include "pivlet/status.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

enum class element_kind : std::uint8_t {
  unsupported,
  integer,
  status,
  float16,
  bfloat16,
  float32,
  complex64,
  float64,
  complex128,
};

constexpr bool is_number(element_kind element) { return element >= element_kind::float16; }

constexpr element_kind real_kind(element_kind element) {
  return element >= element_kind::float64 ? element_kind::float64 : element_kind::float32;
}

template <class T, class S = stored_as<T>>
inline constexpr element_kind kind_of =
    std::is_same_v<std::remove_cv_t<T>, int>      ? element_kind::integer
    : std::is_same_v<std::remove_cv_t<T>, status> ? element_kind::status
    : std::is_same_v<S, float16>                  ? element_kind::float16
    : std::is_same_v<S, bfloat16>                 ? element_kind::bfloat16
    : std::is_same_v<S, float>                    ? element_kind::float32
    : std::is_same_v<S, complex_number<float>>    ? element_kind::complex64
    : std::is_same_v<S, double>                   ? element_kind::float64
    : std::is_same_v<S, complex_number<double>>   ? element_kind::complex128
                                                  : element_kind::unsupported;

/// What kind of thing an argument is. An object is a `matrix` or a `vector`, an item is `view[i]`,
/// and any unknown type counts as a number.
enum class holder : std::uint8_t { number, pointer, object, item, view, result };
enum class space_kind : std::uint8_t { any, host, device };
enum class order_kind : std::uint8_t { none, wxyz, xyzw };

template <class Order>
inline constexpr order_kind order_kind_of =
    order_check<Order>::is_real_first ? order_kind::wxyz : order_kind::xyzw;

struct type_facts {
  holder held;
  element_kind element;
  bool is_const;
  space_kind space;
  int rank;  // As of a view: 3 for matrices, 2 for vectors and 1 for single values.
  int rows;
  int columns;
  order_kind quaternion_order = order_kind::none;
};

template <holder Held, class T, class Space, int... Extents>
struct holder_of {
  using element = std::remove_cv_t<T>;
  static constexpr type_facts facts{Held,
                                    kind_of<T>,
                                    std::is_const_v<T>,
                                    std::is_same_v<Space, host_memory>     ? space_kind::host
                                    : std::is_same_v<Space, device_memory> ? space_kind::device
                                                                           : space_kind::any,
                                    1 + int{sizeof...(Extents)},
                                    static_extent_of<Extents...>(1),
                                    static_extent_of<Extents...>(2)};
};

template <class Argument, class Bare = std::remove_const_t<Argument>>
struct argument_traits : holder_of<holder::number, Argument, void> {};
template <class Argument, class T>
struct argument_traits<Argument, T*> : holder_of<holder::pointer, T, void> {};
template <class Argument, class T, int Rows, int Columns>
struct argument_traits<Argument, matrix<T, Rows, Columns>>
    : holder_of<holder::object, std::conditional_t<std::is_const_v<Argument>, const T, T>, void,
                Rows, Columns> {};
template <class Argument, class T, int Size>
struct argument_traits<Argument, vector<T, Size>>
    : holder_of<holder::object, std::conditional_t<std::is_const_v<Argument>, const T, T>, void,
                Size> {};
template <class Argument, class T, class Space, int... Extents>
struct argument_traits<Argument, item_view<T, Space, Extents...>>
    : holder_of<holder::item, T, Space, Extents...> {};
template <class Argument, class T, class Space, class Layout, int... Extents>
struct argument_traits<Argument, batch_view<T, Space, Layout, Extents...>>
    : holder_of<holder::view, T, Space, Extents...> {};

template <class Argument, class Value>
struct argument_traits<Argument, result<Value>> : holder_of<holder::result, Argument, void> {};

/// A quaternion has the facts of a vector of 4, and an order of components.
template <class Vector, class Order>
struct ordered_traits : argument_traits<Vector> {
  static constexpr type_facts facts = [] {
    type_facts found = argument_traits<Vector>::facts;
    found.quaternion_order = order_kind_of<Order>;
    return found;
  }();
};
template <class Argument, class T, class Order>
struct argument_traits<Argument, quaternion<T, Order>> : ordered_traits<vector<T, 4>, Order> {};
template <class Argument, class Order, class Vectors>
struct argument_traits<Argument, quaternion_view<Order, Vectors>> : ordered_traits<Vectors, Order> {
};

template <class Argument>
inline constexpr type_facts facts_of = argument_traits<Argument>::facts;
template <class Argument>
using element_of = typename argument_traits<Argument>::element;

template <class Argument>
inline constexpr int static_rows = facts_of<Argument>.rows;
template <class Argument>
inline constexpr int static_columns = facts_of<Argument>.columns;

/// Whether the batch's stride may be 0.
template <class Argument>
inline constexpr bool may_broadcast = false;
template <class T, class Space, class Layout, int... Extents>
inline constexpr bool may_broadcast<batch_view<T, Space, Layout, Extents...>> =
    std::is_same_v<Layout, typename layout_traits<Layout>::loosened>;

/// The facts of what an option holds.
template <class Option>
inline constexpr type_facts payload_facts = facts_of<Option>;
template <template <class> class Option, class Payload>
inline constexpr type_facts payload_facts<Option<Payload>> = facts_of<Payload>;

PIVLET_NAMESPACE_END
