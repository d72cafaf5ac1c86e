// Makes a `shared_system` from an operation's matrix, and proves once that solves with it are
// accurate. triangular/acceptance.hpp has the notation.
//
// Let X be a computed left inverse of the factors, e = `acceptance::solve_error`, and
// K = e |X| |L| |U|. Then |X A - I| <= K, and a solution's residual is at most e |L| |U| |x|, so
// its error d obeys |d| <= K (|x| + |d|). If K v <= t v for a positive v and a t < 1, then A is
// nonsingular, and |d| <= K v max(|x_j| / v_j) / (1 - t). No scaling of the rows changes K.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/context/scratch.hpp"
#include "pivlet/detail/kernel/many_vectors.hpp"
#include "pivlet/detail/triangular/acceptance.hpp"
#include "pivlet/detail/triangular/magnitudes.hpp"
#include "pivlet/detail/triangular/shared_system.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// Says what the `square` holds. Step k exchanged row k with row `pivots[k]`, unless that is null;
/// the exchanges apply to x if `is_transposed`, and otherwise to b. Starts and ends with a `sync`.
template <class Context, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE void describe_factors(const Context& context,
                                                       shared_system<V>& system,
                                                       diagonal_kind lower, diagonal_kind upper,
                                                       const part_of<V>* pivots = nullptr,
                                                       bool is_transposed = false) {
  const int n = context.order();
  context.sync();
  context.for_each(0, n, [&](int i) {
    int row = i;
    PIVLET_ROLLED
    for (int k = 0; k < n && pivots != nullptr; ++k) {
      const int other = static_cast<int>(pivots[k]);
      row = row == k ? other : row == other ? k : row;
    }
    constexpr int parts = rows_per_entry<V>;
    for (int part = 0; part < parts; ++part) {
      system.rows_of_b[i * parts + part] = (is_transposed ? i : row) * parts + part;
      system.rows_of_x[i * parts + part] = (is_transposed ? row : i) * parts + part;
    }
  });
  if (context.is_leader()) {
    system.lower = lower;
    system.upper = upper;
    system.order = n;
  }
  context.sync();
}

/// A size of x beside which all that underflow and flushing can lose, in the elimination or in a
/// solve, is under one rounding. It is NaN or huge if any entry is.
template <class Context, class V, class T = part_of<V>>
PIVLET_HOST_DEVICE PIVLET_INLINE T smallest_safe_solution(const Context& context,
                                                          shared_system<V>& system,
                                                          array_view<V> inverse) {
  const int n = context.order();
  running_largest<T> largest[3];  // In L, U and X.
  for (running_largest<T>& each : largest) each.add(1);
  context.for_each(0, n, [&](int i) {
    PIVLET_ROLLED
    for (int j = 0; j < n; ++j) {
      const T entry = magnitude(system.square()(i, j));
      largest[0].add(j < i || (j == i && system.lower == diagonal_kind::stored) ? entry : 0);
      largest[1].add(j > i || (j == i && system.upper == diagonal_kind::stored) ? entry : 0);
      largest[2].add(magnitude(inverse(i, j)));
    }
  });
  // Each of four products with a matrix sums n terms, and so does each entry of the factors.
  T size =
      static_cast<T>(32 * rows_per_entry<V> * n * n * n * n * n) * real_traits<T>::smallest_safe;
  for (const running_largest<T>& each : largest)
    size = opaque(size * context.largest_of(each.value()));
  return size;
}

/// Sets the system's `weights` and `lowest`, and leaves X in `inverse`. Returns whether the proof
/// holds. Ends with a `sync`.
template <class Context, class V, class T = part_of<V>>
PIVLET_HOST_DEVICE PIVLET_COLD bool prove_shared_solves(Context context, shared_system<V>& system,
                                                        array_view<V> inverse) {
  const int n = context.order();
  invert(context, system.factors().transposed(), inverse.transposed());
  const T lowest = smallest_safe_solution(context, system, inverse);
  const array_view<T> v = context.template column<T>();
  const array_view<T> terms = context.template column<T>();
  const array_view<T> moved = context.template column<T>();
  const T roundings = acceptance::solve_error<V>(n);
  fill(context, moved, 1);
  // With v = 1, every x passes. Where the unknowns' units differ, the power method finds them.
  constexpr int most_tries = 3;
  PIVLET_ROLLED
  for (int tries = 0; tries < most_tries; ++tries) {
    context.for_each(0, n, [&](int i) { v(i) = larger_magnitude(moved(i), T{1}); });
    multiply_magnitudes(context, system.factors(), v, moved, terms);
    multiply_magnitudes(context, inverse, terms, moved);
    const T reach = largest_entry(context, moved);
    // What underflow takes from X is magnified by the range of v.
    if (!is_smaller(opaque(lowest * reach), T{1} / 256)) return false;
    const T drift =
        roundings * largest_over_rows(context, [&](int i) { return opaque(moved(i) / v(i)); });
    if (!acceptance::is_nonsingular(drift) || !acceptance::is_accurate(drift, drift, T{1}))
      continue;
    const T share =
        opaque(roundings * reach /
               (T(acceptance::largest_error * acceptance::modulus_per_magnitude<V>) * (1 - drift)));
    context.for_each(0, n, [&](int i) { system.weights[i] = share / v(i); });
    if (context.is_leader()) {
      system.has_weights = tries > 0;
      system.lowest = lowest;
    }
    context.sync();
    return true;
  }
  return false;
}

/// Whether the factors are about as sensitive as the matrix `a`, for every x: whether y^T |L| |U|
/// is close to y^T |A|, where y holds the column sums of |X|. lu/growth.hpp has the reason.
template <class Context, class V, class A, class T = part_of<V>>
PIVLET_HOST_DEVICE PIVLET_INLINE bool are_as_sensitive(Context context, shared_system<V>& system,
                                                       array_view<V> inverse, const A& a) {
  const int n = context.order();
  const array_view<T> y = context.template column<T>();
  const array_view<T> halfway = context.template column<T>();
  const array_view<T> of_factors = context.template column<T>();
  fill(context, halfway, 1);
  multiply_magnitudes(context, inverse.transposed(), halfway, y);
  multiply_magnitudes(context, system.factors().transposed(), y, halfway, of_factors);
  // Gaussian matrices have a ratio of about n / 2.
  const auto limit = static_cast<T>(2 * n + 4);
  bool is_close = true;
  context.for_each(0, n, [&](int j) {
    T of_matrix = 0;
    PIVLET_ROLLED
    for (int i = 0; i < n; ++i)
      of_matrix = multiply_add(y(system.place_of(i)), magnitude(a.get(i, j)), of_matrix);
    is_close = is_close && is_smaller(of_factors(j), limit * of_matrix);
  });
  return context.all(is_close);
}

/// The algorithm of `many_vectors_kernel`. `Source::load<Checked>(context, system)` puts the
/// factors in the system's `square`, with zeros for an absent triangle, and describes them. It
/// returns whether an unchecked call would be `ok`. Unless the caller gave the factors themselves,
/// which `Source::is_factored` says, `Source::matrix(context)` is the matrix that they stand for.
template <class Routine, class Source>
struct shared_solve {
  using routine = Routine;
  using V = typename Routine::stored;
  using system = shared_system<V>;

  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(int order) {
    const scratch_shapes shapes{0, order, 1};
    return shapes.square<V>() + shapes.column<part_of<V>>(3) + shapes.panel<V>();
  }

  /// Returns whether `made` may be used. The whole team calls it.
  template <class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static bool prepare(Context context, system& made) {
    if (!Source::template load<Routine::is_checked>(context, made)) return false;
    if constexpr (Routine::is_checked) {
      const auto inverse = context.template square<V>().transposed();
      if (!prove_shared_solves(context, made, inverse)) return false;
      if constexpr (!Source::is_factored)
        return are_as_sensitive(context, made, inverse, Source::matrix(context));
    }
    return true;
  }
};

template <class Call, class Source>
using many_vectors_for = many_vectors_kernel<Call, shared_solve<typename Call::routine, Source>>;

PIVLET_NAMESPACE_END
