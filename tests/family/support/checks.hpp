// What the tests are written in: choose backends and orders, run a batch, and check its answers.
#pragma once

#include <string>
#include <vector>

#include "family/support/faults.hpp"
#include "support/checks.hpp"

namespace pivlet_test::family {

using pivlet::status;

/// One request for each operation, with these options.
std::vector<request> every_operation(unsigned options = 0);
/// The same, checked and then unchecked.
std::vector<request> every_operation_in_both_modes();

inline constexpr transposition every_transposition[] = {
    transposition::none, transposition::transposed, transposition::conjugate_transposed};

/// The backends that were compiled for this request. Fails the test if there is none.
std::vector<backend> backends_for(const request& how);
/// Those of them that take batches of any order.
std::vector<backend> batch_backends_for(const request& how);
/// Those of either in float, double and their complex types.
std::vector<backend> without_narrow_types(std::vector<backend> backends);

/// A static order, or else one order for each kind of kernel that needs no workspace on a GPU.
std::vector<int> assorted_orders(const backend& where);
/// A static order, or else the orders on both sides of each change of kernel that does not
/// depend on the device.
std::vector<int> orders_around_changes(const backend& where);
/// The smallest order that needs a workspace, or 0 if none does.
int first_order_with_workspace(const backend& where, const request& how, int columns = 1);

std::string describe(const backend& where, const request& how, shape size);

/// Fails the test on an error, or on a write outside the outputs.
std::vector<answer> run(const backend& where, const request& how, const std::vector<item>& items);
std::vector<answer> run(const backend& where, const request& how,
                        const std::vector<sample>& samples);
answer run_one(const backend& where, const request& how, const item& only);

/// Runs the samples, and checks every answer.
std::vector<answer> run_and_check(const backend& where, const request& how,
                                  const std::vector<sample>& samples);

std::vector<item> to_items(const std::vector<sample>& samples);

}  // namespace pivlet_test::family
