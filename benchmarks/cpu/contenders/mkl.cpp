// MKL's compact routines, which put a matrix in each SIMD lane and do not pivot, and its batch
// ones.
#if __has_include(<mkl.h>)  // The linters read this file with or without it.
#include <mkl.h>

#include <algorithm>
#include <cstddef>
#include <fstream>
#include <iterator>

#include "cpu/contender.hpp"

namespace pivlet_benchmarks {
namespace {

template <class T, class ForFloat, class ForDouble>
constexpr auto pick(ForFloat* for_float, ForDouble* for_double) {
  if constexpr (std::is_same_v<T, float>) {
    return for_float;
  } else {
    return for_double;
  }
}

/// Both kinds work on a copy, so they get chunks that keep it in the cache: about 32 KiB, in whole
/// SIMD packs.
int chunk_for(const benchmark_case& job) {
  constexpr int widest_pack = 16;
  const auto fitting = static_cast<int>((32 << 10) / job.bytes_of(job.n * job.n));
  return std::max(fitting / widest_pack, 1) * widest_pack;
}

template <class Visit>
void for_each_chunk(const benchmark_case& job, const Visit& visit) {
  const int chunk = chunk_for(job);
  for (std::int64_t first = 0; first < job.count; first += chunk)
    visit(first, static_cast<int>(std::min<std::int64_t>(chunk, job.count - first)));
}

/// Packing and unpacking are on the clock. The factors of `lu_solve` and `cholesky_solve` stay
/// packed, as a user would keep them.
template <class T>
class compact_task {
 public:
  explicit compact_task(const batch& data)
      : job_(data.job),
        n_(job_.n),
        k_(has_rhs(job_.op) ? job_.columns : n_),
        keeps_factors_(row_of(job_.op).factorisation.has_value()),
        a_(addresses(static_cast<const T*>(data.a), n_ * n_)),
        b_(addresses(static_cast<const T*>(data.b), has_rhs(job_.op) ? n_ * k_ : 0)),
        x_(addresses(data.output<T>(0), n_ * k_)),
        packed_a_(room_for(n_, chunk_for(job_) + (keeps_factors_ ? job_.count : 0))),
        packed_b_(room_for(k_, chunk_for(job_))) {
    if (keeps_factors_)
      for_each_chunk(job_, [&](std::int64_t first, int size) { factor(first, size); });
    for (std::int64_t i = 0; job_.op == operation::lu_factor && i < job_.count; ++i)
      std::generate_n(data.output<int>(1) + i * n_, n_, [row = 0]() mutable { return ++row; });
  }

  void operator()() const {
    for_each_chunk(job_, [&](std::int64_t first, int size) { run_chunk(first, size); });
  }

 private:
  template <class Entry>
  std::vector<Entry*> addresses(Entry* items, int length) const {
    std::vector<Entry*> all;
    all.reserve(static_cast<std::size_t>(job_.count));
    for (std::int64_t i = 0; i < job_.count; ++i) all.push_back(items + i * length);
    return all;
  }

  std::shared_ptr<buffer> room_for(int columns, std::int64_t count) const {
    return std::make_shared<buffer>(job_.bytes_of(count * n_ * columns));
  }

  T* packed_a(std::int64_t first) const {
    return static_cast<T*>(packed_a_->data()) + (keeps_factors_ ? first * n_ * n_ : 0);
  }

  void pack(const T* const* items, int columns, T* packed, int size) const {
    pick<T>(mkl_sgepack_compact, mkl_dgepack_compact)(MKL_COL_MAJOR, n_, columns, items, n_, packed,
                                                      n_, format_, size);
  }

  void factor(std::int64_t first, int size) const {
    T* const a = packed_a(first);
    int info = 0;
    pack(a_.data() + first, n_, a, size);
    if (is_positive_definite(job_.op)) {
      pick<T>(mkl_spotrf_compact, mkl_dpotrf_compact)(MKL_COL_MAJOR, MKL_LOWER, n_, a, n_, &info,
                                                      format_, size);
    } else if (job_.op != operation::solve_triangular) {
      pick<T>(mkl_sgetrfnp_compact, mkl_dgetrfnp_compact)(MKL_COL_MAJOR, n_, n_, a, n_, &info,
                                                          format_, size);
    }
  }

  void substitute(const T* a, T* b, int size) const {
    const auto step = [&](MKL_UPLO triangle, MKL_TRANSPOSE transposed, MKL_DIAG diagonal) {
      pick<T>(mkl_strsm_compact, mkl_dtrsm_compact)(MKL_COL_MAJOR, MKL_LEFT, triangle, transposed,
                                                    diagonal, n_, k_, 1, a, n_, b, n_, format_,
                                                    size);
    };
    if (row_of(job_.op).a != matrix_kind::general) {
      step(MKL_LOWER, MKL_NOTRANS, MKL_NONUNIT);
      if (is_positive_definite(job_.op)) step(MKL_LOWER, MKL_TRANS, MKL_NONUNIT);
    } else if (job_.is_transposed) {
      step(MKL_UPPER, MKL_TRANS, MKL_NONUNIT);
      step(MKL_LOWER, MKL_TRANS, MKL_UNIT);
    } else {
      step(MKL_LOWER, MKL_NOTRANS, MKL_UNIT);
      step(MKL_UPPER, MKL_NOTRANS, MKL_NONUNIT);
    }
  }

  void run_chunk(std::int64_t first, int size) const {
    T* const a = packed_a(first);
    T* const b = static_cast<T*>(packed_b_->data());
    if (!keeps_factors_) factor(first, size);
    if (has_rhs(job_.op)) {
      pack(b_.data() + first, k_, b, size);
      substitute(a, b, size);
    } else if (job_.op == operation::inverse) {
      int info = 0;
      pick<T>(mkl_sgetrinp_compact, mkl_dgetrinp_compact)(
          MKL_COL_MAJOR, n_, a, n_, b, n_ * chunk_for(job_), &info, format_, size);
    }
    pick<T>(mkl_sgeunpack_compact, mkl_dgeunpack_compact)(
        MKL_COL_MAJOR, n_, k_, x_.data() + first, n_, has_rhs(job_.op) ? b : a, n_, format_, size);
  }

  benchmark_case job_;
  int n_;
  int k_;  // The columns of the output.
  bool keeps_factors_;
  MKL_COMPACT_PACK format_ = mkl_get_format_compact();
  std::vector<const T*> a_;
  std::vector<const T*> b_;
  std::vector<T*> x_;
  std::shared_ptr<buffer> packed_a_;
  std::shared_ptr<buffer> packed_b_;  // An inverse's workspace too.
};

/// The `_batch_strided` routines, which pivot as LAPACK's do.
template <class T>
class strided_task {
 public:
  explicit strided_task(const batch& data)
      : data_(data),
        factors_(factors_by("mkl_batch", data)),
        x_(data.output<T>(0)),
        given_pivots_(data.output<int>(1)),
        infos_(static_cast<std::size_t>(chunk_for(data.job))),
        pivots_(infos_.size() * static_cast<std::size_t>(data.job.n)),
        copy_(pivots_.size() * static_cast<std::size_t>(data.job.n)) {}

  void operator()() {
    for_each_chunk(data_.job, [&](std::int64_t first, int size) { run_chunk(first, size); });
  }

 private:
  void run_chunk(std::int64_t first, int size) {
    const benchmark_case& job = data_.job;
    const int n = job.n;
    const int square = n * n;
    const T* a = static_cast<const T*>(factors_ ? factors_->data() : data_.a) + first * square;
    int* pivots = pivots_.data();
    if (factors_) {
      pivots = reinterpret_cast<int*>(static_cast<T*>(factors_->data()) + job.count * square) +
               first * n;
    } else if (job.op != operation::solve_triangular) {
      const bool is_output = job.op == operation::lu_factor;
      T* const lu = is_output ? x_ + first * square : copy_.data();
      if (is_output) pivots = given_pivots_ + first * n;
      std::copy_n(a, size * square, lu);
      pick<T>(sgetrf_batch_strided, dgetrf_batch_strided)(&n, &n, lu, &n, &square, pivots, &n,
                                                          &size, infos_.data());
      a = lu;
    }
    if (job.op == operation::inverse) {
      pick<T>(sgetri_oop_batch_strided, dgetri_oop_batch_strided)(
          &n, a, &n, &square, pivots, &n, x_ + first * square, &n, &square, &size, infos_.data());
    }
    if (!has_rhs(job.op)) return;

    const int length = n * job.columns;
    T* const x = x_ + first * length;
    std::copy_n(static_cast<const T*>(data_.b) + first * length, size * length, x);
    if (job.op == operation::solve_triangular) {
      const T one = 1;
      pick<T>(strsm_batch_strided, dtrsm_batch_strided)("L", "L", "N", "N", &n, &job.columns, &one,
                                                        a, &n, &square, x, &n, &length, &size);
    } else {
      pick<T>(sgetrs_batch_strided, dgetrs_batch_strided)(job.is_transposed ? "T" : "N", &n,
                                                          &job.columns, a, &n, &square, pivots, &n,
                                                          x, &n, &length, &size, infos_.data());
    }
  }

  batch data_;
  std::shared_ptr<buffer> factors_;
  T* x_;
  int* given_pivots_;
  std::vector<int> infos_;
  std::vector<int> pivots_;
  std::vector<T> copy_;
};

template <template <class> class Task>
task set_up(const batch& data) {
  mkl_set_threading_layer(MKL_THREADING_SEQUENTIAL);
  return data.job.type == element_type::real_float ? task(Task<float>(data)) : Task<double>(data);
}

bool suits_compact(const benchmark_case& job) {
  return is_real(job.type) && is_in(family::factorisations, job.op) &&
         (has_rhs(job.op) || job.op == operation::lu_factor || job.op == operation::inverse ||
          job.op == operation::cholesky);
}

/// MKL loads a library for the processor. On other makers' than Intel's, that is often the generic
/// one, "def".
std::string loaded_kernels() {
  std::ifstream file("/proc/self/maps");
  const std::string maps(std::istreambuf_iterator<char>(file), {});
  for (const std::string name : {"def", "mc3", "avx2", "avx512", "avx10"}) {
    if (maps.find("/libmkl_" + name + ".so") != std::string::npos) return "libmkl_" + name;
  }
  return "no library of kernels";
}

std::string describe() {
  mkl_set_threading_layer(MKL_THREADING_SEQUENTIAL);
  MKLVersion version{};
  mkl_get_version(&version);
  const MKL_COMPACT_PACK format = mkl_get_format_compact();
  const char* const pack = format == MKL_COMPACT_SSE   ? "SSE"
                           : format == MKL_COMPACT_AVX ? "AVX"
                                                       : "AVX-512";
  return "MKL " + std::to_string(version.MajorVersion) + "." +
         std::to_string(version.UpdateVersion) + ", running its code for \"" + version.Processor +
         "\" from " + loaded_kernels() + ", with " + pack + " packs";
}

[[maybe_unused]] const bool added = [] {
  const auto suits_batch = [](const benchmark_case& job) {
    return suits_compact(job) && !is_positive_definite(job.op);
  };
  contenders().push_back(
      {"mkl_compact", role::peer_without_pivoting, suits_compact, set_up<compact_task>});
  contenders().push_back({"mkl_batch", role::peer, suits_batch, set_up<strided_task>});
  descriptions().push_back(describe);
  return true;
}();

}  // namespace
}  // namespace pivlet_benchmarks
#endif
