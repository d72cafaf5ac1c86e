// How a factorisation hands its proof to later solves, which see nothing but the factors.
//
// For dense factors, the only tight bound on a solve's error takes O(n^3) operations. The
// factorisation has the inverse at hand, so it proves one bound for every right-hand side. It then
// seals the factors: it writes a checksum of them in the last bits of 28 entries of L. A solve that
// finds the seal needs no proof of its own. Other factors, or altered ones, get their own, but for
// the one in 2^27 that matches by chance. The method is our own; see docs/internals/numerics.md.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/triangular/acceptance.hpp"
#include "pivlet/detail/triangular/inverse_bound.hpp"
#include "pivlet/detail/triangular/magnitudes.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// The solves that are proven for every right-hand side.
template <class R>
struct sealed_solves {
  mask_of<R> plain{false};
  mask_of<R> transposed{false};  // Ignored unless `plain` holds too.
};

/// The checksum goes below the diagonal in this many first rows. Up to this order there is none.
inline constexpr int seal_corner = 8;

// A sealed solve may magnify an underflow this much, and accepts no x smaller than this. An
// underflow in float then moves x by at most 2^-126 2^50 / 2^-60 = 2^-16 of its size.
inline constexpr double largest_sealed_magnification = 0x1p50;
inline constexpr double smallest_sealed_solution = 0x1p-60;

/// 16-bit factors have no bit to spare.
template <class Context>
inline constexpr bool has_seals =
    Context::capacity > seal_corner && !is_narrow<typename Context::stored>;

PIVLET_HOST_DEVICE constexpr bool can_be_sealed(int order) {
  return order > seal_corner && order <= acceptance::largest_proven_order;
}

/// Whether a solve with the factors is accurate for every right-hand side. With w = |L| |U| 1, and
/// their computed inverse X, A X = I + R gives |A^-1| w <= |X| w + |A^-1| |R| w. A left
/// inverse obeys the same bound.
template <class Context, class V, class R>
PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<R> proves_solves(Context context,
                                                          triangles<array_view<V>> system,
                                                          array_view<V> x, inverse_bound<R> bound) {
  auto terms = context.template column<R>();
  auto moved = context.template column<R>();
  fill(context, terms.view(), 1);
  multiply_magnitudes(context, system, terms.view(), moved.view(), terms.view());
  multiply_magnitudes(context, x, terms.view(), moved.view());
  const R error =
      multiply_add(bound.drift * bound.size, largest_entry(context, terms.view()),
                   largest_entry(context, moved.view()) * (constant<R>(1) - bound.drift));
  return both(acceptance::is_nonsingular(bound.drift),
              acceptance::is_accurate(error * R(acceptance::solve_error<V>(context.order())),
                                      bound.drift, constant<R>(1)));
}

/// The same for solves with the transpose, whose unknowns are multiplied by `scales` afterwards.
/// The error d obeys |d| <= K (|x| + |d|), where K = `solve_error` |X^T| |U^T| |L^T|.
template <class Context, class V, class R>
PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<R> proves_transposed_solves(
    Context context, triangles<array_view<V>> system, array_view<V> x, array_view<R> scales) {
  auto terms = context.template column<R>();
  auto moved = context.template column<R>();
  context.for_each(0, context.order(),
                   [&](int i) PIVLET_INLINE_LAMBDA { terms(i) = reciprocal_of_power(scales(i)); });
  multiply_magnitudes(context, system.transposed(), terms.view(), moved.view(), terms.view());
  multiply_magnitudes(context, x.transposed(), terms.view(), moved.view());
  const R error =
      R(acceptance::solve_error<V>(context.order())) *
      largest_over_rows(context, [&](int i) PIVLET_INLINE_LAMBDA { return moved(i) * scales(i); });
  return both(acceptance::is_nonsingular(error),
              acceptance::is_accurate(error, error, constant<R>(1)));
}

/// Writes and finds the checksum, which every kernel computes alike. A team takes a column of
/// scratch memory for it.
template <class Context>
class seal {
  using V = typename Context::value;
  using R = typename Context::real;
  using mask = mask_of<R>;
  using words = typename words_of<R>::type;
  static constexpr unsigned every_bit = (1U << seal_corner * (seal_corner - 1) / 2) - 1;

 public:
  /// Seals the factors where `proven`, unless one of the 28 entries is zero or subnormal. The
  /// checksum is inverted if only plain solves are proven. `is_hermitian` updates L^H too.
  PIVLET_HOST_DEVICE PIVLET_INLINE static void write(const Context& context, array_view<V> factors,
                                                     sealed_solves<R> proven, bool is_hermitian) {
    compiled_once<Context>([=]() PIVLET_INLINE_LAMBDA {
      mask is_sealed = proven.plain;
      for_each_bit(context, [&](int i, int k, unsigned /*bit*/) PIVLET_INLINE_LAMBDA {
        is_sealed = both(is_sealed, is_usable_divisor(real_part(factors(i, k))));
      });
      is_sealed = context.all(is_sealed);
      if (!any(context, is_sealed)) return;
      const words sum = checksum(context, factors);
      const auto code = bit_cast<words>(
          select(proven.transposed, bit_cast<R>(sum), bit_cast<R>(words(sum ^ every_bit))));
      for_each_bit(context, [&](int i, int k, unsigned bit) PIVLET_INLINE_LAMBDA {
        R& part = *reinterpret_cast<R*>(&factors(i, k));
        const words marked = bit_cast<words>(part) >> 1U << 1U | (code >> bit & 1U);
        part = select(is_sealed, bit_cast<R>(marked), part);
        if (is_hermitian) factors(k, i) = conjugate(factors(i, k));
      });
      context.sync();
    });
  }

  template <class Matrix>
  PIVLET_HOST_DEVICE PIVLET_INLINE static mask is_found(const Context& context, Matrix factors,
                                                        bool for_transpose) {
    return compiled_once<Context>([=]() PIVLET_INLINE_LAMBDA {
      const words sum = checksum(context, factors);
      words any_differ{};
      words any_agree{};
      for_each_bit(context, [&](int i, int k, unsigned bit) PIVLET_INLINE_LAMBDA {
        const words difference = bit_cast<words>(real_part(factors.get(i, k))) ^ sum >> bit;
        any_differ |= difference;
        any_agree |= ~difference;
      });
      const auto none = [&](words flags) PIVLET_INLINE_LAMBDA {
        return context.all(is_zero(bit_cast<R>(words(flags & 1U))));
      };
      const mask for_both = none(any_differ);
      return both(mask(can_be_sealed(context.order())),
                  for_transpose ? for_both : either(for_both, none(any_agree)));
    });
  }

 private:
  /// The members share the rows.
  template <class Visit>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void for_each_bit(const Context& context, Visit visit) {
    const auto along_row = [&](int i) PIVLET_INLINE_LAMBDA {
      for_each_of<seal_corner - 1>([&](int k) PIVLET_INLINE_LAMBDA {
        if (k < i) visit(i, k, static_cast<unsigned>(i * (i - 1) / 2 + k));
      });
    };
    if (!can_be_sealed(context.order())) return;
    if constexpr (is_subwarp<Context>) {
      static_assert(Context::layout::lanes >= seal_corner);
      if (Context::layout::own(0) < seal_corner) along_row(Context::layout::own(0));
    } else {
      context.for_each(1, seal_corner, along_row);
    }
  }

  /// Each step is invertible, so a change in one word always changes the sum. Leading zeros, such
  /// as a subwarp's padding, change nothing.
  PIVLET_HOST_DEVICE PIVLET_INLINE static words mix(words sum, words next) {
    sum += next;
    sum ^= sum >> 15U;
    return sum + (sum << 7U);
  }

  /// Hashes the entries, without the last bits of their real parts, to 28 bits.
  template <class Matrix>
  PIVLET_HOST_DEVICE PIVLET_INLINE static words checksum(Context context, Matrix factors) {
    auto of_row = context.template column<R>();
    context.sync();
    fold_rows(
        context, factors, no_column{}, [](int /*i*/) PIVLET_INLINE_LAMBDA { return words{}; },
        [](words sum, V entry, int /*v*/) PIVLET_INLINE_LAMBDA {
          sum = mix(sum, bit_cast<words>(real_part(entry)) >> 1U);
          // Conjugating the padding leaves negative zeros.
          if constexpr (is_complex<V>)
            sum = mix(sum, bit_cast<words>(select(is_zero(entry.im), constant<R>(0), entry.im)));
          return sum;
        },
        [&](int i, words sum) PIVLET_INLINE_LAMBDA {
          const words row = words{} + static_cast<unsigned>(row_of(context, i) + 1);
          of_row(i) = bit_cast<R>(mix(mix(mix(sum, row), row << 16U), row));
        });
    context.sync();
    const words sum = sum_over_rows(
        context, [&](int i) PIVLET_INLINE_LAMBDA { return bit_cast<words>(of_row(i)); });
    context.sync();
    return (sum ^ sum >> (4 * sizeof(scalar_of<R>))) & every_bit;
  }
};

/// `magnification` is the most by which a solve with the factors magnifies an underflow.
template <class Context, class V, class R>
PIVLET_HOST_DEVICE PIVLET_INLINE void seal_if_proven([[maybe_unused]] const Context& context,
                                                     [[maybe_unused]] array_view<V> factors,
                                                     [[maybe_unused]] sealed_solves<R> proven,
                                                     [[maybe_unused]] R magnification,
                                                     [[maybe_unused]] bool is_hermitian) {
  if constexpr (has_seals<Context>) {
    proven.plain =
        both(proven.plain, is_smaller(magnification, constant<R>(largest_sealed_magnification)));
    if (any(context, proven.plain)) seal<Context>::write(context, factors, proven, is_hermitian);
  }
}

PIVLET_NAMESPACE_END
