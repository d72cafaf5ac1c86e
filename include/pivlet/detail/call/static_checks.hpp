// Misuse that the types reveal. A call reports its first mistake, and then compiles nothing else,
// so that the user sees one message.
#pragma once

#include "pivlet/detail/base/triangle_view.hpp"
#include "pivlet/detail/call/dispatch.hpp"
#include "pivlet/detail/call/mistake.hpp"
#include "pivlet/detail/call/operands.hpp"
#include "pivlet/detail/call/settings.hpp"
#include "pivlet/detail/call/type_facts.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// A call by value keeps several copies of its matrix on the stack, and a GPU thread's has 512 kB.
inline constexpr int largest_order_by_value = 64;

/// Goes through a call's arguments in order, and remembers the first mistake.
class call_checker {
 public:
  /// The mistakes are the operation's own: see `operation_defaults`.
  constexpr call_checker(caller who, mistake wrong_value, mistake wrong_shape,
                         mistake other_element)
      : who_(who),
        wrong_value_(wrong_value),
        wrong_shape_(wrong_shape),
        other_element_(other_element) {}

  constexpr mistake found() const { return found_; }
  /// A symbol's value if any type gives it, or `dynamic_extent`.
  constexpr int value_of(int symbol) const { return extents_.value_of(symbol); }
  constexpr unsigned options() const { return options_ | (is_packed() ? option::packed : 0); }
  constexpr order_kind quaternion_order() const { return quaternion_order_; }

  constexpr void add_order(order_kind given) {
    if (quaternion_order_ == order_kind::none) quaternion_order_ = given;
    require(given == order_kind::none || given == quaternion_order_, mistake::mixed_orders);
  }

  constexpr void add_operand(type_facts given, role declared) {
    const bool is_quaternion = given.quaternion_order != order_kind::none;
    require(given.held != holder::result, mistake::result_as_operand);
    require(!is_quaternion || declared.kind == form::quaternion, mistake::quaternion_or_vector);
    check_holder(given, declared);
    if (element_ == element_kind::unsupported) element_ = given.element;
    if (declared.kind == form::pivots || declared.kind == form::count) {
      require(given.element == element_kind::integer, mistake::pivot_type);
    } else if (declared.kind == form::real) {
      require(given.element == real_kind(element_), mistake::real_output_type);
    } else {
      const bool is_complex =
          given.element == element_kind::complex64 || given.element == element_kind::complex128;
      require(given.element == element_kind::float32 || given.element == element_kind::float64 ||
                  (is_complex && other_element_ == mistake::narrow_element),
              other_element_);
      check_element(given.element);
    }
    require(
        is_quaternion || declared.kind != form::quaternion,
        wrong_shape_ == mistake::normalize_vector ? wrong_shape_ : mistake::quaternion_or_vector);
    add_order(given.quaternion_order);
    check_shape(given, declared);
    check_access(given, declared.is_output);
  }

  constexpr void add_statuses(type_facts given, bool are_ignored) {
    if (are_ignored) return;
    require(is_array_of(given, element_kind::status), mistake::bad_statuses);
    check_access(given, true);
  }

  /// `payload` is what the option holds, if that can have a wrong type.
  constexpr void add_option(unsigned bit, type_facts payload, unsigned allowed) {
    require(bit != 0, mistake::unknown_option);
    require((bit & allowed) != 0, mistake::foreign_option);
    require(is_batch() || (bit & option::of_batches) == 0, mistake::batch_option);
    require((bit & options_) == 0, mistake::repeated_option);
    options_ |= bit;

    if (bit == option::fill) {
      require(is_number(payload.element), mistake::fill_type);
      check_element(payload.element);
    } else if (bit == option::condition || bit == option::backward_error) {
      const bool is_pointer =
          payload.held == holder::pointer && payload.element == real_kind(element_);
      require(is_batch() ? is_array_of(payload, real_kind(element_)) : is_pointer,
              mistake::report_target);
      check_access(payload, true);
    } else if (bit == option::orders) {
      require(is_array_of(payload, element_kind::integer), mistake::orders_type);
      check_access(payload, false);
    } else if ((bit & option::of_damping) != 0) {
      require((payload.held == holder::number && payload.element == real_kind(element_)) ||
                  (is_batch() && is_array_of(payload, real_kind(element_))),
              mistake::damping_type);
      check_access(payload, false);
    }
  }

  constexpr void finish(unsigned required) {
    require_shape(shorter_ == dynamic_extent || value_of(dim::shorter) == dynamic_extent ||
                      shorter_ == value_of(dim::shorter),
                  mistake::mismatched_extents);
    require((options_ & required) == required, mistake::missing_triangle);
    require(!has(option::unchecked) || !has(option::of_accuracy), mistake::unchecked_accuracy);
    require(!has(option::without_recovery) || !is_batch(), mistake::recovery_in_batch);
    require(!has(option::without_recovery) || !has(option::unchecked | option::of_accuracy),
            mistake::recovery_with_option);
    require(!has(option::mixed_precision) || real_kind(element_) == element_kind::float64,
            mistake::mixed_without_double);
    require(!has(who_ == caller::gpu_batch ? option::host_workspace : option::device_workspace),
            mistake::workspace_space);
  }

 private:
  constexpr void require(bool condition, mistake otherwise) {
    if (!condition && found_ == mistake::none) found_ = otherwise;
  }
  constexpr void require_shape(bool condition, mistake otherwise) {
    require(condition, wrong_shape_ == mistake::none ? otherwise : wrong_shape_);
  }
  constexpr bool is_packed() const { return symmetric_rank_ == 2; }
  constexpr bool has(unsigned options) const { return (options_ & options) != 0; }
  constexpr bool is_batch() const { return who_ == caller::cpu_batch || who_ == caller::gpu_batch; }

  static constexpr bool is_array_of(type_facts given, element_kind element) {
    return given.held == holder::view && given.rank == 1 && given.element == element;
  }

  constexpr void check_holder(type_facts given, role declared) {
    const bool is_single_value = given.held == holder::number && declared.is_single_value();
    if (is_batch()) {
      require(given.held == holder::view, mistake::not_a_view);
    } else if (who_ == caller::team) {
      require(given.held == holder::item || given.held == holder::object || is_single_value,
              mistake::not_an_item);
    } else {
      const bool needs_matrix = declared.kind == form::matrix && declared.is_square();
      require(
          (given.held == holder::object && (given.rank == 3 || !needs_matrix)) || is_single_value,
          wrong_value_);
    }
  }

  constexpr void check_element(element_kind given) {
    require(is_number(given), mistake::unsupported_element);
    require(element_ != element_kind::float32 || given != element_kind::float64,
            mistake::double_in_float_call);
    require(given == element_, mistake::mixed_precisions);
  }

  constexpr void check_shape(type_facts given, role declared) {
    if (declared.kind == form::symmetric) {
      if (symmetric_rank_ == 0) symmetric_rank_ = given.rank;
      if (is_packed()) given = unpacked(given);
    }
    if (declared.kind == form::columns && columns_rank_ == 0)
      columns_rank_ = given.rank == 3 ? 3 : 2;
    const int rank = declared.kind == form::matrix || declared.kind == form::symmetric ? 3
                     : declared.kind == form::columns ? columns_rank_
                     : declared.is_single_value()     ? 1
                                                      : 2;
    require_shape(given.rank == rank, mistake::wrong_rank);

    const bool gives_order = declared.is_square() && extents_.n == dynamic_extent;
    check_extent(declared.rows, given.rows, mistake::mismatched_extents);
    check_extent(declared.columns, given.columns,
                 gives_order ? mistake::not_square : mistake::mismatched_extents);
    const int size = extents_.size();
    require(extents_.m != 0 && extents_.n != 0 && size <= largest_order,
            mistake::order_out_of_range);
    require(who_ != caller::by_value ||
                extents_.n * (extents_.m == dynamic_extent ? extents_.n : extents_.m) <=
                    largest_order_by_value * largest_order_by_value,
            mistake::value_too_large);
  }

  /// The first static extent that a symbol meets becomes its value.
  constexpr void check_extent(int extent, int given, mistake otherwise) {
    if (extent == dim::shorter) {  // `finish` holds it against m and n.
      if (shorter_ == dynamic_extent) shorter_ = given;
      return require_shape(given == dynamic_extent || given == shorter_, otherwise);
    }
    if (extent > 0) {
      require(given != dynamic_extent, mistake::needs_static_extents);
    } else if (extents_[extent] == dynamic_extent) {
      extents_[extent] = given;
    }
    require_shape(given == dynamic_extent || given == value_of(extent), otherwise);
  }

  /// The square matrix that a packed triangle stands for.
  constexpr type_facts unpacked(type_facts given) {
    require(given.rank == 2, mistake::wrong_rank);
    if (given.rows != dynamic_extent) {
      given.rows = order_of_packed(given.rows);
      require(given.rows >= 0, mistake::packed_size);
    }
    given.rank = 3;
    given.columns = given.rows;
    return given;
  }

  constexpr void check_access(type_facts given, bool is_output) {
    require(!is_output || !given.is_const, mistake::const_output);
    if (who_ == caller::cpu_batch) {
      require(given.space != space_kind::device, mistake::device_view_on_cpu);
    } else {
      require(given.space != space_kind::host, mistake::host_view_on_gpu);
    }
  }

  caller who_;
  mistake wrong_value_;
  mistake wrong_shape_;
  mistake other_element_;
  mistake found_ = mistake::none;
  element_kind element_ = element_kind::unsupported;
  order_kind quaternion_order_ = order_kind::none;
  extents extents_{dynamic_extent, dynamic_extent, dynamic_extent};
  int shorter_ = dynamic_extent;
  int columns_rank_ = 0;
  int symmetric_rank_ = 0;
  unsigned options_ = 0;
};

/// The arguments are the operands (by value, only the inputs), then a batch's statuses, and then
/// the options.
template <class Operation, caller Who, class... Arguments>
constexpr call_checker check_call() {
  using operands = typename Operation::operands;
  constexpr type_facts given[] = {facts_of<Arguments>...};
  constexpr type_facts payloads[] = {payload_facts<Arguments>...};
  constexpr unsigned bits[] = {option_bit<Arguments>...};
  constexpr bool ignores_statuses[] = {std::is_same_v<Arguments, ignore_status_t>...};
  call_checker checker(Who, Operation::on_wrong_value, Operation::on_wrong_shape,
                       Operation::on_other_element);
  int next = 0;
  for (; next < (Who == caller::by_value ? operands::input_count : operands::count); ++next)
    checker.add_operand(given[next], operands::at(next));
  if constexpr (!std::is_void_v<typename Operation::quaternion_order>)
    checker.add_order(order_kind_of<typename Operation::quaternion_order>);
  if constexpr (Who == caller::cpu_batch || Who == caller::gpu_batch) {
    checker.add_statuses(given[next], ignores_statuses[next]);
    ++next;
  }
  for (; next < int{sizeof...(Arguments)}; ++next)
    checker.add_option(bits[next], payloads[next], Operation::options);
  checker.finish(Operation::required_options);
  return checker;
}

/// A call's first mistake, `found`, and if there is none, what its types say: `call`.
template <class Operation, caller Who, class First, class... Rest>
class checked_call {
  static constexpr call_checker checker = check_call<Operation, Who, First, Rest...>();

  template <int Symbol>
  static constexpr int value_of = Operation::operands::template has<Symbol>
                                      ? checker.value_of(Symbol)
                                      : extents{}.value_of(Symbol);

 public:
  static constexpr mistake found = checker.found();

  using call =
      static_call<Operation, stored_as<element_of<First>>, Who, checker.options(), value_of<dim::m>,
                  value_of<dim::n>, value_of<dim::k>,
                  std::conditional_t<checker.quaternion_order() == order_kind::xyzw, xyzw, wxyz>,
                  may_broadcast<First>>;
};

PIVLET_NAMESPACE_END
