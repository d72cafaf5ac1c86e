// Misuse that the types reveal. A call reports its first mistake, and then compiles nothing else,
// so that the user sees one message.
#pragma once

#include <cstdint>
#include <type_traits>

#include "pivlet/core/backend.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/core/make_view.hpp"
#include "pivlet/core/options.hpp"
#include "pivlet/core/scalar.hpp"
#include "pivlet/core/status.hpp"

namespace pivlet::detail {

enum class mistake : std::uint8_t {
  none,
  not_a_value,
  not_a_view,
  wrong_rank,
  unsupported_element,
  double_in_float_call,
  mixed_precisions,
  const_output,
  not_square,
  mismatched_extents,
  inverse_order,
  solve_order,
  host_view_on_gpu,
  device_view_on_cpu,
  gpu_without_cuda,
  bad_statuses,
  unknown_option,
  repeated_option,
  fill_type,
};

/// Whether there is no mistake. If there is one, compilation stops with its message.
template <mistake Found>
struct accept {
  static_assert(Found != mistake::not_a_value,
                "pivlet: a call on one matrix takes a pivlet::matrix, and for b a pivlet::vector "
                "or matrix; a call on views starts with pivlet::cpu{} or pivlet::gpu{stream}");
  static_assert(Found != mistake::not_a_view,
                "pivlet: a batch call takes views, such as host_matrices(...) or "
                "device_vectors(...), not pointers or containers");
  static_assert(Found != mistake::wrong_rank,
                "pivlet: wrong kind of view: a and inverses are views of matrices; b and x are "
                "views of vectors");
  static_assert(Found != mistake::unsupported_element,
                "pivlet: elements must be float or double, not integers or any other type");
  static_assert(Found != mistake::double_in_float_call,
                "pivlet: double data in a float call: a is float, so every other argument must be "
                "float too; nothing is converted silently");
  static_assert(Found != mistake::mixed_precisions,
                "pivlet: mixed precisions: a is double, so every other argument must be double "
                "too; nothing is converted silently");
  static_assert(Found != mistake::const_output,
                "pivlet: an output is const; make its view from a pointer to non-const elements");
  static_assert(Found != mistake::not_square, "pivlet: the matrix a must be square");
  static_assert(Found != mistake::mismatched_extents,
                "pivlet: mismatched extents: for an n by n matrix a, b and x have n rows, and "
                "inverses are n by n");
  static_assert(Found != mistake::inverse_order, "pivlet: inverse takes 2x2, 3x3 or 4x4 matrices");
  static_assert(Found != mistake::solve_order, "pivlet: solve takes matrices from 1x1 to 32x32");
  static_assert(Found != mistake::host_view_on_gpu,
                "pivlet: a host view in a GPU call; pivlet::gpu takes device_matrices, "
                "device_vectors and device_array");
  static_assert(Found != mistake::device_view_on_cpu,
                "pivlet: a device view in a CPU call; pivlet::cpu takes host_matrices, "
                "host_vectors and host_array");
  static_assert(Found != mistake::gpu_without_cuda,
                "pivlet: a GPU call must be compiled as CUDA; move it to a .cu file");
  static_assert(Found != mistake::bad_statuses,
                "pivlet: after the outputs come the statuses: a host_array or device_array of "
                "pivlet::status, or pivlet::ignore_status");
  static_assert(Found != mistake::unknown_option,
                "pivlet: the options are pivlet::unchecked and pivlet::fill_value{value}");
  static_assert(Found != mistake::repeated_option, "pivlet: an option is given twice");
  static_assert(Found != mistake::fill_type,
                "pivlet: a fill_value has the call's element type; write 0.0f or 0.0, not 0");

  static constexpr bool value = Found == mistake::none;
};

template <bool Condition, mistake Otherwise>
inline constexpr mistake require = Condition ? mistake::none : Otherwise;

template <mistake... Found>
inline constexpr mistake first_of = mistake::none;
template <mistake First, mistake... Rest>
inline constexpr mistake first_of<First, Rest...> =
    First != mistake::none ? First : first_of<Rest...>;

/// What the checks need to know of an argument. Any type has these members, so that a wrong one
/// gets our message and not the compiler's.
template <class Argument>
struct argument_traits {
  using element = void;
  using space = void;
  static constexpr int rank = 0;  // Of a view; 0 for anything else.
  static constexpr int rows = 0;
  static constexpr int columns = 0;
};

template <class T, int Rows, int Columns>
struct argument_traits<matrix<T, Rows, Columns>> : argument_traits<void> {
  using element = T;
  static constexpr int rows = Rows;
  static constexpr int columns = Columns;
};

template <class T, int Size>
struct argument_traits<vector<T, Size>> : argument_traits<matrix<T, Size, 1>> {};

template <class T, class Space, class Layout, int... Extents>
struct argument_traits<batch_view<T, Space, Layout, Extents...>> {
  using element = T;
  using space = Space;
  static constexpr int rank = 1 + int{sizeof...(Extents)};
  static constexpr int rows = static_extent_of<Extents...>(1);
  static constexpr int columns = static_extent_of<Extents...>(2);
};

template <class Argument>
using element_of = std::remove_const_t<typename argument_traits<Argument>::element>;
template <class Argument>
inline constexpr int rows_of = argument_traits<Argument>::rows;
template <class Argument>
inline constexpr int columns_of = argument_traits<Argument>::columns;
template <class Argument>
inline constexpr int rank_of = argument_traits<Argument>::rank;

/// The first of `Extents` that is static, or `dynamic_extent`.
template <int... Extents>
inline constexpr int known_extent = dynamic_extent;
template <int First, int... Rest>
inline constexpr int known_extent<First, Rest...> =
    First != dynamic_extent ? First : known_extent<Rest...>;

template <int... Extents>
inline constexpr bool extents_agree = ((Extents == dynamic_extent ||
                                        Extents == known_extent<Extents...>)&&...);

/// `Extents` are those of the other arguments that must equal the order of `A`.
template <class A, int... Extents>
inline constexpr mistake check_extents = first_of<
    require<extents_agree<rows_of<A>, columns_of<A>>, mistake::not_square>,
    require<extents_agree<rows_of<A>, columns_of<A>, Extents...>, mistake::mismatched_extents>>;

/// The order of a call's matrices if any view's type gives it, or `dynamic_extent`.
template <class... Views>
inline constexpr int known_order =
    known_extent<rows_of<Views>..., (rank_of<Views> == 3 ? columns_of<Views> : dynamic_extent)...>;

template <class Operation, int Order>
inline constexpr bool takes_order = Order == dynamic_extent ||
                                    (Order >= Operation::smallest_order &&
                                     Order <= Operation::largest_order);

template <class T, class... Others>
inline constexpr mistake check_elements = first_of<
    require<is_real<T> && (is_real<Others> && ...), mistake::unsupported_element>,
    require<(std::is_same_v<T, Others> && ...),
            std::is_same_v<T, float> ? mistake::double_in_float_call : mistake::mixed_precisions>>;

template <class T, class Option>
inline constexpr mistake check_option =
    require<std::is_same_v<Option, unchecked_t>, mistake::unknown_option>;
template <class T, class Fill>
inline constexpr mistake check_option<T, fill_value<Fill>> =
    first_of<require<is_real<Fill>, mistake::fill_type>, check_elements<T, Fill>>;

template <class T, class... Options>
inline constexpr mistake check_options =
    first_of<check_option<T, Options>...,
             require<(0 + ... + int{is_fill_option<Options>}) <= 1, mistake::repeated_option>>;

template <class Where>
inline constexpr bool is_backend = std::is_same_v<Where, cpu> || std::is_same_v<Where, gpu>;

template <class Space, class... Arguments>
inline constexpr bool any_in = (std::is_same_v<typename argument_traits<Arguments>::space, Space> ||
                                ...);

template <class Statuses>
inline constexpr bool holds_statuses = std::is_same_v<Statuses, ignore_status_t> ||
                                       (rank_of<Statuses> == 1 &&
                                        std::is_same_v<element_of<Statuses>, status>);

/// What every batch call requires of its views, whatever their shapes.
template <class Where, class Statuses, class Output, class... Inputs>
inline constexpr mistake check_views = first_of<
    require<(rank_of<Output> > 0) && ((rank_of<Inputs> > 0) && ...), mistake::not_a_view>,
    check_elements<element_of<Inputs>..., element_of<Output>>,
    require<holds_statuses<Statuses>, mistake::bad_statuses>,
    require<!std::is_const_v<typename argument_traits<Output>::element> &&
                !std::is_const_v<typename argument_traits<Statuses>::element>,
            mistake::const_output>,
    std::is_same_v<Where, gpu>
        ? require<!any_in<host_memory, Statuses, Output, Inputs...>, mistake::host_view_on_gpu>
        : require<!any_in<device_memory, Statuses, Output, Inputs...>,
                  mistake::device_view_on_cpu>>;

}  // namespace pivlet::detail
