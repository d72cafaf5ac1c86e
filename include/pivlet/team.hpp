// Calls inside your own kernel, by a subwarp or a block of threads that share one matrix.
#pragma once

#if defined(__CUDACC__)

#include "pivlet/cholesky.hpp"
#include "pivlet/detail/kernel/in_team.hpp"
#include "pivlet/determinant.hpp"
#include "pivlet/inverse.hpp"
#include "pivlet/lu.hpp"
#include "pivlet/solve.hpp"
#include "pivlet/triangular.hpp"

PIVLET_API_BEGIN
namespace detail {

template <class S, int Order, class... Operations>
inline constexpr std::size_t largest_scratch = [] {
  std::size_t bytes = 0;
  ((bytes = most(bytes, scratch_bytes<routine<Operations, S, mode::checked>, Order>)), ...);
  return bytes;
}();

template <class T, int Order>
inline constexpr std::size_t team_bytes =
    largest_scratch<stored_as<T>, Order, solve_operation, inverse_operation, lu_factor_operation,
                    lu_solve_operation, lu_inverse_operation, determinant_operation,
                    solve_triangular_operation, cholesky_operation, cholesky_solve_operation,
                    solve_positive_definite_operation, inverse_positive_definite_operation,
                    logdet_positive_definite_operation>;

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

}  // namespace detail

template <class T, int Order>
class team;

/// Scratch memory for one team, for any LU or Cholesky operation on elements `T` up to order
/// `Order`. It needs no initialisation, so it can be `__shared__`, or part of a union.
template <class T, int Order>
class team_storage {
  static_assert(!std::is_void_v<detail::stored_as<T>> && Order >= 1 && Order <= largest_order,
                "pivlet: team_storage takes an element type, and an order from 1 to 512");
  friend class team<T, Order>;

  detail::device::team::storage meeting_;
  detail::scratch_storage<detail::team_bytes<T, Order>> scratch_;
};

/// The threads of a `thread_block_tile` of up to 32, or of a `thread_block`. They all make each
/// call together, with the same arguments, and all get its status.
///
///     __shared__ pivlet::team_storage<float, 40> storage;
///     const pivlet::team team{cooperative_groups::this_thread_block(), storage};
///     const auto status = pivlet::solve(team, a[blockIdx.x], b[blockIdx.x], x[blockIdx.x]);
template <class T, int Order>
class team {
 public:
  template <class Group>
  __device__ team(const Group& /*group*/, team_storage<T, Order>& storage)
      : members_(detail::is_block<Group>
                     ? detail::device::team::of_block(storage.meeting_)
                     : detail::device::team::of_subwarp(detail::tile_size<Group>)),
        memory_(storage.scratch_.bytes) {
    static_assert(
        detail::is_block<Group> ||
            (detail::tile_size<Group> >= 1 && detail::tile_size<Group> <= 32),
        "pivlet: a team is a cooperative_groups::thread_block, or a thread_block_tile of up to 32");
  }

 private:
  friend struct detail::team_caller<team>;

  detail::device::team members_;
  void* memory_;
};

template <class T, int Order>
struct detail::team_caller<team<T, Order>> {
  static constexpr bool is_team = true;

  template <class Operation, class... Arguments>
  __device__ static status call(const team<T, Order>& members, Arguments&... arguments) {
    return call_in_team<Operation, T, Order, team_bytes<T, Order>>(
        members.members_, members.memory_,
        std::make_index_sequence<std::size_t{Operation::operands::count}>{}, arguments...);
  }
};

PIVLET_API_END

#endif
