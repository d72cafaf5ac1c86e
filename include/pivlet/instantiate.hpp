// Compiles an operation once for a whole program. Both macros go at global scope, and take `cpu` or
// `gpu`, an operation's name, and an element type.
//
//     PIVLET_EXTERN(gpu, solve, float);       // In a header that the callers include.
//     PIVLET_INSTANTIATE(gpu, solve, float);  // In one .cu file.
#pragma once

#include "pivlet/pivlet.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are keywords and types.
#define PIVLET_ROUTE(prefix, where, name, T, chosen_mode, chosen_route)                  \
  prefix template ::pivlet::error pivlet::detail::run_route<                             \
      ::pivlet::detail::routine<::pivlet::detail::name##_operation,                      \
                                ::pivlet::detail::stored_as<T>,                          \
                                ::pivlet::detail::mode::chosen_mode>,                    \
      ::pivlet::detail::route::chosen_route, ::pivlet::dynamic_extent, ::pivlet::where>( \
      ::pivlet::where, const ::pivlet::detail::job<::pivlet::detail::stored_as<T>>&,     \
      ::pivlet::detail::workspace_request)

#define PIVLET_EVERY_ROUTE(prefix, where, name, T)        \
  PIVLET_ROUTE(prefix, where, name, T, checked, tuned);   \
  PIVLET_ROUTE(prefix, where, name, T, checked, lanes);   \
  PIVLET_ROUTE(prefix, where, name, T, checked, teams);   \
  PIVLET_ROUTE(prefix, where, name, T, unchecked, tuned); \
  PIVLET_ROUTE(prefix, where, name, T, unchecked, lanes); \
  PIVLET_ROUTE(prefix, where, name, T, unchecked, teams)
// NOLINTEND(bugprone-macro-parentheses)

#define PIVLET_EXTERN(where, name, T) PIVLET_EVERY_ROUTE(extern, where, name, T)

#define PIVLET_INSTANTIATE(where, name, T)                                                  \
  static_assert(                                                                            \
      ::pivlet::detail::accept<::pivlet::detail::backend_mistake<::pivlet::where>>::value); \
  PIVLET_EVERY_ROUTE(, where, name, T)
