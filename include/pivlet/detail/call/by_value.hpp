// Runs any operation on one matrix, in the calling thread.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/call/answers.hpp"
#include "pivlet/detail/call/dispatch.hpp"
#include "pivlet/detail/call/job.hpp"
#include "pivlet/detail/call/overloads.hpp"
#include "pivlet/detail/call/static_checks.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// Points at a `matrix`, a `vector` or a single number.
template <class Value>
PIVLET_HOST_DEVICE PIVLET_INLINE item_operand operand_of(const Value& value) {
  return {const_cast<Value*>(&value), static_columns<Value>, 1};
}

template <class T, int Count, std::size_t... Input, std::size_t... Output, class Answer,
          class... Inputs>
PIVLET_HOST_DEVICE PIVLET_INLINE void point_at_each(item<T, Count>& work,
                                                    std::index_sequence<Input...> /*inputs*/,
                                                    std::index_sequence<Output...> /*outputs*/,
                                                    Answer& answer, const Inputs&... inputs) {
  static_assert(sizeof...(Input) + sizeof...(Output) <= Count);
  ((work.operands[Input] = operand_of(inputs)), ...);
  ((work.operands[sizeof...(Input) + Output] =
        operand_of(output_at<Output, sizeof...(Output)>(answer))),
   ...);
}

/// Points the item's operands at the inputs, and at the outputs inside `answer`.
template <class Routine, class Answer, class... Inputs>
PIVLET_HOST_DEVICE PIVLET_INLINE void point_at(item_for<Routine>& work, Answer& answer,
                                               const Inputs&... inputs) {
  point_at_each(work, std::index_sequence_for<Inputs...>{},
                std::make_index_sequence<Routine::operands::count - sizeof...(Inputs)>{}, answer,
                inputs...);
}

/// Does nothing for an argument that is not an option.
template <class Item, class Option>
PIVLET_HOST_DEVICE PIVLET_INLINE void add_option(Item& work, const Option& chosen) {
  work.options.add(chosen);
  if constexpr (option_bit<Option> == option::condition) work.condition = chosen.target;
  if constexpr (option_bit<Option> == option::backward_error) work.backward_error = chosen.target;
}

/// The work on one matrix, with the options among the arguments, but without its operands.
template <class Call, class... Arguments>
PIVLET_HOST_DEVICE PIVLET_INLINE item_for<typename Call::routine> blank_item(
    const Arguments&... arguments) {
  item_for<typename Call::routine> work{
      {},
      {Call::m, Call::n, Call::operation::solves_identity ? Call::n : Call::k},
      nullptr,
      nullptr,
      {}};
  work.options.given = Call::options;
  (add_option(work, arguments), ...);
  return work;
}

template <class Call, class Answer, std::size_t... Input, class... Arguments>
PIVLET_HOST_DEVICE PIVLET_INLINE Answer run_on_values(std::index_sequence<Input...> /*inputs*/,
                                                      const Arguments&... arguments) {
  return kernel_by_value<Call>::template run_by_value<Answer>(blank_item<Call>(arguments...),
                                                              argument_at<Input>(arguments...)...);
}

/// The arguments are the inputs, and any options. `output_at` says what `Answer` may be.
template <class Operation, class Answer, class... Arguments>
PIVLET_HOST_DEVICE PIVLET_INLINE Answer
call_by_value([[maybe_unused]] const Arguments&... arguments) {
  using checked = checked_call<Operation, caller::by_value, Arguments...>;
  if constexpr (accept<checked::found>::value) {
    return run_on_values<typename checked::call, Answer>(
        std::make_index_sequence<std::size_t{Operation::operands::input_count}>{}, arguments...);
  } else {
    return {};
  }
}

PIVLET_NAMESPACE_END
