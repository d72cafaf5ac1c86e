// Which forms of batch call are compiled. Each costs compile time, so the list is no longer than
// the tests need.
#pragma once

#include <string>
#include <utility>

#include "family/backends/batch_call.hpp"

namespace pivlet_test::family {

/// Each level includes those above it.
enum class coverage {
  checked,     // Checked calls on strided views.
  both_modes,  // Unchecked ones too.
  options,     // The options that compute something.
  pointers,    // Fills, mixed orders and an array of pointers, which depend on the element's size.
  views,       // Every option and every kind of view.
};

template <class Side, const element_type& Type, int Order, coverage Level>
class form_list {
 public:
  template <operation... Ops>
  static void link() {
    form_list list;
    (list.add_operation<Ops>(), ...);
    linked_backends().push_back(
        {Side::name, &Type, &Side::memory(), Side::wait, std::move(list.entries_), Order});
  }

  static void link_every_operation() {
    link<operation::solve, operation::inverse, operation::lu_factor, operation::lu_solve,
         operation::determinant, operation::slogdet, operation::triangular>();
  }

 private:
  template <operation Op, unsigned Options, view_kind Views, bool HasVectors>
  void add_one() {
    entries_.push_back(
        {{Op, Options, Views, HasVectors},
         enqueue<Side, view_maker<Side, Type, Order, Views>, Op, Options, HasVectors>});
  }

  template <operation Op, unsigned Options, view_kind Views = view_kind::strided>
  void add_with_vectors() {
    add<Op, Options, Views>();
    if constexpr (takes_b(Op)) add_one<Op, Options, Views, true>();
  }

  template <operation Op, unsigned Options, view_kind Views = view_kind::strided>
  void add() {
    if constexpr (takes(Op, Type, Options)) add_one<Op, Options, Views, false>();
  }

  /// The options that choose another kernel, each with its query.
  template <operation Op, unsigned Mode>
  void add_mode() {
    add<Op, Mode>();
    if constexpr (Order == 0) add<Op, Mode | with::query>();
  }

  template <operation Op>
  void add_operation() {
    add_mode<Op, 0>();
    if constexpr (takes_b(Op) && Level >= coverage::views)
      add_one<Op, 0, view_kind::strided, true>();
    if constexpr (Level >= coverage::both_modes) add_mode<Op, with::unchecked>();
    if constexpr (Level >= coverage::options) add_options<Op>();
    if constexpr (Level >= coverage::pointers) add_pointers<Op>();
    if constexpr (Level >= coverage::views) add_views<Op>();
  }

  template <operation Op>
  void add_options() {
    constexpr unsigned reports = with::condition | with::backward_error;
    add<Op, with::condition>();
    add<Op, with::backward_error>();
    add<Op, with::refine>();
    add_mode<Op, with::mixed_precision>();
    add<Op, with::mixed_precision | reports>();
  }

  template <operation Op>
  void add_pointers() {
    constexpr unsigned reports = with::condition | with::backward_error;
    add<Op, with::defaults>();
    add<Op, with::fill>();
    add<Op, with::orders>();
    add<Op, with::refine | with::limit | with::fill | reports>();
    add<Op, 0, view_kind::column_major_pointers>();
    if constexpr (!std::is_same_v<typename Side::first, typename Side::second>) {
      add<Op, 0, view_kind::three_complexes>();
    }
  }

  template <operation Op>
  void add_views() {
    add<Op, with::limit>();
    add<Op, with::fill | with::unchecked>();
    add<Op, with::no_statuses>();
    add<Op, with::orders | with::unchecked>();
    add<Op, with::orders | with::condition>();
    add<Op, 0, view_kind::column_major>();
    add<Op, 0, view_kind::pointers_to_a>();
    add_with_vectors<Op, 0, view_kind::interleaved>();
    add_with_vectors<Op, 0, view_kind::row_major_pointers>();
    add_with_vectors<Op, 0, view_kind::strided_pointers>();
    add<Op, with::orders, view_kind::row_major_pointers>();
    add<Op, with::orders, view_kind::column_major_pointers>();
    add<Op, with::orders, view_kind::strided_pointers>();
    add<Op, with::unchecked, view_kind::column_major_pointers>();
  }

  std::vector<entry_point> entries_;
};

/// The operations of LAPACK's acceptance test, at a static order.
template <class Side, const element_type& Type, int Order>
void link_static_order() {
  form_list<Side, Type, Order, coverage::both_modes>::template link<
      operation::solve, operation::inverse, operation::lu_factor, operation::lu_solve>();
}

}  // namespace pivlet_test::family
