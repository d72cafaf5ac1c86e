// LAPACK, from OpenBLAS.
#include <algorithm>
#include <cstddef>
#include <utility>

#include "cpu/contenders.hpp"

#if PIVLET_HAS_OPENBLAS
// Fortran's interface, since LAPACKE would add a scan for NaN and an allocation to each call.
using gesv_routine = void(const int* n, const int* sides, void* a, const int* a_stride, int* pivots,
                          void* b, const int* b_stride, int* info);
using getrf_routine = void(const int* rows, const int* columns, void* a, const int* stride,
                           int* pivots, int* info);
using getri_routine = void(const int* n, void* a, const int* stride, const int* pivots, void* work,
                           const int* work_length, int* info);
// Fortran also passes the length of each string, last.
using posv_routine = void(const char* triangle, const int* n, const int* sides, void* a,
                          const int* a_stride, void* b, const int* b_stride, int* info,
                          std::size_t);
using syev_routine = void(const char* wanted, const char* triangle, const int* n, void* a,
                          const int* stride, void* values, void* work, const int* work_length,
                          int* info, std::size_t, std::size_t);
using gesvd_routine = void(const char* wanted_u, const char* wanted_v, const int* rows,
                           const int* columns, void* a, const int* a_stride, void* values, void* u,
                           const int* u_stride, void* v_transposed, const int* v_stride, void* work,
                           const int* work_length, int* info, std::size_t, std::size_t);
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
gesv_routine sgesv_, dgesv_, cgesv_, zgesv_;
getrf_routine sgetrf_, dgetrf_, cgetrf_, zgetrf_;
getri_routine sgetri_, dgetri_, cgetri_, zgetri_;
posv_routine sposv_, dposv_;
syev_routine ssyev_, dsyev_;
gesvd_routine sgesvd_, dgesvd_;
void openblas_set_num_threads(int threads);
char* openblas_get_config();
}
// NOLINTEND(readability-identifier-naming)
#endif

namespace pivlet_benchmarks {

#if PIVLET_HAS_OPENBLAS
namespace {

/// gesv overwrites its inputs, which the others must keep. So it pays for a plain copy into memory
/// that stays in the cache, but not for a change of layout.
template <class T, gesv_routine& Gesv>
void solve_by_lapack(const batch& data) {
  const int n = data.n;
  const int sides = 1;
  std::vector<T> factors(static_cast<std::size_t>(n * n));
  std::vector<int> pivots(static_cast<std::size_t>(n));
  for (std::int64_t i = 0; i < data.count; ++i) {
    T* const x = static_cast<T*>(data.output) + i * n;
    std::copy_n(static_cast<const T*>(data.a) + i * n * n, n * n, factors.data());
    std::copy_n(static_cast<const T*>(data.b) + i * n, n, x);
    int info = 0;
    Gesv(&n, &sides, factors.data(), &n, pivots.data(), x, &n, &info);
  }
}

/// LAPACK reads a row-major matrix as its transpose, and so writes its inverse row-major.
template <class T, getrf_routine& Getrf, getri_routine& Getri>
void invert_by_lapack(const batch& data) {
  constexpr int block_size = 64;  // getri's own.
  const int n = data.n;
  const int work_length = n * block_size;
  std::vector<T> work(static_cast<std::size_t>(work_length));
  std::vector<int> pivots(static_cast<std::size_t>(n));
  for (std::int64_t i = 0; i < data.count; ++i) {
    T* const inverse = static_cast<T*>(data.output) + i * n * n;
    std::copy_n(static_cast<const T*>(data.a) + i * n * n, n * n, inverse);
    int info = 0;
    Getrf(&n, &n, inverse, &n, pivots.data(), &info);
    Getri(&n, inverse, &n, pivots.data(), work.data(), &work_length, &info);
  }
}

template <class T, gesv_routine& Gesv, getrf_routine& Getrf, getri_routine& Getri>
void add_lu(contender_list& all) {
  all.push_back({"lapack", role::column_major_peer, operation::solve, type_of<T>, any_order,
                 solve_by_lapack<T, Gesv>});
  all.push_back({"lapack", role::peer, operation::inverse, type_of<T>, any_order,
                 invert_by_lapack<T, Getrf, Getri>});
}

template <class T, posv_routine& Posv>
void solve_by_cholesky(const batch& data) {
  const int n = data.n;
  const int sides = 1;
  std::vector<T> factor(static_cast<std::size_t>(n * n));
  for (std::int64_t i = 0; i < data.count; ++i) {
    T* const x = static_cast<T*>(data.output) + i * n;
    std::copy_n(static_cast<const T*>(data.a) + i * n * n, n * n, factor.data());
    std::copy_n(static_cast<const T*>(data.b) + i * n, n, x);
    int info = 0;
    Posv("L", &n, &sides, factor.data(), &n, x, &n, &info, 1);
  }
}

/// More than syev and gesvd can use at orders 2 and 3.
constexpr int decomposition_work_length = 512;

template <class T, syev_routine& Syev>
void find_eigenvalues(const batch& data) {
  const int n = data.n;
  const auto [values, vectors, unused] = outputs_of<T>(operation::symmetric_eigen, data);
  std::vector<T> work(decomposition_work_length);
  for (std::int64_t i = 0; i < data.count; ++i) {
    std::copy_n(static_cast<const T*>(data.a) + i * n * n, n * n, vectors + i * n * n);
    int info = 0;
    Syev("V", "L", &n, vectors + i * n * n, &n, values + i * n, work.data(),
         &decomposition_work_length, &info, 1, 1);
  }
}

template <class T, gesvd_routine& Gesvd>
void find_singular_values(const batch& data) {
  const int n = data.n;
  const auto [u, values, v] = outputs_of<T>(operation::svd, data);
  std::vector<T> copy(static_cast<std::size_t>(n * n));
  std::vector<T> work(decomposition_work_length);
  for (std::int64_t i = 0; i < data.count; ++i) {
    T* const own_v = v + i * n * n;
    std::copy_n(static_cast<const T*>(data.a) + i * n * n, n * n, copy.data());
    int info = 0;
    Gesvd("A", "A", &n, &n, copy.data(), &n, values + i * n, u + i * n * n, &n, own_v, &n,
          work.data(), &decomposition_work_length, &info, 1, 1);
    for (int row = 1; row < n; ++row) {
      for (int j = 0; j < row; ++j) std::swap(own_v[row * n + j], own_v[j * n + row]);
    }
  }
}

template <class T, posv_routine& Posv, syev_routine& Syev, gesvd_routine& Gesvd>
void add_real(contender_list& all) {
  const auto add = [&](operation op, void (*run)(const batch&)) {
    all.push_back({"lapack", role::column_major_peer, op, type_of<T>, any_order, run});
  };
  add(operation::cholesky, solve_by_cholesky<T, Posv>);
  add(operation::symmetric_eigen, find_eigenvalues<T, Syev>);
  add(operation::svd, find_singular_values<T, Gesvd>);
}

}  // namespace

void add_lapack(contender_list& all) {
  openblas_set_num_threads(1);
  add_lu<float, sgesv_, sgetrf_, sgetri_>(all);
  add_lu<double, dgesv_, dgetrf_, dgetri_>(all);
  add_lu<std::complex<float>, cgesv_, cgetrf_, cgetri_>(all);
  add_lu<std::complex<double>, zgesv_, zgetrf_, zgetri_>(all);
  add_real<float, sposv_, ssyev_, sgesvd_>(all);
  add_real<double, dposv_, dsyev_, dgesvd_>(all);
}

std::string lapack_version() { return openblas_get_config(); }
#else
void add_lapack(contender_list& /*all*/) {}
std::string lapack_version() { return "no OpenBLAS"; }
#endif

}  // namespace pivlet_benchmarks
