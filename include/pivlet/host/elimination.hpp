// Chooses among the eliminations, which all give the same bits.
#pragma once

#include "pivlet/host/blocked_elimination.hpp"
#include "pivlet/host/column_elimination.hpp"
#include "pivlet/host/pack.hpp"
#include "pivlet/thread/elimination.hpp"

namespace pivlet::PIVLET_DETAIL::host {

template <class V, class Order, int RightSides, bool Checked>
struct best_elimination {
  using type = thread::elimination<V, Order, RightSides, Checked>;
};

#if PIVLET_SIMD_BYTES != 0
template <class T, int Bytes, class Order, int RightSides, bool Checked>
struct best_elimination<pack<T, Bytes>, Order, RightSides, Checked> {
  using type = std::conditional_t<Order::is_fixed,
                                  column_elimination<pack<T, Bytes>, Order, RightSides, Checked>,
                                  blocked_elimination<pack<T, Bytes>, Order, RightSides, Checked>>;
};
#endif

template <class A, int RightSides, bool Checked>
using elimination_for =
    typename best_elimination<typename A::value_type, decltype(A::rows), RightSides, Checked>::type;

}  // namespace pivlet::PIVLET_DETAIL::host
