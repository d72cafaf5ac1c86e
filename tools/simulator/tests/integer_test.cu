#include <algorithm>
#include <bitset>
#include <limits>

#include "helpers.cuh"

namespace {

using u32 = std::uint32_t;
using u64 = std::uint64_t;
constexpr std::size_t count = 4000;

/// Plain C++, so the host's compiler is the reference.
struct operators {
  template <class T>
  __host__ __device__ row<T, 18> operator()(T a, T b, T c) const {
    const auto wide = [](T value) { return static_cast<u64>(value); };
    const auto shift = static_cast<int>(wide(c) % (8 * sizeof(T)));
    const T divisor = b == 0 || b == static_cast<T>(-1) ? T{3} : b;
    const u64 results[] = {wide(a) + wide(b),
                           wide(a) - wide(b),
                           wide(a) * wide(b) + wide(c),
                           wide(static_cast<T>(a / divisor)),
                           wide(static_cast<T>(a % divisor)),
                           wide(static_cast<T>(a / 7)),
                           wide(a) << shift,
                           wide(static_cast<T>(a >> shift)),
                           wide(static_cast<T>((a >> 3) & 31)),
                           (wide(a) & wide(b)) | (~wide(a) ^ wide(c)),
                           wide(a < b ? a : b),
                           wide(a > b ? a : b),
                           a > 0 ? wide(a) : 0 - wide(a),
                           wide(a <= b && b != c ? c : a),
                           u64{a >= b} + 2 * u64{(a == c) != (b > c)},
                           static_cast<u64>(static_cast<std::int8_t>(a)),
                           static_cast<u64>(static_cast<std::int16_t>(a)),
                           (wide(a) * wide(b)) >> 24};
    row<T, 18> narrowed{};
    for (int index = 0; index < 18; ++index)
      narrowed.values[index] = static_cast<T>(results[index]);
    return narrowed;
  }
};

__extension__ using u128 = unsigned __int128;
__extension__ using s128 = __int128;

struct multi_word {
  __device__ row<u64, 8> operator()(u64 a, u64 b, u64 c) const {
    row<u64, 8> out{};
    out.values[0] = __umul64hi(a, b);
    out.values[1] = __mul64hi(static_cast<long long>(a), static_cast<long long>(b));
    asm("add.cc.u64 %0, %2, %3; addc.u64 %1, %4, 0;"
        : "=&l"(out.values[2]), "=l"(out.values[3])
        : "l"(a), "l"(b), "l"(c));
    asm("sub.cc.u64 %0, %2, %3; subc.u64 %1, %4, 0;"
        : "=&l"(out.values[4]), "=l"(out.values[5])
        : "l"(a), "l"(b), "l"(c));
    asm("mad.lo.cc.u64 %0, %2, %3, %4; madc.hi.u64 %1, %2, %3, 0;"
        : "=&l"(out.values[6]), "=l"(out.values[7])
        : "l"(a), "l"(b), "l"(c));
    return out;
  }
};

row<u64, 8> multi_word_on_host(u64 a, u64 b, u64 c) {
  const auto low = [](u128 value) { return static_cast<u64>(value); };
  const auto high = [](u128 value) { return static_cast<u64>(value >> 64); };
  const u128 joined = u128{c} << 64 | a;
  const s128 signed_product = s128{static_cast<std::int64_t>(a)} * static_cast<std::int64_t>(b);
  return {{high(u128{a} * b), high(static_cast<u128>(signed_product)), low(joined + b),
           high(joined + b), low(joined - b), high(joined - b), low(u128{a} * b + c),
           high(u128{a} * b + c)}};
}

struct bit_tricks {
  __device__ row<u32, 17> operator()(u32 a, u32 b, u32 c) const {
    const u64 joined = u64{b} << 32 | a;
    row<u32, 17> out{{static_cast<u32>(__popcll(joined)), static_cast<u32>(__clzll(joined)),
                      static_cast<u32>(__ffs(a)), __brev(a), __byte_perm(a, b, c),
                      __funnelshift_l(a, b, c), __funnelshift_rc(a, b, c), __usad(a, b, c),
                      __umul24(a, b)}};
    const u32 start = c % 40;
    const u32 length = c / 40 % 40;
    asm("bfe.u32 %0, %1, %2, %3;" : "=r"(out.values[9]) : "r"(a), "r"(start), "r"(length));
    asm("bfe.s32 %0, %1, %2, %3;" : "=r"(out.values[10]) : "r"(a), "r"(start), "r"(length));
    asm("bfi.b32 %0, %1, %2, %3, %4;"
        : "=r"(out.values[11])
        : "r"(a), "r"(b), "r"(start), "r"(length));
    asm("lop3.b32 %0, %1, %2, %3, 0xca;" : "=r"(out.values[12]) : "r"(a), "r"(b), "r"(c));
    asm("shr.s32 %0, %1, %2;" : "=r"(out.values[13]) : "r"(a), "r"(start));
    asm("add.sat.s32 %0, %1, %2;" : "=r"(out.values[14]) : "r"(a), "r"(b));
    out.values[15] = __dp2a_lo(a, b, c);
    out.values[16] = __dp2a_hi(a, b, c);
    return out;
  }
};

/// One bit at a time, as the PTX manual defines them.
row<u32, 17> bit_tricks_on_host(u32 a, u32 b, u32 c) {
  const std::bitset<64> joined(u64{b} << 32 | a);
  const auto gather = [](auto bit_at) {
    u32 word = 0;
    for (u32 bit = 0; bit < 32; ++bit) word |= u32{bit_at(bit)} << bit;
    return word;
  };
  u32 leading = 0;
  while (leading < 64 && !joined[63 - leading]) ++leading;
  u32 trailing = 0;
  while (trailing < 32 && !joined[trailing]) ++trailing;
  const u32 start = c % 40;
  const u32 length = c / 40 % 40;
  const auto is_in_field = [&](u32 bit) { return bit < length && start + bit < 32; };
  const bool field_sign = length != 0 && joined[std::min(start + length - 1, 31U)];
  const std::int64_t sum = std::int64_t{static_cast<int>(a)} + static_cast<int>(b);
  using limits = std::numeric_limits<int>;

  return {{static_cast<u32>(joined.count()), leading, trailing == 32 ? 0 : trailing + 1,
           gather([&](u32 bit) { return joined[31 - bit]; }),
           gather([&](u32 bit) { return joined[(c >> (bit / 8 * 4) & 7) * 8 + bit % 8]; }),
           gather([&](u32 bit) { return joined[32 + bit - c % 32]; }),
           gather([&](u32 bit) { return joined[bit + std::min(c, 32U)]; }),
           c + (a > b ? a - b : b - a), (a & 0xffffff) * (b & 0xffffff),
           gather([&](u32 bit) { return is_in_field(bit) && joined[start + bit]; }),
           gather([&](u32 bit) { return is_in_field(bit) ? joined[start + bit] : field_sign; }),
           gather([&](u32 bit) {
             return joined[bit >= start && bit < start + length ? bit - start : 32 + bit];
           }),
           (a & b) | (~a & c), gather([&](u32 bit) { return joined[std::min(start + bit, 31U)]; }),
           static_cast<u32>(std::clamp<std::int64_t>(sum, limits::min(), limits::max())),
           c + a % 65536 * (b % 256) + a / 65536 * (b / 256 % 256),
           c + a % 65536 * (b / 65536 % 256) + a / 65536 * (b / 16777216)}};
}

template <class T, class Function, class Reference>
void require_agreement_on_bits(Reference on_host) {
  require_agreement<Function>(on_host, random_bits<T>(count, 1), random_bits<T>(count, 2),
                              random_bits<T>(count, 3));
}

}  // namespace

TEST_CASE_TEMPLATE("integer operators match the host", T, std::int8_t, std::int16_t, std::uint16_t,
                   std::int32_t, u32, std::int64_t, u64) {
  require_agreement_on_bits<T, operators>(operators{});
}

TEST_CASE("high products and carry chains match 128-bit arithmetic") {
  require_agreement_on_bits<u64, multi_word>(multi_word_on_host);
}

TEST_CASE("bit counts, fields and permutations match their definitions") {
  require_agreement_on_bits<u32, bit_tricks>(bit_tricks_on_host);
}
