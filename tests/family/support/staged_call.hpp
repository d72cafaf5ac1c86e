// Lays a batch out in a backend's memory, and afterwards accounts for every byte of it.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "family/support/backend.hpp"
#include "pivlet/core/status.hpp"
#include "support/layout.hpp"

namespace pivlet_test::family {

/// One matrix of a batch, with whatever else the operation reads.
struct item {
  dense a;
  dense b = {};
  std::vector<int> pivots = {};
  std::optional<int> bad_order = {};  // What `orders` claims in place of the true order.
};

/// What a call wrote for one item. Whatever the operation does not write is empty or 0.
struct answer {
  pivlet::status status = pivlet::status::ok;
  dense values;  // A determinant or a sign is 1x1.
  std::vector<int> pivots;
  long double log_magnitude = 0;
  long double condition = 0;
  long double backward_error = 0;
};

struct request : settings {
  request(operation which, unsigned named = 0) : op(which), options(named) {}

  bool has(unsigned option) const { return (options & option) != 0; }

  operation op;
  unsigned options;
  view_kind views = view_kind::strided;
  layout arrangement = layout::row_major;  // Of the views that take strides.
  bool is_in_place = false;
  int largest_order = 0;                       // With `orders`; 0 for that of the largest item.
  std::optional<std::size_t> workspace_bytes;  // In place of what the query asks for.
};

/// The value of the fill option. A real type drops the imaginary part.
inline constexpr number chosen_fill{-7, 3};

class staged_call {
 public:
  staged_call(const backend& where, const request& how, const std::vector<item>& items);
  staged_call(const staged_call&) = delete;
  staged_call& operator=(const staged_call&) = delete;
  ~staged_call();

  /// Hands `arguments` to the library; `run` also waits for the work.
  pivlet::error enqueue() const;
  pivlet::error run() const;
  pivlet::error query(std::size_t& bytes) const;

  /// Fails the test if a byte outside the answers changed: a guard, a gap, padding or an input.
  std::vector<answer> collect() const;
  bool nothing_was_written() const;

  call arguments;

 private:
  struct operands;

  void add_inputs(const std::vector<item>& items, int n);
  void add_outputs(const std::vector<item>& items, int n);
  void add_workspace();

  const backend& where_;
  request how_;
  std::unique_ptr<operands> operands_;
  std::byte fill_[2 * sizeof(double)] = {};
};

}  // namespace pivlet_test::family
