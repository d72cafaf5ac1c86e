#pragma once

#include "geometry/framework_batches.hpp"
#include "geometry/rotation_batches.hpp"
