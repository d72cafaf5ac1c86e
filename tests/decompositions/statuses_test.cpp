// What every call does with bad numbers.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "decompositions/run.hpp"

namespace pivlet_test::decompositions {
namespace {

bool have_same_bits(const answer& a, const answer& b) {
  const auto is_same = [](const number& x, const number& y) {
    return x == y && std::signbit(x.real()) == std::signbit(y.real()) &&
           std::signbit(x.imag()) == std::signbit(y.imag());
  };
  bool same = a.verdict == b.verdict;
  for (std::size_t i = 0; i < a.outputs.size(); ++i)
    same = same && std::equal(a.outputs[i].values.begin(), a.outputs[i].values.end(),
                              b.outputs[i].values.begin(), is_same);
  return same;
}

bool is_filled(call which, const answer& found) {
  const signature& described = signature_of(which);
  int position = described.inputs;
  return std::all_of(found.outputs.begin(), found.outputs.end(), [&](const dense& output) {
    const bool is_rank = described.operands[position++][0] == '#';
    return is_gradient(which) || is_rank ? largest_entry(output) == 0 : is_all_nan(output);
  });
}

TEST_CASE("a NaN or an infinity in any input is non_finite, and changes no bit of its neighbours") {
  for (const signature& described : signatures) {
    const auto which = static_cast<call>(&described - signatures);
    for_each_case(which, few_sizes(), [&](const compiled_call& compiled, shape size) {
      generator random(3);
      choices chosen;
      chosen.tolerance = 1e-3;
      std::vector<inputs> items(5);
      for (inputs& item : items) item = ordinary_inputs(which, *compiled.type, size, random);
      // One with many zeros converges at once, while its neighbours go on.
      if (!is_gradient(which) && which != call::multiply_by_q)
        items[1][0] = numerics::tabulate(size.m, size.n,
                                         [](int i, int j) { return i == j ? -1 - i % 2 : -0.0L; });
      std::vector<inputs> among_bad;
      for (const inputs& good : items) {
        for (int position = 0; position < described.inputs; ++position) {
          among_bad.push_back(good);
          dense& spoiled = among_bad.back()[static_cast<std::size_t>(position)];
          const bool is_upper = which == call::qr_vjp && position % 2 == 1;
          spoiled(is_upper ? 0 : spoiled.rows - 1, 0) =
              among_bad.size() % 3 == 0 ? -std::numeric_limits<long double>::infinity()
                                        : std::numeric_limits<long double>::quiet_NaN();
        }
        among_bad.push_back(good);
      }
      const std::vector<answer> answers = run(compiled, size, among_bad, chosen);
      const auto period = static_cast<std::size_t>(described.inputs) + 1;
      for (std::size_t i = 0; i < answers.size(); ++i) {
        CAPTURE(i);
        if (i % period + 1 < period) {
          CHECK(answers[i].verdict == status::non_finite);
          CHECK(is_filled(which, answers[i]));
        } else {
          CHECK(answers[i].verdict == status::ok);
          CHECK(have_same_bits(answers[i], run_one(compiled, size, among_bad[i], chosen)));
        }
      }
    });
  }
}

TEST_CASE("whole warps in either layout give each item the bits that it gets alone") {
  for (const signature& described : signatures) {
    const auto which = static_cast<call>(&described - signatures);
    for_each_case(which, few_sizes(), [&](const compiled_call& compiled, shape size) {
      if (size.m * size.n > 128) return;
      generator random(5);
      std::vector<inputs> kinds(4);
      for (inputs& kind : kinds) kind = ordinary_inputs(which, *compiled.type, size, random);
      kinds[3][0](size.m - 1, 0) = std::numeric_limits<long double>::quiet_NaN();
      std::vector<inputs> items(66);
      for (std::size_t i = 0; i < items.size(); ++i) items[i] = kinds[i == 40 ? 3 : i % 3];
      choices chosen;
      chosen.tolerance = 1e-3;
      for (const bool by_columns : {false, true}) {
        chosen.is_column_major = by_columns;
        const std::vector<answer> alone = run(compiled, size, kinds, chosen);
        const std::vector<answer> answers = run(compiled, size, items, chosen);
        for (std::size_t i = 0; i < items.size(); ++i)
          REQUIRE(
              (i == 40 ? is_filled(which, answers[i]) : have_same_bits(answers[i], alone[i % 3])));
      }
    });
  }
}

TEST_CASE("a value that overflows is singular, and a subnormal matrix ill_conditioned") {
  for (const call which : {call::qr, call::symmetric_eigen, call::svd, call::singular_values}) {
    for_each_case(which, few_sizes(), [&](const compiled_call& compiled, shape size) {
      const std::vector<answer> answers =
          run(compiled, size,
              {{dense(size.m, size.n, compiled.type->largest())},
               {dense(size.m, size.n, compiled.type->smallest_normal() / 8)},
               {dense(size.m, size.n, compiled.type->largest() / 512)}});
      CHECK(answers[0].verdict == status::singular);
      CHECK(is_filled(which, answers[0]));
      CHECK(answers[1].verdict == status::ill_conditioned);
      CHECK(answers[2].verdict == status::ok);
    });
  }
}

TEST_CASE("values that are equal but for rounding converge") {
  for_each_case(call::singular_values, {{4, 4}}, [](const compiled_call& compiled, shape size) {
    const long double u = compiled.type->roundoff();
    std::mt19937 random(1);
    std::uniform_real_distribution<long double> share(0, 1);
    std::vector<inputs> items(4000);  // One in a thousand is hard.
    for (inputs& item : items) {
      const long double value = 1 + share(random);
      item = {numerics::tabulate(size.m, size.n, [&](int i, int j) {
        return value * ((i == j ? 1 : 0) + (i == j || i + 1 == j ? 16 * u * share(random) : 0));
      })};
    }
    const std::vector<answer> answers = run(compiled, size, items);
    CHECK(std::all_of(answers.begin(), answers.end(),
                      [](const answer& each) { return each.verdict == status::ok; }));
  });
}

TEST_CASE("only the chosen triangle is read") {
  for (const call which : {call::symmetric_eigenvalues, call::symmetric_eigen_vjp}) {
    for_each_case(which, few_sizes(), [&](const compiled_call& compiled, shape size) {
      generator random(4);
      const inputs whole = ordinary_inputs(which, *compiled.type, size, random);
      const dense expected = run_one(compiled, size, whole).outputs[0];
      for (const pivlet::triangle part : {pivlet::triangle::lower, pivlet::triangle::upper}) {
        if (part == pivlet::triangle::upper && compiled.fixed.m != 0) continue;
        inputs half = whole;
        half[0] = numerics::tabulate(size.n, size.n, [&](int i, int j) {
          return (part == pivlet::triangle::lower ? i >= j : i <= j)
                     ? whole[0](i, j)
                     : std::numeric_limits<long double>::quiet_NaN();
        });
        choices chosen;
        chosen.part = part;
        CHECK(largest_entry(run_one(compiled, size, half, chosen).outputs[0] - expected) == 0);
      }
    });
  }
}

}  // namespace
}  // namespace pivlet_test::decompositions
