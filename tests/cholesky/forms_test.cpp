// Triangles, packed storage, layouts, damping, mixed sizes and the other options.
#include <doctest/doctest.h>

#include <cmath>
#include <limits>

#include "cholesky/support/hard_matrices.hpp"

namespace pivlet_test::cholesky {
namespace {

using pivlet::status;

constexpr long double infinite = std::numeric_limits<long double>::infinity();
constexpr long double not_a_number = std::numeric_limits<long double>::quiet_NaN();

const std::vector<operation> factoring{operation::factor, operation::solve, operation::inverse,
                                       operation::logdet};

void check_all_regular(const setting& at, const request& how, const std::vector<item>& items) {
  const auto answers = run(at.where, how, items);
  for (std::size_t k = 0; k < items.size(); ++k) check_regular(at, how.op, items[k], answers[k]);
}

/// Its first two rows nearly agree, which no fast path accepts.
item made_doubtful(const setting& at, item given) {
  given.a = numerics::identity(at.n);
  if (at.n > 1)
    given.a(0, 1) = given.a(1, 0) =
        1 - 1024 * at.type.roundoff() * (at.type.is_narrow() ? 1.0L / 1024 : 1);
  return given;
}

TEST_CASE("either triangle serves, packed or not, and the rest may hold anything") {
  for_each_setting({1, 3, 10, 35}, 2, [](const setting& at) {
    for (const variant options : {variant::plain, variant::unchecked}) {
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
      for_each_storage(at.where, forward_operations, variant::plain, [&](request how) {
        const layout layouts[] = {layout::column_major, layout::padded, layout::interleaved,
                                  layout::reversed, layout::padded_column_major};
        how.arrangement = layouts[turn++ % 5];
        how.is_in_place = turn % 3 != 0;
        if (columns == 1 || takes_b(how.op))
          check_all_regular(at, how, regular_items(at, how.op, columns == 1 && at.n < 9 ? 17 : 2));
      });
    });
  }
}

TEST_CASE("the careful path reads and writes every form of storage, in place") {
  for_each_setting({3, 10}, 2, [](const setting& at) {
    for_each_storage(at.where, factoring, variant::plain, [&](request how) {
      how.is_in_place = true;
      item given = made_doubtful(at, regular_items(at, how.op, 1)[0]);
      const number phase = at.type.is_complex ? number(0, 1) : -1;
      given.a(1, 0) *= phase;
      given.a(0, 1) *= std::conj(phase);
      const answer found = run(at.where, how, {given})[0];
      CHECK(found.status == status::ok);
      CHECK(error_of(how.op, given, found.values) < 0.01L);
    });
  });
}

TEST_CASE("a matrix gives the same bits alone and anywhere among bad neighbours") {
  for_each_setting({3, 11}, 1, [](const setting& at) {
    for (const operation op : forward_operations) {
      std::vector<item> kinds = regular_items(at, op, 5);
      kinds[1] = made_doubtful(at, kinds[1]);
      kinds[2].a(at.n - 1, 0) = not_a_number;
      kinds[3].a(at.n - 1, at.n - 1) = 0;
      std::vector<item> items(at.n > 3 ? 19 : 37);
      for (std::size_t k = 0; k < items.size(); ++k) items[k] = kinds[k % 5];
      const auto answers = run(at.where, {{op}}, items);
      for (std::size_t kind = 0; kind < 5; ++kind) {
        const answer alone = run(at.where, {{op}}, {kinds[kind]})[0];
        for (std::size_t k = kind; k < items.size(); k += 5) {
          CHECK(answers[k].status == alone.status);
          CHECK((answers[k].values.values == alone.values.values ||
                 (is_all_nan(answers[k].values) && is_all_nan(alone.values))));
        }
      }
    }
  });
}

TEST_CASE("a NaN or an infinity in the triangle or in b is non_finite") {
  for_each_setting({3, 5}, 1, [](const setting& at) {
    for_each_storage(at.where, forward_operations, variant::plain, [&](const request& how) {
      if (how.is_packed != how.is_upper) return;
      const item regular = regular_items(at, how.op, 1)[0];
      std::vector<item> items;
      const long double bad[] = {not_a_number, infinite, -infinite};
      for (int i = 0; i < at.n; ++i) {
        for (int j = 0; j <= i; ++j) items.emplace_back(regular).a(i, j) = bad[(i + j) % 3];
        if (!takes_b(how.op)) continue;
        item& with_bad_b = items.emplace_back(regular);
        with_bad_b.b(i, 0) = bad[i % 3];
        if (i == 0) with_bad_b.a(0, 0) = -1;
      }
      for (const answer& found : run(at.where, how, items))
        check_failed(how, found, status::non_finite);
    });
  });
}

TEST_CASE("a pivot that is not positive fails, unchecked too, and nothing else fails there") {
  for_each_setting({1, 4, 18}, 1, [](const setting& at) {
    for (const variant options : {variant::plain, variant::unchecked}) {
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
        for (std::size_t k = 0; k < (options == variant::plain ? 3U : 4U); ++k)
          check_failed(how, answers[k], status::not_positive_definite);
        const bool is_doubted = options == variant::plain && last > 0 && !at.type.is_narrow();
        CHECK(answers[4].status == (is_doubted ? status::ill_conditioned : status::ok));
        CHECK(is_finite(answers[4].values));
      });
    }
  });
}

TEST_CASE("a zero on a given factor's diagonal is singular") {
  for_each_setting({2, 9}, 1, [](const setting& at) {
    for (const variant options : {variant::plain, variant::unchecked}) {
      for_each_storage(at.where, {operation::factor_solve}, options, [&](const request& how) {
        item given = regular_items(at, how.op, 1)[0];
        given.a(1, 1) = 0;
        check_failed(how, run(at.where, how, {given})[0], status::singular);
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
    for (const answer& found : run(at.where, {}, items)) check_failed({}, found, status::singular);

    item nearly_singular = made_doubtful(at, items[0]);
    nearly_singular.a = tiny * nearly_singular.a;
    check_failed({}, run(at.where, {{operation::inverse}}, {nearly_singular})[0], status::singular);
  });
}

TEST_CASE("each matrix gets its own damping, which can make it definite or fail it") {
  for_each_setting({3, 10}, 1, [](const setting& at) {
    for_each_storage(at.where, factoring, variant::damped, [&](const request& how) {
      std::vector<item> items = regular_items(at, how.op, at.n > 3 ? 8 : 21);
      for (std::size_t k = 0; k < items.size(); ++k) {
        items[k].relative = static_cast<long double>(k % 3) / 4;
        items[k].absolute = static_cast<long double>(k % 4) / 8;
      }
      items[0].absolute = not_a_number;
      items[1].relative = infinite;
      items[2].absolute = -100;
      items[3].a = dense(at.n, at.n);
      items[4].a = number(-1) * items[4].a;
      items[4].absolute = 64;
      items[5] = made_doubtful(at, items[5]);
      items[5].a = items[5].a - number(0.5) * numerics::identity(at.n);
      items[5].relative = 0.5;
      items[5].absolute = 0.25;

      const auto answers = run(at.where, how, items);
      check_failed(how, answers[0], status::non_finite);
      check_failed(how, answers[1], status::non_finite);
      check_failed(how, answers[2], status::not_positive_definite);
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
    for_each_storage(at.where, forward_operations, variant::mixed, [&](const request& how) {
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
    if (at.where.find({operation::solve, variant::reported}) == nullptr) return;
    std::vector<item> items;
    std::vector<long double> conditions;
    std::vector<dense> solutions;
    for (const hard_system& each : hard_systems(at, 1)) {
      const dense& core = each.truth.system().core;
      const item posed{each.truth.system().matrix(), each.truth.system().right_side()};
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
      const auto answers = run(at.where, {{op, variant::reported}}, items);
      for (std::size_t k = 0; k < items.size(); ++k) {
        if (!is_finite(answers[k].values)) continue;
        CHECK(answers[k].condition < 2.1L * conditions[k]);
        CHECK(answers[k].condition > conditions[k] / 4);
        CHECK(answers[k].backward_error < 4 * at.n * at.type.roundoff());
      }
    }
    const auto refined = run(at.where, {{operation::solve, variant::refined}}, items);
    for (std::size_t k = 0; k < items.size(); ++k) {
      // Long double has only 11 bits to spare over double.
      const long double doubt = 8 * conditions[k] * std::numeric_limits<long double>::epsilon();
      if (refined[k].status == status::ok)
        CHECK(numerics::expectation{solutions[k]}.error_of(refined[k].values) <
              4 * at.type.roundoff() + doubt);
    }
  });
}

}  // namespace
}  // namespace pivlet_test::cholesky
