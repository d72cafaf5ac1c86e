// Householder's reflectors H = I - tau v v^H, with LAPACK's conventions: v starts with a one at its
// head, and H^H takes a vector to a real multiple of the first axis (Golub and Van Loan,
// section 5.1).
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/orthogonal/projection.hpp"

PIVLET_NAMESPACE_BEGIN(detail::orthogonal)

/// In a normalised matrix, a smaller sum of squares counts as zero. A larger one has lost nothing
/// to underflow.
template <class T>
inline constexpr T negligible_square = 1024 * real_traits<T>::smallest_safe;

/// `1 / sqrt(square)`. A Newton step removes the bias of a GPU's estimate, which would add up.
template <class R>
PIVLET_HOST_DEVICE PIVLET_INLINE R reciprocal_root(R square) {
  const R guess = rough_reciprocal_root(square);
#if defined(__CUDA_ARCH__)
  if constexpr (std::is_same_v<R, float>)
    return multiply_add(0.5F * guess, multiply_add(-square * guess, guess, 1.0F), guess);
#endif
  return guess;
}

/// Up to `Count` reflectors. Each one's tail stays in the line that it was made from, unscaled.
template <class Context, int Count>
class reflectors {
  using V = typename Context::value;
  using R = typename Context::real;

 public:
  struct reflector {
    V tau;
    R beta;  // What is left at the head.
  };

  array_of<Context, V, shape::vector<Count>> taus;
  array_of<Context, V, shape::vector<Count>> scales;  // From a line's tail to v's.
  /// For real ones: whether their product is a reflection.
  mask_of<R> is_mirror{false};

  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    return shapes.array<V, shape::vector<Count>>() * 2;
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE explicit reflectors(Context& context)
      : taus(context.template array<V, shape::vector<Count>>()),
        scales(context.template array<V, shape::vector<Count>>()) {}

  /// Makes reflector `k` from `line`, and spells it out in `v`. Ends with a `sync`.
  PIVLET_HOST_DEVICE PIVLET_INLINE reflector make(const Context& context, int k, V* line, int head,
                                                  int length, V* v) {
    const V alpha = line[head];
    const R real = real_part(alpha);
    const R rest = opaque(add_squared_modulus(alpha + from_real<V>(-real),
                                              squared_length(context, line, head + 1, length)));
    const auto reflects = is_smaller(R(+negligible_square<scalar_of<R>>), rest);
    const R square = select(reflects, multiply_add(real, real, rest), constant<R>(1));
    const R root = reciprocal_root(square);
    const R over_beta = select(real < constant<R>(0), root, -root);
    const R beta = opaque(square * over_beta);
    const V gap = opaque(alpha + from_real<V>(-beta));
    V scale;
    if constexpr (is_complex<V>) {
      scale = conjugate(gap) * reciprocal_of_normal(add_squared_modulus(gap, constant<R>(0)));
    } else {
      scale = reciprocal_of_normal(gap);
    }
    scale = opaque(select(reflects, scale, constant<V>(0)));
    const reflector made{select(reflects, -gap * over_beta, constant<V>(0)),
                         select(reflects, beta, real)};
    is_mirror = either(both(is_mirror, !reflects), both(!is_mirror, reflects));
    by_one(context, [&]() PIVLET_INLINE_LAMBDA {
      taus(k) = made.tau;
      scales(k) = scale;
    });
    spell_out(context, head, length, v,
              [&](int i) PIVLET_INLINE_LAMBDA { return line[i] * scale; });
    return made;
  }

  /// Ends with a `sync`.
  template <class Tail>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void spell_out(const Context& context, int head,
                                                         int length, V* v, Tail tail) {
    context.for_each(piece_start<Context>(head), padded<Context>(length),
                     [&](int i) PIVLET_INLINE_LAMBDA {
                       v[i] = head < i && i < length ? tail(i) : constant<V>(i == head ? 1 : 0);
                     });
    context.sync();
  }

  /// Multiplies lines by I - `tau` v v^H. Ends with a `sync`.
  PIVLET_HOST_DEVICE PIVLET_INLINE static void reflect(const Context& context, V tau, const V* v,
                                                       lines_in<V> line, int first, int last,
                                                       int head, int length) {
    project(context, v, line, first, last, head, length,
            [&](int /*j*/, V product) PIVLET_INLINE_LAMBDA { return tau * product; });
  }

  /// Replaces the first `count` lines with the columns of H_0 H_1 ..., as LAPACK's xORG2R does.
  /// Reflector k is in line k, with its head at k + `Offset`. With an offset, the first column is
  /// negated where that makes a real product a rotation.
  template <int Offset>
  PIVLET_HOST_DEVICE PIVLET_INLINE void form(const Context& context, lines_in<V> line, int count,
                                             int length, V* v) {
    context.repeat(0, count, [&](int done) PIVLET_INLINE_LAMBDA {
      const int head = count - 1 - done;
      const int k = head - Offset;
      if (k >= 0)
        spell_out(context, head, length, v,
                  [&](int i) PIVLET_INLINE_LAMBDA { return line(k)[i] * scales(k); });
      context.for_each(0, length, [&](int i) PIVLET_INLINE_LAMBDA {
        line(head)[i] = i != head ? constant<V>(0)
                        : k < 0   ? from_real<V>(corner())
                                  : constant<V>(1);
      });
      context.sync();
      if (k >= 0) reflect(context, taus(k), v, line, head, count, head, length);
    });
  }

  /// The first entry that `form` gives with an offset.
  PIVLET_HOST_DEVICE PIVLET_INLINE R corner() const {
    return select(is_mirror, constant<R>(-1), constant<R>(1));
  }
};

PIVLET_NAMESPACE_END
