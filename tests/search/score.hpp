// How near an answer comes to breaking the status contract.
#pragma once

#include <string>

#include "search/targets.hpp"

namespace pivlet_test::search {

enum class promise {
  never_wrong,  // An `ok` is within 10%, and its matrix is regular.
  accurate,     // Also, if κu <= 1e-4 the answer is `ok`, and within 8nκu.
};

struct score {
  long double share = 0;      // Of what the promise allows. Over 1 breaks it.
  const char* fault = "";     // What that would mean.
  long double error = 0;      // Of an `ok` answer, relative to the largest entry, at least.
  long double loss = 0;       // κu.
  bool is_undecided = false;  // It is `ok` and regular, but beyond the reference.
};

score judge(const element_type& type, const request& how, promise held, const linear_system& system,
            const answer& given);

std::string describe(const target& where, const request& how, int n);
/// All that it takes to repeat a fault, with the numbers as hex floats.
std::string describe(const target& where, const request& how, const linear_system& system,
                     const score& found);

}  // namespace pivlet_test::search
