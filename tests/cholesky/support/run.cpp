#include "cholesky/support/run.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <list>
#include <stdexcept>
#include <utility>

#include "family/support/staged_operand.hpp"

namespace pivlet_test::cholesky {
namespace {

using family::extents;
using family::staged_operand;

constexpr long double not_a_number = std::numeric_limits<long double>::quiet_NaN();

/// Calls `visit(i, j, place)` for a triangle's entries, in LAPACK's packed order.
template <class Visit>
void for_each_packed(int n, bool is_upper, Visit visit) {
  int place = 0;
  for (int j = 0; j < n; ++j) {
    for (int i = is_upper ? 0 : j; i < (is_upper ? j + 1 : n); ++i) visit(i, j, place++);
  }
}

dense stored_form(const dense& a, const request& how) {
  const int n = a.rows;
  dense stored(how.is_packed ? n * (n + 1) / 2 : n, how.is_packed ? 1 : n,
               {not_a_number, not_a_number});
  for_each_packed(n, how.is_upper, [&](int i, int j, int place) {
    (how.is_packed ? stored(place, 0) : stored(i, j)) = i == j
                                                            ? number(a(i, i).real(), not_a_number)
                                                        : i > j ? a(i, j)
                                                                : std::conj(a(j, i));
  });
  return stored;
}

dense readable_form(const dense& stored, int n, const request& how) {
  dense values = stored;
  if (how.is_packed) {
    values = dense(n, n);
    for_each_packed(n, how.is_upper, [&](int i, int j, int place) {
      if (how.op != operation::factor) values(j, i) = std::conj(stored(place, 0));
      values(i, j) = stored(place, 0);
    });
  }
  return how.op == operation::factor && how.is_upper ? conjugated(transposed(values)) : values;
}

/// The operands of one call.
class stage {
 public:
  stage(const memory_space& space, layout arrangement) : space_(space), arrangement_(arrangement) {}

  /// With room for `contents`, which it holds if it has a `type` for them.
  staged_operand& add(operand& described, int bytes, const std::vector<dense>& contents,
                      const element_type* type = nullptr) {
    family::operand_plan plan{bytes, {}, {}, arrangement_, false, false};
    for (const dense& each : contents) {
      plan.items.push_back({each.rows, each.columns});
      plan.largest = {std::max(plan.largest.rows, each.rows),
                      std::max(plan.largest.columns, each.columns)};
    }
    staged_operand& added = operands_.emplace_back(space_, std::move(plan));
    described = added.described();
    for (std::size_t k = 0; type != nullptr && k < contents.size(); ++k) {
      for (int i = 0; i < contents[k].rows; ++i) {
        for (int j = 0; j < contents[k].columns; ++j)
          type->store(contents[k](i, j), added.input(static_cast<int>(k), i, j));
      }
    }
    return added;
  }

  std::list<staged_operand>& operands() { return operands_; }

 private:
  const memory_space& space_;
  layout arrangement_;
  std::list<staged_operand> operands_;
};

dense take(staged_operand& from, int index, const element_type& type) {
  const extents own = from.extents_of(index);
  return numerics::tabulate(own.rows, own.columns, [&](int i, int j) {
    std::byte stored[2 * sizeof(double)];
    from.take(index, i, j, stored);
    return type.load(stored);
  });
}

}  // namespace

std::vector<answer> run(const backend& where, const request& how, const std::vector<item>& items) {
  const element_type& type = *where.type;
  const element_type& real = type.real_type();
  const auto of_each = [&](const std::function<dense(const item&)>& part) {
    std::vector<dense> parts(items.size());
    std::transform(items.begin(), items.end(), parts.begin(), part);
    return parts;
  };
  const auto matrices = of_each([&](const item& each) { return stored_form(each.a, how); });
  const auto sides = of_each(&item::b);
  const std::vector<dense> singles(items.size(), dense(1, 1));

  call c;
  static_cast<form&>(c) = static_cast<const form&>(how);
  c.is_upper = how.is_upper;
  stage staged(*where.memory, how.arrangement);
  staged_operand& a = staged.add(c.a, type.bytes(), matrices, &type);
  staged_operand& b = staged.add(c.b, type.bytes(), sides, &type);
  staged_operand* b_gradient =
      &staged.add(c.x_gradient, type.bytes(), of_each(&item::x_gradient), &type);
  const bool gives_x = takes_b(how.op) && how.op != operation::gradient;
  const bool gives_logarithm = how.op == operation::logdet;
  const element_type& output_type = gives_logarithm ? real : type;
  staged_operand* output = gives_x ? &b : &a;
  if (!how.is_in_place || gives_logarithm || how.op == operation::gradient) {
    output = &staged.add(c.output, output_type.bytes(),
                         gives_x           ? sides
                         : gives_logarithm ? singles
                                           : matrices);
  }
  if (!how.is_in_place) b_gradient = &staged.add(c.b_gradient, type.bytes(), sides);
  c.output = output->described();
  c.b_gradient = b_gradient->described();

  staged.add(c.relative, real.bytes(),
             of_each([](const item& each) { return dense(1, 1, each.relative); }), &real);
  staged.add(c.absolute, real.bytes(),
             of_each([](const item& each) { return dense(1, 1, each.absolute); }), &real);
  staged_operand& statuses = staged.add(c.statuses, 1, singles);
  staged_operand& conditions = staged.add(c.conditions, real.bytes(), singles);
  staged_operand& backward_errors = staged.add(c.backward_errors, real.bytes(), singles);
  staged_operand& orders = staged.add(c.orders, sizeof(int), singles);
  for (std::size_t k = 0; k < items.size(); ++k) {
    const int order = items[k].bad_order.value_or(items[k].a.rows);
    std::memcpy(orders.input(static_cast<int>(k), 0, 0), &order, sizeof order);
    c.order = std::max(c.order, items[k].a.rows);
  }

  // Room for at least one matrix in any operation.
  c.workspace_bytes = c.order > 32 ? static_cast<std::size_t>(40 * (c.order + 50) * c.order) : 1;
  const mirrored_buffer workspace(*where.memory, c.workspace_bytes);
  workspace.upload();
  c.workspace = workspace.data();

  const entry_point* entry = where.find(c);
  if (entry == nullptr) throw std::logic_error("this call was not compiled for " + where.name);
  for (const staged_operand& each : staged.operands()) each.upload();
  entry->run(c);
  for (staged_operand& each : staged.operands()) each.download();

  std::vector<answer> answers;
  for (const item& each : items) {
    const int index = static_cast<int>(answers.size());
    answer& taken = answers.emplace_back();
    statuses.take(index, 0, 0, &taken.status);
    if (each.bad_order) continue;
    taken.values = take(*output, index, output_type);
    if (!gives_x && !gives_logarithm) taken.values = readable_form(taken.values, each.a.rows, how);
    if (how.op == operation::gradient) taken.b_gradient = take(*b_gradient, index, type);
    if (how.options != variant::reported) continue;
    taken.condition = take(conditions, index, real)(0, 0).real();
    if (how.op == operation::solve)
      taken.backward_error = take(backward_errors, index, real)(0, 0).real();
  }
  for (staged_operand& each : staged.operands()) CHECK(each.is_otherwise_unchanged());
  return answers;
}

void for_each_setting(const std::vector<int>& orders, int columns,
                      const std::function<void(const setting&)>& visit) {
  for (const backend& where : linked_backends()) {
    const bool has_one_order = where.smallest_order == where.largest_order;
    for (const int n : has_one_order ? std::vector{where.largest_order} : orders) {
      if (n > where.largest_order) continue;
      INFO(where.name, ", ", std::string(where.type->name), ", order ", n);
      visit({where, *where.type, n, where.columns == 0 ? columns : where.columns});
    }
  }
}

void for_each_storage(const backend& where, const std::vector<operation>& operations,
                      variant options, const std::function<void(const request&)>& visit) {
  for (const operation op : operations) {
    for (const bool is_packed : {false, true}) {
      for (const bool is_upper : {false, true}) {
        const request how{{op, options, is_packed}, is_upper};
        INFO("operation ", static_cast<int>(op), ", packed ", is_packed, ", upper ", is_upper);
        if (where.find(how) != nullptr) visit(how);
      }
    }
  }
}

}  // namespace pivlet_test::cholesky
