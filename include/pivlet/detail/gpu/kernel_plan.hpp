// Turns a row of the tuning table into the types that name a kernel.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/gpu/tuning.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

/// A kernel for orders `Smallest` to `Largest`, with `Lanes` threads for each matrix and `Warps` in
/// a block. Its capacity is the rows that those lanes hold. Above 32, a block takes one matrix.
template <int Smallest, int Largest, int Lanes, int RowsPerLane, int Warps>
struct kernel_shape {
  static constexpr int smallest_order = Smallest;
  static constexpr int largest_order = Largest;
  static constexpr int lanes = Lanes;
  static constexpr int rows_per_lane = RowsPerLane;
  static constexpr int warps = Warps;
  static constexpr int capacity = Lanes * RowsPerLane;
  static constexpr int matrices_per_warp = 32 / Lanes;
  static constexpr bool is_alone = false;  // See `subwarp`.
  static constexpr bool takes_block = capacity > 32;
  static_assert(Largest <= capacity && (!takes_block || Lanes == 32 * Warps));
};

/// The same for a user's team.
template <int Smallest, int Largest, int Lanes, int RowsPerLane>
struct team_shape : kernel_shape<Smallest, Largest, Lanes, RowsPerLane, 1> {
  static constexpr int matrices_per_warp = 1;
  static constexpr bool is_alone = true;
};

/// A kernel's shape on each kind of card. Each of nvcc's device passes compiles only its own shape,
/// under the one name that the host launches.
template <class Consumer, class A100 = Consumer, class H100 = Consumer>
struct kernel_plan {
  template <card Card>
  using on = std::conditional_t<Card == card::consumer, Consumer,
                                std::conditional_t<Card == card::a100, A100, H100>>;

  static constexpr bool depends_on_card =
      !std::is_same_v<Consumer, A100> || !std::is_same_v<Consumer, H100>;
  static constexpr int largest_order = Consumer::largest_order;
};

#if defined(__CUDA_ARCH__)
inline constexpr card compiled_card = card_for(__CUDA_ARCH__ / 10);
#else
inline constexpr card compiled_card = card::consumer;
#endif

template <class Plan>
using compiled_shape = typename Plan::template on<compiled_card>;

/// The blocks that must fit on a multiprocessor, if each matrix keeps `Elements` in registers.
template <class T, class Kernel, int Elements>
inline constexpr int resident_blocks = resident_warps_for(int{sizeof(T)} / 4 * Elements /
                                                              Kernel::lanes,
                                                          Kernel::lanes, compiled_card) /
                                       Kernel::warps;

struct table_entry {
  int smallest_order;
  tuning_row row;
};

/// The row that serves `order`. With a thread for each matrix, it is narrowed to that one order.
template <std::size_t Rows>
constexpr table_entry find_entry(const tuning_row (&table)[Rows], int order) {
  table_entry found{1, table[0]};
  for (std::size_t i = 1; order > found.row.largest_order; ++i) {
    found = {found.row.largest_order + 1, table[i]};
  }
  for (tuning& each : found.row.on) {
    if (each.lanes != 1) continue;
    each.rows_per_lane = order;
    found.smallest_order = order;
    found.row.largest_order = order;
  }
  return found;
}

template <std::size_t Rows>
constexpr int largest_order_in(const tuning_row (&table)[Rows]) {
  return table[Rows - 1].largest_order;
}

/// The plan for an order. If that is static and fills the subwarp, the kernel leaves out the code
/// for smaller orders.
template <class Algorithm, int Order, bool IsStatic>
class table_plan {
  static constexpr table_entry entry = find_entry(Algorithm::tuning_table(), Order);
  static constexpr int smallest =
      IsStatic && Order == entry.row.largest_order && Order <= 32 ? Order : entry.smallest_order;
  template <int Card>
  using shape = kernel_shape<smallest, entry.row.largest_order, entry.row.on[Card].lanes,
                             entry.row.on[Card].rows_per_lane, entry.row.on[Card].warps>;

 public:
  using type = std::conditional_t<is_relocatable, kernel_plan<shape<1>>,
                                  kernel_plan<shape<0>, shape<1>, shape<2>>>;
};

/// Calls `use(plan)` with the plan for `order`, which lies between `Smallest` and `Largest`. Only
/// the plans for those orders are compiled.
template <class Algorithm, int Smallest, int Largest, class Use>
auto with_plan([[maybe_unused]] int order, Use use) {
  using plan = typename table_plan<Algorithm, Smallest, Smallest == Largest>::type;
  if constexpr (plan::largest_order < Largest) {
    if (order > plan::largest_order)
      return with_plan<Algorithm, plan::largest_order + 1, Largest>(order, use);
  }
  return use(plan{});
}

PIVLET_NAMESPACE_END
