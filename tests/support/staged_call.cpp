#include "support/staged_call.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "support/mirrored_buffer.hpp"

namespace pivlet_test {

namespace {

using buffer_list = std::vector<std::unique_ptr<mirrored_buffer>>;

template <class T>
operand<T> allocate(buffer_list& buffers, const memory_space& space, int64_t count, int64_t rows,
                    int64_t columns, layout order, int margin) {
  const steps step = steps_of(order, count, rows, columns);
  int64_t first = margin;
  int64_t elements = 2 * margin;
  if (count > 0) {
    ++elements;
    for (const int64_t reach :
         {(count - 1) * step.batch, (rows - 1) * step.row, (columns - 1) * step.column}) {
      first -= std::min<int64_t>(reach, 0);
      elements += std::abs(reach);
    }
  }
  buffers.push_back(std::make_unique<mirrored_buffer>(space, elements * sizeof(T)));
  return {reinterpret_cast<T*>(buffers.back()->data()) + first, count, rows, columns, step};
}

template <class T>
void allocate_separately(call<T>& c, buffer_list& buffers, const memory_space& space,
                         const problem<T>& batch, const setup& how) {
  const int count = batch.count();
  const int n = batch.n;
  c.a = allocate<const T>(buffers, space, count, n, n, how.a, how.margins[0]);
  if (batch.op == operation::solve) {
    c.b = allocate<const T>(buffers, space, count, n, batch.columns, how.b, how.margins[1]);
  }
  if (how.place == storage::in_place) {
    const operand<const T>& input = batch.op == operation::solve ? c.b : c.a;
    c.output = {const_cast<T*>(input.data), count, n, batch.columns, input.step};
  } else {
    c.output = allocate<T>(buffers, space, count, n, batch.columns, how.output, how.margins[2]);
  }
  c.statuses = allocate<pivlet::status>(buffers, space, count, 1, 1, how.output, how.margins[2]);
}

template <class T>
void allocate_records(call<T>& c, buffer_list& buffers, const memory_space& space,
                      const problem<T>& batch) {
  const int count = batch.count();
  const int n = batch.n;
  const int result_size = n * batch.columns;
  const int record = n * n + 2 * result_size + 1;  // The status takes a whole element.
  T* a = allocate<T>(buffers, space, count, 1, record, layout::row_major, 0).data;
  T* output = a + n * n + result_size;
  c.a = {a, count, n, n, {record, n, 1}};
  c.b = {a + n * n, count, n, batch.columns, {record, batch.columns, 1}};
  c.output = {output, count, n, batch.columns, c.b.step};
  auto* statuses = reinterpret_cast<pivlet::status*>(output + result_size);
  c.statuses = {statuses, count, 1, 1, {record * int64_t{sizeof(T)}, 1, 1}};
}

/// Calls `visit(buffer index, byte offset, matrix index, packed position)` for each element.
template <class T, class Visit>
void for_each_element(const buffer_list& buffers, const operand<T>& o, Visit visit) {
  if (o.count == 0) return;
  std::size_t owner = 0;
  while (!buffers.at(owner)->holds(o.data)) ++owner;
  for (int64_t i = 0; i < o.count; ++i) {
    for (int64_t k = 0; k < o.rows * o.columns; ++k) {
      const T* address =
          o.data + i * o.step.batch + k / o.columns * o.step.row + k % o.columns * o.step.column;
      visit(owner, buffers[owner]->offset_of(address), i, k);
    }
  }
}

}  // namespace

template <class T>
staged_call<T>::staged_call(const backend<T>& where, const problem<T>& batch, const setup& how) {
  arguments.op = batch.op;
  arguments.options = static_cast<const call_options&>(how);
  if (how.place == storage::array_of_structs) {
    allocate_records(arguments, buffers_, *where.memory, batch);
  } else {
    allocate_separately(arguments, buffers_, *where.memory, batch, how);
  }

  const auto store = [&](const operand<const T>& input, std::vector<T> sample<T>::*values) {
    for_each_element(buffers_, input, [&](auto owner, auto offset, auto i, auto k) {
      std::memcpy(&buffers_[owner]->initial()[offset], &(batch.samples[i].*values)[k], sizeof(T));
    });
  };
  store(arguments.a, &sample<T>::a);
  if (batch.op == operation::solve) store(arguments.b, &sample<T>::b);
  for (const auto& buffer : buffers_) buffer->upload();
}

template <class T>
staged_call<T>::~staged_call() = default;

template <class T>
outcomes<T> staged_call<T>::collect() const {
  std::vector<std::vector<std::byte>> current;
  current.reserve(buffers_.size());
  for (const auto& buffer : buffers_) current.push_back(buffer->download());

  // Each result is taken out and the old bytes put back, so no difference should remain.
  const auto take = [&](std::size_t owner, std::ptrdiff_t offset, auto& value) {
    std::memcpy(&value, &current[owner][offset], sizeof value);
    std::memcpy(&current[owner][offset], &buffers_[owner]->initial()[offset], sizeof value);
  };
  const operand<T>& output = arguments.output;
  outcomes<T> results(output.count,
                      {pivlet::status::ok, std::vector<T>(output.rows * output.columns)});
  for_each_element(buffers_, output, [&](auto owner, auto offset, auto i, auto k) {
    take(owner, offset, results[i].values[k]);
  });
  if (!arguments.options.ignore_status) {
    for_each_element(buffers_, arguments.statuses, [&](auto owner, auto offset, auto i, auto) {
      take(owner, offset, results[i].status);
    });
  }

  for (std::size_t allocation = 0; allocation < buffers_.size(); ++allocation) {
    const std::vector<std::byte>& now = current[allocation];
    if (now == buffers_[allocation]->initial()) continue;
    const auto changed =
        std::mismatch(now.begin(), now.end(), buffers_[allocation]->initial().begin()).first;
    FAIL_CHECK("stray write to byte " << changed - now.begin() << " of allocation " << allocation);
  }
  return results;
}

template <class T>
bool staged_call<T>::nothing_was_written() const {
  return std::all_of(buffers_.begin(), buffers_.end(),
                     [](const auto& buffer) { return buffer->download() == buffer->initial(); });
}

template class staged_call<float>;
template class staged_call<double>;

}  // namespace pivlet_test
