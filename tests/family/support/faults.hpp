// Holds any operation's answers to what the documentation promises.
#pragma once

#include <string>
#include <vector>

#include "family/support/samples.hpp"

namespace pivlet_test::family {

/// How the answer is wrong, in words, or "".
std::string find_fault(const element_type& type, const request& how, const sample& asked,
                       const answer& given);

/// The first such fault of a batch.
std::string first_fault(const element_type& type, const request& how,
                        const std::vector<sample>& samples, const std::vector<answer>& answers);

/// The first answer that differs in one bit, in words, or "". One NaN is as good as another.
std::string first_difference(const std::vector<answer>& left, const std::vector<answer>& right);

/// Whether the output holds NaN, or the request's fill.
bool is_filled(const element_type& type, const request& how, const answer& given);

/// Whether step k exchanges row k with one at or below it, as LAPACK's pivots do.
bool are_valid_pivots(const std::vector<int>& pivots);

}  // namespace pivlet_test::family
