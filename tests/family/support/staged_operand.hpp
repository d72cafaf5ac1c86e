// One operand of a call, in an allocation of its own between guards.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "family/support/call.hpp"
#include "support/layout.hpp"
#include "support/mirrored_buffer.hpp"

namespace pivlet_test::family {

struct extents {
  int rows = 0;
  int columns = 0;
};

struct operand_plan {
  int element_bytes;
  extents largest;
  std::vector<extents> items;  // The part of each place that is in use.
  layout arrangement;
  bool has_pointers;
  bool is_packed_at_own_order;
};

class staged_operand {
 public:
  staged_operand(const memory_space& space, operand_plan plan);

  const operand& described() const { return described_; }
  extents extents_of(int index) const { return plan_.items[static_cast<std::size_t>(index)]; }

  /// Where to write an input element, before `upload`.
  std::byte* input(int index, int row, int column);
  void upload() const;

  /// Copies an element of the last `download` to `to`, and allows it to have changed.
  void take(int index, int row, int column, void* to);
  void download();
  /// Whether the last download differs from the upload in no byte that has not been taken.
  bool is_otherwise_unchanged() { return current_ == buffer_->initial(); }

 private:
  std::size_t offset_of(int index, int row, int column) const;

  operand_plan plan_;
  operand described_;
  std::vector<int64_t> starts_;
  std::unique_ptr<mirrored_buffer> buffer_;
  std::unique_ptr<mirrored_buffer> pointers_;
  std::vector<std::byte> current_;
};

}  // namespace pivlet_test::family
