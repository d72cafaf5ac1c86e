// Lays a problem out in a backend's memory, and afterwards accounts for every byte of it.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "support/backend.hpp"
#include "support/layout.hpp"
#include "support/problem.hpp"

namespace pivlet_test {

enum class storage {
  separate,          // An allocation for each operand.
  in_place,          // The output is `b`, or `a` for an inverse.
  array_of_structs,  // One allocation of records {a, b, output, status}; layouts do not apply.
};

struct setup : call_options {
  layout a = layout::row_major;
  layout b = layout::row_major;
  layout output = layout::row_major;  // Of the statuses too.
  storage place = storage::separate;
  // Elements before and after a, b and the output. They are guards, and set the alignment. With
  // none, the memory space itself catches an overrun, even a read.
  int margins[3] = {64, 64, 64};
};

template <class T>
struct outcome {
  pivlet::status status;
  std::vector<T> values;  // Packed and row-major.
};

template <class T>
using outcomes = std::vector<outcome<T>>;

class mirrored_buffer;

template <class T>
class staged_call {
 public:
  staged_call(const backend<T>& where, const problem<T>& batch, const setup& how = {});
  staged_call(const staged_call&) = delete;
  staged_call& operator=(const staged_call&) = delete;
  ~staged_call();

  /// The results. Fails the test if a byte outside them changed: a guard, a gap or an input.
  outcomes<T> collect() const;
  bool nothing_was_written() const;

  call<T> arguments;

 private:
  std::vector<std::unique_ptr<mirrored_buffer>> buffers_;
};

}  // namespace pivlet_test
