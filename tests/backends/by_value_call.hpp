// One matrix of a packed call at a time, by value, as a user's loop or kernel would take it.
#pragma once

#include "backends/dispatch.hpp"

namespace pivlet_test {

/// The one width of a matrix right-hand side that the backends are built for.
inline constexpr int matrix_b_columns = 3;

template <class Object, class T>
PIVLET_HOST_DEVICE Object load(const operand<const T>& from, int64_t index) {
  Object object;
  for (int k = 0; k < Object::size(); ++k) object.data()[k] = from.data[index * Object::size() + k];
  return object;
}

template <class Object, class T>
PIVLET_HOST_DEVICE void store(const pivlet::result<Object>& result, const call<T>& c,
                              int64_t index) {
  const auto& [value, status] = result;
  for (int k = 0; k < Object::size(); ++k)
    c.output.data[index * Object::size() + k] = value.data()[k];
  c.statuses.data[index] = status;
}

template <int N>
struct invert_one {
  template <class T, class... Options>
  PIVLET_HOST_DEVICE static void run(const call<T>& c, int64_t index, Options... options) {
    store(pivlet::inverse(load<pivlet::matrix<T, N, N>>(c.a, index), options...), c, index);
  }
};

template <int N, class B>
struct solve_one {
  template <class T, class... Options>
  PIVLET_HOST_DEVICE static void run(const call<T>& c, int64_t index, Options... options) {
    const auto a = load<pivlet::matrix<T, N, N>>(c.a, index);
    store(pivlet::solve(a, load<B>(c.b, index), options...), c, index);
  }
};

/// Calls `Loop::run(step, c, options...)`, which must apply the step to each index.
template <class Loop, class Sizes, class T>
pivlet::error run_by_value(const call<T>& c) {
  const auto with_any_options = [&](auto step) {
    return with_mode_and_fill<T>(c.options,
                                 [&](auto... options) { return Loop::run(step, c, options...); });
  };
  if (c.op == operation::inverse) {
    return with_size(inverse_sizes{}, c.a.rows, [&](auto size) {
      return with_any_options(invert_one<decltype(size)::value>{});
    });
  }
  if (c.b.columns == matrix_b_columns || c.options.fill_failed) {
    return with_size(showcase_sizes{}, c.a.rows, [&](auto size) {
      constexpr int n = decltype(size)::value;
      if (c.b.columns == 1) return with_any_options(solve_one<n, pivlet::vector<T, n>>{});
      return with_any_options(solve_one<n, pivlet::matrix<T, n, matrix_b_columns>>{});
    });
  }
  return with_size(Sizes{}, c.a.rows, [&](auto size) {
    constexpr int n = decltype(size)::value;
    using step = solve_one<n, pivlet::vector<T, n>>;
    return with_mode(c.options, [&](auto... options) { return Loop::run(step{}, c, options...); });
  });
}

}  // namespace pivlet_test
