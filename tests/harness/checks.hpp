// What the tests are written in: run a batch, and check its answers.
#pragma once

#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "harness/cases.hpp"
#include "harness/faults.hpp"
#include "harness/staged_call.hpp"

template <>
struct doctest::StringMaker<pivlet::status> {
  static String convert(pivlet::status status) { return pivlet::to_string(status); }
};

namespace pivlet_test {

std::string describe(const backend& where, const request& how, shape size);

/// Fails the test on an error, or on a write outside the outputs.
std::vector<answer> run(const backend& where, const request& how, const std::vector<item>& items);
std::vector<answer> run(const backend& where, const request& how,
                        const std::vector<sample>& samples);
answer run_one(const backend& where, const request& how, const item& only);

/// Runs the samples, and checks every answer.
std::vector<answer> run_and_check(const backend& where, const request& how,
                                  const std::vector<sample>& samples);

/// The same in place, where the answers must have the bits that they have otherwise.
void run_and_check_in_place(const backend& where, request how, const std::vector<sample>& samples);

/// The smallest order that needs a workspace, or 0 if none does.
int first_order_with_workspace(const backend& where, const request& how, int columns = 1);

}  // namespace pivlet_test
