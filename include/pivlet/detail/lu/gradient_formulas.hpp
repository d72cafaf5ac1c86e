// The gradients of `inverse`, `slogdet` and `solve` as formulas, for static orders of 2 to 4. A
// matrix that they do not accept goes to the operation's own recovery.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/context/lane_context.hpp"
#include "pivlet/detail/kernel/formula.hpp"
#include "pivlet/detail/kernel/general.hpp"
#include "pivlet/detail/lu/solve_in_lane.hpp"

PIVLET_NAMESPACE_BEGIN(detail::geometry)

/// The nearest order that has a formula. The kernel takes only calls of exactly that order.
template <class Call>
inline constexpr int formula_order = least(most(Call::n, 2), 4);

/// A `lane_context`'s access to a formula's two inputs and one output, each taken whole.
template <class V, int N>
struct formula_access {
  const V* inputs[2];
  V* output;

  PIVLET_HOST_DEVICE static constexpr int columns() { return N; }

  template <class Stored, class Context, class Local>
  PIVLET_HOST_DEVICE PIVLET_INLINE void load(const Context& context, int position, int /*first*/,
                                             bool /*transposed*/, Local& values) const {
    context.for_each_entry(values.rows, values.columns, [&](int i, int j) PIVLET_INLINE_LAMBDA {
      values(i, j) = inputs[position][i * N + j];
    });
  }

  template <class Stored, class Context, class Local>
  PIVLET_HOST_DEVICE PIVLET_INLINE void store(const Context& context, int /*position*/,
                                              int /*first*/, mask_of<V> /*wanted*/,
                                              const Local& values) const {
    context.for_each_entry(
        N, N, [&](int i, int j) PIVLET_INLINE_LAMBDA { output[i * N + j] = values(i, j); });
  }
};

template <class Operation, int N>
struct operation_formula {
  static constexpr fallback on_failure = fallback::zero_if_no_result;

 protected:
  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> attempt(const V* a, const V* gradient,
                                                             matrix<V, N, N>& a_gradient) {
    using context = lane_context<scalar_of<V>, V, fixed_extent<N>, formula_access<V, N>>;
    a_gradient = {};
    verdict<V> found;
    found.doubt(
        !Operation::template attempt<mode::checked>(context({}, {{a, gradient}, a_gradient.data()}))
             .accepted);
    return found;
  }

  template <class T, class Answer, class... Inputs>
  PIVLET_HOST_DEVICE static Answer recover(const Inputs&... inputs) {
    using call = static_call<Operation, T, caller::by_value, 0, 0, N, 1>;
    Answer answer{};
    run_on_stack<typename call::routine, N, true>(blank_item<call>(), answer, inputs...);
    return answer;
  }

  template <class T, class Gradient>
  PIVLET_HOST_DEVICE static status recover_one(const matrix<T, N, N>& a, const Gradient& gradient,
                                               matrix<T, N, N>& a_gradient) {
    const auto answer = recover<T, result<matrix<T, N, N>>>(a, gradient);
    a_gradient = answer.value;
    return answer.status;
  }
};

template <class Operation, int N>
struct inverse_vjp_formula : operation_formula<Operation, N> {
  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(const matrix<V, N, N>& a,
                                                           const matrix<V, N, N>& inverse_gradient,
                                                           matrix<V, N, N>& a_gradient) {
    return inverse_vjp_formula::attempt(a.data(), inverse_gradient.data(), a_gradient);
  }

  template <class T>
  PIVLET_HOST_DEVICE static status carefully(const matrix<T, N, N>& a,
                                             const matrix<T, N, N>& inverse_gradient,
                                             matrix<T, N, N>& a_gradient) {
    return inverse_vjp_formula::recover_one(a, inverse_gradient, a_gradient);
  }
};

template <class Operation, int N>
struct slogdet_vjp_formula : operation_formula<Operation, N> {
  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(const matrix<V, N, N>& a,
                                                           const V& log_magnitude_gradient,
                                                           matrix<V, N, N>& a_gradient) {
    return slogdet_vjp_formula::attempt(a.data(), &log_magnitude_gradient, a_gradient);
  }

  template <class T>
  PIVLET_HOST_DEVICE static status carefully(const matrix<T, N, N>& a,
                                             const T& log_magnitude_gradient,
                                             matrix<T, N, N>& a_gradient) {
    return slogdet_vjp_formula::recover_one(a, log_magnitude_gradient, a_gradient);
  }
};

/// For one right-hand side, by two fused solves: one with A, and one with its transpose.
template <class Operation, int N>
struct solve_vjp_formula : operation_formula<Operation, N> {
  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> apply(const matrix<V, N, N>& a,
                                                           const vector<V, N>& b,
                                                           const vector<V, N>& x_gradient,
                                                           matrix<V, N, N>& a_gradient,
                                                           vector<V, N>& b_gradient) {
    vector<V, N> x;
    const array_view<const V> entries{a.data(), N, 1};
    const mask_of<V> has_x = solve_unrolled<N>(entries, b.data(), x.data());
    const mask_of<V> has_y =
        solve_unrolled<N>(entries.transposed(), x_gradient.data(), b_gradient.data());
    for_each_index<matrix<float, N, N>>([&](int k) PIVLET_INLINE_LAMBDA {
      a_gradient.elements[k] = -opaque(b_gradient[k / N]) * opaque(x[k % N]);
    });
    verdict<V> found;
    found.doubt(!both(has_x, has_y));
    return found;
  }

  template <class T>
  PIVLET_HOST_DEVICE static status carefully(const matrix<T, N, N>& a, const vector<T, N>& b,
                                             const vector<T, N>& x_gradient,
                                             matrix<T, N, N>& a_gradient,
                                             vector<T, N>& b_gradient) {
    using answer = results<matrix<T, N, N>, vector<T, N>>;
    const auto gradients = solve_vjp_formula::template recover<T, answer>(a, b, x_gradient);
    a_gradient = gradients.first;
    b_gradient = gradients.second;
    return gradients.status;
  }
};

PIVLET_NAMESPACE_END
