#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "support/backend.hpp"

namespace examples {

enum class precision : std::uint8_t { float32, float64 };

struct common_options {
  backend_choice backend = backend_choice::automatic;
  int threads = 1;
  std::optional<examples::precision> precision;
  std::optional<std::string> out;
  std::optional<std::string> status;
};

struct invert_options : common_options {
  std::optional<std::string> file;
  std::optional<std::string> plot;
  std::int64_t count = 96;  ///< Of the generated scene.
};

struct mpi_options : common_options {
  std::string file;
  std::int64_t chunk = 0;  ///< Matrices that a rank holds at once; 0 leaves it to the program.
};

struct solve_options : common_options {
  std::string a;
  std::string b;
  solve_method method = solve_method::lu;
};

struct orient_options : common_options {
  std::string normals;
};

struct normals_options : common_options {
  std::optional<std::string> points;
  std::optional<std::string> normals;  ///< An output.
  int neighbors = 16;
  std::array<double, 3> viewpoint{};
};

struct triangulate_options : common_options {
  std::string poses;
  std::int64_t count = 1000;
  double farthest = 1000;
  double parallax = 1;  ///< In degrees.
};

struct chemistry_options {
  backend_choice backend = backend_choice::automatic;
  std::int64_t count = 256;
  double end_time = 1e11;
  std::optional<std::string> out;
};

// These throw on bad usage. After printing --help they return nothing.
std::optional<invert_options> parse_invert_options(int argc, char** argv);
std::optional<mpi_options> parse_mpi_options(int argc, char** argv);
std::optional<solve_options> parse_solve_options(int argc, char** argv);
std::optional<orient_options> parse_orient_options(int argc, char** argv);
std::optional<normals_options> parse_normals_options(int argc, char** argv);
std::optional<triangulate_options> parse_triangulate_options(int argc, char** argv);
std::optional<chemistry_options> parse_chemistry_options(int argc, char** argv);

}  // namespace examples
