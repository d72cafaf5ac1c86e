// The release. CMake reads its version here.
#pragma once

#define PIVLET_VERSION_MAJOR 0
#define PIVLET_VERSION_MINOR 1
#define PIVLET_VERSION_PATCH 0

/// One number that grows with each release: 1.2.3 is 10203.
#define PIVLET_VERSION \
  (PIVLET_VERSION_MAJOR * 10000 + PIVLET_VERSION_MINOR * 100 + PIVLET_VERSION_PATCH)
