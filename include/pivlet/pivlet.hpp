// All of pivlet. Each operation's own header is enough to use that operation.
#pragma once

#include "pivlet/inverse.hpp"
#include "pivlet/solve.hpp"
