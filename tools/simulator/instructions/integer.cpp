// Integer arithmetic.

#include <algorithm>
#include <limits>

#include "instructions/families.hpp"
#include "instructions/lanewise.hpp"

namespace simulator {
namespace {

__extension__ using s128 = __int128;
__extension__ using u128 = unsigned __int128;

constexpr auto category = instruction_class::integer;

template <class T>
T add(T a, T b) {
  return a + b;
}

template <class T>
T subtract(T a, T b) {
  return a - b;
}

template <class T>
T negate(T a) {
  return 0 - a;
}

template <class T>
T multiply_low(T a, T b) {
  return a * b;
}

template <class T>
T multiply_add_low(T a, T b, T c) {
  return a * b + c;
}

template <int Sign>
s32 add_saturated(s32 a, s32 b) {
  using limits = std::numeric_limits<s32>;
  return static_cast<s32>(std::clamp<s64>(s64{a} + Sign * s64{b}, limits::min(), limits::max()));
}

template <class T>
slot_type<T> multiply_high(T a, T b) {
  using exact = std::conditional_t<std::is_signed_v<T>, s128, u128>;
  return static_cast<slot_type<T>>((exact{a} * exact{b}) >> (8 * sizeof(T)));
}

template <class T>
slot_type<T> multiply_add_high(T a, T b, slot_type<T> c) {
  return multiply_high(a, b) + c;
}

template <class T>
using doubled = std::conditional_t<sizeof(T) == 2, u32, u64>;

template <class T>
doubled<T> multiply_wide(T a, T b) {
  return static_cast<doubled<T>>(a) * static_cast<doubled<T>>(b);
}

template <class T>
doubled<T> multiply_add_wide(T a, T b, doubled<T> c) {
  return multiply_wide(a, b) + c;
}

template <class T>
bool is_minus_one(T value) {
  return std::is_signed_v<T> && value == static_cast<T>(-1);
}

// Division by zero gives an unspecified value, and never a trap.
template <class T>
slot_type<T> divide(T a, T b) {
  if (b == 0) return ~slot_type<T>{0};
  return is_minus_one(b) ? negate(to_slot(a)) : to_slot(a / b);
}

template <class T>
slot_type<T> remainder(T a, T b) {
  if (b == 0) return ~slot_type<T>{0};
  return is_minus_one(b) ? 0 : to_slot(a % b);
}

template <class T>
T minimum(T a, T b) {
  return std::min(a, b);
}

template <class T>
T maximum(T a, T b) {
  return std::max(a, b);
}

template <class T>
slot_type<T> absolute(T a) {
  return a > 0 ? to_slot(a) : negate(to_slot(a));
}

template <class T>
slot_type<T> add_distance(T a, T b, slot_type<T> c) {
  return c + to_slot(std::max(a, b)) - to_slot(std::min(a, b));
}

template <class T>
u32 multiply_24(T a, T b) {
  const auto narrow = [](T value) {
    const u64 bits = to_slot(value);
    return std::is_signed_v<T> ? sign_extend(bits, 24) : bits & low_bits(24);
  };
  return static_cast<u32>(narrow(a) * narrow(b));
}

// Multi-word arithmetic. A `mad` adds half of a product, which `inner` leaves in operand 0.

enum carry_mode : u8 { carry_in = 1, carry_out = 2, borrows = 4 };

void add_with_carry(warp& owner, const instruction& in, lane_mask active) {
  const bool is_product = in.inner != nullptr;
  const value_type type{type_kind::bits, in.type.size};
  const per_lane<u64> b = read_extended(owner, in.operands[is_product ? 3 : 2], type);
  if (is_product) in.inner(owner, in, active);
  per_lane<u64> a = read_extended(owner, in.operands[is_product ? 0 : 1], type);

  lane_mask carries = 0;
  for (const u32 lane : each_lane{active}) {
    const u128 addend =
        u128{b[lane]} + u32{(in.mode & carry_in) != 0 && has_lane(owner.carry, lane)};
    const u128 sum = (in.mode & borrows) != 0 ? a[lane] - addend : a[lane] + addend;
    if ((sum >> type.bits()) != 0) carries |= lane_bit(lane);
    a[lane] = static_cast<u64>(sum);
  }
  write_truncated(owner, in.operands[0], active, a);
  if ((in.mode & carry_out) != 0) owner.carry = (owner.carry & ~active) | carries;
}

bool take_carry(decoder& current) {
  if (current.opcode().size() == 4) current.out.mode |= carry_in;  // addc, subc, madc
  if (current.take("cc")) current.out.mode |= carry_out;
  return current.out.mode != 0;
}

value_type take_integer_type(decoder& current) {
  const value_type type = current.take_type();
  current.require(!type.is_float() && !type.is_predicate());
  return type;
}

template <int Sign>
void decode_add(decoder& current) {
  const value_type type = take_integer_type(current);
  handler run = for_width(type, [](auto word) -> handler {
    return Sign > 0 ? lanewise<add<decltype(word)>> : lanewise<subtract<decltype(word)>>;
  });
  if (take_carry(current)) {
    if (Sign < 0) current.out.mode |= borrows;
    run = add_with_carry;
  } else if (current.take("sat")) {
    run = lanewise<add_saturated<Sign>>;
  }
  current.bind(run, category, {type, type, type});
}

enum product_part : u8 { low, high, wide };

handler product_handler(value_type type, u8 part, bool adds) {
  if (part == low) {
    return for_width(type, [&](auto word) -> handler {
      using word_type = decltype(word);
      return adds ? lanewise<multiply_add_low<word_type>> : lanewise<multiply_low<word_type>>;
    });
  }
  return for_integer(type, [&](auto value) -> handler {
    using integer = decltype(value);
    if (part == high) {
      return adds ? lanewise<multiply_add_high<integer>> : lanewise<multiply_high<integer>>;
    }
    return adds ? lanewise<multiply_add_wide<integer>> : lanewise<multiply_wide<integer>>;
  });
}

void decode_product(decoder& current) {
  const value_type type = take_integer_type(current);
  const u8 part = current.take_required({"lo", "hi", "wide"});
  current.require(part != wide || !type.is_wide());
  const value_type result{type.kind, static_cast<u8>(part == wide ? 2 * type.size : type.size)};
  if (current.opcode() == "mul") {
    current.bind(product_handler(type, part, false), category, {result, type, type});
  } else if (take_carry(current)) {
    current.out.inner = product_handler(type, part, false);
    current.bind(add_with_carry, category, {result, type, type, result});
  } else {
    current.bind(product_handler(type, part, true), category, {result, type, type, result});
  }
}

void decode_binary(decoder& current) {
  const value_type type = current.take_type();
  const std::string_view opcode = current.opcode();
  const handler run = for_integer(type, [&](auto value) -> handler {
    using integer = decltype(value);
    if (opcode == "div") return lanewise<divide<integer>>;
    if (opcode == "rem") return lanewise<remainder<integer>>;
    return opcode == "min" ? lanewise<minimum<integer>> : lanewise<maximum<integer>>;
  });
  current.bind(run, category, {type, type, type});
}

void decode_neg(decoder& current) {
  const value_type type = take_integer_type(current);
  current.bind(type.is_wide() ? lanewise<negate<u64>> : lanewise<negate<u32>>, category,
               {type, type});
}

void decode_abs(decoder& current) {
  const value_type type = current.take_type();
  const handler run =
      for_integer(type, [](auto value) -> handler { return lanewise<absolute<decltype(value)>>; });
  current.bind(run, category, {type, type});
}

void decode_sad(decoder& current) {
  const value_type type = current.take_type();
  const handler run = for_integer(
      type, [](auto value) -> handler { return lanewise<add_distance<decltype(value)>>; });
  current.bind(run, category, {type, type, type, type});
}

void decode_mul24(decoder& current) {
  const value_type type = take_integer_type(current);
  current.require(current.take("lo"));
  current.bind(type.is_signed() ? lanewise<multiply_24<s32>> : lanewise<multiply_24<u32>>, category,
               {b32_type, b32_type, b32_type});
}

/// Adds the products of a's two halves with two of b's bytes, from `FirstByte` on.
template <int FirstByte>
u32 add_two_products(u32 a, u32 b, u32 sum) {
  b >>= 8 * FirstByte;
  return sum + (a & 0xffff) * (b & 0xff) + (a >> 16) * (b >> 8 & 0xff);
}

void decode_dp2a(decoder& current) {
  const bool is_low = current.take_required({"lo", "hi"}) == low;
  current.require(!current.take_type().is_signed() && !current.take_type().is_signed());
  current.bind(is_low ? lanewise<add_two_products<0>> : lanewise<add_two_products<2>>, category,
               {b32_type, b32_type, b32_type, b32_type});
}

}  // namespace

void add_integer_opcodes(opcode_table& table) {
  table["add"] = table["addc"] = decode_add<1>;
  table["sub"] = table["subc"] = decode_add<-1>;
  table["mul"] = table["mad"] = table["madc"] = decode_product;
  table["div"] = table["rem"] = table["min"] = table["max"] = decode_binary;
  table["neg"] = decode_neg;
  table["abs"] = decode_abs;
  table["sad"] = decode_sad;
  table["mul24"] = decode_mul24;
  table["dp2a"] = decode_dp2a;
}

}  // namespace simulator
