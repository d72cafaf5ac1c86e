// A formula as a fused algorithm, as a kernel, and as an operation of its own.
// kernel/formula_evaluator.hpp says what a formula is.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/call/batch.hpp"
#include "pivlet/detail/call/by_value.hpp"
#include "pivlet/detail/call/operation.hpp"
#include "pivlet/detail/gpu/tuning.hpp"
#include "pivlet/detail/kernel/formula_evaluator.hpp"
#include "pivlet/detail/kernel/fused.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// Two warps' operands of a large formula would not fit in 48 KiB of static shared memory.
inline constexpr std::size_t largest_inputs_for_two_warps = 640;
inline constexpr tuning_row small_formulas[] = {{1, {{1, 0, 2}, {1, 0, 2}, {1, 0, 2}}}};
inline constexpr tuning_row large_formulas[] = {{1, {{1, 0, 1}, {1, 0, 1}, {1, 0, 1}}}};

template <class Prototype>
using shape_of = typename geometry::operand_form<Prototype>::declared;

/// Adapts a formula to the fused drivers. `Order` is how quaternions are stored; a formula always
/// sees `wxyz`.
template <class Formula, class Routine, class Order,
          class Inputs = typename geometry::signature_of<Formula>::inputs,
          class Outputs = typename geometry::signature_of<Formula>::outputs>
class formula_algorithm;

template <class Formula, class Routine, class Order, class... In, class... Out>
class formula_algorithm<Formula, Routine, Order, type_list<In...>, type_list<Out...>>
    : public fused_algorithm<Routine> {
  using T = typename Routine::real;
  template <class Prototype, class V>
  using local_of = local_matrix<V, fixed_extent<shape_of<Prototype>::row_extent>,
                                fixed_extent<shape_of<Prototype>::column_extent>>;

 public:
  using inputs = shape_list<shape_of<In>...>;
  using outputs = shape_list<shape_of<Out>...>;
  static constexpr bool decides = true;

  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> in_thread(local_of<Out, V>&... out,
                                                               const local_of<In, V>&... in,
                                                               fill_bits<T> fill) {
    return run<V>(std::index_sequence_for<Out...>{}, V(opaque(bit_cast<T>(fill))), in..., out...);
  }

  static constexpr const auto& tuning_table() {
    constexpr std::size_t input_bytes = (sizeof(geometry::operand_of<In, T>) + ... + 0);
    return input_bytes > largest_inputs_for_two_warps ? large_formulas : small_formulas;
  }

  /// Whether the call's types give each operand the extents that the formula has.
  template <class Call>
  static constexpr bool suits() {
    const role wanted[] = {detail::in<shape_of<In>>::as_role()...,
                           detail::out<shape_of<Out>>::as_role()...};
    const extents given{Call::m, Call::n, Call::k};
    for (int i = 0; i < Routine::operands::count; ++i) {
      const role declared = Routine::operands::at(i);
      if (given.value_of(declared.rows) != wanted[i].rows ||
          given.value_of(declared.columns) != wanted[i].columns)
        return false;
    }
    return is_real<typename Routine::stored>;
  }

 private:
  /// Where the formula's element `index` is stored.
  template <class Prototype>
  PIVLET_HOST_DEVICE static constexpr int place_of(int index) {
    return is_quaternion<Prototype> && std::is_same_v<Order, xyzw> ? (index + 3) % 4 : index;
  }

  template <class Prototype, class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static auto from_storage(const local_of<Prototype, V>& stored) {
    geometry::operand_of<Prototype, V> operand;
    geometry::for_each_index<Prototype>([&](int index) PIVLET_INLINE_LAMBDA {
      geometry::element_at<Prototype>(operand, index) = stored.elements[place_of<Prototype>(index)];
    });
    return operand;
  }

  template <class Prototype, class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void to_storage(
      const geometry::operand_of<Prototype, V>& operand, local_of<Prototype, V>& stored) {
    geometry::for_each_index<Prototype>([&](int index) PIVLET_INLINE_LAMBDA {
      stored.elements[place_of<Prototype>(index)] = geometry::element_at<Prototype>(operand, index);
    });
  }

  template <class V, std::size_t... Output>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> run(std::index_sequence<Output...> /*outputs*/,
                                                         V fill, const local_of<In, V>&... in,
                                                         local_of<Out, V>&... out) {
    value_list<geometry::operand_of<Out, V>...> results;
    const verdict<V> found = geometry::evaluator<Formula>::template run<V>(
        fill, from_storage<In, V>(in)..., item_at<Output>(results)...);
    (to_storage<Out, V>(item_at<Output>(results), out), ...);
    return found;
  }
};

/// Takes a call on float or double whose static extents are exactly the formula's. A formula's
/// shapes do not depend on n, so its drivers are compiled for a nominal order of 1.
template <class Call, class Formula>
struct formula_kernel : kernel_defaults {
  using routine = typename Call::routine;
  using algorithm = formula_algorithm<Formula, routine, typename Call::quaternion_order>;
  static constexpr size_range sizes =
      algorithm::template suits<Call>() ? Call::sizes : size_range{};
  static constexpr size_range assured_sizes = sizes;
  static constexpr bool is_specialised = true;
  static constexpr unsigned refused_options = ~(option::fill | option::of_workspaces);

  template <class Where>
  static error run(Where where, const job_for<routine>& batch, workspace_request /*given*/) {
    return run_fused<algorithm, 1, 1>(where, batch);
  }

  template <class Answer, class... Inputs>
  PIVLET_HOST_DEVICE PIVLET_INLINE static Answer run_by_value(const item_for<routine>& blank,
                                                              const Inputs&... inputs) {
    return run_fused_by_value<algorithm, 1, Answer>(blank.options.fill.re, inputs...);
  }
};

/// A formula may word the message about wrong shapes itself.
template <class Formula, class = void>
inline constexpr mistake shape_mistake = mistake::geometry_shape;
template <class Formula>
inline constexpr mistake shape_mistake<Formula, std::void_t<decltype(Formula::on_wrong_shape)>> =
    Formula::on_wrong_shape;

/// The operation whose only kernel is a formula. `Order` is for a call that returns a quaternion
/// but takes none.
template <class Formula, class Order = void,
          class Inputs = typename geometry::signature_of<Formula>::inputs,
          class Outputs = typename geometry::signature_of<Formula>::outputs>
struct formula_operation;

template <class Formula, class Order, class... In, class... Out>
struct formula_operation<Formula, Order, type_list<In...>, type_list<Out...>> : operation_defaults {
  using operands = operand_list<in<shape_of<In>>..., out<shape_of<Out>, any_input>...>;
  static constexpr const auto& names = Formula::names;
  static constexpr unsigned options =
      Formula::on_failure == geometry::fallback::fill ? option::fill : 0;
  using quaternion_order = Order;
  static constexpr mistake on_wrong_value = mistake::not_a_geometry_value;
  static constexpr mistake on_wrong_shape = shape_mistake<Formula>;
  static constexpr mistake on_other_element = mistake::geometry_element;

  template <class Call>
  using kernels = type_list<formula_kernel<Call, Formula>>;

  /// What a call by value returns. It is a valid type even after a mistake, so that the user sees
  /// only our message.
  template <class Call, class T = std::conditional_t<std::is_same_v<typename Call::stored, double>,
                                                     double, float>>
  using answer = result_for<geometry::operand_of<Out, T, typename Call::quaternion_order>...>;
};

/// Gives a real call to a formula's own operation, where the call `Suits` it. Unlike a
/// `formula_kernel`, it serves an operation whose operands are declared in other forms.
template <class Call, class Formula, bool Suits>
struct adopted_formula
    : formula_kernel<static_call<formula_operation<Formula>, real_for<typename Call::stored>,
                                 Call::who, 0, 0, 1, 1>,
                     Formula> {
  static constexpr size_range sizes =
      Suits && is_real<typename Call::stored> ? Call::sizes : size_range{};
  static constexpr unsigned refused_options = option::triangle;
  static constexpr size_range assured_sizes = sizes;
};

/// Calls a formula by value. The arguments are its inputs, and then any options.
template <class Formula, class Order = void, class... Arguments>
PIVLET_HOST_DEVICE PIVLET_INLINE auto apply_to_values(const Arguments&... arguments) {
  using operation = formula_operation<Formula, Order>;
  using call = typename checked_call<operation, caller::by_value, Arguments...>::call;
  return call_by_value<operation, typename operation::template answer<call>>(arguments...);
}

/// Calls it on a batch. The arguments are the views of its inputs and outputs, the statuses, and
/// then any options.
template <class Formula, class Where, class... Arguments>
error apply_to_batch(Where where, const Arguments&... arguments) {
  return call_on_batch<formula_operation<Formula>>(where, arguments...);
}

/// The rows of a pose: 3 if the argument has them, and otherwise 4.
template <class Pose>
inline constexpr int pose_rows = static_rows<Pose> == 3 ? 3 : 4;

/// The rows that a formula for 2 or 3 expects. Any other number then fails the check of shapes.
template <class A>
inline constexpr int two_or_three = static_rows<A> == 2 ? 2 : 3;

template <class Rotation>
inline constexpr bool holds_quaternions = facts_of<Rotation>.quaternion_order != order_kind::none;

template <class Symmetric>
inline constexpr bool is_packed_triangle = static_columns<Symmetric> == 1;

PIVLET_NAMESPACE_END
