// Triangles, packed storage, layouts, damping, mixed sizes and the other options.
#include <cmath>
#include <limits>

#include "cholesky/hard_matrices.hpp"

namespace pivlet_test::cholesky {
namespace {

constexpr long double infinite = std::numeric_limits<long double>::infinity();
constexpr long double not_a_number = std::numeric_limits<long double>::quiet_NaN();

const std::vector<operation> factoring{operation::cholesky, operation::solve_positive_definite,
                                       operation::inverse_positive_definite,
                                       operation::logdet_positive_definite};

void check_all_regular(const setting& at, const request& how, const std::vector<item>& items) {
  const auto answers = run(at.where, how, items);
  for (std::size_t k = 0; k < items.size(); ++k) check_regular(at, how.op, items[k], answers[k]);
}

TEST_CASE("either triangle serves, packed or not, and the rest may hold anything") {
  for_each_setting({1, 3, 10, 35}, 2, [](const setting& at) {
    for (const unsigned options : {0U, with::unchecked}) {
      for_each_storage(at.where, forward_operations, options, [&](const request& how) {
        check_all_regular(at, how, regular_items(at, how.op, at.n > 3 ? 1 : 19));
      });
    }
  });
}

TEST_CASE("every layout works, in place too, with more right-hand sides than are taken at once") {
  for (const int columns : {1, 19}) {
    for_each_setting({4, 9}, columns, [&](const setting& at) {
      int turn = 0;
      for_each_storage(at.where, forward_operations, 0U, [&](request how) {
        const layout layouts[] = {layout::column_major, layout::padded, layout::interleaved,
                                  layout::reversed, layout::padded_column_major};
        how.arrangement = layouts[turn++ % 5];
        how.is_in_place = turn % 3 != 0;
        if (columns == 1 || takes_rhs(how.op))
          check_all_regular(at, how, regular_items(at, how.op, columns == 1 && at.n < 9 ? 17 : 2));
      });
    });
  }
}

TEST_CASE("the careful path reads and writes every form of storage, in place") {
  for_each_setting({3, 10}, 2, [](const setting& at) {
    for_each_storage(at.where, factoring, 0U, [&](request how) {
      how.is_in_place = true;
      item given = made_doubtful(at.type, regular_items(at, how.op, 1)[0]);
      const number phase = at.type.is_complex ? number(0, 1) : -1;
      given.a(1, 0) *= phase;
      given.a(0, 1) *= std::conj(phase);
      const answer found = run_one(at.where, how, given);
      CHECK(found.status == status::ok);
      CHECK(error_of(how.op, given, found.values) < 0.01L);
    });
  });
}

TEST_CASE("a NaN or an infinity in the triangle or in b is non_finite") {
  for_each_setting({3, 5}, 1, [](const setting& at) {
    for_each_storage(at.where, forward_operations, 0U, [&](const request& how) {
      if (how.has(with::packed_triangles) != how.is_upper) return;
      const item regular = regular_items(at, how.op, 1)[0];
      std::vector<item> items;
      const long double bad[] = {not_a_number, infinite, -infinite};
      for (int i = 0; i < at.n; ++i) {
        for (int j = 0; j <= i; ++j) items.emplace_back(regular).a(i, j) = bad[(i + j) % 3];
        if (!takes_rhs(how.op)) continue;
        item& with_bad_b = items.emplace_back(regular);
        with_bad_b.b(i, 0) = bad[i % 3];
        if (i == 0) with_bad_b.a(0, 0) = -1;
      }
      for (const answer& found : run(at.where, how, items))
        check_failed(at, how, found, status::non_finite);
    });
  });
}

TEST_CASE("a pivot that is not positive fails, unchecked too, and nothing else fails there") {
  for_each_setting({1, 4, 18}, 1, [](const setting& at) {
    for (const unsigned options : {0U, with::unchecked}) {
      for_each_storage(at.where, factoring, options, [&](const request& how) {
        if (how.is_upper) return;
        const int last = at.n - 1;
        std::vector<item> items = regular_items(at, how.op, 5);
        items[0].a = dense(at.n, at.n);
        items[1].a(last, last) = -items[1].a(last, last);
        items[2].a = number(-1) * items[2].a;
        items[3].a(last, 0) = not_a_number;
        items[4].a = numerics::identity(at.n);
        if (last > 0) items[4].a(last, 0) = 1 - 2 * at.type.roundoff();
        const auto answers = run(at.where, how, items);
        for (std::size_t k = 0; k < (options == 0U ? 3U : 4U); ++k)
          check_failed(at, how, answers[k], status::not_positive_definite);
        const bool is_doubted = options == 0U && last > 0 && !at.type.is_narrow();
        CHECK(answers[4].status == (is_doubted ? status::ill_conditioned : status::ok));
        CHECK(is_finite(answers[4].values));
      });
    }
  });
}

TEST_CASE("a zero on a given factor's diagonal is singular") {
  for_each_setting({2, 9}, 1, [](const setting& at) {
    for (const unsigned options : {0U, with::unchecked}) {
      for_each_storage(at.where, {operation::cholesky_solve}, options, [&](const request& how) {
        item given = regular_items(at, how.op, 1)[0];
        given.a(1, 1) = 0;
        check_failed(at, how, run_one(at.where, how, given), status::singular);
      });
    }
  });
}

TEST_CASE("a result that overflows or wholly underflows is singular") {
  for_each_setting({2, 9}, 1, [](const setting& at) {
    const number tiny = 4 * at.type.smallest_normal();
    const number huge = at.type.largest() / 4;
    const std::vector<item> items{{tiny * numerics::identity(at.n), dense(at.n, at.columns, huge)},
                                  {huge * numerics::identity(at.n), dense(at.n, at.columns, tiny)}};
    for (const answer& found : run(at.where, operation::solve_positive_definite, items))
      check_failed(at, operation::solve_positive_definite, found, status::singular);

    item nearly_singular = made_doubtful(at.type, items[0]);
    nearly_singular.a = tiny * nearly_singular.a;
    check_failed(at, operation::solve_positive_definite,
                 run_one(at.where, operation::inverse_positive_definite, nearly_singular),
                 status::singular);
  });
}

TEST_CASE("each matrix gets its own damping, which can make it definite or fail it") {
  for_each_setting({3, 10}, 1, [](const setting& at) {
    for_each_storage(at.where, factoring, with::damping, [&](const request& how) {
      std::vector<item> items = regular_items(at, how.op, at.n > 3 ? 8 : 21);
      for (std::size_t k = 0; k < items.size(); ++k) {
        items[k].relative_damping = static_cast<long double>(k % 3) / 4;
        items[k].absolute_damping = static_cast<long double>(k % 4) / 8;
      }
      items[0].absolute_damping = not_a_number;
      items[1].relative_damping = infinite;
      items[2].absolute_damping = -100;
      items[3].a = dense(at.n, at.n);
      items[4].a = number(-1) * items[4].a;
      items[4].absolute_damping = 64;
      items[5] = made_doubtful(at.type, items[5]);
      items[5].a = items[5].a - number(0.5) * numerics::identity(at.n);
      items[5].relative_damping = 0.5;
      items[5].absolute_damping = 0.25;

      const auto answers = run(at.where, how, items);
      check_failed(at, how, answers[0], status::non_finite);
      check_failed(at, how, answers[1], status::non_finite);
      check_failed(at, how, answers[2], status::not_positive_definite);
      CHECK(answers[5].status == status::ok);
      CHECK(error_of(how.op, items[5], answers[5].values) < 0.01L);
      for (std::size_t k = 3; k < items.size(); ++k) {
        if (k != 5) check_regular(at, how.op, items[k], answers[k]);
      }
    });
  });
}

TEST_CASE("matrices of a batch can have their own orders") {
  for_each_setting({9}, 2, [](const setting& at) {
    for_each_storage(at.where, forward_operations, with::orders, [&](const request& how) {
      std::vector<item> items;
      for (const int n : {4, 0, at.n, 1, 2, 2})
        items.push_back(regular_items({at.where, at.type, n, at.columns}, how.op, 1)[0]);
      items[4].bad_order = -1;
      items[5].bad_order = at.n + 1;
      const auto answers = run(at.where, how, items);
      for (const std::size_t k : {0U, 2U, 3U}) check_regular(at, how.op, items[k], answers[k]);
      CHECK(answers[1].status == status::ok);
      CHECK(largest_entry(answers[1].values) == 0);
      CHECK(answers[4].status == status::invalid_argument);
      CHECK(answers[5].status == status::invalid_argument);
    });
  });
}

TEST_CASE("the condition estimate is that of a unit diagonal, and refining gives every digit") {
  for_each_setting({2, 7, 20}, 1, [](const setting& at) {
    if (at.where.find({operation::solve_positive_definite, with::condition}) == nullptr) return;
    std::vector<item> items;
    std::vector<long double> conditions;
    std::vector<dense> solutions;
    for (const hard_system& each : hard_systems(at, 1)) {
      const dense& core = each.truth.system().core;
      const item posed{each.truth.system().matrix(), each.truth.system().rhs()};
      if (!each.truth.knows_answers() || !exact_factor(core) || !is_finite(posed.b)) continue;
      const dense unit = numerics::tabulate(at.n, at.n, [&](int i, int j) {
        return core(i, j) / std::sqrt(core(i, i).real() * core(j, j).real());
      });
      const long double condition = infinity_norm(unit) * infinity_norm(invert(unit).inverse);
      if (condition * at.type.roundoff() > 0.01L) continue;
      items.push_back(posed);
      conditions.push_back(condition);
      solutions.push_back(each.truth.solution().exact);
    }
    for (const operation op : factoring) {
      const auto answers = run(at.where, {op, with::condition}, items);
      for (std::size_t k = 0; k < items.size(); ++k) {
        if (!is_finite(answers[k].values)) continue;
        CHECK(answers[k].condition < 2.1L * conditions[k]);
        CHECK(answers[k].condition > conditions[k] / 4);
      }
    }
    for (const answer& found :
         run(at.where, {operation::solve_positive_definite, with::backward_error}, items)) {
      if (is_finite(found.values)) CHECK(found.backward_error < 4 * at.n * at.type.roundoff());
    }
    const auto refined = run(at.where, {operation::solve_positive_definite, with::refine}, items);
    for (std::size_t k = 0; k < items.size(); ++k) {
      // Long double has only 11 bits to spare over double.
      const long double doubt = 8 * conditions[k] * std::numeric_limits<long double>::epsilon();
      if (refined[k].status == status::ok)
        CHECK(numerics::expectation{solutions[k]}.error_of(refined[k].values) <
              4 * at.type.roundoff() + doubt);
    }
  });
}

TEST_CASE("a residual that underflows does not pass for convergence") {
  for_each_setting({4}, 1, [](const setting& at) {
    const request how(operation::solve_positive_definite, with::refine);
    if (at.type.real_type().roundoff() != float_type.roundoff() || at.where.find(how) == nullptr)
      return;
    generator random(4);
    std::vector<item> items;
    for (int k = 0; k < (at.where.is_gpu() ? 4 : 200); ++k) {
      const dense j = gaussian(at.type, at.n - 1, at.n, random);
      const dense a = hermitian(at.type, adjoint(j) * j + number(1e-3L) * numerics::identity(at.n));
      items.push_back(
          {a, at.type.rounded(number(0x1p-98L) * a * gaussian(at.type, at.n, at.columns, random))});
    }
    const auto answers = run(at.where, how, items);
    for (std::size_t k = 0; k < items.size(); ++k) {
      CHECK(answers[k].status == status::ok);
      CHECK(error_of(how.op, items[k], answers[k].values) < 4 * at.type.roundoff());
    }
  });
}

}  // namespace
}  // namespace pivlet_test::cholesky
