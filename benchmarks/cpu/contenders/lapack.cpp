// LAPACK, from OpenBLAS. It overwrites its inputs, which the others must keep. So it pays for a
// plain copy, into its output or into memory that stays in the cache.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

#include "cpu/contender.hpp"

// Fortran's interface, since LAPACKE would add a scan for NaN and an allocation to each call. It
// takes numbers by reference, and the length of each string last.
using number = const int&;
using letter = const char*;
using gesv_routine = void(number n, number k, void* a, number lda, int* pivots, void* b, number ldb,
                          int& info);
using getrf_routine = void(number m, number n, void* a, number lda, int* pivots, int& info);
using getrs_routine = void(letter transposed, number n, number k, const void* a, number lda,
                           const int* pivots, void* b, number ldb, int& info, std::size_t);
using getri_routine = void(number n, void* a, number lda, const int* pivots, void* work,
                           number work_length, int& info);
using trsv_routine = void(letter triangle, letter transposed, letter diagonal, number n,
                          const void* a, number lda, void* x, number step, std::size_t, std::size_t,
                          std::size_t);
using potrf_routine = void(letter triangle, number n, void* a, number lda, int& info, std::size_t);
using potrs_routine = void(letter triangle, number n, number k, const void* a, number lda, void* b,
                           number ldb, int& info, std::size_t);
using syev_routine = void(letter wanted, letter triangle, number n, void* a, number lda,
                          void* values, void* work, number work_length, int& info, std::size_t,
                          std::size_t);
using gesvd_routine = void(letter wanted_u, letter wanted_v, number m, number n, void* a,
                           number lda, void* values, void* u, number ldu, void* v_transposed,
                           number ldv, void* work, number work_length, int& info, std::size_t,
                           std::size_t);
using geqrf_routine = void(number m, number n, void* a, number lda, void* taus, void* work,
                           number work_length, int& info);
using orgqr_routine = void(number m, number n, number k, void* a, number lda, const void* taus,
                           void* work, number work_length, int& info);
using gels_routine = void(letter transposed, number m, number n, number k, void* a, number lda,
                          void* b, number ldb, void* work, number work_length, int& info,
                          std::size_t);
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
gesv_routine sgesv_, dgesv_, cgesv_, zgesv_;
getrf_routine sgetrf_, dgetrf_, cgetrf_, zgetrf_;
getrs_routine sgetrs_, dgetrs_, cgetrs_, zgetrs_;
getri_routine sgetri_, dgetri_, cgetri_, zgetri_;
trsv_routine strsv_, dtrsv_, ctrsv_, ztrsv_;
potrf_routine spotrf_, dpotrf_, cpotrf_, zpotrf_, spotri_, dpotri_, cpotri_, zpotri_;
potrs_routine spotrs_, dpotrs_, cpotrs_, zpotrs_;
syev_routine ssyev_, dsyev_;
gesvd_routine sgesvd_, dgesvd_;
geqrf_routine sgeqrf_, dgeqrf_;
orgqr_routine sorgqr_, dorgqr_;
gels_routine sgels_, dgels_;
void openblas_set_num_threads(int threads);
char* openblas_get_config();
}
// NOLINTEND(readability-identifier-naming)

namespace pivlet_benchmarks {
namespace {

struct routines {
  gesv_routine* gesv;
  getrf_routine* getrf;
  getrs_routine* getrs;
  getri_routine* getri;
  trsv_routine* trsv;
  potrf_routine* potrf;
  potrf_routine* potri;
  potrs_routine* potrs;
  syev_routine* syev = nullptr;
  gesvd_routine* gesvd = nullptr;
  geqrf_routine* geqrf = nullptr;
  orgqr_routine* orgqr = nullptr;
  gels_routine* gels = nullptr;
};

/// In the order of `element_type`.
constexpr routines routines_by_type[] = {
    {sgesv_, sgetrf_, sgetrs_, sgetri_, strsv_, spotrf_, spotri_, spotrs_, ssyev_, sgesvd_, sgeqrf_,
     sorgqr_, sgels_},
    {dgesv_, dgetrf_, dgetrs_, dgetri_, dtrsv_, dpotrf_, dpotri_, dpotrs_, dsyev_, dgesvd_, dgeqrf_,
     dorgqr_, dgels_},
    {cgesv_, cgetrf_, cgetrs_, cgetri_, ctrsv_, cpotrf_, cpotri_, cpotrs_},
    {zgesv_, zgetrf_, zgetrs_, zgetri_, ztrsv_, zpotrf_, zpotri_, zpotrs_}};

template <class T>
class lapack_task {
  using real = real_of<T>;

 public:
  explicit lapack_task(const batch& data)
      : data_(data),
        n_(data.job.n),
        factors_(factors_by("lapack", data)),
        outputs_{data.output<void>(0), data.output<void>(1), data.output<void>(2)},
        copy_(static_cast<std::size_t>(data.job.rows() * (n_ + 1))),
        work_(static_cast<std::size_t>(work_length())),
        pivots_(static_cast<std::size_t>(n_)) {}

  void operator()() {
    for (std::int64_t i = 0; i < data_.job.count; ++i) run_one(i);
  }

 private:
  static constexpr routines lapack = routines_by_type[static_cast<int>(type_of<T>)];

  /// For blocks of 64 columns.
  int work_length() const { return std::max(68 * n_, 512); }

  template <class Entry = T>
  Entry* output(std::size_t index, std::int64_t first) const {
    return static_cast<Entry*>(outputs_[index]) + first;
  }

  void run_one(std::int64_t i) {
    const int n = n_;
    const int m = data_.job.rows();
    const int k = data_.job.columns;
    const T* const a = static_cast<const T*>(factors_ ? factors_->data() : data_.a) + i * m * n;
    const auto copy_a = [&](T* to) { return std::copy_n(a, m * n, to) - m * n; };
    const auto a_in_output = [&](std::size_t index) { return copy_a(output(index, i * n * n)); };
    const auto b_in_x = [&] {
      const T* const b = static_cast<const T*>(data_.b) + i * n * k;
      return std::copy_n(b, n * k, output(0, i * n * k)) - n * k;
    };
    const auto given_pivots = [&] {
      return reinterpret_cast<const int*>(a + (data_.job.count - i) * n * n) + i * n;
    };
    T* const copy = copy_.data();
    int* const pivots = pivots_.data();
    int info = 0;
    switch (data_.job.op) {
      case operation::solve:
        return lapack.gesv(n, k, copy_a(copy), n, pivots, b_in_x(), n, info);
      case operation::lu_factor:
        return lapack.getrf(n, n, a_in_output(0), n, output<int>(1, i * n), info);
      case operation::lu_solve:
        return lapack.getrs(data_.job.is_transposed ? "T" : "N", n, k, a, n, given_pivots(),
                            b_in_x(), n, info, 1);
      case operation::lu_inverse:
        return lapack.getri(n, a_in_output(0), n, given_pivots(), work_.data(), work_length(),
                            info);
      case operation::inverse:
        lapack.getrf(n, n, a_in_output(0), n, pivots, info);
        return lapack.getri(n, output(0, i * n * n), n, pivots, work_.data(), work_length(), info);
      case operation::determinant:
      case operation::slogdet:
        lapack.getrf(n, n, copy_a(copy), n, pivots, info);
        return multiply_pivots(i);
      case operation::solve_triangular:
        return lapack.trsv("L", "N", "N", n, a, n, b_in_x(), 1, 1, 1, 1);
      case operation::cholesky:
        return lapack.potrf("L", n, a_in_output(0), n, info, 1);
      case operation::cholesky_solve:
        return lapack.potrs("L", n, k, a, n, b_in_x(), n, info, 1);
      case operation::solve_positive_definite:
        lapack.potrf("L", n, copy_a(copy), n, info, 1);
        return lapack.potrs("L", n, k, copy, n, b_in_x(), n, info, 1);
      case operation::inverse_positive_definite:
        lapack.potrf("L", n, a_in_output(0), n, info, 1);
        lapack.potri("L", n, output(0, i * n * n), n, info, 1);
        return across_diagonal(output(0, i * n * n), [](T lower, T& upper) {
          if constexpr (!std::is_same_v<T, real>) lower = std::conj(lower);
          upper = lower;
        });
      case operation::logdet_positive_definite:
        lapack.potrf("L", n, copy_a(copy), n, info, 1);
        *output<real>(0, i) = 2 * log_of_diagonal();
        return;
      case operation::qr:
        lapack.geqrf(n, n, a_in_output(1), n, copy, work_.data(), work_length(), info);
        std::copy_n(output(1, i * n * n), n * n, output(0, i * n * n));
        lapack.orgqr(n, n, n, output(0, i * n * n), n, copy, work_.data(), work_length(), info);
        return across_diagonal(output(1, i * n * n), [](T& lower, T /*upper*/) { lower = 0; });
      case operation::least_squares:
        std::copy_n(static_cast<const T*>(data_.b) + i * m, m, copy + m * n);
        lapack.gels("N", m, n, 1, copy_a(copy), m, copy + m * n, m, work_.data(), work_length(),
                    info, 1);
        std::copy_n(copy + m * n, n, output(0, i * n));
        return;
      case operation::symmetric_eigen:
        return lapack.syev("V", "L", n, a_in_output(1), n, output(0, i * n), work_.data(),
                           work_length(), info, 1, 1);
      default:
        lapack.gesvd("A", "A", n, n, copy_a(copy), n, output(1, i * n), output(0, i * n * n), n,
                     output(2, i * n * n), n, work_.data(), work_length(), info, 1, 1);
        return across_diagonal(output(2, i * n * n), [](T& x, T& y) { std::swap(x, y); });
    }
  }

  template <class Visit>
  void across_diagonal(T* a, const Visit& visit) const {
    for (int j = 0; j < n_; ++j) {
      for (int i = j + 1; i < n_; ++i) visit(a[j * n_ + i], a[i * n_ + j]);
    }
  }

  T diagonal(int k) const { return copy_[static_cast<std::size_t>(k * (n_ + 1))]; }

  real log_of_diagonal() const {
    real sum = 0;
    for (int k = 0; k < n_; ++k) sum += std::log(std::abs(diagonal(k)));
    return sum;
  }

  void multiply_pivots(std::int64_t i) const {
    const bool is_logarithmic = data_.job.op == operation::slogdet;
    T product = 1;
    for (int k = 0; k < n_; ++k) {
      const T pivot = is_logarithmic ? diagonal(k) / std::abs(diagonal(k)) : diagonal(k);
      product *= pivots_[static_cast<std::size_t>(k)] == k + 1 ? pivot : -pivot;
    }
    *output(0, i) = product;
    if (is_logarithmic) *output<real>(1, i) = log_of_diagonal();
  }

  batch data_;
  int n_;
  std::shared_ptr<buffer> factors_;
  void* outputs_[3];
  std::vector<T> copy_;
  std::vector<T> work_;
  std::vector<int> pivots_;
};

[[maybe_unused]] const bool added = [] {
  const auto takes = [](const benchmark_case& job) {
    return is_in(family::factorisations, job.op) ||
           (is_real(job.type) && is_in(family::decompositions, job.op) &&
            job.op != operation::polar);
  };
  const auto set_up = [](const batch& data) {
    openblas_set_num_threads(1);
    return with_type(data.job.type,
                     [&](auto zero) -> task { return lapack_task<decltype(zero)>(data); });
  };
  contenders().push_back({"lapack", role::peer, takes, set_up});
  descriptions().push_back([]() -> std::string { return openblas_get_config(); });
  return true;
}();

}  // namespace
}  // namespace pivlet_benchmarks
