#include "family/support/checks.hpp"

#include <algorithm>

namespace pivlet_test::family {
namespace {

template <class Drop>
std::vector<backend> without(std::vector<backend> backends, Drop drop) {
  backends.erase(std::remove_if(backends.begin(), backends.end(), drop), backends.end());
  REQUIRE_MESSAGE(!backends.empty(), "no backend of this program was compiled for the test");
  return backends;
}

}  // namespace

std::vector<request> every_operation(unsigned options) {
  std::vector<request> requests;
  for (int op = 0; op <= static_cast<int>(operation::triangular); ++op) {
    requests.emplace_back(static_cast<operation>(op), options);
  }
  return requests;
}

std::vector<request> every_operation_in_both_modes() {
  std::vector<request> requests = every_operation();
  for (const request& how : every_operation(with::unchecked)) requests.push_back(how);
  return requests;
}

std::vector<backend> backends_for(const request& how) {
  return without(linked_backends(), [&](const backend& each) {
    return each.find({how.op, how.options, how.views}) == nullptr;
  });
}

std::vector<backend> batch_backends_for(const request& how) {
  return without(backends_for(how), [](const backend& each) { return each.static_order != 0; });
}

std::vector<backend> without_narrow_types(std::vector<backend> backends) {
  return without(std::move(backends), [](const backend& each) { return each.type->is_narrow(); });
}

std::vector<int> assorted_orders(const backend& where) {
  if (where.static_order != 0) return {where.static_order};
  if (!where.is_gpu() || numerics::effort() > 1) return {3, 7, 19, 35};
  // The larger two are slow to simulate, so a real and a complex type take each.
  return {3, 7, where.type->is_complex == where.type->is_double() ? 35 : 19};
}

std::vector<int> orders_around_changes(const backend& where) {
  if (where.static_order != 0) return {where.static_order};
  std::vector<int> last_orders{1, 2, 3, 4, 8, 16, 32, 64};
  // The solve with one real vector has more kernels than the other operations.
  if (!where.type->is_complex) last_orders.insert(last_orders.end(), {6, 12, 24});
  if (where.is_gpu()) last_orders.push_back(128);

  std::vector<int> orders;
  for (const int last : last_orders) orders.insert(orders.end(), {last, last + 1});
  std::sort(orders.begin(), orders.end());
  orders.erase(std::unique(orders.begin(), orders.end()), orders.end());
  return orders;
}

int first_order_with_workspace(const backend& where, const request& how, int columns) {
  request unallocated = how;
  unallocated.workspace_bytes = 0;
  const auto needs_workspace = [&](int n) {
    const staged_call staged(
        where, unallocated,
        {{dense(n, n), dense(n, columns), std::vector<int>(static_cast<std::size_t>(n), 1)}});
    std::size_t bytes = 0;
    staged.query(bytes).throw_if_failed();
    return bytes > 0;
  };
  int fits = 1;
  int needs = 512;
  if (!needs_workspace(needs)) return 0;
  while (needs - fits > 1) {
    const int middle = (fits + needs) / 2;
    (needs_workspace(middle) ? needs : fits) = middle;
  }
  return needs;
}

std::string describe(const backend& where, const request& how, shape size) {
  constexpr const char* operations[] = {"solve",       "inverse", "lu_factor",       "lu_solve",
                                        "determinant", "slogdet", "solve_triangular"};
  std::string text = where.name() + ", " + operations[static_cast<int>(how.op)] +
                     ", n = " + std::to_string(size.n);
  const auto add = [&](const char* name, auto value) {
    if (static_cast<int>(value) != 0) text += name + std::to_string(static_cast<int>(value));
  };
  add(", columns ", takes_b(how.op) ? size.columns : 0);
  add(", options ", how.options);
  add(", views ", how.views);
  add(", layout ", how.arrangement);
  add(", transposition ", how.transpose);
  if (how.is_upper) text += ", upper";
  if (how.has_unit_diagonal) text += ", unit diagonal";
  if (how.is_in_place) text += ", in place";
  return text;
}

std::vector<answer> run(const backend& where, const request& how, const std::vector<item>& items) {
  const staged_call staged(where, how, items);
  REQUIRE(std::string(staged.run().message()) == "");
  return staged.collect();
}

std::vector<answer> run(const backend& where, const request& how,
                        const std::vector<sample>& samples) {
  return run(where, how, to_items(samples));
}

answer run_one(const backend& where, const request& how, const item& only) {
  return run(where, how, std::vector<item>{only}).front();
}

std::vector<answer> run_and_check(const backend& where, const request& how,
                                  const std::vector<sample>& samples) {
  INFO(describe(where, how, {samples.at(0).a.rows, samples.at(0).b.columns}));
  std::vector<answer> answers = run(where, how, samples);
  CHECK(first_fault(*where.type, how, samples, answers) == "");
  return answers;
}

std::vector<item> to_items(const std::vector<sample>& samples) {
  return {samples.begin(), samples.end()};
}

}  // namespace pivlet_test::family
