// What became of a batch call as a whole.
#pragma once

#include "pivlet/core/config.hpp"

#if !defined(__CUDACC_RTC__)
#include <cstdio>
#include <cstdlib>
#include <exception>

// libstdc++'s <stdexcept> brings all of <string>, which nvcc would parse three times.
#if defined(_GLIBCXX_RELEASE) && _GLIBCXX_RELEASE <= 14
#include <bits/functexcept.h>
#define PIVLET_THROW(type, text) std::__throw_##type(text)
#else
#include <stdexcept>
#define PIVLET_THROW(type, text) throw std::type(text)
#endif
#endif

namespace pivlet {

namespace type_detail {
struct error_fields;
}

namespace PIVLET_DETAIL {
struct failure;
}

enum class error_code : std::uint8_t {
  none,
  invalid_argument,  ///< The call was refused, and nothing was written.
  cuda,              ///< The CUDA runtime refused the launch.
  out_of_memory,     ///< A CPU call could not allocate its workspace, and nothing was written.
};

/// Why a batch call did not run, if it did not. Bad numbers are no error: they get a `status`.
/// An `error` never allocates, and needs no exceptions.
///
///     if (auto e = pivlet::solve(pivlet::gpu{stream}, a, b, x, s)) std::puts(e.message());
class [[nodiscard]] error {
 public:
  /// Success.
  error() noexcept { message_[0] = '\0'; }

  [[nodiscard]] bool failed() const noexcept { return code_ != error_code::none; }
  explicit operator bool() const noexcept { return failed(); }

  [[nodiscard]] error_code code() const noexcept { return code_; }

  /// The name of the bad argument, as in the call's declaration; otherwise "".
  [[nodiscard]] const char* argument() const noexcept { return argument_; }

  /// For people, such as "b: expected 8 vectors, as in a, got 7"; "" on success. The wording may
  /// change, and the text lives as long as this object.
  [[nodiscard]] const char* message() const noexcept { return message_; }

  /// The `cudaError_t` behind `error_code::cuda`; otherwise 0.
  [[nodiscard]] int cuda_error() const noexcept { return cuda_error_; }

  /// Throws `std::invalid_argument` or, for other errors, `std::runtime_error`. Where exceptions
  /// are disabled, it prints the message and aborts.
  template <class Failure = detail::failure>  // So that each build has a copy of its own.
  void throw_if_failed() const {
    if (failed()) Failure::raise(*this);
  }

 private:
  friend struct type_detail::error_fields;

  const char* argument_ = "";
  int cuda_error_ = 0;
  error_code code_ = error_code::none;
  char message_[227];
};

struct type_detail::error_fields {
  static constexpr std::size_t message_bytes = sizeof(error::message_);

  const char*& argument;
  int& cuda_error;
  error_code& code;
  char* message;

  PIVLET_INLINE explicit error_fields(error& of)
      : argument(of.argument_), cuda_error(of.cuda_error_), code(of.code_), message(of.message_) {}
};

namespace PIVLET_DETAIL {

#if !defined(__CUDACC_RTC__)
struct failure {
  [[noreturn]] PIVLET_COLD static void raise(const error& found) {
#if defined(PIVLET_HAS_EXCEPTIONS)
    if (found.code() == error_code::invalid_argument)
      PIVLET_THROW(invalid_argument, found.message());
    PIVLET_THROW(runtime_error, found.message());
#else
    static_cast<void>(std::fprintf(stderr, "pivlet: %s\n", found.message()));
    std::abort();
#endif
  }
};
#endif

/// A piece of an error message.
class message_part {
 public:
  message_part(const char* text) : text_(text) {}
  message_part(std::int64_t number) : number_(number) {}

  /// Returns the length of the part, whether or not it fitted.
  int print([[maybe_unused]] char* buffer, [[maybe_unused]] std::size_t room) const {
#if defined(__CUDACC_RTC__)
    return 0;  // No call that NVRTC compiles has an error.
#else
    if (text_ != nullptr) return std::snprintf(buffer, room, "%s", text_);
    return std::snprintf(buffer, room, "%lld", static_cast<long long>(number_));
#endif
  }

 private:
  const char* text_ = nullptr;
  std::int64_t number_ = 0;
};

struct make_error {
  /// The message is "argument: " and then the parts.
  template <class... Parts>
  PIVLET_COLD static error invalid_argument(const char* argument, Parts... parts) {
    error made = with_message(error_code::invalid_argument, {argument, ": ", parts...});
    error_fields(made).argument = argument;
    return made;
  }

  static error cuda(int code, const char* name, const char* description) {
    error made = with_message(error_code::cuda, {"CUDA error ", name, ": ", description});
    error_fields(made).cuda_error = code;
    return made;
  }

  static error out_of_memory(std::int64_t bytes) {
    return with_message(error_code::out_of_memory,
                        {"could not allocate a workspace of ", bytes, " bytes"});
  }

 private:
  PIVLET_COLD static error with_message(error_code code,
                                        std::initializer_list<message_part> parts) {
    error made;
    const error_fields fields(made);
    fields.code = code;
    std::size_t length = 0;
    for (const message_part& part : parts) {
      if (length >= error_fields::message_bytes) break;
      length += static_cast<std::size_t>(
          part.print(fields.message + length, error_fields::message_bytes - length));
    }
    return made;
  }
};

}  // namespace PIVLET_DETAIL
}  // namespace pivlet
