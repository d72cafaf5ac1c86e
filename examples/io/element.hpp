#pragma once

#include <complex>
#include <type_traits>

// What the files hold: float, double, or std::complex of those.
namespace examples::io {

/// T, or the type of its parts if it is complex.
template <class T>
using real_type = decltype(std::real(T{}));

template <class T>
inline constexpr bool is_complex = std::is_same_v<T, std::complex<real_type<T>>>;

}  // namespace examples::io
