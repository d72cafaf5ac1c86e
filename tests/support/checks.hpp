// What the tests are written in: run a problem, and hold the results to the contract.
#pragma once

#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "support/staged_call.hpp"

template <>
struct doctest::StringMaker<pivlet::status> {
  static String convert(pivlet::status status) { return pivlet::to_string(status); }
};

namespace pivlet_test {

/// The default set-up, checked and then unchecked.
std::vector<setup> both_modes(setup how = {});

std::string describe(const std::string& backend_name, const shape& size, const setup& how);

/// Every backend that was built for this shape and these views.
template <class T>
std::vector<backend<T>> backends_for(const shape& size, const setup& how = {});

/// Runs the problem. Fails the test on an error, or on a write outside the outputs.
template <class T>
outcomes<T> run(const backend<T>& where, const problem<T>& batch, const setup& how = {});

/// The first result that breaks the status contract, in words, or "".
template <class T>
std::string first_fault(const problem<T>& batch, const outcomes<T>& results, const setup& how = {});

/// The first result that differs in its status or in one bit, in words, or "". One NaN is as good
/// as another, since a NaN's payload follows the order of an instruction's operands.
template <class T>
std::string first_difference(const outcomes<T>& left, const outcomes<T>& right);

/// Runs the problem on each backend that takes it, and checks every result against the contract.
template <class T>
void check_on_every_backend(const problem<T>& batch, const setup& how = {});

}  // namespace pivlet_test
