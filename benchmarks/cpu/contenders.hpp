// What is timed. Contenders are compiled apart from the timing loop, so none can be optimised into
// it.
#pragma once

#include <array>
#include <complex>
#include <cstddef>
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
  column_major_peer,  ///< It is given the same matrices in its own layout, and answers in it.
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
/// glm and the copy.
void add_others(contender_list& all);
/// Nothing, without OpenBLAS.
void add_lapack(contender_list& all);

/// The compiler, its flags, the instruction set and the peers' versions.
std::string describe_build();
std::string eigen_version();
std::string lapack_version();

template <class T>
inline constexpr element_type type_of =
    std::is_same_v<T, float>                 ? element_type::real_float
    : std::is_same_v<T, double>              ? element_type::real_double
    : std::is_same_v<T, std::complex<float>> ? element_type::complex_float
                                             : element_type::complex_double;

/// Where each output starts. Only solves and inverses are shared between threads.
template <class T>
std::array<T*, 3> outputs_of(operation op, const batch& data) {
  const benchmark_case job{op, type_of<T>, data.n, data_kind::gaussian, data.count};
  std::array<T*, 3> starts{};
  for (std::size_t i = 0; i < job.outputs().size(); ++i)
    starts.at(i) = reinterpret_cast<T*>(static_cast<char*>(data.output) + job.output_offset(i));
  return starts;
}

template <operation Op>
using operation_tag = std::integral_constant<operation, Op>;

template <int... Orders>
using orders = std::integer_sequence<int, Orders...>;

/// Calls `add(operation_tag, zero, orders)` for each operation and element type, with the orders
/// that pivlet and Eigen are compiled for. Each one costs seconds to build.
template <class Add>
void for_compiled_orders(const Add& add) {
  constexpr operation_tag<operation::solve> solve;
  constexpr operation_tag<operation::inverse> inverse;
  constexpr operation_tag<operation::cholesky> cholesky;
  const auto add_decompositions = [&](auto zero, auto sizes) {
    add(operation_tag<operation::symmetric_eigen>{}, zero, sizes);
    add(operation_tag<operation::svd>{}, zero, sizes);
    add(operation_tag<operation::polar>{}, zero, sizes);
  };
  if constexpr (is_quick_build) {
    add(solve, float{}, orders<4, any_order>{});
    add(inverse, float{}, orders<4>{});
    add(solve, std::complex<double>{}, orders<2>{});
    add(cholesky, float{}, orders<3>{});
    add_decompositions(float{}, orders<2>{});
  } else {
    const auto add_real = [&](auto zero) {
      add(solve, zero, orders<2, 3, 4, 5, 7, 8, 10, 11, 13, 16, 22, 27, 32, any_order>{});
      add(inverse, zero, orders<2, 3, 4, any_order>{});
      add(cholesky, zero, orders<3, 6, 9, 16, 32, any_order>{});
      add_decompositions(zero, orders<2, 3>{});
    };
    const auto add_complex = [&](auto zero) {
      add(solve, zero, orders<2, 4, 7, 16, any_order>{});
      add(inverse, zero, orders<2, 4>{});
    };
    add_real(float{});
    add_real(double{});
    add_complex(std::complex<float>{});
    add_complex(std::complex<double>{});
  }
}

}  // namespace pivlet_benchmarks
