// The blocked elimination against the plain one, which calls by value use, at every order.
#include <doctest/doctest.h>

#include <cstring>
#include <random>

#include "pivlet/host/elimination.hpp"
#include "pivlet/host/lookahead.hpp"
#include "pivlet/thread/solve.hpp"

namespace pivlet::detail {
namespace {

using order = bounded_extent<32>;
using one_column = fixed_extent<1>;

template <class V>
scalar_of<V> in_lane(const V& values, int lane) {
  scalar_of<V> elements[std::size_t{lane_traits<V>::lanes}];
  std::memcpy(elements, &values, sizeof values);
  return elements[lane];
}

template <class Elimination, class A, class B>
B solved_by(const A& a, const B& b) {
  B x(b.rows, b.columns);
  thread::solve_checked<Elimination>(a, b, x);
  return x;
}

TEST_CASE_TEMPLATE("blocking changes no bit, even where pivots tie or need not move", T, float,
                   double) {
  using V = widest_pack<T>;
  using matrix_tile = host::batch_tile<V, order, order>;
  std::mt19937 random(1);
  const auto small_integers = [&] {
    return in_each_lane(V(T{0}), [&](T /*zero*/) { return static_cast<T>(random() % 9) - 4; });
  };
  for (int n = largest_unrolled_order + 1; n <= order::capacity; ++n) {
    for (const T diagonal : {T{0}, T{8}, T{200}}) {
      INFO("order ", n, ", diagonal ", diagonal);
      matrix_tile a(order::of(n), order::of(n));
      tile<V, order, one_column> b(a.rows, {});
      for (int i = 0; i < n; ++i) {
        for (int j = 0; j < n; ++j) a(i, j) = small_integers() + V(i == j ? diagonal : T{0});
        b(i) = small_integers();
      }
      const auto plain = solved_by<thread::elimination<V, order, 1, true>>(a, b);
      const auto blocked = solved_by<host::elimination_for<matrix_tile, 1, true>>(a, b);
      int differences = 0;
      for (int i = 0; i < n; ++i) {
        for (int lane = 0; lane < lane_traits<V>::lanes; ++lane) {
          if (bits_of(in_lane(plain(i), lane)) != bits_of(in_lane(blocked(i), lane))) ++differences;
        }
      }
      CHECK(differences == 0);
    }
  }
}

}  // namespace
}  // namespace pivlet::detail
