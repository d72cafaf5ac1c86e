// How the Cholesky family's solves make a `shared_system`: a `Source` for `shared_solve`.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/cholesky/factor.hpp"
#include "pivlet/detail/triangular/shared_proof.hpp"

PIVLET_NAMESPACE_BEGIN(detail::cholesky)

/// The first operand is the factor if `IsFactored`, and otherwise the matrix. The proof shows that
/// no matrix between that and L L^T is singular, so it is definite too.
template <bool IsFactored>
struct shared_factor {
  static constexpr bool is_factored = IsFactored;

  template <class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static auto matrix(const Context& context) {
    return context.hermitian(0);
  }

  template <bool Checked, class Context, class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static bool load(const Context& context,
                                                    shared_system<V>& system) {
    context.read_hermitian(0, system.square());
    describe_factors(context, system, diagonal_kind::stored, diagonal_kind::stored);
    if constexpr (IsFactored) {
      return has_nonzero_diagonal(context, system.square());
    } else {
      return factor(context, system.square());
    }
  }
};

PIVLET_NAMESPACE_END
