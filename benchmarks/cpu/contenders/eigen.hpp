// Eigen. CMake writes a source file for each element type, whose operations share much of their
// code.
#pragma once

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <Eigen/QR>
#include <Eigen/SVD>
#include <array>
#include <vector>

#include "cpu/contenders/forms.hpp"

namespace pivlet_benchmarks {

static_assert(any == Eigen::Dynamic);

/// Eigen computes LAPACK's pivots and their parity, but keeps them to itself.
template <class Matrix>
struct open_lu : Eigen::PartialPivLU<Matrix> {
  explicit open_lu(int n) : Eigen::PartialPivLU<Matrix>(n) {}
  const auto& swaps() const { return this->m_rowsTranspositions.indices(); }
  int parity() const { return this->m_det_p; }
};

/// `IsDirect` takes the closed form of the eigenvalues, which is faster and less accurate.
template <operation Op, class T, int N, int K, bool IsDirect = false>
class eigen_task {
  using matrix = Eigen::Matrix<T, N, N>;
  static constexpr int rows = rows_of(item_of_a(Op), N);
  using input = Eigen::Matrix<T, rows, N>;
  using rhs = Eigen::Matrix<T, N, K>;
  using factorisation =
      std::conditional_t<is_positive_definite(Op), Eigen::LLT<matrix>, open_lu<matrix>>;

 public:
  explicit eigen_task(const batch& data)
      : data_(data), outputs_{data.output<void>(0), data.output<void>(1), data.output<void>(2)} {
    if constexpr (row_of(Op).factorisation.has_value()) {
      const places at{data_, outputs_};
      for (std::int64_t i = 0; i < at.count; ++i) stored_.emplace_back(at.n()).compute(at.a(i));
    }
  }

  void operator()() const {
    // A local copy, or each store would make the compiler read the addresses and extents again.
    const places at{data_, outputs_};
    if constexpr (is_in(family::decompositions, Op)) {
      auto solver = make_solver(at.n());
      for (std::int64_t i = 0; i < at.count; ++i) decompose(at, i, solver);
    } else if constexpr (row_of(Op).factorisation.has_value()) {
      const factorisation* const stored = stored_.data();
      if constexpr (Op == operation::lu_solve) {
        if (data_.job.is_transposed) {
          for (std::int64_t i = 0; i < at.count; ++i)
            at.x(i) = stored[i].transpose().solve(at.b(i));
          return;
        }
      }
      for (std::int64_t i = 0; i < at.count; ++i) use_factors(at, i, stored[i]);
    } else {
      factorisation factors(at.n());  // With a run-time order, it allocates once for the batch.
      for (std::int64_t i = 0; i < at.count; ++i) run_one(at, i, factors);
    }
  }

 private:
  struct places {
    places(const batch& data, const std::array<void*, 3>& given_outputs)
        : job(data.job),
          count(data.job.count),
          matrices(static_cast<const T*>(data.a)),
          right_hand_sides(static_cast<const T*>(data.b)),
          outputs(given_outputs) {}

    int n() const { return N == any ? job.n : N; }
    int m() const { return rows_of(item_of_a(Op), n()); }
    int k() const { return K == any ? job.columns : K; }

    Eigen::Map<const input> a(std::int64_t i) const { return {matrices + i * m() * n(), m(), n()}; }
    Eigen::Map<const Eigen::Matrix<T, rows, K>> b(std::int64_t i) const {
      return {right_hand_sides + i * m() * k(), m(), k()};
    }
    Eigen::Map<rhs> x(std::int64_t i) const {
      return {static_cast<T*>(outputs[0]) + i * n() * k(), n(), k()};
    }
    Eigen::Map<matrix> square(std::size_t output, std::int64_t i) const {
      return {static_cast<T*>(outputs[output]) + i * n() * n(), n(), n()};
    }
    template <class Entry = T>
    Eigen::Map<Eigen::Matrix<Entry, N, 1>> column(std::size_t output, std::int64_t i) const {
      return {static_cast<Entry*>(outputs[output]) + i * n(), n(), 1};
    }
    template <class Entry = T>
    Entry& scalar(std::size_t output, std::int64_t i) const {
      return static_cast<Entry*>(outputs[output])[i];
    }

    benchmark_case job;
    std::int64_t count;
    const T* matrices;
    const T* right_hand_sides;
    std::array<void*, 3> outputs;
  };

  static void run_one(const places& at, std::int64_t i, [[maybe_unused]] factorisation& factors) {
    // The fixed-size forms use cofactors up to order 4.
    if constexpr (Op == operation::inverse && N != any) {
      at.square(0, i) = at.a(i).inverse();
    } else if constexpr (Op == operation::determinant && N != any) {
      at.scalar(0, i) = at.a(i).determinant();
    } else if constexpr (Op == operation::solve_triangular) {
      at.x(i) = at.a(i).template triangularView<Eigen::Lower>().solve(at.b(i));
    } else {
      factors.compute(at.a(i));
      use_factors(at, i, factors);
    }
  }

  static void use_factors(const places& at, std::int64_t i, const factorisation& factors) {
    using real = real_of<T>;
    if constexpr (has_rhs(Op)) {
      at.x(i) = factors.solve(at.b(i));
    } else if constexpr (Op == operation::lu_factor) {
      at.square(0, i) = factors.matrixLU();
      at.template column<int>(1, i) = factors.swaps().array() + 1;
    } else if constexpr (Op == operation::inverse || Op == operation::lu_inverse) {
      at.square(0, i) = factors.inverse();
    } else if constexpr (Op == operation::determinant) {
      at.scalar(0, i) = factors.determinant();
    } else if constexpr (Op == operation::slogdet) {
      const auto diagonal = factors.matrixLU().diagonal().array();
      at.scalar(0, i) = diagonal.sign().prod() * static_cast<real>(factors.parity());
      at.template scalar<real>(1, i) = diagonal.abs().log().sum();
    } else if constexpr (Op == operation::cholesky) {
      at.square(0, i) = factors.matrixLLT();
    } else if constexpr (Op == operation::inverse_positive_definite) {
      at.square(0, i) = factors.solve(matrix::Identity(at.n(), at.n()));
    } else {
      static_assert(Op == operation::logdet_positive_definite);
      at.template scalar<real>(0, i) =
          2 * factors.matrixLLT().diagonal().real().array().log().sum();
    }
  }

  static auto make_solver(int n) {
    if constexpr (is_either(Op, operation::qr, operation::least_squares)) {
      return Eigen::HouseholderQR<input>(rows_of(item_of_a(Op), n), n);
    } else if constexpr (Op == operation::symmetric_eigen) {
      return Eigen::SelfAdjointEigenSolver<matrix>(n);
    } else {
      return Eigen::JacobiSVD<matrix, Eigen::NoQRPreconditioner>(
          n, n, Eigen::ComputeFullU | Eigen::ComputeFullV);
    }
  }

  template <class Solver>
  static void decompose(const places& at, std::int64_t i, Solver& solver) {
    const auto a = at.a(i);
    if constexpr (Op == operation::qr) {
      at.square(0, i) = solver.compute(a).householderQ();
      at.square(1, i) = solver.matrixQR().template triangularView<Eigen::Upper>();
    } else if constexpr (Op == operation::least_squares) {
      at.x(i) = solver.compute(a).solve(at.b(i));
    } else if constexpr (Op == operation::symmetric_eigen) {
      if constexpr (IsDirect) {
        solver.computeDirect(a);
      } else {
        solver.compute(a);
      }
      at.column(0, i) = solver.eigenvalues();
      at.square(1, i) = solver.eigenvectors();
    } else {
      const Solver& svd = solver.compute(a);
      if constexpr (Op == operation::svd) {
        at.square(0, i) = svd.matrixU();
        at.column(1, i) = svd.singularValues();
        at.square(2, i) = svd.matrixV();
      } else {
        at.square(0, i) = svd.matrixU() * svd.matrixV().transpose();
        at.square(1, i) =
            svd.matrixV() * svd.singularValues().asDiagonal() * svd.matrixV().transpose();
      }
    }
  }

  batch data_;
  std::array<void*, 3> outputs_;
  std::vector<factorisation> stored_;
};

template <operation Op, class T, int N, int K, bool IsDirect = false>
void add_eigen_form(const char* name) {
  contenders().push_back({name, role::peer, fits_form<Op, T, N, K>, [](const batch& data) -> task {
                            return eigen_task<Op, T, N, K, IsDirect>(data);
                          }});
}

template <operation Op, class T>
bool add_eigen() {
  for_each_form<Op, T>([](auto order, auto columns) {
    constexpr int n = decltype(order)::value;
    constexpr int k = decltype(columns)::value;
    add_eigen_form<Op, T, n, k>(n == any ? "eigen_dynamic" : "eigen_fixed");
    if constexpr (Op == operation::symmetric_eigen && (n == 2 || n == 3))
      add_eigen_form<Op, T, n, k, true>("eigen_direct");
  });
  return true;
}

inline const bool has_eigen_version = [] {
  descriptions().push_back([] {
    return "Eigen " + std::to_string(EIGEN_WORLD_VERSION) + "." +
           std::to_string(EIGEN_MAJOR_VERSION) + "." + std::to_string(EIGEN_MINOR_VERSION);
  });
  return true;
}();

}  // namespace pivlet_benchmarks
