// Runs a fused algorithm on one matrix, in the calling thread.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/hermitian_matrix.hpp"
#include "pivlet/detail/base/verdict.hpp"
#include "pivlet/detail/call/by_value.hpp"
#include "pivlet/detail/context/run_item.hpp"
#include "pivlet/detail/context/solo_team.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// Element `index` of a matrix, a vector, a quaternion or a single number, in the order of storage.
template <class Value>
PIVLET_HOST_DEVICE PIVLET_INLINE auto& element_in(Value& value, [[maybe_unused]] int index) {
  if constexpr (is_real<std::remove_const_t<Value>>) {
    return value;
  } else {
    return value.elements[index];
  }
}

/// Plain loops: through a lambda, GCC allocates registers worse, and a 4x4 inverse takes 6% longer.
template <class Order, class From, class To>
PIVLET_HOST_DEVICE PIVLET_INLINE void copy_elements(const From& from, To& to, int rows,
                                                    int columns) {
  PIVLET_UNROLL(Order)
  for (int i = 0; i < rows; ++i) {
    PIVLET_UNROLL(Order)
    for (int j = 0; j < columns; ++j)
      element_in(to, i * columns + j) = element_in(from, i * columns + j);
  }
}

template <class Shape, class Order, class Value>
PIVLET_HOST_DEVICE PIVLET_INLINE auto to_local(const Value& value, Order n) {
  local_for<element_of<Value>, Shape, Order> values(Shape::rows(n), Shape::columns(n));
  copy_elements<Order>(value, values, values.rows, values.columns);
  return values;
}

template <class Order, class Local, class Value>
PIVLET_HOST_DEVICE PIVLET_INLINE void from_local(const Local& values, Value& value) {
  copy_elements<Order>(values, value, values.rows, values.columns);
}

template <class Value, class T>
PIVLET_HOST_DEVICE PIVLET_INLINE void fill_value_with(Value& value, T fill) {
  for (T& element : value.elements) element = fill;
}

template <class Routine, int Order, int RhsCount, class Answer, class... Inputs>
PIVLET_HOST_DEVICE PIVLET_OUT_OF_LINE void recover_by_value(fill_bits<typename Routine::real> fill,
                                                            Answer& answer,
                                                            const Inputs&... inputs) {
  using team = lean_team_for<Routine, solo_team, Order, RhsCount>;
  item_for<Routine> work{
      {}, {0, Order, Routine::operation::solves_identity ? Order : RhsCount}, nullptr, nullptr, {}};
  work.options.fill.re = fill;
  point_at<Routine>(work, answer, inputs...);
  storage_for<Routine, team, Order> storage;
  answer.status = recover_item<Routine, Order>(team{}, storage.memory(), work, 0);
}

/// A matrix that a checked algorithm does not accept is `unproven`.
template <class Algorithm, int N, class Answer, class Order, class InputIndices,
          class... InputShapes, std::size_t... Output, class... OutputShapes, class Fill,
          class... Inputs>
PIVLET_HOST_DEVICE PIVLET_INLINE Answer
compute_by_value(Order n, indexed_shapes<InputIndices, InputShapes...> /*inputs*/,
                 indexed_shapes<std::index_sequence<Output...>, OutputShapes...> /*outputs*/,
                 [[maybe_unused]] Fill fill, const Inputs&... inputs) {
  using routine = typename Algorithm::routine;
  using T = typename routine::real;
  constexpr int count = sizeof...(Output);
  value_list<local_for<T, OutputShapes, Order>...> outputs;
  (set_extents<OutputShapes>(item_at<Output>(outputs), n), ...);
  status found = status::ok;
  if constexpr (Algorithm::decides) {
    found =
        Algorithm::in_thread(item_at<Output>(outputs)..., to_local<InputShapes>(inputs, n)..., fill)
            .of_lane(0);
  } else if (PIVLET_UNLIKELY(!Algorithm::in_thread(item_at<Output>(outputs)...,
                                                   to_local<InputShapes>(inputs, n)...))) {
    found = routine::is_checked ? status::unproven : routine::operation::unchecked_failure;
  }
  Answer answer;
  answer.status = found;
  (from_local<Order>(item_at<Output>(outputs), output_at<Output, count>(answer)), ...);
  if constexpr (!Algorithm::decides && !routine::recovers) {
    if (PIVLET_UNLIKELY(found != status::ok))
      (fill_value_with(output_at<Output, count>(answer), opaque(bit_cast<T>(fill))), ...);
  }
  return answer;
}

/// Large matrices live in memory anyway, so inlining would only cost compile time.
template <class Algorithm, int N, class Answer, class Fill, class... Inputs>
PIVLET_HOST_DEVICE PIVLET_OUT_OF_LINE Answer compute_large_by_value(Fill fill,
                                                                    const Inputs&... inputs) {
  // GCC peels loops over shorter arrays, and then warns of bounds in passes that cannot run.
  return compute_by_value<Algorithm, N, Answer>(bounded_extent<most(N, 12)>::of(N),
                                                typename Algorithm::inputs{},
                                                typename Algorithm::outputs{}, fill, inputs...);
}

/// For a matrix that was not accepted. Above `largest_unrolled_order`, the loops have a tighter
/// bound to try first. The two calls are siblings, so they share their stack.
template <class Algorithm, int N, bool WasUnrolled, class Answer, class Fill, class... Inputs>
PIVLET_HOST_DEVICE PIVLET_INLINE Answer settle_by_value(Fill fill, const Inputs&... inputs) {
  Answer answer{};
  if constexpr (WasUnrolled && N > largest_unrolled_order && Algorithm::has_bound_in_loops) {
    answer = compute_large_by_value<Algorithm, N, Answer>(fill, inputs...);
    if (answer.status == status::ok) return answer;
  }
  recover_by_value<typename Algorithm::routine, N, Algorithm::rhs_count>(fill, answer, inputs...);
  return answer;
}

template <class Algorithm, int N, class Answer, class Fill, class... Inputs>
PIVLET_HOST_DEVICE PIVLET_INLINE Answer run_fused_by_value(Fill fill, const Inputs&... inputs) {
  using routine = typename Algorithm::routine;
  constexpr bool recovers = !Algorithm::decides && routine::recovers;
  if constexpr (N <= largest_unrolled_by_value<typename routine::real>) {
    Answer answer =
        compute_by_value<Algorithm, N, Answer>(fixed_extent<N>{}, typename Algorithm::inputs{},
                                               typename Algorithm::outputs{}, fill, inputs...);
    if constexpr (recovers) {
      // On copies, so that the caller's matrices need no address and can stay in registers.
      if (PIVLET_UNLIKELY(answer.status != status::ok))
        answer = settle_by_value<Algorithm, N, true, Answer>(fill, Inputs(inputs)...);
    }
    return answer;
  } else {
    Answer answer = compute_large_by_value<Algorithm, N, Answer>(fill, inputs...);
    if constexpr (recovers) {
      if (PIVLET_UNLIKELY(answer.status != status::ok))
        recover_by_value<routine, N, Algorithm::rhs_count>(fill, answer, inputs...);
    }
    return answer;
  }
}

/// The same for an algorithm whose first input is symmetric: a `matrix`, or a packed `vector`. It
/// is expanded and damped first.
template <class Algorithm, int N, class Answer, class T, class A, class... Inputs>
PIVLET_HOST_DEVICE PIVLET_INLINE Answer run_symmetric_by_value(const settings<T>& options,
                                                               const A& a,
                                                               const Inputs&... inputs) {
  constexpr bool is_packed = is_vector<A>;
  if (PIVLET_UNLIKELY(options.bad_option() != nullptr)) {
    Answer refused;
    refused.status = status::invalid_argument;
    fill_value_with(refused.value, options.template fill_as<T>());
    return refused;
  }
  using order =
      std::conditional_t<(N <= largest_unrolled_by_value<T>), fixed_extent<N>, bounded_extent<N>>;
  matrix<T, N, N> whole;
  for_each_from<order>(0, N, [&](int i) PIVLET_INLINE_LAMBDA {
    for_each_from<order>(0, i + 1, [&](int j) PIVLET_INLINE_LAMBDA {
      const T in_lower = a.elements[is_packed ? packed_index(i, j, N, false) : i * N + j];
      const T in_upper = a.elements[is_packed ? packed_index(i, j, N, true) : j * N + i];
      whole(i, j) = whole(j, i) = options.is_upper() ? in_upper : in_lower;
    });
    if (options.has(option::of_damping)) whole(i, i) = damped_exactly(whole(i, i), options.damping);
  });
  return run_fused_by_value<Algorithm, N, Answer>(options.fill.re, whole, inputs...);
}

PIVLET_NAMESPACE_END
