// The options by which a batch call gets scratch memory from its caller.
#pragma once

#include "pivlet/core/error.hpp"

namespace pivlet {

/// Option: device memory that a GPU call may overwrite, at any alignment.
struct device_workspace {
  void* data = nullptr;
  std::size_t bytes = 0;
};

/// Option: the same for a CPU call, which otherwise allocates what it needs.
struct host_workspace {
  void* data = nullptr;
  std::size_t bytes = 0;
};

/// Option: the call only sets `bytes` to the size of the workspace that it wants, which may be 0.
///
///     std::size_t bytes = 0;
///     pivlet::solve(gpu, a, b, x, statuses, pivlet::query_workspace{bytes}).throw_if_failed();
struct query_workspace {
  std::size_t* bytes;

  constexpr explicit query_workspace(std::size_t& result) : bytes(&result) {}
};

namespace PIVLET_DETAIL {

/// What a batch call was told about scratch memory.
struct workspace_request {
  void* data = nullptr;
  std::size_t bytes = 0;
  std::size_t* query = nullptr;

  template <class... Options>
  static workspace_request from(Options... options) {
    workspace_request request;
    (request.add(options), ...);
    return request;
  }

  void add(device_workspace given) { add(host_workspace{given.data, given.bytes}); }
  void add(host_workspace given) {
    data = given.data;
    bytes = given.bytes;
  }
  void add(query_workspace given) { query = given.bytes; }

  /// If so, a driver gives its `answer` and runs nothing.
  [[nodiscard]] bool is_query() const { return query != nullptr; }
  error answer(std::size_t wanted) const {
    *query = wanted;
    return {};
  }
};

}  // namespace PIVLET_DETAIL
}  // namespace pivlet
