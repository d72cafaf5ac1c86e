// Every function on GPU batches, and by value in a kernel.
#include "geometry/every_batch.hpp"
