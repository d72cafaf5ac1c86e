#include "support/progress_bar.hpp"

#include <algorithm>
#include <cmath>
#include <iostream>
#include <string>

#if __has_include(<sys/ioctl.h>)
#include <sys/ioctl.h>
#include <unistd.h>
#endif

namespace examples {
namespace {

/// A bar for quicker work would only flash.
constexpr std::chrono::milliseconds first_delay{500};
constexpr std::chrono::milliseconds between_drawings{100};
constexpr std::int64_t marks_in_full_bar = 30;

/// Returns 0 unless standard error is a terminal.
std::size_t terminal_width() {
#ifdef TIOCGWINSZ
  constexpr std::size_t usual_width = 80;
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0)
    return size.ws_col > 0 ? size.ws_col : usual_width;
#endif
  return 0;
}

}  // namespace

progress_bar::progress_bar(const char* label, std::int64_t total)
    : label_(label), total_(total), width_(terminal_width()), next_drawing_(start_ + first_delay) {}

progress_bar::~progress_bar() {
  if (drawn_ > 0) std::cerr << '\r' + std::string(drawn_, ' ') + '\r';
}

void progress_bar::draw(std::int64_t done) {
  const clock::time_point now = clock::now();
  next_drawing_ = now + between_drawings;
  const double seconds_left = std::chrono::duration<double>(now - start_).count() *
                              static_cast<double>(total_ - done) / static_cast<double>(done);
  std::string bar(static_cast<std::size_t>(marks_in_full_bar * done / total_), '#');
  bar.resize(marks_in_full_bar, '.');
  std::string line = std::string(label_) + " " + std::to_string(100 * done / total_) + "% [" + bar +
                     "] " + std::to_string(std::llround(std::ceil(seconds_left))) + " s left";
  // The line covers the last one, and must not wrap, or '\r' would not lead back to its start.
  drawn_ = std::min(std::max(drawn_, line.size()), width_ - 1);
  line.resize(drawn_, ' ');
  std::cerr << '\r' + line;
}

}  // namespace examples
