// The condition estimate, its limit and the backward error, against values worked out here.
#include <algorithm>
#include <cmath>

#include "harness/checks.hpp"
#include "harness/reference/fault_list.hpp"
#include "lu/hard_systems.hpp"
#include "lu/samples.hpp"

namespace pivlet_test::lu {
namespace {

constexpr long double estimate_factor = 30;  // What LAPACK's tests allow its estimates.

/// The condition number after the best scaling is the spectral radius of |A^-1||A|.
long double best_condition(const numerics::judge& truth) {
  const dense matrix = magnitudes(truth.inverted_core().inverse) * magnitudes(truth.system().core);
  dense vector(matrix.rows, 1, 1);
  long double radius = 0;
  for (int step = 0; step < 200; ++step) {
    vector = matrix * vector;
    radius = largest_entry(vector);
    vector = (1 / radius) * vector;
  }
  return radius;
}

long double kappa_of(operation op, const numerics::judge& truth) {
  const long double sensitivity = takes_rhs(op)              ? truth.solution().worst_sensitivity
                                  : op == operation::inverse ? truth.inverse().worst_sensitivity
                                                             : 0;
  return std::max(best_condition(truth), sensitivity);
}

constexpr operation general_operations[] = {operation::solve, operation::inverse,
                                            operation::lu_factor, operation::determinant,
                                            operation::slogdet};

/// Dense, with condition numbers spread from 1 to where few digits are left.
std::vector<sample> graded_samples(const element_type& type, const request& how, int n) {
  std::vector<sample> samples;
  for (int round = 0; round < numerics::effort(); ++round) {
    for (const hard_system& each : hard_systems(type, {n, 1}, 2, round)) {
      if (each.description.find("singular values") == std::string::npos) continue;
      samples.push_back(to_sample(how, each));
    }
  }
  return samples;
}

TEST_CASE("the condition estimate is close to the true value, in any units") {
  for (const operation op : general_operations) {
    const request how(op, with::condition);
    for (const backend& where : without_narrow_types(backends_for(how))) {
      numerics::fault_list faults;
      for (const int n : assorted_orders(where)) {
        const std::vector<sample> samples = graded_samples(*where.type, how, n);
        const std::vector<answer> answers = run_and_check(where, how, samples);
        for (std::size_t i = 0; i < samples.size(); ++i) {
          if (answers[i].status != status::ok || !samples[i].truth->knows_answers()) continue;
          const long double ratio = answers[i].condition / kappa_of(op, *samples[i].truth);
          if (ratio > 1 / estimate_factor && ratio < estimate_factor) continue;
          faults.add("off by " + std::to_string(ratio), describe(where, how, {n}));
        }
      }
      CHECK(faults.report() == "");
    }
  }
}

TEST_CASE("a triangle with a tiny column, whose condition is 1, is reported as well conditioned") {
  const float a[] = {8, 0, 0, -2, 2e-12F, 0, 9, -4e-12F, 6};
  const float b[] = {0, 0, 0, 0, 1, 1};
  const request how(operation::solve, with::condition);
  for (const backend& where : without_narrow_types(batch_backends_for(how))) {
    INFO(where.name());
    const answer found =
        run_one(where, how, {numerics::to_dense(3, 3, a), numerics::to_dense(3, 2, b)});
    CHECK(found.status == status::ok);
    CHECK(found.condition < estimate_factor);
  }
}

TEST_CASE("every operation reports a small condition for a good matrix, and none for a failure") {
  for (const request& how : operations_of("lu", with::condition)) {
    for (const backend& where : backends_for(how)) {
      for (const int n : assorted_orders(where)) {
        const std::vector<sample> samples = make_mixed_samples(*where.type, how, {n}, 5);
        const std::vector<answer> answers = run_and_check(where, how, samples);
        INFO(describe(where, how, {n}));
        for (const std::size_t i : {0U, 1U, 3U}) {
          const long double kappa = kappa_of(how.op, *samples[i].truth);
          CHECK(answers[i].condition >= std::max(0.99L, kappa / estimate_factor));
          CHECK(answers[i].condition <= kappa * estimate_factor);
        }
      }
    }
  }
}

TEST_CASE("scaling the equations does not change the condition estimate of a solve") {
  const request how(operation::solve, with::condition);
  for (const backend& where : without_narrow_types(backends_for(how))) {
    for (const int n : assorted_orders(where)) {
      INFO(describe(where, how, {n}));
      generator random(static_cast<unsigned>(n));
      const item plain{gaussian(*where.type, n, n, random), gaussian(*where.type, n, 1, random)};
      std::vector<int> rows(static_cast<std::size_t>(n));
      for (int& exponent : rows) exponent = numerics::integer(random, -30, 30);
      const item rescaled{scaled(plain.a, rows, {}), scaled(plain.b, rows, {})};
      const std::vector<answer> answers = run(where, how, std::vector{plain, rescaled});
      CHECK(std::abs(std::log2(answers[1].condition / answers[0].condition)) <= 1);
    }
  }
}

TEST_CASE("the condition estimate is the same for equations in the largest units") {
  for (const operation op : {operation::solve, operation::lu_factor, operation::slogdet}) {
    const request how(op, with::condition);
    for (const backend& where : without_narrow_types(batch_backends_for(how))) {
      INFO(describe(where, how, {2}));
      item plain{dense(2, 2, 1), dense(2, 1, 1)};
      plain.a(1, 1) += 0x1p-10L;
      const number unit = std::ldexp(1.0L, where.type->max_exponent - 6);
      const auto answers =
          run(where, how, std::vector{plain, item{unit * plain.a, unit * plain.b}});
      CHECK(std::abs(std::log2(answers[1].condition / answers[0].condition)) <= 1);
    }
  }
}

TEST_CASE("a condition limit demotes the results above it, and promotes none") {
  for (request how : operations_of("lu", with::limit)) {
    for (const backend& where : without_narrow_types(backends_for(how))) {
      for (const int n : {3, 9}) {
        INFO(describe(where, how, {n}));
        const bool is_general = how.op != operation::lu_solve && how.op != operation::lu_inverse &&
                                how.op != operation::solve_triangular;
        std::vector<sample> samples = make_mixed_samples(*where.type, how, {n}, 7);
        if (is_general) {
          for (const sample& each : graded_samples(*where.type, how, n)) samples.push_back(each);
        }
        const std::vector<answer> reported = run(where, {how.op, with::condition}, samples);

        const long double first = reported.front().condition;
        for (const long double limit : {1.0L, 0.999L * first, 1.001L * first, 1e3L, 1e30L}) {
          how.limit = static_cast<double>(std::max(limit, 1.0L));
          std::vector<answer> expected = reported;
          for (answer& each : expected) {
            const bool is_demoted = each.status == status::ok && each.condition > how.limit;
            if (is_demoted) each.status = status::ill_conditioned;
            each.condition = 0;
          }
          CHECK(first_difference(run(where, how, samples), expected) == "");
        }
      }
    }
  }
}

/// The definition in docs/reference/options.md.
long double backward_error(const dense& a, const dense& x, const dense& b) {
  const auto size = [](number z) { return std::abs(z.real()) + std::abs(z.imag()); };
  const dense residual = b - a * x;
  long double worst = 0;
  for (int j = 0; j < b.columns; ++j) {
    long double largest = 0;
    for (int i = 0; i < a.rows; ++i) largest = std::max(largest, size(x(i, j)));
    for (int i = 0; i < a.rows; ++i) {
      long double scale = size(b(i, j));
      for (int k = 0; k < a.rows; ++k) scale += size(a(i, k)) * largest;
      if (scale > 0) worst = std::max(worst, size(residual(i, j)) / scale);
    }
  }
  return worst;
}

TEST_CASE("a refined result's reports are of what was stored, whatever its neighbours") {
  for (const operation op : {operation::solve, operation::inverse}) {
    request how(op,
                with::refine | with::limit | with::fill | with::condition | with::backward_error);
    how.limit = 1e30;
    for (const backend& where : without_narrow_types(batch_backends_for(how))) {
      constexpr int n = 5;
      INFO(describe(where, how, {n}));
      generator random(n);
      std::vector<item> items;
      for (int k = 0; k < (where.is_gpu() ? 8 : 200); ++k) {
        dense a = gaussian(*where.type, n, n, random);
        for (int j = 0; j < n && k % 2 == 0; ++j)
          a(0, j) = a(1, j) + a(0, j) * (3e4L * where.type->roundoff());
        items.push_back({where.type->rounded(a), gaussian(*where.type, n, 1, random)});
      }
      const std::vector<answer> together = run(where, how, items);
      for (std::size_t k = 0; k < items.size(); ++k) {
        CHECK(run_one(where, how, items[k]).condition == together[k].condition);
        if (together[k].status != status::ok) continue;
        const long double expected = backward_error(
            items[k].a, together[k].values, takes_rhs(op) ? items[k].b : numerics::identity(n));
        CHECK(std::abs(together[k].backward_error - expected) <= 1e-5L * expected + 0x1p-61L);
      }
    }
  }
}

TEST_CASE("the backward error is that of the stored result") {
  for (const operation op : {operation::solve, operation::inverse}) {
    for (const unsigned options :
         {with::backward_error, with::backward_error | with::condition | with::mixed_precision}) {
      const request how(op, options);
      if (op == operation::inverse && how.has(with::mixed_precision)) continue;
      for (const backend& where : backends_for(how)) {
        for (const int n : assorted_orders(where)) {
          const shape size{n, n % 4 == 3 ? by_value_columns : 1};
          const std::vector<sample> samples = make_mixed_samples(*where.type, how, size, 5);
          const std::vector<answer> answers = run_and_check(where, how, samples);
          INFO(describe(where, how, size));
          for (const std::size_t i : {0U, 1U, 3U}) {
            const dense b = takes_rhs(op) ? samples[i].b : numerics::identity(n);
            const long double expected = backward_error(samples[i].a, answers[i].values, b);
            // The second term is what long double itself can resolve.
            CHECK(std::abs(answers[i].backward_error - expected) <= 0.02L * expected + 0x1p-61L);
          }
        }
      }
    }
  }
}

}  // namespace
}  // namespace pivlet_test::lu
