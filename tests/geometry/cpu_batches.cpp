// Every function on CPU batches. gpu_batches.cu includes the same cases.
#include "geometry/every_batch.hpp"
