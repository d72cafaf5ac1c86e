#pragma once

#include "geometry/framework_batches.hpp"
