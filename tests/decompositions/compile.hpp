// Compiles calls for the CPU or, under nvcc, for the GPU, and adds them to `compiled_calls`.
#pragma once

#include <complex>
#include <utility>

#include "decompositions/calls.hpp"
#include "geometry/batch_trial.hpp"
#include "harness/backends/views.hpp"
#include "pivlet/pivlet.hpp"

#if defined(__CUDACC__)
#include <cooperative_groups.h>

#include <cuda/std/complex>
#endif

namespace pivlet_test::decompositions {
namespace {  // NOLINT(misc-anonymous-namespace-in-header): each file has its own flags.

#if defined(__CUDACC__)
using views = device_views;
using where = pivlet::gpu;
using workspace = pivlet::device_workspace;
template <class T>
using complex = cuda::std::complex<T>;
#else
using views = host_views;
using where = pivlet::cpu;
using workspace = pivlet::host_workspace;
template <class T>
using complex = std::complex<T>;
#endif

template <call Which>
struct function;
#define PIVLET_TEST_FUNCTION(name, called, ...)                    \
  template <>                                                      \
  struct function<call::name> {                                    \
    template <class... Arguments>                                  \
    static pivlet::error on_batch(const Arguments&... arguments) { \
      return pivlet::called(arguments...);                         \
    }                                                              \
    template <class... Arguments>                                  \
    PIVLET_DEVICE static auto on_one(Arguments&&... arguments) {   \
      return pivlet::called(arguments...);                         \
    }                                                              \
  };
PIVLET_TEST_CALLS(PIVLET_TEST_FUNCTION)
#undef PIVLET_TEST_FUNCTION

template <class View, class Value>
PIVLET_DEVICE void put(View view, std::int64_t i, const Value& value) {
  if constexpr (View::rank() == 1) {
    view(i) = value;
  } else {
    pivlet::store(view[i], value);
  }
}

template <class View>
PIVLET_DEVICE decltype(auto) item(View view, std::int64_t i) {
  if constexpr (View::rank() == 1) {
    return view(i);
  } else {
    return view[i];
  }
}

template <class View>
PIVLET_DEVICE auto value(View view, std::int64_t i) {
  if constexpr (View::rank() == 1) {
    return view(i);
  } else {
    return pivlet::load(view[i]);
  }
}

template <class Value, class View>
PIVLET_DEVICE status put_all(std::int64_t i, const pivlet::result<Value>& found, View view) {
  put(view, i, found.value);
  return found.status;
}
template <class Results, class First, class Second, class... Third>
PIVLET_DEVICE status put_all(std::int64_t i, const Results& found, First first, Second second,
                             Third... third) {
  put(first, i, found.first);
  put(second, i, found.second);
  if constexpr (sizeof...(Third) != 0) put(third..., i, found.third);
  return found.status;
}

#if defined(__CUDACC__)
template <class Step, class... Arguments>
__global__ void in_threads(std::int64_t count, Arguments... arguments) {
  const std::int64_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) Step::run(i, arguments...);
}

template <class Step, class... Arguments>
__global__ void in_blocks(Arguments... arguments) {
  Step::run(blockIdx.x, arguments...);
}
#endif

template <class... Types>
struct list {};

template <call Which, class T, class Inputs, class Outputs, class Options>
struct steps;

template <call Which, class T, class... In, class... Out, class... Options>
struct steps<Which, T, list<In...>, list<Out...>, list<Options...>> {
  struct by_value {
    PIVLET_DEVICE static void run(std::int64_t i, In... in, Out... out, status* statuses,
                                  Options... options) {
      statuses[i] = put_all(i, function<Which>::on_one(value(in, i)..., options...), out...);
    }
  };
#if defined(__CUDACC__)
  struct in_team {
    __device__ static void run(std::int64_t i, In... in, Out... out, status* statuses,
                               Options... options) {
      using pivlet::use;
      __shared__ pivlet::team_storage<T, 130, 9, use::least_squares, use::pseudo_inverse, use::qr,
                                      use::svd, use::several_rhs>
          storage;
      const pivlet::team team{cooperative_groups::this_thread_block(), storage};
      const status found =
          function<Which>::on_one(team, item(in, i)..., item(out, i)..., options...);
      if (threadIdx.x == 0) statuses[i] = found;
    }
  };
#endif

  template <scope Scope>
  static pivlet::error run(const staged_call& staged, In... in, Out... out, Options... options) {
    if constexpr (Scope == scope::batch) {
      const auto with = [&](auto memory) {
        return function<Which>::on_batch(where{}, in..., out...,
                                         views::array(staged.statuses, staged.count), options...,
                                         memory);
      };
      std::size_t bytes = 0;
      if (pivlet::error e = with(pivlet::query_workspace{bytes})) return e;
      const geometry::shared_bytes memory(bytes + 1);
      const pivlet::error e = with(workspace{memory.get(), bytes});
      geometry::finish_work();
      return e;
    } else {
#if defined(__CUDACC__)
      const auto blocks = static_cast<unsigned>(staged.count);
      if constexpr (Scope == scope::team) {
        in_blocks<in_team><<<blocks, 40>>>(in..., out..., staged.statuses, options...);
      } else {
        in_threads<by_value>
            <<<blocks / 32 + 1, 32>>>(staged.count, in..., out..., staged.statuses, options...);
      }
#else
      for (std::int64_t i = 0; i < staged.count; ++i)
        by_value::run(i, in..., out..., staged.statuses, options...);
#endif
      geometry::finish_work();
      return {};
    }
  }
};

/// `M` and `N` are 0 for run-time extents. With static ones, b is a vector.
template <call Which, class T, scope Scope, int M, int N>
class typed_call {
  static constexpr signature described = signature_of(Which);
  static constexpr bool is_complex = !std::is_floating_point_v<T>;
  using real = std::conditional_t<sizeof(T) == (is_complex ? 8 : 4), float, double>;

  template <int Position>
  static auto view_of(const staged_call& staged) {
    constexpr const char* operand = described.operands[Position];
    using element = std::conditional_t<operand[0] == '#', int,
                                       std::conditional_t<holds_reals(operand), real, T>>;
    auto* const data = static_cast<element*>(staged.operands[Position]);
    const std::int64_t rows = staged.size.rows_of(operand);
    const std::int64_t columns = staged.size.columns_of(operand);
    constexpr int fixed_rows = M == 0 ? pivlet::dynamic_extent : shape{M, N}.rows_of(operand);
    constexpr int fixed_columns = M == 0 ? pivlet::dynamic_extent : shape{M, N}.columns_of(operand);
    if constexpr (operand[0] == 0 || operand[0] == '#') {
      return views::array(data, staged.count);
    } else if constexpr (operand[1] == 0 || (operand[1] == 'k' && M != 0)) {
      if constexpr (M == 0) {
        return views::vectors(data, staged.count, rows);
      } else {
        return views::vectors<fixed_rows>(data, staged.count);
      }
    } else {
      const bool by_columns = staged.chosen.is_column_major;
      const pivlet::strides steps{rows * columns, by_columns ? 1 : columns, by_columns ? rows : 1};
      if constexpr (M == 0) {
        return views::matrices(data, staged.count, rows, columns, steps);
      } else {
        return views::matrices<fixed_rows, fixed_columns>(data, staged.count, steps);
      }
    }
  }

  template <int... In, int... Out, class... Options>
  static pivlet::error run_with(const staged_call& staged,
                                std::integer_sequence<int, In...> /*inputs*/,
                                std::integer_sequence<int, Out...> /*outputs*/,
                                Options... options) {
    constexpr int inputs = described.inputs;
    return steps<Which, T, list<decltype(view_of<In>(staged))...>,
                 list<decltype(view_of<inputs + Out>(staged))...>,
                 list<Options...>>::template run<Scope>(staged, view_of<In>(staged)...,
                                                        view_of<inputs + Out>(staged)...,
                                                        options...);
  }

  static pivlet::error run(const staged_call& staged) {
    const auto with = [&](auto... options) {
      return run_with(staged, std::make_integer_sequence<int, described.inputs>{},
                      std::make_integer_sequence<int, described.count() - described.inputs>{},
                      options...);
    };
    if constexpr (Which == call::least_squares || Which == call::least_squares_vjp) {
      const volatile long double damping = staged.chosen.damping;  // So that it is not flushed.
      return with(pivlet::absolute_damping{static_cast<real>(damping)});
    } else if constexpr (Which == call::truncated_least_squares ||
                         Which == call::truncated_pseudo_inverse) {
      return with(pivlet::rank_tolerance{staged.chosen.tolerance});
    } else if constexpr (Which == call::multiply_by_q) {
      return with(staged.chosen.transposed);
    } else if constexpr (described.is_square() && M == 0 && Which != call::eigenvectors_vjp &&
                         Which != call::determinant_vjp) {
      return with(staged.chosen.part);
    } else {
      return with();
    }
  }

 public:
  static void add() {
    const element_type& type = sizeof(real) == 4 ? (is_complex ? complex_float_type : float_type)
                                                 : (is_complex ? complex_double_type : double_type);
    compiled_calls().push_back(
        {Which, &type, Scope, std::is_same_v<views, device_views>, {M, N}, run});
  }
};

template <class T, scope Scope, int M, int N, call... Which>
bool compile() {
  (typed_call<Which, T, Scope, M, N>::add(), ...);
  return true;
}

/// One call of each kind of factorisation.
template <class T, scope Scope = scope::batch, int M = 0, int N = 0>
bool compile_main_calls() {
  compile<T, Scope, M, N, call::qr, call::least_squares, call::svd>();
  return compile < T, Scope, M == 0 ? 0 : N, N, call::symmetric_eigen > ();
}

template <class T, scope Scope = scope::batch, int M = 0, int N = 0>
bool compile_other_calls() {
  compile<T, Scope, M, N, call::qr_factor, call::multiply_by_q, call::truncated_least_squares,
          call::pseudo_inverse, call::truncated_pseudo_inverse, call::singular_values,
          call::right_singular_vectors>();
  return compile < T, Scope, M == 0 ? 0 : N, N, call::symmetric_eigenvalues > ();
}

/// But for the determinant's, which is real, and slow to compile.
template <class T, scope Scope = scope::batch, int M = 0, int N = 0>
bool compile_gradients() {
  compile<T, Scope, M, N, call::qr_vjp, call::least_squares_vjp, call::svd_vjp,
          call::singular_vectors_vjp>();
  return compile < T, Scope, M == 0 ? 0 : N, N, call::symmetric_eigen_vjp, call::eigenvectors_vjp,
         call::cholesky_vjp > ();
}

}  // namespace
}  // namespace pivlet_test::decompositions
