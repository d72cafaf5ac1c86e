// The accuracy of rotations from normals, over the whole sphere and on public meshes.
#include <doctest/doctest.h>

#include <algorithm>
#include <cstdio>
#include <string>

#include "geometry/batch_trial.hpp"
#include "geometry/exact_rotation.hpp"
#include "geometry/orient_normals.hpp"

#if defined(PIVLET_TEST_DATA)
#include <filesystem>

#include "io/read.hpp"
#endif

namespace pivlet_test::geometry {
namespace {

using pivlet::status;
using pivlet::vector;

constexpr double allowed_epsilons = 8;

/// Orients normals a batch at a time, and keeps the worst errors.
template <class T>
class judge {
 public:
  void add(const vector<T, 3>& normal) {
    arrays_.normals[waiting_] = normal;
    if (++waiting_ == capacity) run();
  }

  void conclude(const std::string& what) {
    run();
    const auto in_epsilons = [](wide error) {
      return static_cast<double>(error / std::numeric_limits<T>::epsilon());
    };
    const double errors[] = {in_epsilons(std::sqrt(quaternion_miss_)), in_epsilons(length_error_),
                             in_epsilons(std::sqrt(frame_miss_)), in_epsilons(frame_defect_)};
    std::printf(
        "%s, %ld in %s; worst epsilons: quaternion's +z %.2f, squared length %.2f; frame's +z "
        "%.2f, "
        "orthogonality %.2f\n",
        what.c_str(), judged_, sizeof(T) == 4 ? "float" : "double", errors[0], errors[1], errors[2],
        errors[3]);
    CHECK(judged_ > 0);
    CHECK(faults_ == 0);
    for (const double error : errors) CHECK(error <= allowed_epsilons);
  }

 private:
  static constexpr int capacity = 4096;

  void run() {
    orient_normals(arrays_, waiting_);
    for (int i = 0; i < waiting_; ++i) {
      const wide length = length_of(arrays_.normals[i]);
      const status expected = length == 0 ? status::singular : status::ok;
      if (arrays_.quaternion_statuses[i] != expected || arrays_.frame_statuses[i] != expected)
        ++faults_;
      const auto unit = length == 0 ? vector<wide, 3>{0, 0, 1}
                                    : converted<vector<wide, 3>>(arrays_.normals[i], 1 / length);
      measure(arrays_.quaternions[i], unit);
      measure(arrays_.frames[i], unit);
    }
    judged_ += waiting_;
    waiting_ = 0;
  }

  /// Rotates +z as a rasteriser would, without normalising.
  void measure(const wxyz_of<T>& q, const vector<wide, 3>& unit) {
    const wide w = q.w();
    const wide x = q.x();
    const wide y = q.y();
    const wide z = q.z();
    keep(quaternion_miss_,
         squared_distance(2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y), unit));
    keep(length_error_, std::abs(w * w + x * x + y * y + z * z - 1));
  }

  void measure(const pivlet::matrix<T, 3, 3>& f, const vector<wide, 3>& unit) {
    keep(frame_miss_, squared_distance(f(0, 2), f(1, 2), f(2, 2), unit));
    const auto product = [&](int i, int j) {
      return wide{f(0, i)} * f(0, j) + wide{f(1, i)} * f(1, j) + wide{f(2, i)} * f(2, j);
    };
    for (int i = 0; i < 3; ++i) {
      keep(frame_defect_, std::abs(product(i, i) - 1));
      keep(frame_defect_, std::abs(product(i, (i + 1) % 3)));
    }
    const T determinant = f(0, 2) * (f(1, 0) * f(2, 1) - f(2, 0) * f(1, 1)) +
                          f(1, 2) * (f(2, 0) * f(0, 1) - f(0, 0) * f(2, 1)) +
                          f(2, 2) * (f(0, 0) * f(1, 1) - f(1, 0) * f(0, 1));
    if (!(determinant > 0)) ++faults_;
  }

  static wide squared_distance(wide x, wide y, wide z, const vector<wide, 3>& to) {
    return (x - to[0]) * (x - to[0]) + (y - to[1]) * (y - to[1]) + (z - to[2]) * (z - to[2]);
  }

  void keep(wide& worst, wide error) {
    if (error <= worst) return;
    if (std::isnan(error)) {
      ++faults_;
    } else {
      worst = error;
    }
  }

  shared_bytes normals_{capacity * 3 * sizeof(T)};
  shared_bytes quaternions_{capacity * 4 * sizeof(T)};
  shared_bytes frames_{capacity * 9 * sizeof(T)};
  shared_bytes statuses_{capacity * 2};
  oriented_normals<T> arrays_{
      static_cast<vector<T, 3>*>(normals_.get()), static_cast<wxyz_of<T>*>(quaternions_.get()),
      static_cast<pivlet::matrix<T, 3, 3>*>(frames_.get()), static_cast<status*>(statuses_.get()),
      static_cast<status*>(statuses_.get()) + capacity};
  int waiting_ = 0;
  long judged_ = 0;
  long faults_ = 0;  ///< Wrong statuses, NaNs and reflections.
  wide quaternion_miss_ = 0;
  wide length_error_ = 0;
  wide frame_miss_ = 0;
  wide frame_defect_ = 0;
};

/// Directions that crowd the poles, the other axes and the equator, with every length that `T` has.
template <class T>
class normal_source {
 public:
  normal_source() {
    for (int i = 0; i < exponents; ++i) halvings_.push_back(std::ldexp(wide{1}, -i));
  }

  vector<T, 3> next() {
    vector<wide, 3> n{signed_fraction(), signed_fraction(), signed_fraction()};
    const wide pole = n[2] < 0 ? -1 : 1;
    switch (count_ % 8) {
      case 0:  // Anywhere.
        break;
      case 1:
        n[2] = 0;
        break;
      case 2:
        n[2] *= small(60);
        break;
      case 3:
      case 4: {
        const wide radius = small(count_ % 8 == 3 ? 28 : 160);
        n = {n[0] * radius, n[1] * radius, pole};
        break;
      }
      case 5:  // Around the rim of the cap.
        n = {n[0] * 0x1p-10L, n[1] * 0x1p-10L, -1};
        break;
      case 6:  // Near any axis.
        n = {n[0] * small(40), n[1] * small(160), pole};
        std::rotate(n.elements, n.elements + below(3), n.elements + 3);
        break;
      default:  // Exactly on axes and diagonals, and at times zero.
        for (wide& component : n.elements) component = (static_cast<int>(below(5)) - 2) * 0.5L;
    }
    const bool has_any_length = count_++ / 8 % 2 == 1;
    const wide length = has_any_length ? wide{limits::max()} * small(exponents) : 1;
    return converted<vector<T, 3>>(n, length * (0.75L + signed_fraction() / 4));
  }

 private:
  using limits = std::numeric_limits<T>;
  static constexpr int exponents = limits::max_exponent - limits::min_exponent + limits::digits;

  /// SplitMix64, since the standard engines would take most of the time.
  std::uint64_t bits() {
    std::uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
    return mixed ^ (mixed >> 31);
  }
  std::size_t below(int limit) { return (bits() >> 32) * static_cast<std::size_t>(limit) >> 32; }
  wide signed_fraction() { return static_cast<wide>(static_cast<std::int64_t>(bits())) * 0x1p-63L; }
  wide small(int most_halvings) { return halvings_[below(most_halvings)]; }

  std::vector<wide> halvings_;
  std::uint64_t state_ = 10;
  std::int64_t count_ = 0;
};

TEST_CASE_TEMPLATE("every normal of every length is within 8 epsilons", T, float, double) {
  judge<T> all;
  normal_source<T> source;
  for (std::int64_t i = sweep_size(); i > 0; --i) all.add(source.next());
  all.conclude("seeded normals");
}

#if defined(PIVLET_TEST_DATA)
TEST_CASE_TEMPLATE("the normals of public meshes are within 8 epsilons", T, float, double) {
  judge<T> all;
  for (const auto& entry : std::filesystem::directory_iterator(PIVLET_TEST_DATA "/normals")) {
    const std::vector<T> values = examples::io::read_array(entry.path()).values_as<T>();
    for (std::size_t i = 0; i < values.size(); i += 3)
      all.add({values[i], values[i + 1], values[i + 2]});
  }
  all.conclude("public normals");
}
#endif

}  // namespace
}  // namespace pivlet_test::geometry
