// All of pivlet that needs only the standard library and the CUDA runtime. Each operation's own
// header is enough to use that operation.
#pragma once

#include "pivlet/algebra.hpp"
#include "pivlet/camera.hpp"
#include "pivlet/cholesky.hpp"
#include "pivlet/determinant.hpp"
#include "pivlet/gradients.hpp"
#include "pivlet/inverse.hpp"
#include "pivlet/least_squares.hpp"
#include "pivlet/lie.hpp"
#include "pivlet/lu.hpp"
#include "pivlet/multiply.hpp"
#include "pivlet/normal.hpp"
#include "pivlet/polar.hpp"
#include "pivlet/qr.hpp"
#include "pivlet/quaternion.hpp"
#include "pivlet/solve.hpp"
#include "pivlet/splat.hpp"
#include "pivlet/svd.hpp"
#include "pivlet/symmetric_eigen.hpp"
#include "pivlet/team.hpp"
#include "pivlet/triangular.hpp"
