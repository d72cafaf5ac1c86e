// Makes the views that a call describes, and calls the library with them.
#pragma once

#include "backends/dispatch.hpp"
#include "backends/views.hpp"

namespace pivlet_test {

template <class Make, class Where, class T>
class batch_call {
 public:
  batch_call(Where where, const call<T>& c) : where_(where), c_(c) {}

  pivlet::error run() const {
    const auto statuses =
        Make::array(c_.statuses.data, c_.statuses.count, pivlet::strides{c_.statuses.step.batch});
    if constexpr (!is_variant) {
      return run_as_asked(Make::array(c_.statuses.data, c_.statuses.count), statuses);
    } else {
      return run_strided(strided_matrices(c_.a), statuses);
    }
  }

 private:
  template <class Packed, class Strided>
  pivlet::error run_as_asked(Packed packed_statuses, Strided strided_statuses) const {
    switch (c_.options.views) {
      case view_types::row_major:
        return run_packed(pivlet::row_major, packed_statuses);
      case view_types::column_major:
        return run_packed(pivlet::column_major, packed_statuses);
      case view_types::transposed:
        return run_strided(matrices(c_.a, pivlet::row_major).transposed(), strided_statuses);
      case view_types::strided:
        return run_strided(strided_matrices(c_.a), strided_statuses);
      default:
        return c_.op == operation::solve ? solve_static(packed_statuses)
                                         : invert_static(packed_statuses);
    }
  }

  template <class Element, class Layout>
  static auto matrices(const operand<Element>& o, Layout layout) {
    return Make::matrices(o.data, o.count, o.rows, o.columns, layout);
  }
  template <class Element>
  static auto strided_matrices(const operand<Element>& o) {
    return matrices(o, pivlet::strides{o.step.batch, o.step.row, o.step.column});
  }
  template <class Element>
  static auto vectors(const operand<Element>& o) {
    return Make::vectors(o.data, o.count, o.rows);
  }
  template <class Element>
  static auto strided_vectors(const operand<Element>& o) {
    return Make::vectors(o.data, o.count, o.rows, pivlet::strides{o.step.batch, o.step.row});
  }

  template <class Layout, class Statuses>
  pivlet::error run_packed(Layout layout, Statuses statuses) const {
    const auto a = matrices(c_.a, layout);
    if (c_.op == operation::inverse) return with_options(statuses, a, matrices(c_.output, layout));
    return with_options(statuses, a, vectors(c_.b), vectors(c_.output));
  }

  template <class A, class Statuses>
  pivlet::error run_strided(A a, Statuses statuses) const {
    if (c_.op == operation::inverse) return with_options(statuses, a, strided_matrices(c_.output));
    return with_options(statuses, a, strided_vectors(c_.b), strided_vectors(c_.output));
  }

  template <class Statuses, class... Views>
  pivlet::error with_options(Statuses statuses, Views... views) const {
    return with_mode_and_fill<T>(c_.options, [&](auto... options) {
      if (c_.options.ignore_status) {
        return call_library<sizeof...(Views)>(views..., pivlet::ignore_status, options...);
      }
      return call_library<sizeof...(Views)>(views..., statuses, options...);
    });
  }

  template <class Statuses, class... Views>
  pivlet::error in_mode(Statuses statuses, Views... views) const {
    if (c_.options.checked) return call_library<sizeof...(Views)>(views..., statuses);
    return call_library<sizeof...(Views)>(views..., statuses, pivlet::unchecked);
  }

  template <int ViewCount, class... Arguments>
  pivlet::error call_library(Arguments... arguments) const {
    if constexpr (ViewCount == 2) {
      return pivlet::inverse(where_, arguments...);
    } else {
      return pivlet::solve(where_, arguments...);
    }
  }

  template <int N, class Element, class Layout = pivlet::layout_row_major>
  static auto static_matrices(const operand<Element>& o, Layout layout = {}) {
    return Make::template matrices<N, N>(o.data, o.count, layout);
  }
  template <int N, class Element>
  static auto static_vectors(const operand<Element>& o) {
    return Make::template vectors<N>(o.data, o.count);
  }
  template <class Object, class Element>
  static Object* as(const operand<Element>& o) {
    return reinterpret_cast<Object*>(o.data);
  }

  template <class Statuses>
  pivlet::error invert_static(Statuses statuses) const {
    return with_size(inverse_sizes{}, c_.a.rows, [&](auto size) {
      constexpr int n = decltype(size)::value;
      using matrix = pivlet::matrix<T, n, n>;
      switch (c_.options.views) {
        case view_types::static_row_major:
          return in_mode(statuses, static_matrices<n>(c_.a), static_matrices<n>(c_.output));
        case view_types::static_column_major:
          return in_mode(statuses, static_matrices<n>(c_.a, pivlet::column_major),
                         static_matrices<n>(c_.output, pivlet::column_major));
        case view_types::static_and_run_time:
          return in_mode(statuses, static_matrices<n>(c_.a),
                         matrices(c_.output, pivlet::row_major));
        default:
          return in_mode(statuses, Make::matrices(as<const matrix>(c_.a), c_.a.count),
                         Make::matrices(as<matrix>(c_.output), c_.output.count));
      }
    });
  }

  template <class Statuses>
  pivlet::error solve_static(Statuses statuses) const {
    if (c_.options.views == view_types::static_row_major) {
      return with_size(static_sizes{}, c_.a.rows, [&](auto size) {
        constexpr int n = decltype(size)::value;
        return in_mode(statuses, static_matrices<n>(c_.a), static_vectors<n>(c_.b),
                       static_vectors<n>(c_.output));
      });
    }
    return with_size(showcase_sizes{}, c_.a.rows, [&](auto size) {
      constexpr int n = decltype(size)::value;
      using vector = pivlet::vector<T, n>;
      switch (c_.options.views) {
        case view_types::static_column_major:
          return in_mode(statuses, static_matrices<n>(c_.a, pivlet::column_major),
                         static_vectors<n>(c_.b), static_vectors<n>(c_.output));
        case view_types::static_and_run_time:
          return in_mode(statuses, static_matrices<n>(c_.a), vectors(c_.b), vectors(c_.output));
        default:
          return in_mode(statuses,
                         Make::matrices(as<const pivlet::matrix<T, n, n>>(c_.a), c_.a.count),
                         Make::vectors(as<const vector>(c_.b), c_.b.count),
                         Make::vectors(as<vector>(c_.output), c_.output.count));
      }
    });
  }

  Where where_;
  const call<T>& c_;
};

}  // namespace pivlet_test
