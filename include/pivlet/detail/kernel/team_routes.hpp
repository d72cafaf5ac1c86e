// The ways in which a user's team runs a call. The fast ones are the batch kernels' own routines,
// on a subwarp that keeps in step only with itself.
//
// A route has the `lanes` that it uses, or 0 for the whole team; the `bytes` that it needs; and
// `run(memory, work)`, which those lanes call between two `sync`s.
#pragma once

#if defined(__CUDACC__)

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/context/run_item.hpp"
#include "pivlet/detail/gpu/item_rows.hpp"
#include "pivlet/detail/gpu/kernel_plan.hpp"
#include "pivlet/detail/gpu/subwarp_context.hpp"
#include "pivlet/detail/gpu/team.hpp"
#include "pivlet/detail/kernel/fused.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

/// Finishes a matrix that `Lanes` lanes did not accept.
template <class Routine, int Lanes, class Recover>
__device__ PIVLET_INLINE status settle_in_team(const item_for<Routine>& work,
                                               [[maybe_unused]] Recover recover) {
  const team members = team::of_subwarp(Lanes);
  if constexpr (Routine::recovers) {
    return recover(members, item_for<Routine>(work));  // A copy, so that the usual path needs none.
  } else {
    return recover_item<Routine>(lean_team<team, 0, dim::k>{members}, {}, work, 0);
  }
}

template <class Algorithm, class Shape>
struct fused_route {
  using square = std::conditional_t<Algorithm::routine::operands::has_symmetric,
                                    cyclic<shape::square>, shape::square>;
  using column =
      std::conditional_t<is_cyclic<square>, cyclic<shape::vector<dim::n>>, shape::vector<dim::n>>;
  using routine = typename Algorithm::routine;
  using T = typename routine::real;
  using solver = typename Algorithm::template in_subwarp<Shape>;
  using recovery_team = lean_team<team, 0, 1>;
  static constexpr int lanes = Shape::lanes;
  static constexpr std::size_t bytes =
      most(sizeof(typename solver::storage),
           local_scratch<routine, recovery_team, Shape::largest_order>().total());

  __device__ PIVLET_INLINE static status run(void* memory, const item_for<routine>& work) {
    const int n =
        Shape::smallest_order == Shape::largest_order ? Shape::largest_order : work.shape.n;
    if (n == 0) return status::ok;
    const auto given = work.operands[0].template as<T>();
    const item_rows<T, Shape, square> a{work.options.is_upper() ? given.transposed() : given, n};
    const item_rows<T, Shape, column> b{work.operands[1].template as<T>(), n};
    typename decltype(b)::template share<1> x({}, {});
    auto& shared = *static_cast<typename solver::storage*>(memory);
    bool is_accepted = false;
    if constexpr (routine::operands::has_symmetric) {
      is_accepted = solver::run(shared, n, x, a, b, work.options.damping);
    } else {
      is_accepted = solver::run(shared, n, x, a, b);
    }
    members_of<Shape>::sync();
    if (PIVLET_UNLIKELY(!is_accepted)) {
      return settle_in_team<routine, lanes>(
          work, [&](auto members, const auto& copy) PIVLET_INLINE_LAMBDA {
            return recover_item<routine>(recovery_team{members}, scratch_memory::at(memory, {}),
                                         copy, 0);
          });
    }
    item_rows<T, Shape, column>{work.operands[2].template as<T>(), n}.write(x);
    return status::ok;
  }
};

template <class Routine, class Shape>
struct subwarp_route {
  using V = computed_as<typename Routine::stored>;
  using context =
      subwarp_context<Routine, subwarp_square<V, Shape::lanes, Shape::rows_per_lane, true>,
                      Routine::squares_held, Shape::smallest_order == Shape::capacity>;
  static constexpr int lanes = Shape::lanes;
  static constexpr std::size_t bytes =
      most(sizeof(V) * context::memory_size,
           Routine::recovers ? scratch_bytes<Routine, Shape::largest_order> : 0);

  __device__ PIVLET_INLINE static status run(void* memory, const item_for<Routine>& work) {
    job_for<Routine> batch{};  // Of one matrix.
    batch.shape = work.shape;
    batch.options = work.options;
#pragma unroll
    for (int i = 0; i < Routine::operands::count; ++i) {
      const auto given = work.operands[i].template as<char>();
      batch.operands[i] = {given.data,
                           0,
                           given.row_stride,
                           given.column_stride,
                           given.runs_down_columns() ? packing::by_columns : packing::none,
                           false,
                           false,
                           own_stride::none,
                           0};
    }
    findings_in<typename Routine::real> unused;
    const auto tried = Routine::operation::template attempt<Routine::chosen_mode>(
        context(static_cast<V*>(memory), batch, 0, work.shape.n, true, unused));
    if (!PIVLET_UNLIKELY(!tried.accepted)) return status::ok;
    return settle_in_team<Routine, lanes>(
        work, [&](auto members, const auto& copy) PIVLET_INLINE_LAMBDA {
          constexpr int n = Shape::largest_order;
          constexpr scratch_size size = scratch_for<Routine>({n, n, n});
          return recover_item<Routine>(members, scratch_memory::at(memory, size), copy,
                                       static_cast<int>(tried.finished_rhs));
        });
  }
};

template <class Routine>
PIVLET_HOST_DEVICE constexpr std::size_t general_bytes(extents shape) {
  return sizeof(team::storage) + scratch_for<Routine>(shape).total();
}

/// Any team, at any order and with any options. A block's warps meet at the start of the memory.
template <class Routine, int Order>
struct general_route {
  static constexpr int lanes = 0;
  static constexpr std::size_t bytes = general_bytes<Routine>({Order, Order, Order});

  __device__ PIVLET_INLINE static status run(team members, void* memory,
                                             const item_for<Routine>& work) {
    return run_item<Routine>(members,
                             scratch_memory::at(static_cast<team::storage*>(memory) + 1,
                                                scratch_for<Routine>(work.shape)),
                             item_for<Routine>(work));
  }
};

/// The call's fused algorithm, if it has one for subwarps.
template <class Kernels>
struct fused_among {
  using type = void;
};
template <class First, class... Rest>
struct fused_among<type_list<First, Rest...>> : fused_among<type_list<Rest...>> {};
template <class Call, class Algorithm, class... Rest>
struct fused_among<type_list<fused_kernel<Call, Algorithm>, Rest...>> {
  static constexpr bool suits = Call::k == 1 && Algorithm::orders.largest == warp_size &&
                                may_take<Call, fused_kernel<Call, Algorithm>>(Call::sizes);
  using type = std::conditional_t<suits, Algorithm, void>;
};

/// The route for a team of `Threads`, or of any size if that is 0, with storage for `Order`.
template <class Call, int Threads, int Order>
class route_choice {
  using routine = typename Call::routine;
  using algorithm = typename fused_among<typename Call::operation::template kernels<Call>>::type;
  static constexpr bool is_fused = !std::is_void_v<algorithm>;
  static constexpr int element_bytes = sizeof(computed_as<typename Call::stored>);

  static constexpr int largest = least(Call::sizes.largest, Order);
  static constexpr int smallest = Call::has_static_size ? largest : 1;
  static constexpr int lanes = least(most(Threads, 1), largest <= 8 ? 8 : largest <= 16 ? 16 : 32);
  static constexpr int rows = (most(largest, 8) + lanes - 1) / lanes;
  static constexpr int column_bytes = rows * element_bytes;  // In each lane.
  static constexpr int lane_bytes = rows * lanes * column_bytes;
  // These are the limits of the shapes in the tuning tables.
  static constexpr bool is_fast =
      largest <= warp_size && lanes >= 4 && routine::squares_held > 0 &&
      (Call::options & option::of_accuracy) == 0 && rows <= (is_fused ? 3 : 2) &&
      lane_bytes <= 288 && column_bytes <= (is_fused ? 24 : 16);
  using chosen = team_shape<smallest, largest, is_fast ? lanes : 32, rows>;

 public:
  using general = general_route<typename Call::team_routine, largest>;
  using type = std::conditional_t<
      !is_fast, general,
      std::conditional_t<is_fused, fused_route<algorithm, chosen>, subwarp_route<routine, chosen>>>;
};

PIVLET_NAMESPACE_END

#endif
