#include "family/support/staged_call.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <stdexcept>
#include <string>
#include <utility>

#include "family/support/staged_operand.hpp"

namespace pivlet_test::family {
namespace {

constexpr std::size_t workspace_guard = 33;  // Odd, so that the workspace is misaligned.

enum class role { a, like_a, b, vector, single };

layout arrangement_of(const request& how) {
  switch (how.views) {
    case view_kind::row_major_pointers:
      return layout::row_major;
    case view_kind::column_major:
    case view_kind::column_major_pointers:
      return layout::column_major;
    case view_kind::interleaved:
      return layout::interleaved;
    default:
      return how.arrangement;
  }
}

operand_plan plan(const request& how, const std::vector<item>& items, int n, role shape,
                  int element_bytes) {
  const int b_columns = items.empty() ? 1 : items.front().b.columns;
  const auto at_order = [&](int order) {
    if (shape == role::single) return extents{1, 1};
    return extents{order, shape == role::vector ? 1 : shape == role::b ? b_columns : order};
  };
  const bool is_packed = shape != role::single && (how.views == view_kind::row_major_pointers ||
                                                   how.views == view_kind::column_major_pointers);
  const bool has_pointers = is_packed ||
                            (how.views == view_kind::strided_pointers && shape != role::single) ||
                            (how.views == view_kind::pointers_to_a && shape == role::a);
  operand_plan made{element_bytes, at_order(n), {}, arrangement_of(how), has_pointers, is_packed};
  for (const item& each : items) made.items.push_back(at_order(each.a.rows));
  return made;
}

template <class Visit>
void for_each_element(const staged_operand& o, int index, Visit visit) {
  const extents own = o.extents_of(index);
  for (int row = 0; row < own.rows; ++row) {
    for (int column = 0; column < own.columns; ++column) visit(row, column);
  }
}

dense take_values(staged_operand& from, int index, const element_type& type) {
  dense values(from.extents_of(index).rows, from.extents_of(index).columns);
  for_each_element(from, index, [&](int row, int column) {
    std::byte stored[2 * sizeof(double)];
    from.take(index, row, column, stored);
    values(row, column) = type.load(stored);
  });
  return values;
}

}  // namespace

struct staged_call::operands {
  staged_operand& add(const std::string& name, operand& described, const operand_plan& planned) {
    staged_operand& added = named.try_emplace(name, *space, planned).first->second;
    described = added.described();
    return added;
  }
  staged_operand* find(const std::string& name) {
    const auto found = named.find(name);
    return found == named.end() ? nullptr : &found->second;
  }

  const memory_space* space = nullptr;
  std::map<std::string, staged_operand> named;
  std::string output = "output";  // In place, an input's name.
  std::vector<bool> has_bad_order;
  std::optional<mirrored_buffer> workspace;
};

staged_call::staged_call(const backend& where, const request& how, const std::vector<item>& items)
    : where_(where), how_(how), operands_(std::make_unique<operands>()) {
  operands_->space = where.memory;
  static_cast<settings&>(arguments) = static_cast<const settings&>(how);
  const form with_vectors{how.op, how.options, how.views, true};
  const bool has_one_column = takes_b(how.op) && !items.empty() && items.front().b.columns == 1;
  arguments.types = with_vectors;
  arguments.types.has_vectors = has_one_column && where.find(with_vectors) != nullptr;
  where.type->store(chosen_fill, fill_);
  arguments.fill = fill_;

  int n = how.largest_order;
  for (const item& each : items) n = std::max(n, each.a.rows);
  add_inputs(items, n);
  add_outputs(items, n);
  for (const auto& [name, each] : operands_->named) each.upload();
  if (!how.has(with::defaults) && where.static_order == 0) add_workspace();
}

staged_call::~staged_call() = default;

void staged_call::add_inputs(const std::vector<item>& items, int n) {
  const element_type& type = *where_.type;
  const auto add = [&](const char* name, operand& described, role shape, int bytes, auto store) {
    staged_operand& added = operands_->add(name, described, plan(how_, items, n, shape, bytes));
    int index = 0;
    for (const item& each : items) {
      for_each_element(added, index, [&](int row, int column) {
        store(each, row, column, added.input(index, row, column));
      });
      ++index;
    }
  };
  add("a", arguments.a, role::a, type.bytes(),
      [&](const item& each, int i, int j, std::byte* to) { type.store(each.a(i, j), to); });
  if (takes_b(how_.op)) {
    add("b", arguments.b, role::b, type.bytes(),
        [&](const item& each, int i, int j, std::byte* to) { type.store(each.b(i, j), to); });
  }
  if (how_.op == operation::lu_solve) {
    add("pivots", arguments.pivots, role::vector, sizeof(int),
        [](const item& each, int i, int, std::byte* to) {
          std::memcpy(to, &each.pivots.at(static_cast<std::size_t>(i)), sizeof(int));
        });
  }
  if (how_.has(with::orders)) {
    add("orders", arguments.orders, role::single, sizeof(int),
        [](const item& each, int, int, std::byte* to) {
          const int order = each.bad_order.value_or(each.a.rows);
          std::memcpy(to, &order, sizeof order);
        });
  }
  for (const item& each : items) operands_->has_bad_order.push_back(each.bad_order.has_value());
}

void staged_call::add_outputs(const std::vector<item>& items, int n) {
  const auto add = [&](const char* name, operand& described, role shape, int bytes) {
    operand_plan planned = plan(how_, items, n, shape, bytes);
    if (planned.arrangement == layout::broadcast) planned.arrangement = layout::row_major;
    operands_->add(name, described, planned);
  };
  const operation op = how_.op;
  const bool is_square = op == operation::inverse || op == operation::lu_factor;
  const int real_bytes = where_.type->real_type().bytes();
  if (how_.is_in_place) {
    operands_->output = is_square ? "a" : "b";
    arguments.output = is_square ? arguments.a : arguments.b;
  } else {
    add("output", arguments.output,
        is_square     ? role::like_a
        : takes_b(op) ? role::b
                      : role::single,
        where_.type->bytes());
  }
  if (op == operation::lu_factor) add("pivots", arguments.pivots, role::vector, sizeof(int));
  if (op == operation::slogdet) add("logs", arguments.log_magnitudes, role::single, real_bytes);
  add("statuses", arguments.statuses, role::single, 1);
  if (how_.has(with::condition)) add("conditions", arguments.conditions, role::single, real_bytes);
  if (how_.has(with::backward_error)) {
    add("backward errors", arguments.backward_errors, role::single, real_bytes);
  }
}

void staged_call::add_workspace() {
  std::size_t bytes = how_.workspace_bytes.value_or(0);
  if (!how_.workspace_bytes) query(bytes).throw_if_failed();
  if (bytes == 0) return;
  const mirrored_buffer& buffer =
      operands_->workspace.emplace(*where_.memory, bytes + 2 * workspace_guard);
  buffer.upload();
  arguments.workspace = buffer.data() + workspace_guard;
  arguments.workspace_bytes = bytes;
}

pivlet::error staged_call::enqueue() const {
  const entry_point* entry = where_.find(arguments.types);
  if (entry == nullptr) throw std::logic_error("this call was not compiled for " + where_.name());
  return entry->enqueue(arguments);
}

pivlet::error staged_call::run() const {
  const pivlet::error error = enqueue();
  where_.wait();
  return error;
}

// The size depends on no view type and on few options, so only those queries are compiled.
pivlet::error staged_call::query(std::size_t& bytes) const {
  call asking = arguments;
  asking.types = {how_.op,
                  (how_.options & (with::unchecked | with::mixed_precision)) | with::query};
  asking.queried_bytes = &bytes;
  const entry_point* entry = where_.find(asking.types);
  if (entry == nullptr) throw std::logic_error("this query was not compiled for " + where_.name());
  return entry->enqueue(asking);
}

std::vector<answer> staged_call::collect() const {
  operands& all = *operands_;
  for (auto& [name, each] : all.named) each.download();

  std::vector<answer> answers;
  for (const bool has_bad_order : all.has_bad_order) {
    const int index = static_cast<int>(answers.size());
    answer& taken = answers.emplace_back();
    if (!how_.has(with::no_statuses)) all.find("statuses")->take(index, 0, 0, &taken.status);
    if (has_bad_order) continue;

    taken.values = take_values(*all.find(all.output), index, *where_.type);
    for (int k = 0; how_.op == operation::lu_factor && k < taken.values.rows; ++k) {
      all.find("pivots")->take(index, k, 0, &taken.pivots.emplace_back());
    }
    const auto real = [&](const char* name) {
      staged_operand* from = all.find(name);
      return from == nullptr ? 0 : take_values(*from, index, where_.type->real_type())(0, 0).real();
    };
    taken.log_magnitude = real("logs");
    taken.condition = real("conditions");
    taken.backward_error = real("backward errors");
  }

  for (auto& named : all.named) {
    if (!named.second.is_otherwise_unchanged()) FAIL_CHECK("stray write near " << named.first);
  }
  if (all.workspace) {
    const std::vector<std::byte> now = all.workspace->download();
    const auto guard = all.workspace->initial().begin();
    if (!std::equal(guard, guard + workspace_guard, now.begin()) ||
        !std::equal(guard, guard + workspace_guard, now.rbegin())) {
      FAIL_CHECK("stray write near the workspace");
    }
  }
  return answers;
}

bool staged_call::nothing_was_written() const {
  operands& all = *operands_;
  for (auto& [name, each] : all.named) {
    each.download();
    if (!each.is_otherwise_unchanged()) return false;
  }
  return !all.workspace || all.workspace->download() == all.workspace->initial();
}

}  // namespace pivlet_test::family
