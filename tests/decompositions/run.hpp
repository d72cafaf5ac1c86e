// Runs compiled calls on the tests' matrices.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "decompositions/calls.hpp"
#include "harness/reference/dense.hpp"
#include "harness/samples.hpp"

namespace pivlet_test::decompositions {

using inputs = std::vector<dense>;

struct answer {
  std::vector<dense> outputs;
  status verdict;
};

/// It also checks that the inputs, and the bytes after each output, are unchanged.
std::vector<answer> run(const compiled_call& compiled, shape size, const std::vector<inputs>& items,
                        choices chosen = {});
answer run_one(const compiled_call& compiled, shape size, const inputs& given, choices chosen = {});

/// The same call in complex double on the CPU.
answer run_precisely(call which, shape size, const inputs& given, choices chosen = {});

/// Visits each build of the call that is under test, with each of the `sizes`, or with its static
/// one. A call on squares takes their n.
void for_each_case(call which, const std::vector<shape>& sizes,
                   const std::function<void(const compiled_call&, shape)>& visit);

/// On both sides of every change of kernel, of a team's size, and of the blocks of long sums.
const std::vector<shape>& usual_sizes();
/// A square, a tall one and a wide one.
const std::vector<shape>& few_sizes();

/// U diag(values) V^H, for random U and V, or U diag(values) U^H.
dense with_values(const element_type& type, shape size, const std::vector<long double>& values,
                  generator& random, bool is_hermitian = false);

/// Inputs that the call should take without complaint.
inputs ordinary_inputs(call which, const element_type& type, shape size, generator& random);

dense diagonal_of(const dense& values);

}  // namespace pivlet_test::decompositions
