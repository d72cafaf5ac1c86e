// A job as the tuned routines take it: real elements, and no options but the fill.
#pragma once

#include "pivlet/core/config.hpp"
#include "pivlet/core/job.hpp"
#include "pivlet/core/settings.hpp"

namespace pivlet::PIVLET_DETAIL {

template <class T>
struct strided_batch : operand {
  /// The first element, unless there are pointers.
  PIVLET_HOST_DEVICE T* elements() const { return static_cast<T*>(data); }
  PIVLET_HOST_DEVICE strided_matrix<T> operator[](std::int64_t index) const { return at<T>(index); }

  void skip(std::int64_t items) {
    const auto step = static_cast<std::int64_t>(has_pointers ? sizeof(T*) : sizeof(T));
    data = static_cast<char*>(data) + items * batch_stride * step;
  }
};

template <class T, std::size_t InputCount, std::size_t OutputCount>
struct tuned_job {
  strided_batch<const T> inputs[InputCount == 0 ? 1 : InputCount];
  strided_batch<T> outputs[OutputCount];
  status_sink statuses;
  std::int64_t count;
  int order;
  fill_bits<T> fill;

  static tuned_job from(const job<T>& general) {
    tuned_job made{{}, {}, general.statuses, general.count, general.order, general.options.fill.re};
    made.take_operands(general.operands);
    return made;
  }

  void take_operands(const operand* given) {
    for_each_operand([&](operand& each) { each = *given++; });
  }

  template <class Visit>
  void for_each_operand(Visit visit) {
    if constexpr (InputCount != 0) {
      for (strided_batch<const T>& each : inputs) visit(each);
    }
    for (strided_batch<T>& each : outputs) visit(each);
  }

  /// Moves every view on by `items`.
  void skip(std::int64_t items) {
    for_each_operand([&](auto& each) { each.skip(items); });
    statuses.data = statuses.find(items);
  }
};

template <class Tuned>
using job_for = tuned_job<typename Tuned::value_type, Tuned::inputs::count, Tuned::outputs::count>;

}  // namespace pivlet::PIVLET_DETAIL
