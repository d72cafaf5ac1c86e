// What goes around cuSolverDx's routines: coalesced loads and stores through shared memory. NVRTC
// compiles this text, so it includes nothing. All matrices are column-major.
#pragma once

namespace pivlet_benchmarks {

/// A block's `Matrices` problems. An inverse is a solve whose right-hand side is the identity.
template <class T, int N, bool Inverts, int Matrices, int Threads>
struct block_of_systems {
  static constexpr int a_size = N * N;
  static constexpr int x_size = Inverts ? N * N : N;
  using solver = void(T* a, int* pivots, T* b, int* info);

  const T* a;
  const T* b;
  T* x;
  unsigned char* failures;
  long long count;

  /// The whole block calls the solver once.
  template <solver Solve>
  __device__ void solve_together(void* shared) const {
    T* const a_copy = static_cast<T*>(shared);
    T* const x_copy = a_copy + Matrices * a_size;
    int* const pivots = reinterpret_cast<int*>(x_copy + Matrices * x_size);
    int* const infos = pivots + Matrices * N;
    load<a_size, a_size>(a, a_copy);
    if constexpr (Inverts) {
      for_each_element<x_size>([&](int i) { x_copy[i] = identity(i % x_size); });
    } else {
      load<x_size, x_size>(b, x_copy);
    }
    __syncthreads();
    Solve(a_copy, pivots, x_copy, infos);
    __syncthreads();
    store<x_size>(x_copy, x);
    for (int i = threadIdx.x; i < present(); i += Threads) failures[first() + i] = infos[i] != 0;
  }

  /// Each thread calls it on one matrix: in its own arrays, or where it lies in shared memory. Odd
  /// strides keep the matrices in different banks.
  template <solver Solve, bool InOwnArrays>
  __device__ void solve_apart(void* shared) const {
    constexpr int a_stride = a_size | 1;
    constexpr int x_stride = x_size | 1;
    T* const a_copy = static_cast<T*>(shared);
    T* const x_copy = a_copy + Matrices * a_stride;
    load<a_size, a_stride>(a, a_copy);
    if constexpr (!Inverts) load<x_size, x_stride>(b, x_copy);
    __syncthreads();

    const int item = threadIdx.x;
    T* const staged_a = a_copy + item * a_stride;
    T* const staged_x = x_copy + item * x_stride;
    T own_a[a_size];
    T own_x[x_size];
    T* const solved = InOwnArrays ? own_x : staged_x;
    int pivots[N];
    int info = 0;
    if constexpr (InOwnArrays) copy<a_size>(staged_a, own_a);
    if constexpr (InOwnArrays && !Inverts) copy<x_size>(staged_x, own_x);
    if constexpr (Inverts) {
#pragma unroll
      for (int k = 0; k < x_size; ++k) solved[k] = identity(k);
    }
    Solve(InOwnArrays ? own_a : staged_a, pivots, solved, &info);
    if constexpr (InOwnArrays) copy<x_size>(own_x, staged_x);
    __syncthreads();
    store<x_size, x_stride>(x_copy, x);
    if (item < present()) failures[first() + item] = info != 0;
  }

  /// A has 2N rows.
  template <void Gels(T* a, T* taus, T* b)>
  __device__ void fit(void* shared) const {
    T* const a_copy = static_cast<T*>(shared);
    T* const b_copy = a_copy + Matrices * 2 * a_size;
    load<2 * a_size, 2 * a_size>(a, a_copy);
    load<2 * N, 2 * N>(b, b_copy);
    __syncthreads();
    Gels(a_copy, b_copy + Matrices * 2 * N, b_copy);
    __syncthreads();
    store<N, 2 * N>(b_copy, x);
  }

  template <void Heev(T* a, T* values, T* work, int* info)>
  __device__ void find_eigenvectors(void* shared) const {
    T* const a_copy = static_cast<T*>(shared);
    T* const values = a_copy + Matrices * a_size;
    T* const infos = values + Matrices * N;
    load<a_size, a_size>(a, a_copy);
    __syncthreads();
    Heev(a_copy, values, infos + Matrices, reinterpret_cast<int*>(infos));
    __syncthreads();
    store<N>(values, x);
    store<a_size>(a_copy, x + count * N);
  }

  template <void Gesvd(T* a, T* values, T* u, T* v, T* work, int* info)>
  __device__ void find_svd(void* shared) const {
    T* const a_copy = static_cast<T*>(shared);
    T* const u = a_copy + Matrices * a_size;
    T* const v = u + Matrices * a_size;
    T* const values = v + Matrices * a_size;
    T* const infos = values + Matrices * N;
    load<a_size, a_size>(a, a_copy);
    __syncthreads();
    Gesvd(a_copy, values, u, v, infos + Matrices, reinterpret_cast<int*>(infos));
    __syncthreads();
    store<a_size>(u, x);
    store<N>(values, x + count * a_size);
    store<a_size>(v, x + count * (a_size + N));
  }

  template <int Size>
  __device__ static void copy(const T* from, T* to) {
#pragma unroll
    for (int k = 0; k < Size; ++k) to[k] = from[k];
  }

  __device__ static T identity(int k) { return k % (N + 1) == 0 ? T{1} : T{}; }
  __device__ static long long first() { return static_cast<long long>(blockIdx.x) * Matrices; }
  __device__ int present() const {
    return count - first() < Matrices ? static_cast<int>(count - first()) : Matrices;
  }

  template <int Size, class Step>
  __device__ static void for_each_element(Step step) {
    constexpr int total = Matrices * Size;
#pragma unroll 32
    for (int start = 0; start < total; start += Threads) {
      const int i = start + static_cast<int>(threadIdx.x);
      if (total % Threads == 0 || i < total) step(i);
    }
  }

  /// A short last block repeats its first item.
  template <int Size, int Stride>
  __device__ void load(const T* batch, T* to) const {
    const T* const from = batch + first() * Size;
    const int end = present() * Size;
    if (present() == Matrices) {
      for_each_element<Size>([&](int i) { to[place<Size, Stride>(i)] = __ldg(from + i); });
    } else {
      for (int i = threadIdx.x; i < Matrices * Size; i += Threads) {
        to[place<Size, Stride>(i)] = from[i < end ? i : i % Size];
      }
    }
  }

  template <int Size, int Stride = Size>
  __device__ void store(const T* from, T* batch) const {
    T* const to = batch + first() * Size;
    const int end = present() * Size;
    for_each_element<Size>([&](int i) {
      if (i < end) to[i] = from[place<Size, Stride>(i)];
    });
  }

  template <unsigned Size, unsigned Stride>
  __device__ static unsigned place(unsigned i) {
    return i + i / Size * (Stride - Size);
  }
};

}  // namespace pivlet_benchmarks
