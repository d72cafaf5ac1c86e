#include "family/support/staged_operand.hpp"

#include <algorithm>
#include <cstring>
#include <random>
#include <utility>

namespace pivlet_test::family {

staged_operand::staged_operand(const memory_space& space, operand_plan plan)
    : plan_(std::move(plan)) {
  const auto count = static_cast<int64_t>(plan_.items.size());
  const auto [rows, columns] = plan_.largest;
  steps step = steps_of(plan_.arrangement, count, rows, columns);
  if (plan_.has_pointers) step.batch = std::abs(step.batch) + 1;

  constexpr int64_t guard_elements = 16;
  int64_t first = guard_elements;
  int64_t elements = 2 * guard_elements + 1;
  for (const auto& [extent, stride] :
       {std::pair<int64_t, int64_t>{count, step.batch}, {rows, step.row}, {columns, step.column}}) {
    const int64_t reach = std::max<int64_t>(extent - 1, 0) * stride;
    first -= std::min<int64_t>(reach, 0);
    elements += std::abs(reach);
  }
  buffer_ = std::make_unique<mirrored_buffer>(space, elements * plan_.element_bytes);
  const auto address = [&](int64_t start) { return buffer_->data() + start * plan_.element_bytes; };
  described_ = {address(first), nullptr, count, rows, columns, step};
  for (int64_t i = 0; i < count; ++i) starts_.push_back(first + i * step.batch);
  if (!plan_.has_pointers) return;

  // Out of order, so that no stride leads from one item to the next.
  std::shuffle(starts_.begin(), starts_.end(), std::mt19937(static_cast<unsigned>(elements)));
  pointers_ = std::make_unique<mirrored_buffer>(space, starts_.size() * sizeof(void*));
  for (std::size_t i = 0; i < starts_.size(); ++i) {
    const std::byte* pointer = address(starts_[i]);
    std::memcpy(&pointers_->initial()[i * sizeof pointer], static_cast<void*>(&pointer),
                sizeof pointer);
  }
  pointers_->upload();
  described_.pointers = pointers_->data();
}

std::size_t staged_operand::offset_of(int index, int row, int column) const {
  const extents own = extents_of(index);
  const steps step = plan_.is_packed_at_own_order
                         ? steps_of(plan_.arrangement, 1, own.rows, own.columns)
                         : described_.step;
  const int64_t start = starts_[static_cast<std::size_t>(index)];
  return static_cast<std::size_t>((start + row * step.row + column * step.column) *
                                  plan_.element_bytes);
}

std::byte* staged_operand::input(int index, int row, int column) {
  return &buffer_->initial()[offset_of(index, row, column)];
}

void staged_operand::upload() const { buffer_->upload(); }

void staged_operand::download() { current_ = buffer_->download(); }

void staged_operand::take(int index, int row, int column, void* to) {
  const std::size_t offset = offset_of(index, row, column);
  const auto bytes = static_cast<std::size_t>(plan_.element_bytes);
  std::memcpy(to, &current_[offset], bytes);
  std::memcpy(&current_[offset], &buffer_->initial()[offset], bytes);
}

}  // namespace pivlet_test::family
