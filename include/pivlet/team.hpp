// Calls inside your own kernel, by a subwarp or a block of threads that share one matrix.
#pragma once

#if defined(__CUDACC__)

#include "pivlet/cholesky.hpp"
#include "pivlet/detail/kernel/in_team.hpp"
#include "pivlet/determinant.hpp"
#include "pivlet/inverse.hpp"
#include "pivlet/least_squares.hpp"
#include "pivlet/lu.hpp"
#include "pivlet/multiply.hpp"
#include "pivlet/qr.hpp"
#include "pivlet/solve.hpp"
#include "pivlet/svd.hpp"
#include "pivlet/symmetric_eigen.hpp"
#include "pivlet/triangular.hpp"

PIVLET_API_BEGIN

namespace detail {

/// In the order of `use`.
using team_operations =
    type_list<solve_operation, inverse_operation, lu_factor_operation, lu_solve_operation,
              lu_inverse_operation, determinant_operation, solve_triangular_operation,
              cholesky_operation, cholesky_solve_operation, solve_positive_definite_operation,
              inverse_positive_definite_operation, logdet_positive_definite_operation,
              multiply_operation, qr_operation, multiply_by_q_operation, least_squares_operation,
              truncated_least_squares_operation, pseudo_inverse_operation,
              symmetric_eigen_operation, svd_operation>;

template <auto Use>
PIVLET_HOST_DEVICE constexpr unsigned bit_of_use() {
  if constexpr (std::is_same_v<decltype(Use), use>) return 1U << static_cast<unsigned>(Use);
  return 0;
}

template <auto Use>
PIVLET_HOST_DEVICE constexpr int number_among_uses() {
  if constexpr (std::is_same_v<decltype(Use), int>) return Use;
  return 0;
}

/// What the call's route needs for any team that is large enough for a fast one.
template <class Call, int Order, int... Threads>
inline constexpr std::size_t route_bytes = [] {
  std::size_t bytes = 0;
  ((bytes =
        most(bytes, device::route_choice<Call, Threads, Order>::type::lanes != 0 || Threads == 32
                        ? device::route_choice<Call, Threads, Order>::type::bytes
                        : 0)),
   ...);
  return bytes;
}();

template <class S, int Order, auto... Uses>
class team_sizing {
  static constexpr unsigned listed = (bit_of_use<Uses>() | ... | 0U);
  static constexpr unsigned options = (option_bit<std::remove_cv_t<decltype(Uses)>> | ... | 0U);
  static constexpr unsigned several = bit_of_use<use::several_rhs>();
  static constexpr int number = (number_among_uses<Uses>() + ... + 0);
  static constexpr int shorter = number == 0 ? Order : number;

  template <class Operation, unsigned Index>
  PIVLET_HOST_DEVICE static constexpr std::size_t bytes_of() {
    constexpr int m = Operation::operands::template has<dim::m> ? Order : 0;
    constexpr unsigned own = options & Operation::options;
    if constexpr (Index > static_cast<unsigned>(use::multiply)) {
      const int k = Operation::solves_identity || (listed & several) != 0 ? Order : 1;
      using chosen = routine<Operation, S, mode::checked>;
      return (listed >> Index & 1U) == 0 ? 0
             : m == 0                    ? device::general_bytes<chosen>({0, shorter, k})
                                         : most(device::general_bytes<chosen>({Order, shorter, k}),
                                                device::general_bytes<chosen>({shorter, Order, k}));
    } else if constexpr (sizeof...(Uses) == 0) {
      return device::general_route<routine<Operation, S, mode::checked>, Order>::bytes;
    } else if constexpr ((listed & ~several) == 0 || (listed >> Index & 1U) != 0) {
      return most(route_bytes<static_call<Operation, S, caller::team, own, m, Order, 1>, Order, 4,
                              8, 16, 32>,
                  route_bytes<static_call<Operation, S, caller::team, own, m, Order,
                                          (listed & several) != 0 ? dynamic_extent : 1>,
                              Order, 4, 8, 16, 32>);
    } else {
      return 0;
    }
  }

  template <class... Operations, unsigned... Index>
  PIVLET_HOST_DEVICE static constexpr std::size_t largest(
      type_list<Operations...> /*operations*/, std::integer_sequence<unsigned, Index...> /*uses*/) {
    std::size_t bytes = 0;
    ((bytes = most(bytes, bytes_of<Operations, Index>())), ...);
    return bytes;
  }

 public:
  static constexpr bool is_valid =
      shorter <= Order && ((bit_of_use<Uses>() != 0 || number_among_uses<Uses>() > 0 ||
                            (option_bit<std::remove_cv_t<decltype(Uses)>> &
                             (option::unchecked | option::without_recovery)) != 0) &&
                           ...);

  /// Small teams share a warp, so their sized storages start 32 bytes apart on the banks.
  PIVLET_HOST_DEVICE static constexpr std::size_t bytes() {
    const std::size_t needed = largest(
        team_operations{},
        std::make_integer_sequence<unsigned,
                                   unsigned{static_cast<std::uint8_t>(use::several_rhs)}>{});
    return sizeof...(Uses) == 0 || Order > 16 ? needed : needed + (32 - needed) % 128;
  }
};

// Cooperative groups are recognised by their members, which spares every user their header.

template <class Group, class = void>
inline constexpr bool is_block = false;
template <class Group>
inline constexpr bool is_block<Group, std::void_t<decltype(std::declval<Group>().thread_index()),
                                                  decltype(std::declval<Group>().group_dim())>> =
    std::is_same_v<decltype(std::declval<Group>().thread_rank()), unsigned>;

template <class Group, class = void>
inline constexpr int tile_size = 0;
template <class Group>
inline constexpr int
    tile_size<Group, std::void_t<std::integral_constant<unsigned, Group::size()>>> =
        int{Group::size()};

template <class Group>
inline constexpr int threads_of = is_block<Group> ? whole_block : tile_size<Group>;

}  // namespace detail

/// Scratch memory for one team, for elements `T` up to order `Order`. It needs no initialisation,
/// so it can be `__shared__`, or part of a union. It serves every call, unless it is sized for
/// some: by each `use`, and by `unchecked` or `without_recovery` if all the calls have that. For
/// the decompositions and least squares, a second number is the matrices' shorter side.
///
///     __shared__ pivlet::team_storage<float, 32, pivlet::use::solve, pivlet::unchecked> storage;
template <class T, int Order, auto... Uses>
class team_storage {
  using sizing = detail::team_sizing<detail::stored_as<T>, Order, Uses...>;
  static_assert(!std::is_void_v<detail::stored_as<T>> && Order >= 1 && Order <= largest_order &&
                    sizing::is_valid,
                "pivlet: team_storage takes an element type, an order from 1 to 512, and then any "
                "shorter side, "
                "pivlet::use, unchecked or without_recovery");
  template <class, int, int, auto...>
  friend class team;

  detail::scratch_storage<sizing::bytes()> scratch_;
};

/// The threads of a `thread_block_tile` of up to 32, or of a `thread_block`. They all make each
/// call together, with the same arguments, and all get its status. Leave the template's arguments
/// to be deduced: the fast routines need the number of `Threads`.
///
///     __shared__ pivlet::team_storage<float, 40> storage;
///     const pivlet::team team{cooperative_groups::this_thread_block(), storage};
///     const auto status = pivlet::solve(team, a[blockIdx.x], b[blockIdx.x], x[blockIdx.x]);
template <class T, int Order, int Threads = 0, auto... Uses>
class team : public team<T, Order, 0, Uses...> {
 public:
  template <class Group>
  __device__ PIVLET_INLINE team(const Group& group, team_storage<T, Order, Uses...>& storage)
      : team<T, Order, 0, Uses...>(group, storage) {
    static_assert(Threads == detail::threads_of<Group>,
                  "pivlet: the group has another size than the team");
  }
};

/// A team of any size, whose results do not depend on that.
template <class T, int Order, auto... Uses>
class team<T, Order, 0, Uses...> {
 public:
  template <class Group>
  __device__ PIVLET_INLINE team(const Group& /*group*/, team_storage<T, Order, Uses...>& storage)
      : members_(
            detail::is_block<Group>
                ? detail::device::team::of_block(
                      *reinterpret_cast<detail::device::team::storage*>(storage.scratch_.bytes))
                : detail::device::team::of_subwarp(detail::tile_size<Group>)),
        memory_(storage.scratch_.bytes) {
    static_assert(
        detail::is_block<Group> ||
            (detail::tile_size<Group> >= 1 && detail::tile_size<Group> <= 32),
        "pivlet: a team is a cooperative_groups::thread_block, or a thread_block_tile of up to 32");
  }

 private:
  template <class>
  friend struct detail::team_caller;

  detail::device::team members_;
  void* memory_;
};

template <class Group, class T, int Order, auto... Uses>
PIVLET_HOST_DEVICE team(const Group&, team_storage<T, Order, Uses...>&)
    -> team<T, Order, detail::threads_of<Group>, Uses...>;

template <class T, int Order, int Threads, auto... Uses>
struct detail::team_caller<team<T, Order, Threads, Uses...>> {
  static constexpr bool is_team = true;

  template <class Operation, class... Arguments>
  __device__ PIVLET_INLINE static status call(const team<T, Order, 0, Uses...>& members,
                                              Arguments&... arguments) {
    using facts = team_facts<T, Order, Threads, sizeof(team_storage<T, Order, Uses...>),
                             sizeof...(Uses) != 0>;
    return call_in_team<Operation, facts>(
        members.members_, members.memory_,
        std::make_index_sequence<std::size_t{Operation::operands::count}>{}, arguments...);
  }
};

PIVLET_API_END

#endif
