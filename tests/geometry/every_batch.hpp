#pragma once

#include "geometry/camera_batches.hpp"
#include "geometry/decomposition_batches.hpp"
#include "geometry/framework_batches.hpp"
#include "geometry/lie_batches.hpp"
#include "geometry/rotation_batches.hpp"
#include "geometry/solver_gradients_batches.hpp"
