// Calls by value on the host, one item after another, behind the interface of a batch.
#include <complex>
#include <utility>

#include "family/backends/options.hpp"

namespace pivlet_test::family {
namespace {

template <class T>
T& at(const operand& o, int64_t index, int row = 0, int column = 0) {
  return static_cast<T*>(o.data)[index * o.step.batch + row * o.step.row + column * o.step.column];
}

template <class Object>
Object load(const operand& from, int64_t index) {
  Object loaded{};
  for (int k = 0; k < Object::size(); ++k) {
    loaded.data()[k] =
        at<typename Object::value_type>(from, index, k / Object::columns(), k % Object::columns());
  }
  return loaded;
}

template <class Object>
void store(const Object& stored, const operand& to, int64_t index) {
  for (int k = 0; k < Object::size(); ++k) {
    at<typename Object::value_type>(to, index, k / Object::columns(), k % Object::columns()) =
        stored.data()[k];
  }
}

template <class Real>
struct pointer_reports {
  Real* reals(const operand& o) const { return &at<Real>(o, index); }

  int64_t index;
};

template <class T, const element_type& Type, int N>
class by_value {
 public:
  template <unsigned... Options>
  static bool link() {
    by_value list;
    (list.add<Options>(), ...);
    linked_backends().push_back({"by value", &Type, &host_memory, [] {}, list.entries_, N});
    return true;
  }

 private:
  template <operation Op, unsigned Options, bool HasVectors>
  static pivlet::status run_item(const call& c, int64_t i) {
    using reports = pointer_reports<real_of<Type>>;
    const auto library = [&](const auto&... operands) {
      return with_options<T, reports, Op, Options>(c, reports{i}, operation_call<Op, false>{c},
                                                   operands...);
    };
    const auto a = load<pivlet::matrix<T, N, N>>(c.a, i);
    const auto [value, status] = [&] {
      using b_type = std::conditional_t<HasVectors, pivlet::vector<T, N>,
                                        pivlet::matrix<T, N, by_value_columns>>;
      if constexpr (Op == operation::lu_solve) {
        return library(pivlet::lu_factors<T, N>{a, load<pivlet::vector<int, N>>(c.pivots, i)},
                       load<b_type>(c.b, i));
      } else if constexpr (takes_b(Op)) {
        return library(a, load<b_type>(c.b, i));
      } else {
        return library(a);
      }
    }();

    if constexpr (Op == operation::lu_factor) {
      store(value.lu, c.output, i);
      store(value.pivots, c.pivots, i);
    } else if constexpr (Op == operation::determinant) {
      at<T>(c.output, i) = value;
    } else if constexpr (Op == operation::slogdet) {
      at<T>(c.output, i) = value.sign;
      at<real_of<Type>>(c.log_magnitudes, i) = value.log_magnitude;
    } else {
      store(value, c.output, i);
    }
    return status;
  }

  template <operation Op, unsigned Options, bool HasVectors>
  static pivlet::error run(const call& c) {
    if (takes_b(Op) && !HasVectors && c.b.columns != by_value_columns) std::abort();
    for (int64_t i = 0; i < c.a.count; ++i) {
      at<pivlet::status>(c.statuses, i) = run_item<Op, Options, HasVectors>(c, i);
    }
    return {};
  }

  template <operation Op, unsigned Options>
  void add_operation() {
    if constexpr (takes(Op, Type, Options)) {
      entries_.push_back({{Op, Options}, run<Op, Options, false>});
      if constexpr (takes_b(Op)) {
        entries_.push_back({{Op, Options, view_kind::strided, true}, run<Op, Options, true>});
      }
    }
  }

  template <unsigned Options>
  void add() {
    add_operation<operation::solve, Options>();
    add_operation<operation::inverse, Options>();
    add_operation<operation::lu_factor, Options>();
    add_operation<operation::lu_solve, Options>();
    add_operation<operation::determinant, Options>();
    add_operation<operation::slogdet, Options>();
    add_operation<operation::triangular, Options>();
  }

  std::vector<entry_point> entries_;
};

[[maybe_unused]] const bool is_linked[] = {
    by_value<float, float_type, 4>::link<0, with::unchecked, with::fill, with::condition,
                                         with::backward_error, with::refine>(),
    by_value<std::complex<float>, complex_float_type, 3>::link<0>(),
    by_value<double, double_type, 37>::link<0>(),
};

}  // namespace
}  // namespace pivlet_test::family
