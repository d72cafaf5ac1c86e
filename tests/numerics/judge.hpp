// Holds one result to the status contract, against long double.
#pragma once

#include <string>

#include "numerics/families.hpp"
#include "pivlet/core/status.hpp"
#include "support/call.hpp"

namespace pivlet_test::numerics {

/// How the result breaks the contract, or "". `result` is the scaled system's, packed.
template <class T>
std::string find_fault(const trial<T>& problem, operation op, const T* result,
                       pivlet::status status);

}  // namespace pivlet_test::numerics
