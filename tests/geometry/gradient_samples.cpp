#include "geometry/gradient_samples.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <random>
#include <utility>

#include "support/reference.hpp"

namespace pivlet_test::gradients {
namespace {

wide_matrix widened(const values& entries) { return {entries.begin(), entries.end()}; }

values narrowed(const wide_matrix& entries, long double factor) {
  values result;
  for (const long double entry : entries) result.push_back(static_cast<double>(factor * entry));
  return result;
}

wide_matrix transposed(const wide_matrix& m, std::size_t rows) {
  wide_matrix result(m.size());
  const std::size_t columns = m.size() / rows;
  for (std::size_t k = 0; k < m.size(); ++k) result[k % columns * rows + k / columns] = m[k];
  return result;
}

long double log_magnitude(wide_matrix a, std::size_t n) {
  long double sum = 0;
  for (std::size_t k = 0; k < n; ++k) {
    std::size_t pivot = k;
    for (std::size_t i = k; i < n; ++i) {
      if (std::fabs(a[i * n + k]) > std::fabs(a[pivot * n + k])) pivot = i;
    }
    for (std::size_t j = 0; j < n; ++j) std::swap(a[k * n + j], a[pivot * n + j]);
    sum += std::log(std::fabs(a[k * n + k]));
    for (std::size_t i = k + 1; i < n; ++i) {
      const long double multiplier = a[i * n + k] / a[k * n + k];
      for (std::size_t j = k; j < n; ++j) a[i * n + j] -= multiplier * a[k * n + j];
    }
  }
  return sum;
}

/// Each row has one large entry, off the diagonal, so that pivots matter.
problem sample(const call& given, std::mt19937& random) {
  const auto draw = [&](int count) {
    std::uniform_real_distribution<float> uniform(-1, 1);
    values entries(static_cast<std::size_t>(count));
    for (double& entry : entries) entry = uniform(random);
    return entries;
  };
  const int n = given.order;
  problem one{draw(n * n), draw(given.of == function::solve ? n * given.columns : 0),
              draw(given.incoming_rows() * given.incoming_columns())};
  std::vector<std::size_t> large(static_cast<std::size_t>(n));
  std::iota(large.begin(), large.end(), 0);
  std::shuffle(large.begin(), large.end(), random);
  for (std::size_t i = 0; i < large.size(); ++i) {
    double& entry = one.a[i * large.size() + large[i]];
    entry = static_cast<float>(entry + std::copysign(2 * std::sqrt(n), entry));
  }
  return one;
}

double relative_error(const values& found, const values& expected) {
  REQUIRE(found.size() == expected.size());
  double size = 0;
  double error = 0;
  for (std::size_t k = 0; k < found.size(); ++k) {
    if (!std::isfinite(found[k])) return 1;
    size = std::max(size, std::fabs(expected[k]));
    error = std::max(error, std::fabs(found[k] - expected[k]));
  }
  return error == 0 ? 0 : error / size;
}

void visit_if_possible(call given, int count, const std::function<void(call)>& visit) {
  if (!can_run(given)) return;
  const char* const names[] = {"inverse_vjp", "solve_vjp", "slogdet_vjp"};
  INFO(std::string(names[static_cast<int>(given.of)]), ", double ", given.in_double, ", order ",
       given.order, ", columns ", given.columns, ", static ", given.has_static_extents);
  std::mt19937 random(static_cast<unsigned>(given.order));
  for (int index = 0; index < count; ++index) given.problems.push_back(sample(given, random));
  visit(given);
}

}  // namespace

void for_each_call(std::initializer_list<int> orders, int count, int columns,
                   const std::function<void(call)>& visit) {
  for (const function of : {function::inverse, function::solve, function::slogdet}) {
    for (const bool in_double : {false, true}) {
      for (const int order : orders) {
        call given{of, in_double, order};
        visit_if_possible(given, count, visit);
        if (of == function::solve && columns > 1)
          visit_if_possible({of, in_double, order, columns}, count, visit);
        given.has_static_extents = true;
        if (order == 4) visit_if_possible(given, count, visit);
      }
    }
  }
}

long double loss(const call& given, const problem& one, const wide_matrix& a,
                 const wide_matrix& b) {
  const int n = given.order;
  if (given.of == function::slogdet)
    return one.incoming[0] * log_magnitude(a, static_cast<std::size_t>(n));
  wide_matrix output = wide_inverse(a, n);
  if (given.of == function::solve) output = wide_product(output, b, n);
  return std::inner_product(output.begin(), output.end(), one.incoming.begin(), 0.0L);
}

answer expected_answer(const call& given, const problem& one) {
  const int n = given.order;
  const auto rows = static_cast<std::size_t>(n);
  const wide_matrix inverse = wide_inverse(widened(one.a), n);
  const wide_matrix z = transposed(inverse, rows);
  if (given.of == function::slogdet) return {narrowed(z, one.incoming[0]), {}, pivlet::status::ok};
  const wide_matrix y = wide_product(z, widened(one.incoming), n);
  if (given.of == function::inverse)
    return {narrowed(wide_product(y, z, n), -1), {}, pivlet::status::ok};

  const wide_matrix x = wide_product(inverse, widened(one.b), n);
  const std::size_t columns = x.size() / rows;
  wide_matrix product(rows * rows);
  for (std::size_t k = 0; k < product.size(); ++k) {
    for (std::size_t side = 0; side < columns; ++side)
      product[k] += y[k / rows * columns + side] * x[k % rows * columns + side];
  }
  return {narrowed(product, -1), narrowed(y, 1), pivlet::status::ok};
}

double tolerance(const call& given) {
  return 8 * (given.order + given.columns + 2) * (given.in_double ? 0x1p-53 : 0x1p-24);
}

void check_answer(const call& given, const answer& found, const answer& expected) {
  CHECK(found.status == pivlet::status::ok);
  CHECK(relative_error(found.a_gradient, expected.a_gradient) < tolerance(given));
  CHECK(relative_error(found.b_gradient, expected.b_gradient) < tolerance(given));
}

void check_answers(const call& given, const outcome& found) {
  REQUIRE(found.refused_argument == "");
  for (std::size_t index = 0; index < given.problems.size(); ++index)
    check_answer(given, found.answers[index], expected_answer(given, given.problems[index]));
}

bool is_all(const values& entries, double value) {
  return std::all_of(entries.begin(), entries.end(), [&](double entry) { return entry == value; });
}

}  // namespace pivlet_test::gradients
