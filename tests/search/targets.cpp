#include "search/targets.hpp"

#include <algorithm>
#include <cstddef>
#include <limits>
#include <list>

#include "harness/backend.hpp"
#include "harness/mirrored_buffer.hpp"
#include "pivlet/view.hpp"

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
    const bool is_pair = how_.factors_by_lu() || how_.op == operation::cholesky_pair;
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

  operand a, b, output, pivots, statuses, factor_statuses;
  void* workspace;
  std::size_t workspace_bytes;

 private:
  static std::size_t offset(const operand& o, int bytes, std::size_t k, int i, int j) {
    const int64_t index = static_cast<int64_t>(k) * o.step.batch + i * o.step.row;
    return static_cast<std::size_t>((index + j * o.step.column) * bytes);
  }

  /// The host's guarded pages would cost system calls.
  std::byte* allocate(std::size_t bytes) {
    if (&space_ == &host_memory) return on_host_.emplace_back(bytes).data();
    return on_device_.emplace_back(space_, bytes).data();
  }

  operand add(int bytes, int rows, int columns) {
    const steps step =
        how_.is_column_major ? steps{rows * columns, 1, rows} : steps{rows * columns, columns, 1};
    void* data = allocate(static_cast<std::size_t>(count_ * step.batch * bytes));
    return {data, nullptr, count_, rows, columns, step};
  }

  template <class Store>
  operand add(int bytes, int rows, int columns, Store store) {
    const operand o = add(bytes, rows, columns);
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

  std::vector<std::byte> download(const operand& o, int bytes) const {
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

using listed = pivlet_test::operation;

/// In the order of `operation`. For a pair, the second call.
constexpr listed last_calls[] = {listed::solve,
                                 listed::inverse,
                                 listed::determinant,
                                 listed::solve_triangular,
                                 listed::lu_solve,
                                 listed::lu_inverse,
                                 listed::cholesky_solve,
                                 listed::solve_positive_definite,
                                 listed::inverse_positive_definite,
                                 listed::logdet_positive_definite};

/// With packed views if the backend has them, which reach more of the kernels' code. Null if it
/// lacks the call.
const entry_point* entry_for(const backend& where, listed op, const request& how) {
  const view_kind packed = how.is_column_major ? view_kind::column_major : view_kind::row_major;
  const entry_point* found = where.find({op, 0, packed}, how.columns);
  return found != nullptr ? found : where.find({op}, how.columns);
}

/// The first call of a pair factors in place.
void enqueue(const backend& where, listed op, const request& how, const stage& staged) {
  const bool factors = op == listed::lu_factor || op == listed::cholesky;
  const entry_point& entry = *entry_for(where, op, how);
  call c;
  operand* next = c.operands;
  for (const operand_spec& spec : signature_of(op)) {
    *next = spec.holds == content::pivots   ? staged.pivots
            : next == c.operands || factors ? staged.a
            : spec.is_output                ? staged.output
                                            : staged.b;
    ++next;
  }
  c.statuses = factors ? staged.factor_statuses : staged.statuses;
  c.workspace = staged.workspace;
  c.workspace_bytes = staged.workspace_bytes;
  c.is_upper = how.is_upper != how.is_transposed;
  if (how.is_transposed) {
    c.transpose =
        where.type->is_complex ? transposition::conjugate_transposed : transposition::transposed;
  }
  entry.enqueue(c).throw_if_failed();
}

}  // namespace

std::vector<target> targets_for(const request& how) {
  const listed last = last_calls[static_cast<int>(how.op)];
  std::vector<target> found;
  for (const backend& where : linked_backends()) {
    if (where.type == &complex_double_type || entry_for(where, last, how) == nullptr) continue;
    const auto run = [&where, last](request asked, const batch& systems) {
      asked.is_column_major &= entry_for(where, last, asked) != nullptr;
      const stage staged(*where.memory, *where.type, asked, systems);
      if (asked.factors_by_lu()) enqueue(where, listed::lu_factor, asked, staged);
      if (asked.op == operation::cholesky_pair) enqueue(where, listed::cholesky, asked, staged);
      enqueue(where, last, asked, staged);
      where.wait();
      return staged.collect();
    };
    const int n = where.static_order;
    const int largest = n != 0                      ? n
                        : where.runs == scope::team ? largest_order_in_team
                                                    : pivlet::largest_order;
    found.push_back({where.name(), *where.type, where.is_gpu(), n, largest, run});
  }
  return found;
}

bool flushes_subnormals() {
  const volatile float smallest = std::numeric_limits<float>::min();
  return smallest / 2 == 0;
}

}  // namespace pivlet_test::search
