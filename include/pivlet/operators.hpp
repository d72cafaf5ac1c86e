// The algebra of `matrix` and `vector`, on the host and in kernels. Results are plain values, with
// no status: as in a hand-written loop, a NaN or an overflow just carries on.
//
//     const auto hessian = j.transposed() * j + lambda * pivlet::identity<float, 9>();
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/object_loops.hpp"
#include "pivlet/detail/base/operand_rules.hpp"
#include "pivlet/matrix.hpp"

PIVLET_API_BEGIN

/// Ones on the diagonal, and zeros elsewhere.
///
///     constexpr auto at_origin = pivlet::identity<float, 3, 4>();
template <class T, int Rows, int Columns = Rows>
PIVLET_HOST_DEVICE PIVLET_INLINE constexpr matrix<T, Rows, Columns> identity() {
  matrix<T, Rows, Columns> made{};
  PIVLET_UNROLL_IF(true)
  for (int i = 0; i < detail::least(Rows, Columns); ++i) {
    if constexpr (detail::is_scalar<T> && !std::is_arithmetic_v<T>) {
      made(i, i) =
          detail::element_from<T>(detail::constant<detail::computed_as<detail::stored_as<T>>>(1));
    } else {
      made(i, i) = T{1};
    }
  }
  return made;
}

template <class A, class B, detail::if_operands<A, B> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE constexpr auto operator+([[maybe_unused]] const A& a,
                                                          [[maybe_unused]] const B& b) {
  if constexpr (detail::accept_algebra<detail::check_objects<A, B>(
                    detail::have_one_shape<A, B>, detail::algebra_mistake::shape)>::value) {
    return detail::tabulated<A>([&](int k) PIVLET_INLINE_LAMBDA {
      return detail::computed(a.elements[k]) + detail::computed(b.elements[k]);
    });
  } else {
    return a;
  }
}

template <class A, class B, detail::if_operands<A, B> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE constexpr auto operator-([[maybe_unused]] const A& a,
                                                          [[maybe_unused]] const B& b) {
  if constexpr (detail::accept_algebra<detail::check_objects<A, B>(
                    detail::have_one_shape<A, B>, detail::algebra_mistake::shape)>::value) {
    return detail::tabulated<A>([&](int k) PIVLET_INLINE_LAMBDA {
      return detail::computed(a.elements[k]) + -detail::computed(b.elements[k]);
    });
  } else {
    return a;
  }
}

template <class A, detail::if_operands<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE constexpr A operator-(const A& a) {
  if constexpr (detail::accept_algebra<detail::check_objects<A, A>()>::value) {
    return detail::tabulated<A>(
        [&](int k) PIVLET_INLINE_LAMBDA { return -detail::computed(a.elements[k]); });
  } else {
    return a;
  }
}

/// A product of matrices, of a matrix and a vector, or with a number on either side. The number is
/// an integer, an element or of the elements' real type.
template <class A, class B, detail::if_operands<A, B> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE constexpr auto operator*([[maybe_unused]] const A& a,
                                                          [[maybe_unused]] const B& b) {
  using left = detail::operand_facts<A>;
  using right = detail::operand_facts<B>;
  if constexpr (detail::is_scalar<A>) {
    return b * a;
  } else if constexpr (detail::is_scalar<B>) {
    if constexpr (detail::accept_algebra<detail::check_factor<A, B>()>::value) {
      return detail::tabulated<A>([&](int k) PIVLET_INLINE_LAMBDA {
        return detail::computed(a.elements[k]) * detail::computed_factor<A>(b);
      });
    } else {
      return a;
    }
  } else if constexpr (detail::accept_algebra<detail::check_objects<A, B>(
                           left::columns == right::rows,
                           detail::algebra_mistake::product)>::value) {
    using T = typename left::element;
    using product = std::conditional_t<detail::is_vector<B>, vector<T, left::rows>,
                                       matrix<T, left::rows, right::columns>>;
    return detail::tabulated<product>([&](int place) PIVLET_INLINE_LAMBDA {
      return detail::sum_of_terms<left::columns>(
          [&](int k) PIVLET_INLINE_LAMBDA {
            return detail::computed(a.elements[place / right::columns * left::columns + k]);
          },
          [&](int k) PIVLET_INLINE_LAMBDA {
            return detail::computed(b.elements[k * right::columns + place % right::columns]);
          });
    });
  } else {
    return b;
  }
}

template <class A, class B, detail::if_operands<A, B> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE constexpr A operator/([[maybe_unused]] const A& a,
                                                       [[maybe_unused]] const B& b) {
  if constexpr (!detail::accept_algebra<detail::check_factor<A, B>()>::value) {
    return a;
  } else if constexpr (detail::is_complex<detail::stored_as<B>>) {
    const detail::divisor<detail::stored_as<B>> by(detail::computed(b));
    return detail::tabulated<A>(
        [&](int k) PIVLET_INLINE_LAMBDA { return by.divide(detail::computed(a.elements[k])); });
  } else {
    return detail::tabulated<A>([&](int k) PIVLET_INLINE_LAMBDA {
      return detail::computed(a.elements[k]) / detail::computed_factor<A>(b);
    });
  }
}

template <class A, class B, detail::if_operands<A, B> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE constexpr A& operator+=(A& a, const B& b) {
  return detail::assigned(a, a + b);
}
template <class A, class B, detail::if_operands<A, B> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE constexpr A& operator-=(A& a, const B& b) {
  return detail::assigned(a, a - b);
}
template <class A, class B, detail::if_operands<A, B> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE constexpr A& operator*=(A& a, const B& b) {
  return detail::assigned(a, a * b);
}
template <class A, class B, detail::if_operands<A, B> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE constexpr A& operator/=(A& a, const B& b) {
  return detail::assigned(a, a / b);
}

/// Whether all elements are equal, so false if any is a NaN. It also compares integers.
template <class A, class B, detail::if_operands<A, B> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE constexpr bool operator==([[maybe_unused]] const A& a,
                                                           [[maybe_unused]] const B& b) {
  constexpr bool are_integers =
      std::is_same_v<A, B> && std::is_integral_v<typename detail::operand_facts<A>::element>;
  constexpr auto found = are_integers ? detail::algebra_mistake::none
                                      : detail::check_objects<A, B>(detail::have_one_shape<A, B>,
                                                                    detail::algebra_mistake::shape);
  if constexpr (detail::accept_algebra<found>::value) {
    return detail::sum_of<A::size()>([&](int k) PIVLET_INLINE_LAMBDA {
             return detail::computed(a.elements[k]) == detail::computed(b.elements[k]) ? 0 : 1;
           }) == 0;
  } else {
    return false;
  }
}
template <class A, class B, detail::if_operands<A, B> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE constexpr bool operator!=(const A& a, const B& b) {
  return !(a == b);
}

/// The complex conjugate of each element. The adjoint is `conjugate(a).transposed()`.
template <class A, detail::if_operands<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE A conjugate(const A& a) {
  if constexpr (detail::accept_algebra<detail::check_objects<A, A>()>::value) {
    return detail::tabulated<A>([&](int k) PIVLET_INLINE_LAMBDA {
      return detail::conjugate(detail::computed(a.elements[k]));
    });
  } else {
    return a;
  }
}

/// The sum of conj(a_k) b_k, as in BLAS's `dotc`.
template <class A, class B, detail::if_operands<A, B> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto dot([[maybe_unused]] const A& a,
                                          [[maybe_unused]] const B& b) {
  if constexpr (detail::accept_algebra<detail::check_vectors<A, B>(
                    detail::have_one_shape<A, B>, detail::algebra_mistake::shape)>::value) {
    return detail::element_from<typename A::value_type>(detail::sum_of_terms<A::size()>(
        [&](int k)
            PIVLET_INLINE_LAMBDA { return detail::conjugate(detail::computed(a.elements[k])); },
        [&](int k) PIVLET_INLINE_LAMBDA { return detail::computed(b.elements[k]); }));
  } else {
    return 0.0F;
  }
}

/// `a * b.transposed()`, with no conjugate.
template <class A, class B, detail::if_operands<A, B> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE constexpr auto outer([[maybe_unused]] const A& a,
                                                      [[maybe_unused]] const B& b) {
  if constexpr (detail::accept_algebra<detail::check_vectors<A, B>()>::value) {
    return a * b.transposed();
  } else {
    return a;
  }
}

template <class A, class B, detail::if_operands<A, B> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE constexpr A cross([[maybe_unused]] const A& a,
                                                   [[maybe_unused]] const B& b) {
  constexpr bool have_three =
      detail::have_one_shape<A, B> && detail::have_one_shape<A, vector<float, 3>>;
  if constexpr (detail::accept_algebra<detail::check_objects<A, B>(
                    have_three, detail::algebra_mistake::cross)>::value) {
    const auto term = [&](int i, int j) PIVLET_INLINE_LAMBDA {
      return detail::computed(a.elements[i % 3]) * detail::computed(b.elements[j % 3]);
    };
    return detail::tabulated<A>(
        [&](int k) PIVLET_INLINE_LAMBDA { return term(k + 1, k + 2) + -term(k + 2, k + 1); });
  } else {
    return a;
  }
}

/// The skew-symmetric matrix that takes `b` to `cross(a, b)`.
template <class A, detail::if_operands<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE constexpr auto cross_matrix(const A& a) {
  if constexpr (detail::accept_algebra<detail::check_objects<A, A>(
                    detail::have_one_shape<A, vector<float, 3>>,
                    detail::algebra_mistake::cross)>::value) {
    using T = typename A::value_type;
    const A minus = -a;
    return matrix<T, 3, 3>{T{}, minus.elements[2], a.elements[1],     a.elements[2],
                           T{}, minus.elements[0], minus.elements[1], a.elements[0],
                           T{}};
  } else {
    return a;
  }
}

template <class A, detail::if_operands<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE constexpr auto trace([[maybe_unused]] const A& a) {
  using facts = detail::operand_facts<A>;
  if constexpr (detail::accept_algebra<detail::check_objects<A, A>(
                    facts::rows == facts::columns, detail::algebra_mistake::trace)>::value) {
    return detail::element_from<typename A::value_type>(detail::sum_of<facts::rows>(
        [&](int k)
            PIVLET_INLINE_LAMBDA { return detail::computed(a.elements[k * (facts::rows + 1)]); }));
  } else {
    return 0.0F;
  }
}

/// A vector's length, or a matrix's Frobenius norm, in the real type. It overflows or underflows
/// only if the true norm does.
template <class A, detail::if_operands<A> = 0>
PIVLET_HOST_DEVICE PIVLET_INLINE auto norm([[maybe_unused]] const A& a) {
  if constexpr (detail::accept_algebra<detail::check_objects<A, A>()>::value) {
    return detail::norm_of_object(a);
  } else {
    return 0.0F;
  }
}

PIVLET_API_END
