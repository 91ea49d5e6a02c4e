// What LLVM calls where a processor lacks an instruction. This file is compiled to bitcode, and is
// linked into each object that needs it, so that objects need no runtime library.

namespace {

using U16 = unsigned short;
using U32 = unsigned;
using U64 = unsigned long long;
using U128 = unsigned __int128;

template <typename To, typename From>
To As(From value) {
  return __builtin_bit_cast(To, value);
}

// A finite double's magnitude, or a product's, is digits * 2^exponent.
struct Number {
  U128 digits;
  int exponent;
};

Number Unpack(double x) {
  const U64 bits = As<U64>(x);
  const int field = static_cast<int>(bits >> 52 & 0x7ff);
  const U64 fraction = bits & ((U64{1} << 52) - 1);
  return field == 0 ? Number{fraction, -1074} : Number{fraction | U64{1} << 52, field - 1075};
}

// Moves the top digit, which there is, to bit `top`. No digit is above it.
Number Normalize(Number n, int top) {
  const int shift = __builtin_clzg(n.digits) - (127 - top);
  return {n.digits << shift, n.exponent - shift};
}

// Sets the lowest bit if any that were set are lost, which is all that rounding needs of them.
U128 ShiftDown(U128 digits, int by) {
  if (by >= 128) return digits != 0 ? 1 : 0;
  return digits >> by | ((digits >> by << by) != digits ? 1 : 0);
}

double Round(bool is_negative, Number n) {
  n = Normalize(n, 126);
  const int least = n.exponent + 74 > -1074 ? n.exponent + 74 : -1074;
  const auto extended = static_cast<U64>(ShiftDown(n.digits, least - n.exponent - 2));
  const U64 digits = (extended + 1 + (extended >> 2 & 1)) >> 2;
  // The hidden digit, and a carry out of the others, add to the exponent's field.
  const U64 infinity = U64{0x7ff} << 52;
  const U64 bits = least > 971 ? infinity : (static_cast<U64>(least + 1074) << 52) + digits;
  return As<double>(bits | static_cast<U64>(is_negative) << 63);
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): LLVM's names.
extern "C" {

float __extendhfsf2(_Float16 half) {
  const U32 bits = As<U16>(half);
  const U32 sign = (bits & 0x8000) << 16;
  const U32 magnitude = (bits & 0x7fff) << 13;
  if ((bits & 0x7c00) == 0x7c00) return As<float>(sign | 0x7f800000 | magnitude);
  return As<float>(sign | As<U32>(As<float>(magnitude) * 0x1p112F));
}

_Float16 __truncsfhf2(float x) {
  const U32 magnitude = As<U32>(x) & 0x7fffffff;
  U32 bits = 0x7c00;
  if (magnitude > 0x7f800000) {
    bits = 0x7e00 | (magnitude >> 13 & 0x3ff);
  } else if (magnitude < As<U32>(0x1p-14F)) {
    // Next to one half, a float's last place is worth what a subnormal half's is.
    bits = As<U32>(As<float>(magnitude) + 0.5F) - As<U32>(0.5F);
  } else if (magnitude < As<U32>(0x1p16F)) {
    bits = (magnitude - (112U << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
  }
  return As<_Float16>(static_cast<U16>(bits | (As<U32>(x) >> 16 & 0x8000)));
}

float fmaf(float a, float b, float c) {
  // The product is exact. Rounding the sum to odd makes the last rounding the only one.
  const double product = static_cast<double>(a) * b;
  const double sum = product + c;
  const double part = sum - product;
  const double error = (product - (sum - part)) + (c - part);
  U64 bits = As<U64>(sum);
  if (__builtin_isfinite(sum) && error != 0 && (bits & 1) == 0) {
    bits = (error > 0) == (sum > 0) ? bits + 1 : bits - 1;
  }
  return static_cast<float>(As<double>(bits));
}

double fma(double a, double b, double c) {
  if (!__builtin_isfinite(a) || !__builtin_isfinite(b) || a == 0 || b == 0) return a * b + c;
  if (!__builtin_isfinite(c)) return c;
  if (c == 0) return a * b;
  const Number x = Unpack(a);
  const Number y = Unpack(b);
  const Number product = Normalize({x.digits * y.digits, x.exponent + y.exponent}, 125);
  const Number addend = Normalize(Unpack(c), 125);
  const int exponent = product.exponent > addend.exponent ? product.exponent : addend.exponent;
  const U128 p = ShiftDown(product.digits, exponent - product.exponent);
  const U128 q = ShiftDown(addend.digits, exponent - addend.exponent);
  const bool is_negative = (a < 0) != (b < 0);
  if (is_negative == (c < 0)) return Round(is_negative, {p + q, exponent});
  if (p == q) return 0;
  return p > q ? Round(is_negative, {p - q, exponent}) : Round(!is_negative, {q - p, exponent});
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
