// Carries out a `gradients::call` on the side that compiles it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "geometry/gradient_call.hpp"
#include "pivlet/gradients.hpp"
#include "support/side.hpp"

namespace pivlet_test::gradients {

/// One operand of a call, in its layout.
template <class T>
class staged {
 public:
  /// Without a `part`, it is an output.
  staged(const call& given, int rows, int columns, values problem::*part = nullptr)
      : count_(static_cast<std::int64_t>(given.problems.size())),
        rows_(rows),
        columns_(columns),
        steps_(given.stored == layout::by_rows      ? pivlet::strides{rows * columns, columns, 1}
               : given.stored == layout::by_columns ? pivlet::strides{rows * columns, 1, rows}
                                                    : pivlet::strides{1, columns * count_, count_}),
        memory_(given.problems.size() * size()) {
    std::vector<T> elements(given.problems.size() * size(), T{untouched});
    for (std::size_t index = 0; part != nullptr && index < given.problems.size(); ++index) {
      const values& source = given.problems[index].*part;
      for (std::size_t k = 0; k < source.size(); ++k)
        elements[place(index, k)] = static_cast<T>(source[k]);
    }
    memory_.write(0, elements);
  }

  auto as_array() const { return array(memory_.data(), count_); }
  auto as_matrices(int missing = 0) const {
    return matrices(memory_.data(), count_ - missing, rows_, columns_, steps_);
  }
  auto as_4x4(int missing = 0) const {
#if defined(__CUDACC__)
    return pivlet::device_matrices<4, 4>(memory_.data(), count_ - missing, steps_);
#else
    return pivlet::host_matrices<4, 4>(memory_.data(), count_ - missing, steps_);
#endif
  }
  auto as_4_vectors(int missing = 0) const {
    const pivlet::strides steps{steps_[0], steps_[1]};
#if defined(__CUDACC__)
    return pivlet::device_vectors<4>(memory_.data(), count_ - missing, steps);
#else
    return pivlet::host_vectors<4>(memory_.data(), count_ - missing, steps);
#endif
  }

  void fetch(std::vector<answer>& answers, values answer::*part) const {
    const std::vector<T> elements = memory_.read();
    for (std::size_t index = 0; index < answers.size(); ++index) {
      for (std::size_t k = 0; k < size(); ++k)
        (answers[index].*part).push_back(elements[place(index, k)]);
    }
  }

 private:
  std::size_t size() const { return static_cast<std::size_t>(rows_ * columns_); }
  std::size_t place(std::size_t index, std::size_t k) const {
    const auto entry = static_cast<int>(k);
    return static_cast<std::size_t>(static_cast<std::int64_t>(index) * steps_[0] +
                                    entry / columns_ * steps_[1] + entry % columns_ * steps_[2]);
  }

  std::int64_t count_;
  int rows_;
  int columns_;
  pivlet::strides<3> steps_;
  buffer<T> memory_;
};

/// Which code an instance holds. A call with `orders` compiles only that of teams.
enum class reach { static_extents, teams, run_time_extents };

template <function Of, class T, reach Reach>
class instance {
 public:
  static bool takes(const call& given) {
    return given.of == Of && given.in_double == (sizeof(T) == sizeof(double)) &&
           given.has_static_extents == (Reach == reach::static_extents);
  }

  static outcome run(const call& given) { return instance(given).carry_out(); }

 private:
  explicit instance(const call& given)
      : given_(given),
        a_(given, given.order, given.order, &problem::a),
        b_(given, given.order, given.columns, &problem::b),
        incoming_(given, given.incoming_rows(), given.incoming_columns(), &problem::incoming),
        own_a_gradient_(given, given.order, given.order),
        own_b_gradient_(given, given.order, given.columns),
        statuses_(given.problems.size()),
        orders_(given.orders.empty() ? std::vector<int>(given.problems.size(), given.order)
                                     : given.orders) {}

  const staged<T>& a_gradient() const {
    if (!given_.in_place || Of == function::solve) return own_a_gradient_;
    return Of == function::inverse ? incoming_ : a_;
  }
  const staged<T>& b_gradient() const { return given_.in_place ? incoming_ : own_b_gradient_; }

  pivlet::error with_static_extents() const {
    const int missing = given_.missing_outputs;
    if constexpr (Of == function::inverse) {
      return pivlet::inverse_vjp(where, a_.as_4x4(), incoming_.as_4x4(),
                                 a_gradient().as_4x4(missing), statuses_.view());
    } else if constexpr (Of == function::solve) {
      return pivlet::solve_vjp(where, a_.as_4x4(), b_.as_4_vectors(), incoming_.as_4_vectors(),
                               a_gradient().as_4x4(), b_gradient().as_4_vectors(missing),
                               statuses_.view());
    } else {
      return pivlet::slogdet_vjp(where, a_.as_4x4(), incoming_.as_array(),
                                 a_gradient().as_4x4(missing), statuses_.view());
    }
  }

  template <class... Options>
  pivlet::error with_options(Options... options) const {
    const int missing = given_.missing_outputs;
    if constexpr (Of == function::inverse) {
      return pivlet::inverse_vjp(where, a_.as_matrices(), incoming_.as_matrices(),
                                 a_gradient().as_matrices(missing), statuses_.view(), options...);
    } else if constexpr (Of == function::solve) {
      return pivlet::solve_vjp(where, a_.as_matrices(), b_.as_matrices(), incoming_.as_matrices(),
                               a_gradient().as_matrices(), b_gradient().as_matrices(missing),
                               statuses_.view(), options...);
    } else {
      return pivlet::slogdet_vjp(where, a_.as_matrices(), incoming_.as_array(),
                                 a_gradient().as_matrices(missing), statuses_.view(), options...);
    }
  }

  template <class Option>
  pivlet::error with_run_time_extents(Option option) const {
    if constexpr (Reach == reach::run_time_extents) {
      if (given_.orders.empty()) return with_options(option);
    }
    return with_options(option, pivlet::orders{orders_.view()});
  }

  outcome carry_out() const {
    outcome found;
    if constexpr (Reach == reach::static_extents) {
      found.refused_argument = with_static_extents().argument();
    } else {
      // The call itself repeats any refusal.
      static_cast<void>(
          with_run_time_extents(pivlet::query_workspace{found.wanted_workspace_bytes}));
      const std::size_t bytes = given_.workspace_bytes.value_or(found.wanted_workspace_bytes);
      const buffer<char> memory(bytes);
      found.refused_argument = with_run_time_extents(workspace{memory.data(), bytes}).argument();
    }
    for (const pivlet::status status : statuses_.read()) found.answers.push_back({{}, {}, status});
    a_gradient().fetch(found.answers, &answer::a_gradient);
    if (Of == function::solve) b_gradient().fetch(found.answers, &answer::b_gradient);
    return found;
  }

  const call& given_;
  staged<T> a_;
  staged<T> b_;
  staged<T> incoming_;
  staged<T> own_a_gradient_;
  staged<T> own_b_gradient_;
  buffer<pivlet::status> statuses_;
  buffer<int> orders_;
};

template <class... Instances>
struct instance_list {
  static bool takes(const call& given) { return (Instances::takes(given) || ...); }

  static outcome run(const call& given) {
    outcome found;
    static_cast<void>(((Instances::takes(given) && (found = Instances::run(given), true)) || ...));
    return found;
  }
};

}  // namespace pivlet_test::gradients
