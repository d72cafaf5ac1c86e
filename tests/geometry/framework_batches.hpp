#pragma once

#include <doctest/doctest.h>

#include <limits>

#include "geometry/everywhere.hpp"
#include "geometry/sample_formulas.hpp"

namespace pivlet_test::geometry {

TEST_CASE_TEMPLATE("a formula with several outputs and a careful path runs everywhere", T, float,
                   double) {
  const pivlet::matrix<T, 2, 3> a{1, 2, 3, 4, 5, 6};
  const pivlet::matrix<T, 2, 3> huge{1, 2, 3, 4, std::numeric_limits<T>::max(), 6};
  const pivlet::quaternion<T, pivlet::xyzw> q{7, 8, 9, 10};
  check_everywhere<sample_call<>>(std::vector{std::tuple{a, q, T{2}}, std::tuple{a, q, T{-1}},
                                              std::tuple{a, q, T{200}}, std::tuple{a, q, T{2000}},
                                              std::tuple{huge, q, T{2}}});
}

}  // namespace pivlet_test::geometry
