#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

namespace examples {

/// A line on standard error that says how far some work has got. It appears only on a terminal,
/// and only once the work has proved long. The destructor erases it.
class progress_bar {
 public:
  progress_bar(const char* label, std::int64_t total);
  progress_bar(const progress_bar&) = delete;
  progress_bar& operator=(const progress_bar&) = delete;
  ~progress_bar();

  /// False if the bar will never be drawn.
  bool is_on() const { return width_ > 0; }

  /// Cheap enough to call for every item.
  void show(std::int64_t done) {
    if (is_on() && done > 0 && clock::now() >= next_drawing_) draw(done);
  }

 private:
  using clock = std::chrono::steady_clock;

  void draw(std::int64_t done);

  const char* label_;
  std::int64_t total_;
  std::size_t width_;
  std::size_t drawn_ = 0;  ///< Characters on the screen.
  clock::time_point start_ = clock::now();
  clock::time_point next_drawing_;
};

}  // namespace examples
