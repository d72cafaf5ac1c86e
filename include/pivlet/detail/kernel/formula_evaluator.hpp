// What every formula shares: the tests for finite inputs and outputs, the careful path, and the
// fill. A formula is a function of a few small operands of fixed shapes, written once, without
// branches, for scalars and SIMD packs. docs/internals/architecture.md lists its members.
#pragma once

#include "pivlet/detail/base/arithmetic.hpp"
#include "pivlet/detail/base/complex.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/value_list.hpp"
#include "pivlet/detail/base/verdict.hpp"
#include "pivlet/detail/call/shapes.hpp"
#include "pivlet/matrix.hpp"
#include "pivlet/quaternion_types.hpp"
#include "pivlet/status.hpp"

PIVLET_NAMESPACE_BEGIN(detail::geometry)

/// What the outputs hold after a failure.
enum class fallback : std::uint8_t {
  fill,      ///< NaN, or the caller's value. An `ill_conditioned` result is kept.
  keep,      ///< The result itself, for a formula that only moves entries.
  identity,  ///< Of matrices and quaternions; zero for the rest.
  zero,
  zero_if_no_result,  ///< For the gradient of a call that keeps an `ill_conditioned` result.
};

/// Facts about an operand. `Prototype` is its type in `apply<float>`, and `of<V>` that in
/// `apply<V>`.
template <class Prototype>
struct operand_form {
  using declared = shape::value;
  template <class V, class Order = wxyz>
  using of = V;

  PIVLET_HOST_DEVICE static constexpr bool is_one_in_identity(int /*index*/) { return false; }
};

template <int Size>
struct operand_form<vector<float, Size>> : operand_form<float> {
  using declared = shape::vector<Size>;
  template <class V, class Order = wxyz>
  using of = vector<V, Size>;
};

template <int Rows, int Columns>
struct operand_form<matrix<float, Rows, Columns>> {
  using declared = shape::matrix<Rows, Columns>;
  template <class V, class Order = wxyz>
  using of = matrix<V, Rows, Columns>;

  PIVLET_HOST_DEVICE static constexpr bool is_one_in_identity(int index) {
    return index / Columns == index % Columns;
  }
};

template <>
struct operand_form<quaternion<float, wxyz>> {
  using declared = shape::quaternion;
  template <class V, class Order = wxyz>
  using of = quaternion<V, Order>;

  PIVLET_HOST_DEVICE static constexpr bool is_one_in_identity(int index) { return index == 0; }
};

template <class Prototype, class V, class Order = wxyz>
using operand_of = typename operand_form<Prototype>::template of<V, Order>;

/// Element `index` of any operand, in the order of storage.
template <class Prototype, class Operand>
PIVLET_HOST_DEVICE PIVLET_INLINE auto& element_at(Operand& operand, [[maybe_unused]] int index) {
  if constexpr (std::is_same_v<Prototype, float>) {
    return operand;
  } else {
    return operand.elements[index];
  }
}

template <class Visit, int... Index>
PIVLET_HOST_DEVICE PIVLET_INLINE void visit_indices(Visit visit,
                                                    std::integer_sequence<int, Index...> /*all*/) {
  (visit(Index), ...);
}

template <class Prototype, class Visit>
PIVLET_HOST_DEVICE PIVLET_INLINE void for_each_index(Visit visit) {
  using declared = typename operand_form<Prototype>::declared;
  visit_indices(visit,
                std::make_integer_sequence<int, declared::row_extent * declared::column_extent>{});
}

/// Tests whether operands are finite. It looks at exponents alone, which holds under -ffast-math
/// and spares the GPU's double units.
template <class V>
class finiteness {
  using T = scalar_of<V>;
  static constexpr bool is_scalar = lane_traits<V>::lanes == 1;
  static constexpr int shift = 8 * int{sizeof(T)} - 32;
  static constexpr auto top_exponent = static_cast<int>(real_traits<T>::exponent_mask >> shift);

 public:
  template <class Prototype, class Operand>
  PIVLET_HOST_DEVICE PIVLET_INLINE void add(const Operand& operand) {
    for_each_index<Prototype>([&](int index) PIVLET_INLINE_LAMBDA {
      const V value = element_at<Prototype>(operand, index);
      if constexpr (is_scalar) {
        largest_ = most(largest_, static_cast<int>(bits_of(value) >> shift) & top_exponent);
      } else {
        largest_ = larger(largest_, power_of_two_below(value));
      }
    });
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<V> holds() const {
    if constexpr (is_scalar) {
      return largest_ < top_exponent;
    } else {
      return is_smaller(largest_, V(T{real_traits<T>::largest}));
    }
  }

 private:
  std::conditional_t<is_scalar, int, V> largest_{};
};

/// For an intermediate vector, matrix or quaternion. The evaluator tests inputs and outputs itself.
template <class A, class V = typename A::value_type>
PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<V> has_finite_entries(const A& a) {
  finiteness<V> check;
  check.template add<vector<float, int{std::extent_v<decltype(A::elements)>}>>(a);
  return check.holds();
}

/// Splits the parameters of `apply`: const references are the inputs, and the others the outputs.
template <class Inputs, class... Rest>
struct split_parameters {
  using inputs = Inputs;
  using outputs = type_list<std::remove_reference_t<Rest>...>;
};
template <class... Inputs, class Next, class... Rest>
struct split_parameters<type_list<Inputs...>, const Next&, Rest...>
    : split_parameters<type_list<Inputs..., Next>, Rest...> {};

template <class Function>
struct parameters_of;
template <class Result, class... Parameters>
struct parameters_of<Result (*)(Parameters...)> : split_parameters<type_list<>, Parameters...> {};

template <class Formula>
using signature_of = parameters_of<decltype(&Formula::template apply<float>)>;

template <class Formula, class = void>
inline constexpr bool has_careful_path = false;
template <class Formula>
inline constexpr bool
    has_careful_path<Formula, std::void_t<decltype(&Formula::template carefully<float>)>> = true;

/// A formula that does not read all of an input finds `non_finite` itself.
template <class Formula, class = void>
inline constexpr bool checks_own_inputs = false;
template <class Formula>
inline constexpr bool checks_own_inputs<Formula, std::enable_if_t<Formula::checks_inputs>> = true;

template <class Formula, class Inputs = typename signature_of<Formula>::inputs,
          class Outputs = typename signature_of<Formula>::outputs>
class evaluator;

template <class Formula, class... In, class... Out>
class evaluator<Formula, type_list<In...>, type_list<Out...>> {
 public:
  /// Applies the formula. A non-finite input gives `non_finite`, and a non-finite output
  /// `singular`. Doubtful lanes go to `carefully`, and failed ones get what `on_failure` says.
  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static verdict<V> run(V fill, const operand_of<In, V>&... in,
                                                         operand_of<Out, V>&... out) {
    verdict<V> found = Formula::template apply<V>(in..., out...);
    if constexpr (!checks_own_inputs<Formula>) {
      finiteness<V> inputs;
      (inputs.template add<In>(in), ...);
      found.insist(inputs.holds(), status::non_finite);
    }
    if constexpr (has_careful_path<Formula>) {
      if (PIVLET_UNLIKELY(any(found.is_doubtful())))
        settle<V>(std::index_sequence_for<Out...>{}, found, in..., out...);
    }

    if (Formula::on_failure == fallback::keep) return found;

    finiteness<V> outputs;
    (outputs.template add<Out>(out), ...);
    const auto has_result = found.has_result();
    // An identity stands in for an `ill_conditioned` result, so that one's size does not matter.
    const auto must_be_finite =
        Formula::on_failure == fallback::identity ? found.is(status::ok) : has_result;
    found.insist(either(outputs.holds(), !must_be_finite), status::singular);

    constexpr bool keeps_ill_conditioned =
        Formula::on_failure == fallback::fill || Formula::on_failure == fallback::zero_if_no_result;
    const auto is_kept =
        keeps_ill_conditioned ? both(has_result, outputs.holds()) : found.is(status::ok);
    if (PIVLET_UNLIKELY(any(!is_kept))) (fall_back<Out>(is_kept, fill, out), ...);
    return found;
  }

 private:
  template <class Prototype, class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void fall_back(mask_of<V> is_kept, V fill,
                                                         operand_of<Prototype, V>& output) {
    for_each_index<Prototype>([&](int index) PIVLET_INLINE_LAMBDA {
      const bool is_one = Formula::on_failure == fallback::identity &&
                          operand_form<Prototype>::is_one_in_identity(index);
      V& element = element_at<Prototype>(output, index);
      element = select(is_kept, opaque(element),
                       Formula::on_failure == fallback::fill ? fill : constant<V>(is_one ? 1 : 0));
    });
  }

  template <class T>
  struct careful_result {
    value_list<operand_of<Out, T>...> outputs;
    status verdict;
  };

  /// Takes and returns copies, so that the caller's operands need no address.
  template <class T, std::size_t... Output>
  PIVLET_HOST_DEVICE PIVLET_OUT_OF_LINE static careful_result<T> decide(
      const operand_of<In, T>... in, std::index_sequence<Output...> /*outputs*/) {
    careful_result<T> answer{};
    answer.verdict = Formula::template carefully<T>(in..., item_at<Output>(answer.outputs)...);
    return answer;
  }

  template <class Prototype, class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static auto take_lane(const operand_of<Prototype, V>& operand,
                                                         int lane) {
    operand_of<Prototype, scalar_of<V>> taken;
    for_each_index<Prototype>([&](int index) PIVLET_INLINE_LAMBDA {
      element_at<Prototype>(taken, index) = lane_of(element_at<Prototype>(operand, index), lane);
    });
    return taken;
  }

  template <class Prototype, class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void put_lane(
      operand_of<Prototype, V>& operand, int lane,
      const operand_of<Prototype, scalar_of<V>>& given) {
    for_each_index<Prototype>([&](int index) PIVLET_INLINE_LAMBDA {
      set_lane(element_at<Prototype>(operand, index), lane, element_at<Prototype>(given, index));
    });
  }

  /// Runs `carefully` on each doubtful lane.
  template <class V, std::size_t... Output>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void settle(std::index_sequence<Output...> outputs,
                                                      verdict<V>& found,
                                                      const operand_of<In, V>&... in,
                                                      operand_of<Out, V>&... out) {
    for (int lane = 0; lane < lane_traits<V>::lanes; ++lane) {
      if (!found.is_doubtful(lane)) continue;
      const auto answer = decide<scalar_of<V>>(take_lane<In, V>(in, lane)..., outputs);
      (put_lane<Out, V>(out, lane, item_at<Output>(answer.outputs)), ...);
      found.decide(lane, answer.verdict);
    }
  }
};

PIVLET_NAMESPACE_END
