// What is timed. Contenders are compiled apart from the timing loop, so none can be optimised into
// it.
#pragma once

#include <complex>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "common/case.hpp"

namespace pivlet_benchmarks {

/// A build that only checks that the benchmarks work.
inline constexpr bool is_quick_build = PIVLET_QUICK_BENCHMARKS != 0;

struct batch {
  int n;
  std::int64_t count;
  const void* a;
  const void* b;
  void* output;
  void* statuses;  ///< For pivlet alone.
  int threads;     ///< For pivlet alone. A peer is given a share of the batch on each thread.
};

enum class role {
  checked,
  unchecked,
  peer,
  column_major_peer,  ///< It is given the same matrices in its own layout.
  floor,              ///< It copies from `a` to `output`, and solves nothing.
};

inline constexpr int any_order = 0;

struct contender {
  const char* name;
  role kind;
  operation op;
  element_type type;
  int n;  ///< Or `any_order`. Of two with one name, the first that fits a case takes it.
  void (*run)(const batch&);
};

using contender_list = std::vector<contender>;

void add_pivlet(contender_list& all);
void add_eigen(contender_list& all);
/// glm, LAPACK and the copy.
void add_others(contender_list& all);

/// The compiler, its flags, the instruction set and the peers' versions.
std::string describe_build();
std::string eigen_version();

template <class T>
inline constexpr element_type type_of =
    std::is_same_v<T, float>                 ? element_type::real_float
    : std::is_same_v<T, double>              ? element_type::real_double
    : std::is_same_v<T, std::complex<float>> ? element_type::complex_float
                                             : element_type::complex_double;

template <int... Orders>
using orders = std::integer_sequence<int, Orders...>;

/// Calls `add(zero, solve_orders, inverse_orders)` for each element type, with the orders that
/// pivlet and Eigen are compiled for. Each one costs seconds to build.
template <class Add>
void for_compiled_orders(const Add& add) {
  if constexpr (is_quick_build) {
    add(float{}, orders<4, any_order>{}, orders<4>{});
    add(std::complex<double>{}, orders<2>{}, orders<>{});
  } else {
    using real_solves = orders<2, 3, 4, 5, 7, 8, 10, 11, 13, 16, 22, 27, 32, any_order>;
    using complex_solves = orders<2, 4, 7, 16, any_order>;
    add(float{}, real_solves{}, orders<2, 3, 4, any_order>{});
    add(double{}, real_solves{}, orders<2, 3, 4, any_order>{});
    add(std::complex<float>{}, complex_solves{}, orders<2, 4>{});
    add(std::complex<double>{}, complex_solves{}, orders<2, 4>{});
  }
}

}  // namespace pivlet_benchmarks
