#include "support/command_line.hpp"

#include <CLI/CLI.hpp>
#include <cmath>
#include <functional>
#include <map>
#include <pivlet/view.hpp>
#include <stdexcept>

#include "cameras/scene.hpp"

namespace examples {
namespace {

template <class Value>
void add_choice(CLI::App& app, const std::string& name, const std::string& help,
                const std::map<std::string, Value>& choices,
                const std::function<void(Value)>& store) {
  const auto look_up = [choices, store](const std::string& word) { store(choices.at(word)); };
  std::string words;
  for (const auto& choice : choices) words += (words.empty() ? "" : "|") + choice.first;
  app.add_option_function<std::string>(name, look_up, help)
      ->check(CLI::IsMember(choices).description(""))
      ->type_name(words);
}

/// An empty argument counts as given, so that `--out "$unset"` is an error.
CLI::Option* add_path(CLI::App& app, const std::string& name, const std::string& help,
                      std::optional<std::string>& path) {
  return app.add_option_function<std::string>(
      name, [&path](const std::string& given) { path = given; }, help);
}

void add_backend(CLI::App& app, backend_choice& backend) {
  add_choice<backend_choice>(app, "--backend", "Where to run; auto takes a GPU if there is one",
                             {{"auto", backend_choice::automatic},
                              {"cpu", backend_choice::cpu},
                              {"gpu", backend_choice::gpu}},
                             [&backend](backend_choice choice) { backend = choice; });
}

void add_common_options(CLI::App& app, common_options& options) {
  constexpr int most_threads = 1024;
  add_backend(app, options.backend);
  add_choice<precision>(app, "--precision", "By default a .npy file's own, and double for text",
                        {{"float", precision::float32}, {"double", precision::float64}},
                        [&options](precision choice) { options.precision = choice; });
  app.add_option("--threads", options.threads, "CPU threads, 1 by default; 0 means all")
      ->check(CLI::Range(0, most_threads).description(""))
      ->type_name("N");
  add_path(app, "--out", "Write the results", options.out)->type_name("X.npy");
  add_path(app, "--status", "Write the statuses: 0 ok, 1 ill_conditioned, 2 singular, 3 non_finite",
           options.status)
      ->type_name("S.npy");
  app.footer(
      "Exits with 0 if every status is ok, 1 if not (outputs are still written), and 2 on\n"
      "bad usage, bad input or a CUDA error (nothing is written).");
}

bool parse(CLI::App& app, int argc, char** argv) {
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    app.exit(help);
    return false;
  } catch (const CLI::ParseError& error) {
    throw std::invalid_argument(std::string(error.what()) + "; see --help");
  }
  return true;
}

}  // namespace

std::optional<invert_options> parse_invert_options(int argc, char** argv) {
  invert_options options;
  CLI::App app("Inverts camera poses, or other square matrices, and says which of them are broken.",
               "invert_cameras");
  add_path(app, "FILE",
           "NeRF transforms.json, TUM or KITTI text, or .npy; by default a generated scene",
           options.file)
      ->type_name("");
  add_common_options(app, options);
  add_path(app, "--plot", "Draw the cameras, with the failures marked", options.plot)
      ->type_name("P.svg");
  app.add_option("--count", options.count,
                 "Cameras in the generated scene, " + std::to_string(options.count) + " by default")
      ->check(CLI::Range(smallest_scene, largest_scene).description(""))
      ->type_name("N");
  if (!parse(app, argc, argv)) return std::nullopt;
  if (options.file && app.count("--count") > 0) {
    throw std::invalid_argument("--count is for the generated scene, and cannot go with a file");
  }
  return options;
}

std::optional<mpi_options> parse_mpi_options(int argc, char** argv) {
  mpi_options options;
  CLI::App app("Inverts a batch of any size, with a slice for each MPI rank. Start it with mpirun.",
               "invert_mpi");
  app.add_option("FILE", options.file, ".npy of shape (batch..., n, n) or (batch..., 3, 4)")
      ->required()
      ->type_name("");
  add_common_options(app, options);
  app.add_option("--chunk", options.chunk,
                 "Matrices that a rank holds at once; by default 2^21 / n^2")
      ->check(CLI::Range(std::int64_t{1}, std::int64_t{1} << 40).description(""))
      ->type_name("N");
  return parse(app, argc, argv) ? std::optional(options) : std::nullopt;
}

std::optional<solve_options> parse_solve_options(int argc, char** argv) {
  solve_options options;
  CLI::App app("Solves a batch of real or complex systems A x = b, with n from 1 to " +
                   std::to_string(pivlet::largest_order) + ".",
               "solve_systems");
  app.add_option("A", options.a, ".npy of shape (batch..., n, n), or Matrix Market")
      ->required()
      ->type_name("");
  app.add_option("B", options.b, ".npy of shape (batch..., n[, columns]), or Matrix Market")
      ->required()
      ->type_name("");
  add_choice<solve_method>(
      app, "--method",
      "lu by default; cholesky takes the lower triangle of a positive definite A, "
      "and gives any other the status 6, not_positive_definite",
      {{"lu", solve_method::lu}, {"cholesky", solve_method::cholesky}},
      [&options](solve_method choice) { options.method = choice; });
  add_common_options(app, options);
  return parse(app, argc, argv) ? std::optional(options) : std::nullopt;
}

std::optional<orient_options> parse_orient_options(int argc, char** argv) {
  orient_options options;
  CLI::App app(
      "Turns normals into the unit quaternions (wxyz) that take +z to them. A zero or\n"
      "non-finite normal gets a status and the identity.",
      "orient_surfels");
  app.add_option("NORMALS", options.normals, ".npy of shape (..., 3), or text with 3 numbers a row")
      ->required()
      ->type_name("");
  add_common_options(app, options);
  return parse(app, argc, argv) ? std::optional(options) : std::nullopt;
}

std::optional<normals_options> parse_normals_options(int argc, char** argv) {
  constexpr int most_neighbors = 1024;
  normals_options options;
  CLI::App app(
      "Estimates a point cloud's normals, and the unit quaternions (wxyz) that take +z to them.\n"
      "A point whose neighbours show no plane gets a status and the identity.",
      "estimate_normals");
  add_path(app, "POINTS",
           ".npy of shape (..., 3), or text with x, y and z; by default a torus, which is checked",
           options.points)
      ->type_name("");
  add_common_options(app, options);
  app.remove_option(app.get_option("--threads"));
  add_path(app, "--normals", "Write the unit normals", options.normals)->type_name("N.npy");
  app.add_option("--neighbors", options.neighbors,
                 "Points in a neighbourhood, " + std::to_string(options.neighbors) + " by default")
      ->check(CLI::Range(3, most_neighbors).description(""))
      ->type_name("K");
  app.add_option("--viewpoint", options.viewpoint, "What the normals face; by default the origin")
      ->type_name("X Y Z");
  if (!parse(app, argc, argv)) return std::nullopt;
  if (!options.points && app.count("--neighbors") > 0) {
    throw std::invalid_argument("--neighbors needs a file; the torus is checked with the default");
  }
  for (const double coordinate : options.viewpoint) {
    if (!std::isfinite(static_cast<float>(coordinate)))
      throw std::invalid_argument("--viewpoint must be three numbers that are finite in float");
  }
  return options;
}

std::optional<triangulate_options> parse_triangulate_options(int argc, char** argv) {
  triangulate_options options;
  CLI::App app(
      "Places points before a file's cameras, and triangulates them from their images.\n"
      "One with too little parallax is ill_conditioned.",
      "triangulate_points");
  app.add_option("POSES", options.poses, "NeRF transforms.json, TUM or KITTI text, or .npy")
      ->required()
      ->type_name("");
  add_common_options(app, options);
  for (const char* unused : {"--backend", "--precision"}) app.remove_option(app.get_option(unused));
  app.add_option("--count", options.count, "Points, 1000 by default")
      ->check(CLI::Range(1, 1'000'000).description(""))
      ->type_name("N");
  app.add_option("--farthest", options.farthest, "Depths go from 1 to this, 1000 by default")
      ->type_name("D");
  app.add_option("--parallax", options.parallax, "The least that will do, 1 by default")
      ->type_name("DEGREES");
  if (!parse(app, argc, argv)) return std::nullopt;
  if (!std::isfinite(options.farthest) || options.farthest <= 0)
    throw std::invalid_argument("--farthest must be a finite number above 0");
  if (!std::isfinite(options.parallax) || options.parallax <= 0)
    throw std::invalid_argument("--parallax must be a finite number above 0");
  return options;
}

std::optional<chemistry_options> parse_chemistry_options(int argc, char** argv) {
  constexpr std::int64_t most_cells = 100'000'000;
  chemistry_options options;
  CLI::App app("Integrates Robertson's stiff reactions in many cells, and checks the result.",
               "integrate_chemistry");
  add_backend(app, options.backend);
  app.add_option("--count", options.count,
                 "Cells, " + std::to_string(options.count) + " by default")
      ->check(CLI::Range(std::int64_t{1}, most_cells).description(""))
      ->type_name("N");
  app.add_option("--time", options.end_time, "When to stop, 1e11 by default")->type_name("T");
  add_path(app, "--out", "Write each cell's three concentrations", options.out)->type_name("Y.npy");
  app.footer(
      "Exits with 0 if every cell agrees with the reference, 1 if not (the output is still\n"
      "written), and 2 on bad usage or a CUDA error (nothing is written).");
  if (!parse(app, argc, argv)) return std::nullopt;
  if (!std::isfinite(options.end_time) || options.end_time <= 0) {
    throw std::invalid_argument("--time must be a finite number above 0");
  }
  return options;
}

}  // namespace examples
