// Least squares and pseudo-inverses: the status contract, and a search for a wrong `ok`.
#include <doctest/doctest.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "decompositions/exact_fit.hpp"
#include "decompositions/run.hpp"

namespace pivlet_test::decompositions {
namespace {

using numerics::identity;
using numerics::integer;
using numerics::tabulate;

std::vector<long double> falling(int count, long double condition) {
  std::vector<long double> values;
  values.reserve(static_cast<std::size_t>(count));
  for (int i = 0; i < count; ++i)
    values.push_back(std::pow(condition, -1.0L * i / std::max(count - 1, 1)));
  return values;
}

/// Gives the columns of a tall matrix, or the rows of a wide one, very different units.
inputs in_other_units(const inputs& given, int most, generator& random) {
  const dense& a = given[0];
  std::vector<int> exponents(static_cast<std::size_t>(std::min(a.rows, a.columns)));
  for (int& exponent : exponents) exponent = integer(random, -most, most);
  if (a.rows >= a.columns) return {scaled(a, {}, exponents), given[1]};
  return {scaled(a, exponents, {}), scaled(given[1], exponents, {})};
}

/// The error over the largest entry. It is infinite where there is no solution.
long double error_of(const dense& found, const dense& exact) {
  if (exact.rows == 0) return INFINITY;
  const long double error = largest_entry(found - exact);
  return error == 0 ? 0 : error / largest_entry(exact);
}

void check_contract(const element_type& type, const inputs& given, const answer& found,
                    long double damping = 0) {
  const dense exact = exact_fit(given[0], given[1], damping);
  if (found.verdict == status::ok && error_of(found.outputs[0], exact) < 100 * type.roundoff())
    return;
  const long double roundings =
      condition_of_fit(given[0], given[1], exact, damping) * type.roundoff();
  CAPTURE(roundings);
  if (roundings <= 1e-4L) CHECK(found.verdict == status::ok);
  if (found.verdict == status::ok)
    CHECK(error_of(found.outputs[0], exact) <= std::min(0.1L, 8 * roundings));
}

TEST_CASE("least squares keeps the status contract at any condition, residual, units and scale") {
  for_each_case(call::least_squares, usual_sizes(), [](const compiled_call& compiled, shape size) {
    const element_type& type = *compiled.type;
    generator random(static_cast<unsigned>(size.m));
    const long double u = type.roundoff();
    const int work = size.m * size.n * size.p();
    if (work > 100'000 && type.is_complex) return;
    std::vector<inputs> items;
    for (const long double condition :
         work > 5000 ? std::vector{3.0L}
                     : std::vector{3.0L, 1e-6L / u, 2e-5L / u, 1e-2L / u, 10 / u}) {
      const dense a = with_values(type, size, falling(size.p(), condition), random);
      items.push_back(in_other_units({a, gaussian(type, size.m, size.k, random)}, 40, random));
      if (work > 100'000) break;
      const dense b = type.rounded(a * gaussian(type, size.n, size.k, random));
      items.push_back({a, b});
      const number scale(items.size() % 4 == 2 ? 1e-28L : 1e30L);
      if (condition < 4 || scale.real() > 1)
        items.push_back({type.rounded(scale * a), type.rounded(scale * b)});
    }
    const std::vector<answer> answers = run(compiled, size, items);
    CHECK(answers[0].verdict == status::ok);
    for (std::size_t i = 0; i < items.size(); ++i) {
      CAPTURE(i);
      check_contract(type, items[i], answers[i]);
    }
  });
}

TEST_CASE("a matrix that lacks full rank is never ok, until it is damped") {
  for_each_case(call::least_squares, few_sizes(), [](const compiled_call& compiled, shape size) {
    const element_type& type = *compiled.type;
    generator random(2);
    const auto integers = [&](int rows, int columns) {
      return tabulate(rows, columns, [&](int /*i*/, int /*j*/) { return integer(random, -9, 9); });
    };
    std::vector<inputs> items{{dense(size.m, size.n), dense(size.m, size.k)}};
    for (int round = 0; round < 8; ++round) {
      const dense a = integers(size.m, size.p() - 1) * integers(size.p() - 1, size.n);
      const dense b = a * integers(size.n, size.k);
      items.push_back(
          {round % 2 == 0 ? a : type.rounded(number(0.1L) * a), round < 6 ? b : number(0) * b});
    }
    for (const answer& found : run(compiled, size, items))
      CHECK((found.verdict == status::singular || found.verdict == status::ill_conditioned));
    choices chosen;
    for (const double damping : {0x1p-10, 64.0, 0x1p40}) {
      chosen.damping = damping;
      const std::vector<answer> answers = run(compiled, size, items, chosen);
      for (std::size_t i = 0; i < items.size(); ++i) {
        CHECK(answers[i].verdict == status::ok);
        check_contract(type, items[i], answers[i], damping);
      }
    }
    chosen.damping = -1;
    CHECK(run_one(compiled, size, items[1], chosen).verdict == status::invalid_argument);
  });
}

TEST_CASE("a solution that is out of range is singular") {
  for_each_case(call::least_squares, few_sizes(), [](const compiled_call& compiled, shape size) {
    generator random(3);
    const inputs given = ordinary_inputs(call::least_squares, *compiled.type, size, random);
    const number huge(compiled.type->largest() / 1024);
    const number tiny(compiled.type->smallest_normal() * 1e6L);
    CHECK(run_one(compiled, size, {tiny * given[0], huge * given[1]}).verdict == status::singular);
    CHECK(run_one(compiled, size, {huge * given[0], tiny * given[1]}).verdict == status::singular);
  });
}

TEST_CASE("a vanishing matrix is no failure if it is damped or truncated") {
  for (const call which : {call::least_squares, call::truncated_least_squares}) {
    for_each_case(which, few_sizes(), [&](const compiled_call& compiled, shape size) {
      generator random(7);
      const inputs given = ordinary_inputs(which, *compiled.type, size, random);
      choices chosen;
      chosen.damping = 1;
      const answer of_zero =
          run_one(compiled, size, {number(0) * given[0], number(64) * given[1]}, chosen);
      CHECK((of_zero.verdict == status::ok && largest_entry(of_zero.outputs[0]) == 0));
      if (which != call::least_squares) return;
      const dense tiny = numerics::scaled(1, -100) * given[0];
      const answer found = run_one(compiled, size, {tiny, given[1]}, chosen);
      CHECK((found.verdict == status::ok &&
             error_of(found.outputs[0], adjoint(tiny) * given[1]) < 1e-5L));
    });
  }
}

TEST_CASE("one right-hand side that underflows costs the others nothing") {
  for_each_case(call::least_squares, few_sizes(), [](const compiled_call& compiled, shape size) {
    if (size.k < 2) return;
    generator random(8);
    const inputs given = ordinary_inputs(call::least_squares, *compiled.type, size, random);
    const dense a = numerics::scaled(1, 60) * given[0];
    dense b = given[1];
    for (int i = 0; i < size.m; ++i) b(i, 0) = compiled.type->smallest_normal() * 4096;
    const answer found = run_one(compiled, size, {a, b});
    CHECK((found.verdict == status::ok && error_of(found.outputs[0], exact_fit(a, b)) < 1e-4L));
  });
}

TEST_CASE("a solution that straddles the smallest normal number is right if it is ok") {
  for_each_case(call::least_squares, few_sizes(), [](const compiled_call& compiled, shape size) {
    const dense a = tabulate(size.m, size.n, [](int i, int j) { return i == j ? 1024 : 0; });
    const long double unit = 1024 * compiled.type->smallest_normal();
    const dense b =
        tabulate(size.m, size.k, [&](int i, int /*j*/) { return i == 0 ? unit : unit / 2; });
    const answer found = run_one(compiled, size, {a, b});
    CHECK((found.verdict != status::ok || error_of(found.outputs[0], exact_fit(a, b)) < 0.1L));
  });
}

TEST_CASE("a subnormal a or b is never taken for zero") {
  for (const call which : {call::least_squares, call::truncated_least_squares}) {
    for_each_case(which, few_sizes(), [&](const compiled_call& compiled, shape size) {
      const element_type& type = *compiled.type;
      generator random(6);
      const inputs given = ordinary_inputs(which, type, size, random);
      const number tiny(type.smallest_normal() / 64);
      const dense tiny_b = type.rounded(tiny * given[1]);
      const std::vector<inputs> items{{type.rounded(number(1e-20L) * given[0]), tiny_b},
                                      {type.rounded(tiny * given[0]), tiny_b}};
      choices chosen;
      chosen.tolerance = 1e-4;
      const std::vector<answer> answers = run(compiled, size, items, chosen);
      for (std::size_t i = 0; i < items.size(); ++i)
        CHECK((answers[i].verdict != status::ok ||
               error_of(answers[i].outputs[0], exact_fit(items[i][0], items[i][1])) < 0.1L));
    });
  }
}

TEST_CASE("the pseudo-inverse solves for every column, whatever the units") {
  std::vector<shape> sizes = few_sizes();
  sizes.insert(sizes.end(), {{1, 1}, {20, 19}, {3, 70}});
  for_each_case(call::pseudo_inverse, sizes, [](const compiled_call& compiled, shape size) {
    generator random(4);
    for (const long double condition : {5.0L, 5e-5L / compiled.type->roundoff()}) {
      const dense a =
          in_other_units({with_values(*compiled.type, size, falling(size.p(), condition), random),
                          dense(size.m, 1)},
                         30, random)[0];
      const answer found = run_one(compiled, size, {a});
      CHECK(found.verdict == status::ok);
      CHECK(error_of(found.outputs[0], exact_fit(a, identity(size.m))) <
            std::min(0.1L, 50 * condition * compiled.type->roundoff()));
    }
  });
}

TEST_CASE("at a stated tolerance, a deficient matrix gets its rank and the shortest solution") {
  for (const call which :
       {call::truncated_least_squares, call::truncated_pseudo_inverse, call::pseudo_inverse}) {
    for_each_case(which, few_sizes(), [&](const compiled_call& compiled, shape size) {
      const element_type& type = *compiled.type;
      generator random(5);
      choices chosen;
      chosen.tolerance = 1e-4;
      for (const int rank : {0, 1, size.p() - 1}) {
        std::vector<long double> values = falling(rank, 4);
        values.resize(static_cast<std::size_t>(size.p()));
        const dense a = type.rounded(number(1e20L) * with_values(type, size, values, random));
        const bool solves = which == call::truncated_least_squares;
        const dense b = solves ? gaussian(type, size.m, size.k, random) : identity(size.m);
        const answer found = run_one(compiled, size, {a, b}, chosen);
        CHECK(found.verdict ==
              (which == call::pseudo_inverse ? status::ill_conditioned : status::ok));
        if (solves) CHECK(found.outputs[1](0, 0).real() == rank);
        // A damping between the two groups of values has the same effect.
        const long double share = type.is_double() ? 1e-9L : 1e-4L;
        CHECK(error_of(found.outputs[0], exact_fit(a, b, 1e40L * share)) < 300 * share);
        chosen.tolerance = 0;
        if (rank == 1 && which != call::pseudo_inverse)
          CHECK(run_one(compiled, size, {a, b}, chosen).verdict == status::ill_conditioned);
        chosen.tolerance = 1e-4;
      }
    });
  }
}

/// Changes one entry, one column, or the right-hand side.
inputs mutated(inputs given, const element_type& type, generator& random) {
  const bool is_wide = given[0].rows < given[0].columns;
  dense a = is_wide ? adjoint(given[0]) : given[0];
  dense& b = given[1];
  const int i = integer(random, 0, a.rows - 1);
  const int j = integer(random, 0, a.columns - 1);
  const int other = integer(random, 0, a.columns - 1);
  const number small =
      numerics::scaled(gaussian(type, 1, 1, random)(0, 0), -integer(random, 0, type.digits));
  const number factor =
      numerics::scaled(1, integer(random, -type.max_exponent / 4, type.max_exponent / 4));
  const int kind = integer(random, 0, 7);
  if (kind == 0) a(i, j) = 0;
  if (kind == 1) a(i, j) *= number(1) + small;
  for (int k = 0; k < a.rows && kind == 2; ++k) a(k, j) *= factor;
  for (int k = 0; k < a.rows && kind == 3; ++k) a(k, j) = a(k, other) + small * a(k, j);
  for (int k = 0; k < a.columns && kind == 4; ++k) a(i, k) *= small;
  a = is_wide ? adjoint(a) : a;
  if (kind == 5) b(integer(random, 0, b.rows - 1), 0) *= number(1) + small;
  if (kind == 6) b = factor * b;
  if (kind == 7) b = a * gaussian(type, a.columns, 1, random) + small * b;
  return {type.rounded(a), type.rounded(b)};
}

// Keeps the mutants whose `ok` results are the worst. The environment is as for tests/search.
TEST_CASE("search for a wrong ok from least squares") {
  const auto setting = [](const char* name) {
    const char* const text = std::getenv(name);
    return text == nullptr ? 0 : std::strtod(text, nullptr);
  };
  const std::chrono::duration<double> allowed(setting("PIVLET_SEARCH_SECONDS"));
  generator random(static_cast<unsigned>(setting("PIVLET_SEARCH_SEED")));
  for_each_case(
      call::least_squares, {{3, 2}, {7, 4}, {2, 5}, {70, 3}},
      [&](const compiled_call& compiled, shape size) {
        const element_type& type = *compiled.type;
        const auto end = std::chrono::steady_clock::now() + allowed;
        inputs best;
        choices chosen;
        long double best_error = 0;
        long double worst = 0;
        int rounds = 0;
        for (; rounds < (compiled.is_on_gpu ? 2 : 10) || std::chrono::steady_clock::now() < end;
             ++rounds) {
          if (rounds % 40 == 0) {
            best = {gaussian(type, size.m, size.n, random), gaussian(type, size.m, 1, random)};
            best_error = 0;
            chosen.damping = rounds % 120 == 80 ? std::ldexp(1.0, integer(random, -140, 60)) : 0;
          }
          std::vector<inputs> items(16, best);
          for (inputs& item : items) {
            for (int changes = integer(random, 1, 4); changes > 0; --changes)
              item = mutated(item, type, random);
          }
          const std::vector<answer> answers = run(compiled, size, items, chosen);
          for (std::size_t i = 0; i < items.size(); ++i) {
            if (answers[i].verdict != status::ok) continue;
            const long double error = error_of(answers[i].outputs[0],
                                               exact_fit(items[i][0], items[i][1], chosen.damping));
            if (error >= best_error) best = items[i];
            best_error = std::max(best_error, error);
            worst = std::max(worst, error);
          }
        }
        CHECK(worst < 0.1L);
        if (allowed.count() > 0)
          std::printf("%s %dx%d: %d evaluations, worst ok error %.2Lg\n", type.name, size.m, size.n,
                      16 * rounds, worst);
      });
}

}  // namespace
}  // namespace pivlet_test::decompositions
