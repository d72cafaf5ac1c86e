// A job as the tuned routines take it: real elements, one output, and no options but the fill.
#pragma once

#include <cstddef>
#include <cstdint>

#include "pivlet/core/config.hpp"
#include "pivlet/core/job.hpp"
#include "pivlet/core/settings.hpp"

namespace pivlet::detail {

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

template <class T, std::size_t InputCount>
struct tuned_job {
  strided_batch<const T> inputs[InputCount];
  strided_batch<T> output;
  status_sink statuses;
  std::int64_t count;
  int order;
  fill_bits<T> fill;

  static tuned_job from(const job<T>& general) {
    tuned_job made{{},
                   {general.operands[InputCount]},
                   general.statuses,
                   general.count,
                   general.order,
                   general.options.fill.re};
    for (std::size_t i = 0; i < InputCount; ++i) made.inputs[i] = {general.operands[i]};
    return made;
  }

  /// Moves every view on by `items`.
  void skip(std::int64_t items) {
    for (strided_batch<const T>& each : inputs) each.skip(items);
    output.skip(items);
    statuses.data = statuses.find(items);
  }
};

template <class Tuned>
using job_for = tuned_job<typename Tuned::value_type, Tuned::inputs::count>;

}  // namespace pivlet::detail
