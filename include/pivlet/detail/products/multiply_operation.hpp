// The product of an m by n matrix and k columns, a panel of columns at a time, alone or added to c.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/call/operation.hpp"
#include "pivlet/detail/geometry/products.hpp"
#include "pivlet/detail/kernel/formula.hpp"
#include "pivlet/detail/kernel/general.hpp"
#include "pivlet/detail/recovery/analyse.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// c + `Sign` a b, or if `Sign` is 0 just a b, with no c.
template <int Sign>
struct product_operation : operation_defaults {
  using a_shape = shape::matrix<dim::m, dim::n>;
  using b_shape = shape::columns<dim::n>;
  using product_shape = shape::columns<dim::m>;

  enum { a, b, c, products = Sign == 0 ? 2 : 3 };
  static constexpr unsigned options = option::fill | option::of_workspaces;
  static constexpr mistake on_wrong_value = mistake::not_a_geometry_value;
  static constexpr mistake on_wrong_shape = mistake::multiply_shape;

  template <class Call>
  using product_formula =
      geometry::multiply_formula<geometry::small_extent<Call::m>, geometry::small_extent<Call::n>,
                                 Call::k == 1 ? 0 : geometry::small_extent<Call::k>>;
  template <class Call>
  using formula = std::conditional_t<Sign == 0, product_formula<Call>,
                                     geometry::accumulate_formula<product_formula<Call>, Sign>>;
  template <class Call>
  using kernels = general_kernels<Call, formula_kernel<Call, formula<Call>>>;

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    using V = computed_as<S>;
    // Another panel can follow only a full one, and then `a` is copied.
    const bool is_full =
        shapes.rhs_count == rhs_at_once<V>(most(shapes.rows, shapes.order), most_rhs);
    return shapes.array<V, b_shape>() + shapes.array<V, product_shape>() +
           (is_full ? shapes.array<S, a_shape>() : scratch_size{});
  }

  /// Accepts exactly the products that are finite once stored. A NaN or an infinity in an input
  /// always reaches the product, so the inputs need no test.
  template <mode Mode, class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Context::real> attempt(Context context) {
    using V = typename Context::value;
    using R = typename Context::real;
    const int m = context.rows();
    const int n = context.order();
    auto kept = read_a(context);
    auto negated_storage = context.template array<V, b_shape>();
    auto sum_storage = context.template array<V, product_shape>();
    const auto entries = kept.view();
    const auto negated = negated_storage.view();  // Because `product_update` subtracts.
    const auto sums = sum_storage.view();

    const R limit(overflow_limit<typename Context::stored>());
    auto accepted = is_zero(constant<R>(0));
    for_each_panel(context, 0, [&](int first) PIVLET_INLINE_LAMBDA {
      const int width = context.rhs_count_from(first);
      auto given = context.template read<b_shape>(b, first);
      const auto panel = given.view();
      context.for_each_of(panel, n, width, [&](int i, int j) PIVLET_INLINE_LAMBDA {
        negated(i, j) = Sign < 0 ? panel.get(i, j) : -panel.get(i, j);
      });
      if constexpr (Sign == 0) {
        context.for_each_entry(
            m, width, [&](int i, int j) PIVLET_INLINE_LAMBDA { sums(i, j) = constant<V>(0); });
      } else {
        auto addend = context.template read<product_shape>(c, first);
        context.for_each_of(addend.view(), m, width, [&](int i, int j) PIVLET_INLINE_LAMBDA {
          sums(i, j) = addend.view().get(i, j);
        });
      }

      if constexpr (Context::is_team) {
        context.sync();
        context.apply(product_update{entries, negated, sums, m, width, n});
        context.sync();
      } else {
        context.repeat(0, m, [&](int i) PIVLET_INLINE_LAMBDA {
          V sum = opaque(sums(i));
          // Opaque, or fast math could drop a NaN that meets a constant zero.
          context.repeat(0, n, [&](int j) PIVLET_INLINE_LAMBDA {
            sum = multiply_subtract(opaque(entries.get(i, j)), opaque(negated(j)), sum);
          });
          sums(i) = sum;
        });
      }

      running_largest<R> largest;
      context.for_each_entry(m, width, [&](int i, int j) PIVLET_INLINE_LAMBDA {
        largest.add(larger_part(sums(i, j)));
      });
      accepted = both(accepted, is_smaller(context.largest_of(largest.value()), limit));
      context.template write<product_shape>(products, accepted, sums, first);
      return any(accepted);
    });
    return {accepted};
  }

  /// Only finds the reason. The panels that are stored may have replaced part of an input, but they
  /// are finite, and so was all that they replaced.
  template <class Context>
  PIVLET_HOST_DEVICE static status recover(const Context& context, int /*finished_rhs*/) {
    const auto is_finite_input = [&](auto input, int rows, int columns) {
      return careful::all_finite(context, rows, columns,
                                 [&](int i, int j) { return input.get(i, j); });
    };
    return is_finite_input(context.template read<a_shape>(a), context.rows(), context.order()) &&
                   is_finite_input(context.template read<b_shape>(b), context.order(),
                                   context.columns()) &&
                   (Sign == 0 || is_finite_input(context.template read<product_shape>(c),
                                                 context.rows(), context.columns()))
               ? status::singular
               : status::non_finite;
  }

 private:
  /// Every panel needs all of `a`, which the first one's product may overwrite. So with several,
  /// a team copies it, as lanes always do. A `sync` must follow.
  template <class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static auto read_a(Context& context) {
    auto entries = context.template read<a_shape>(a);
    if constexpr (Context::is_team) {
      if (context.columns() > context.rhs_at_once()) {
        const auto copy = context.template array<typename Context::stored, a_shape>();
        context.for_each_of(entries, context.rows(), context.order(),
                            [&](int i, int j) { copy.set(i, j, entries.get(i, j)); });
        entries = {copy.data, copy.row_stride, 1};
      }
    }
    return entries;
  }

  /// The least magnitude that is stored as an infinity: half a step above the largest number.
  template <class S>
  PIVLET_HOST_DEVICE PIVLET_INLINE static real_for<S> overflow_limit() {
    using traits = storage_traits<S>;
    if constexpr (is_narrow<S>) {
      return traits::largest + power_of_two_below(traits::largest) * traits::unit_roundoff;
    } else {
      return infinity<real_for<S>>();
    }
  }
};

struct multiply_operation : product_operation<0> {
  using operands = operand_list<in<a_shape>, in<b_shape>, out<product_shape, any_input>>;
  static constexpr const char* names[] = {"a", "b", "products"};
};

struct multiply_add_operation : product_operation<1> {
  using operands =
      operand_list<in<a_shape>, in<b_shape>, in<product_shape>, out<product_shape, any_input>>;
  static constexpr const char* names[] = {"a", "b", "c", "sums"};
};

struct multiply_subtract_operation : product_operation<-1> {
  using operands = multiply_add_operation::operands;
  static constexpr const char* names[] = {"a", "b", "c", "differences"};
};

/// What `multiply` returns by value. It is a valid type even after a mistake, so that the user sees
/// only our message.
template <class A, class B>
struct product_result {
  using type = result<vector<float, 1>>;
};
template <class T, int Rows, int Inner, class U, int Size>
struct product_result<matrix<T, Rows, Inner>, vector<U, Size>> {
  using type = result<vector<std::remove_cv_t<T>, Rows>>;
};
template <class T, int Rows, int Inner, class U, int Size, int Columns>
struct product_result<matrix<T, Rows, Inner>, matrix<U, Size, Columns>> {
  using type = result<matrix<std::remove_cv_t<T>, Rows, Columns>>;
};

PIVLET_NAMESPACE_END
