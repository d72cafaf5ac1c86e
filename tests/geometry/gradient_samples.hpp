// Problems for the gradients of inverse, solve and slogdet, and their answers in long double.
#pragma once

#include <functional>
#include <initializer_list>

#include "geometry/gradient_call.hpp"

namespace pivlet_test::gradients {

/// Visits a call on `count` seeded, well-conditioned problems for each function, type, order and
/// kind of extents that the backend has. Solves come with one right-hand side and with `columns`.
void for_each_call(std::initializer_list<int> orders, int count, int columns,
                   const std::function<void(call)>& visit);

/// The scalar whose gradients are wanted: the function's output, weighted by `incoming`.
long double loss(const call& given, const problem& one, const std::vector<long double>& a,
                 const std::vector<long double>& b);

/// By the formulas, from a reference inverse.
answer expected_answer(const call& given, const problem& one);

double tolerance(const call& given);

/// Checks that `found` is `ok`, and near `expected` beside its largest entry.
void check_answer(const call& given, const answer& found, const answer& expected);

/// The same for all the answers of a call, against `expected_answer`.
void check_answers(const call& given, const outcome& found);

bool is_all(const values& entries, double value);

}  // namespace pivlet_test::gradients
