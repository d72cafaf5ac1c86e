// A status for each lane, decided without a branch.
#pragma once

#include "pivlet/detail/base/arithmetic.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/status.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

PIVLET_HOST_DEVICE constexpr bool has_result(status verdict) {
  return verdict == status::ok || verdict == status::ill_conditioned;
}

/// It starts as `ok`, and keeps the first failure that `require` is given.
template <class V>
class verdict {
  using mask = mask_of<V>;
  /// A pack's mask selects only between packs of its own type, so there statuses are held as reals.
  using code = std::conditional_t<lane_traits<V>::lanes == 1, int, V>;
  static constexpr int doubtful = -1;

 public:
  PIVLET_HOST_DEVICE PIVLET_INLINE void require(mask holds, status otherwise) {
    set_unless(either(holds, !is(status::ok)), code_of(static_cast<int>(otherwise)));
  }
  PIVLET_HOST_DEVICE PIVLET_INLINE void require(const verdict& other) {
    set_unless(!is(status::ok), other.code_);
  }
  /// Leaves the lanes that have not failed yet to a slower path.
  PIVLET_HOST_DEVICE PIVLET_INLINE void doubt(mask is_unsure) {
    set_unless(either(!is_unsure, !is(status::ok)), code_of(doubtful));
  }
  /// As `require`, but it overrides any earlier failure.
  PIVLET_HOST_DEVICE PIVLET_INLINE void insist(mask holds, status otherwise) {
    set_unless(holds, code_of(static_cast<int>(otherwise)));
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE mask is(status value) const {
    return code_ == code_of(static_cast<int>(value));
  }
  PIVLET_HOST_DEVICE PIVLET_INLINE mask has_result() const {
    return either(is(status::ok), is(status::ill_conditioned));
  }
  PIVLET_HOST_DEVICE PIVLET_INLINE V number() const { return static_cast<V>(code_); }
  PIVLET_HOST_DEVICE PIVLET_INLINE mask is_doubtful() const { return code_ == code_of(doubtful); }

  PIVLET_HOST_DEVICE PIVLET_INLINE bool is_doubtful(int lane) const {
    return number_in(lane) == doubtful;
  }
  PIVLET_HOST_DEVICE PIVLET_INLINE status of_lane(int lane) const {
    return static_cast<status>(number_in(lane));
  }
  PIVLET_HOST_DEVICE PIVLET_INLINE void decide(int lane, status value) {
    set_lane(code_, lane, static_cast<scalar_of<code>>(static_cast<int>(value)));
  }

 private:
  PIVLET_HOST_DEVICE PIVLET_INLINE static code code_of(int number) {
    return code(static_cast<scalar_of<code>>(number));
  }
  PIVLET_HOST_DEVICE PIVLET_INLINE int number_in(int lane) const {
    return static_cast<int>(lane_of(code_, lane));
  }
  PIVLET_HOST_DEVICE PIVLET_INLINE void set_unless(mask stays, code next) {
    if constexpr (lane_traits<V>::lanes == 1) {
      code_ = stays ? code_ : next;
    } else {
      code_ = select(stays, code_, next);
    }
  }

  code code_ = code_of(0);
};

PIVLET_NAMESPACE_END
