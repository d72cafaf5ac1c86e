#include "search/targets.hpp"

#include <algorithm>
#include <cstddef>
#include <limits>
#include <list>

#include "cholesky/support/call.hpp"
#include "family/support/backend.hpp"
#include "pivlet/core/layout.hpp"
#include "support/mirrored_buffer.hpp"

namespace pivlet_test::search {
namespace {

/// Packed operands in a backend's memory.
class stage {
 public:
  stage(const memory_space& space, const element_type& type, const request& how,
        const batch& systems)
      : space_(space), how_(how), count_(static_cast<int64_t>(systems.size())) {
    const int n = systems.front()->a.rows;
    output_type_ = how.op == operation::logdet ? &type.real_type() : &type;
    a = add(type.bytes(), n, n, [&](std::size_t k, int i, int j, std::byte* to) {
      type.store(how.is_transposed ? std::conj(systems[k]->a(j, i)) : systems[k]->a(i, j), to);
    });
    if (how.takes_b()) {
      b = add(type.bytes(), n, how.columns, [&](std::size_t k, int i, int j, std::byte* to) {
        type.store(systems[k]->b(i, j), to);
      });
    }
    const int rows = how.gives_number() ? 1 : n;
    output = add(output_type_->bytes(), rows, how.takes_b() ? how.columns : rows);
    pivots = add(sizeof(int), n, 1);
    statuses = add(1, 1, 1);
    factor_statuses = add(1, 1, 1);
    // Room for one matrix in any operation.
    workspace_bytes = n > 32 ? static_cast<std::size_t>(64 * (n + 50) * n) : 1;
    workspace = allocate(workspace_bytes);
  }

  std::vector<answer> collect() const {
    const bool is_pair = how_.op == operation::lu_pair || how_.op == operation::cholesky_pair;
    const auto last = download(statuses, 1);
    const auto first = is_pair ? download(factor_statuses, 1) : last;
    const auto values = download(output, output_type_->bytes());
    std::vector<answer> answers(last.size());
    for (std::size_t k = 0; k < answers.size(); ++k) {
      answers[k].is_ok = status(first[k]) == status::ok && status(last[k]) == status::ok;
      if (!answers[k].is_ok) continue;
      answers[k].values = numerics::tabulate(
          static_cast<int>(output.rows), static_cast<int>(output.columns), [&](int i, int j) {
            return output_type_->load(&values[offset(output, output_type_->bytes(), k, i, j)]);
          });
    }
    return answers;
  }

  family::operand a, b, output, pivots, statuses, factor_statuses;
  void* workspace;
  std::size_t workspace_bytes;

 private:
  static std::size_t offset(const family::operand& o, int bytes, std::size_t k, int i, int j) {
    const int64_t index = static_cast<int64_t>(k) * o.step.batch + i * o.step.row;
    return static_cast<std::size_t>((index + j * o.step.column) * bytes);
  }

  /// The host's guarded pages would cost system calls.
  std::byte* allocate(std::size_t bytes) {
    if (&space_ == &host_memory) return on_host_.emplace_back(bytes).data();
    return on_device_.emplace_back(space_, bytes).data();
  }

  family::operand add(int bytes, int rows, int columns) {
    const steps step =
        how_.is_column_major ? steps{rows * columns, 1, rows} : steps{rows * columns, columns, 1};
    void* data = allocate(static_cast<std::size_t>(count_ * step.batch * bytes));
    return {data, nullptr, count_, rows, columns, step};
  }

  template <class Store>
  family::operand add(int bytes, int rows, int columns, Store store) {
    const family::operand o = add(bytes, rows, columns);
    const auto count = static_cast<std::size_t>(count_);
    std::vector<std::byte> staged(offset(o, bytes, count, 0, 0));
    for (std::size_t k = 0; k < count; ++k) {
      for (int i = 0; i < rows; ++i) {
        for (int j = 0; j < columns; ++j) store(k, i, j, &staged[offset(o, bytes, k, i, j)]);
      }
    }
    space_.copy_in(static_cast<std::byte*>(o.data), staged.data(), staged.size());
    return o;
  }

  std::vector<std::byte> download(const family::operand& o, int bytes) const {
    std::vector<std::byte> copy(static_cast<std::size_t>(count_ * o.step.batch * bytes));
    space_.copy_out(copy.data(), static_cast<std::byte*>(o.data), copy.size());
    return copy;
  }

  const memory_space& space_;
  const request& how_;
  int64_t count_;
  const element_type* output_type_;
  std::list<std::vector<std::byte>> on_host_;
  std::list<mirrored_buffer> on_device_;
};

/// What the calls of both families have in common. A pair factors in place.
template <class Call>
Call make_call(const stage& staged, bool factors) {
  Call c;
  c.a = staged.a;
  c.b = staged.b;
  c.output = factors ? staged.a : staged.output;
  c.statuses = factors ? staged.factor_statuses : staged.statuses;
  c.workspace = staged.workspace;
  c.workspace_bytes = staged.workspace_bytes;
  return c;
}

void add_lu(const family::backend& where, const request& wanted, std::vector<target>& found) {
  using op = family::operation;
  constexpr op last_calls[] = {op::solve, op::inverse, op::determinant, op::triangular,
                               op::lu_solve};
  family::form types{last_calls[static_cast<int>(wanted.op)]};
  types.has_vectors = wanted.takes_b() && wanted.columns == 1;
  types.has_vectors = where.find(types) != nullptr && types.has_vectors;
  if (where.find(types) == nullptr) return;

  const auto run = [&where, types](const request& how, const batch& systems) {
    const stage staged(*where.memory, *where.type, how, systems);
    const auto enqueue = [&](const family::form& which) {
      auto c = make_call<family::call>(staged, which.op == op::lu_factor);
      c.types = which;
      c.pivots = staged.pivots;
      c.is_upper = how.is_upper != how.is_transposed;
      if (how.is_transposed) {
        c.transpose = where.type->is_complex ? family::transposition::conjugate_transposed
                                             : family::transposition::transposed;
      }
      where.find(which)->enqueue(c).throw_if_failed();
    };
    if (how.op == operation::lu_pair) enqueue({op::lu_factor});
    enqueue(types);
    where.wait();
    return staged.collect();
  };
  const int n = where.static_order;
  found.push_back(
      {where.name(), *where.type, where.is_gpu(), n, n == 0 ? pivlet::largest_order : n, run});
}

void add_cholesky(const cholesky::backend& where, const request& wanted,
                  std::vector<target>& found) {
  using op = cholesky::operation;
  constexpr op last_calls[] = {op::factor_solve, op::solve, op::inverse, op::logdet};
  const op last =
      last_calls[static_cast<int>(wanted.op) - static_cast<int>(operation::cholesky_pair)];
  if (where.columns != 0 && where.columns != wanted.columns) return;

  const auto run = [&where, last](const request& how, const batch& systems) {
    const stage staged(*where.memory, *where.type, how, systems);
    const auto call = [&](op which) {
      auto c = make_call<cholesky::call>(staged, which == op::factor);
      c.op = which;
      c.is_upper = how.is_upper;
      c.order = systems.front()->a.rows;
      where.find(c)->run(c);
    };
    if (how.op == operation::cholesky_pair) call(op::factor);
    call(last);
    return staged.collect();
  };
  found.push_back({where.name + ", " + where.type->name, *where.type, where.is_gpu(),
                   where.smallest_order, where.largest_order, run});
}

/// The backends that have only real inverses, and solves with one right-hand side.
template <class T>
void add_real(const element_type& type, const request& wanted, std::vector<target>& found) {
  const bool solves = wanted.op == operation::solve && wanted.columns == 1;
  if (!solves && wanted.op != operation::inverse) return;
  for (const backend<T>& where : backends<T>()) {
    const auto run = [&where, &type, solves](request how, const batch& systems) {
      how.is_column_major &= !where.by_value();
      const stage staged(*where.memory, type, how, systems);
      const auto describe = [](auto& typed, const family::operand& o) {
        typed = {static_cast<decltype(typed.data)>(o.data), o.count, o.rows, o.columns, o.step};
      };
      call<T> c;
      c.op = solves ? pivlet_test::operation::solve : pivlet_test::operation::inverse;
      c.options.views = how.is_column_major ? view_types::column_major : view_types::row_major;
      describe(c.a, staged.a);
      describe(c.b, staged.b);
      describe(c.output, staged.output);
      describe(c.statuses, staged.statuses);
      where.run(c).throw_if_failed();
      return staged.collect();
    };
    const std::string name = where.name + ", " + type.name;
    const bool is_gpu = where.memory != &host_memory;
    if (!where.by_value() && std::none_of(found.begin(), found.end(),
                                          [&](const target& each) { return each.name == name; })) {
      found.push_back({name, type, is_gpu, 0, pivlet::largest_order, run});
    }
    for (const int n : where.by_value_sizes) {
      if (solves) found.push_back({name, type, is_gpu, n, n, run});
    }
  }
}

}  // namespace

std::vector<target> targets_for(const request& how) {
  std::vector<target> found;
  const auto is_judged = [](const element_type* type) {
    return !(type->is_complex && type->is_double());
  };
  for (const auto& where : cholesky::linked_backends()) {
    if (how.is_hermitian() && is_judged(where.type)) add_cholesky(where, how, found);
  }
  for (const auto& where : family::linked_backends()) {
    if (!how.is_hermitian() && is_judged(where.type)) add_lu(where, how, found);
  }
  add_real<float>(family::float_type, how, found);
  add_real<double>(family::double_type, how, found);
  return found;
}

bool flushes_subnormals() {
  const volatile float smallest = std::numeric_limits<float>::min();
  return smallest / 2 == 0;
}

}  // namespace pivlet_test::search
