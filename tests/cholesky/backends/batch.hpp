// Runs a call as a batch.
#pragma once

#include "cholesky/backends/forms.hpp"

namespace pivlet_test::cholesky {

/// The strided views of a call's operands. `Side` has the view makers of backends/views.hpp.
template <class Side, class T, int Order = 0>
struct views_of {
  template <class U>
  static auto matrices(const operand& o) {
    return Side::matrices(static_cast<U*>(o.data), o.count, o.rows, o.columns,
                          pivlet::strides{o.step.batch, o.step.row, o.step.column});
  }
  template <class U>
  static auto singles(const operand& o) {
    return Side::array(static_cast<U*>(o.data), o.count, pivlet::strides{o.step.batch});
  }
  template <class U, bool IsPacked>
  static auto symmetric(const operand& o) {
    [[maybe_unused]] U* const data = static_cast<U*>(o.data);
    [[maybe_unused]] const auto [batch, row, column] = o.step;
    if constexpr (Order == 0 && IsPacked) {
      return Side::vectors(data, o.count, o.rows, pivlet::strides{batch, row});
    } else if constexpr (Order == 0) {
      return matrices<U>(o);
    } else if constexpr (IsPacked) {
      constexpr int size = Order * (Order + 1) / 2;
      return Side::template vectors<size>(data, o.count, pivlet::strides{batch, row});
    } else {
      return Side::template matrices<Order, Order>(data, o.count,
                                                   pivlet::strides{batch, row, column});
    }
  }

  /// Calls `use(operands...)`.
  template <operation Op, bool IsPacked, class Use>
  static void with_operands(const call& c, const Use& use) {
    const auto a = symmetric<const T, IsPacked>(c.a);
    if constexpr (Op == operation::logdet) {
      use(a, singles<real_of<T>>(c.output));
    } else if constexpr (Op == operation::gradient) {
      use(a, matrices<const T>(c.b), matrices<const T>(c.x_gradient),
          symmetric<T, IsPacked>(c.output), matrices<T>(c.b_gradient));
    } else if constexpr (takes_b(Op)) {
      use(a, matrices<const T>(c.b), matrices<T>(c.output));
    } else {
      use(a, symmetric<T, IsPacked>(c.output));
    }
  }
};

/// `Side` also has `where`, `workspace` and `wait()`.
template <class Side, class T, int Order = 0>
struct batch_runner : views_of<Side, T, Order> {
  using element = T;
  using views = views_of<Side, T, Order>;

  template <operation Op, class... Arguments>
  static pivlet::error call_library(const Arguments&... arguments) {
    PIVLET_TEST_CALL_OPERATION(Op, arguments...)
  }

  template <operation Op, variant Options, bool IsPacked>
  static void run(const call& c) {
    views::template with_operands<Op, IsPacked>(c, [&](const auto&... operands) {
      const auto with = [&](auto... options) {
        call_library<Op>(typename Side::where{}, operands...,
                         views::template singles<pivlet::status>(c.statuses), triangle_of(c),
                         typename Side::workspace{c.workspace, c.workspace_bytes}, options...)
            .throw_if_failed();
      };
      add_options<Op, Options>(c, with);
    });
    Side::wait();
  }

 private:
  template <operation Op, variant Options, class With>
  static void add_options([[maybe_unused]] const call& c, const With& with) {
    [[maybe_unused]] constexpr auto reals = views::template singles<real_of<T>>;
    if constexpr (Options == variant::unchecked) {
      with(pivlet::unchecked);
    } else if constexpr (Options == variant::damped) {
      with(pivlet::relative_damping{reals(c.relative)},
           pivlet::absolute_damping{reals(c.absolute)});
    } else if constexpr (Options == variant::mixed) {
      with(pivlet::orders{views::template singles<const int>(c.orders)});
    } else if constexpr (Options == variant::reported && Op == operation::solve) {
      with(pivlet::report_condition{reals(c.conditions)},
           pivlet::report_backward_error{reals(c.backward_errors)});
    } else if constexpr (Options == variant::reported) {
      with(pivlet::report_condition{reals(c.conditions)});
    } else if constexpr (Options == variant::refined) {
      with(pivlet::refine);
    } else {
      with();
    }
  }
};

}  // namespace pivlet_test::cholesky
