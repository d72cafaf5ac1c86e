// Takes the place of tests/geometry/batch_trial.cpp, so that the cost report counts every function
// that the tests list: one packed batch of its first sample.
#include <doctest/doctest.h>

#include <algorithm>
#include <deque>
#include <iostream>

#include "geometry/batch_trial.hpp"

namespace pivlet_test::geometry {

template <class T>
void run_trials(const function_under_test<T>& function, std::vector<std::vector<T>> samples) {
  constexpr int count = 256;
  std::deque<shared_bytes> memory;
  std::vector<placed_operand<T>> places;
  const T* next = samples.at(0).data();
  std::size_t bytes = 0;

  std::cout << "kernel|" << (sizeof(T) == 4 ? "float " : "double ") << function.name;
  for (const auto* shapes : {&function.inputs, &function.outputs}) {
    std::cout << (shapes == &function.inputs ? "" : " ->");
    for (const extents shape : *shapes) {
      std::cout << ' ' << shape.rows
                << (shape.columns > 1 ? "x" + std::to_string(shape.columns) : "");
      const int size = shape.rows * shape.columns;
      bytes += size * sizeof(T);
      auto* data = static_cast<T*>(memory.emplace_back(sizeof(T) * size * count).get());
      places.push_back({data, count, {size, shape.columns, 1}});
      if (shapes == &function.outputs) continue;
      for (int i = 0; i < count; ++i) data = std::copy_n(next, size, data);
      next += size;
    }
  }
  std::cout << '|' << count << '|' << bytes << '\n';

  auto* statuses = static_cast<pivlet::status*>(memory.emplace_back(count).get());
  REQUIRE_FALSE(function.on_batch(places.data(), statuses).failed());
  finish_work();
  CHECK(std::count(statuses, statuses + count, pivlet::status::ok) == count);
}

template void run_trials(const function_under_test<float>&, std::vector<std::vector<float>>);
template void run_trials(const function_under_test<double>&, std::vector<std::vector<double>>);

}  // namespace pivlet_test::geometry
