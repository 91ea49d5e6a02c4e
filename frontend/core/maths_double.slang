// The maths of doubles. See maths_float.slang, whose methods these share.

// ---- Parts of numbers ----

bool __maths_sign(double x) { return bit_cast<int64_t>(x) < 0; }

double __maths_negate_if(bool condition, double x) { return select(condition, -x, x); }

// The argument of these two only picks the type.
double __maths_infinity(double like) { return bit_cast<double>(0x7ff0000000000000ull); }

double __maths_nan(double like) { return bit_cast<double>(0x7ff8000000000000ull); }

// Unlike `clamp`, it keeps NaN.
double __maths_limit(double x, double bound)
{
    double y = select(x > bound, bound, x);
    return select(y < -bound, -bound, y);
}

// The whole number `k`, which is under 2^31, without the checks that a conversion makes.
int __maths_integer(double k) { return int(bit_cast<int64_t>(k + 0x1.8p52L)); }

// x * 2^n, in two steps so that the result may be subnormal or overflow.
double __maths_scale(double x, int n)
{
    int first = n >> 1;
    double y = x * bit_cast<double>(int64_t(first + 1023) << 52);
    return y * bit_cast<double>(int64_t(n - first + 1023) << 52);
}

// Gives f and e such that x = (1 + f) * 2^e, with 1 + f between sqrt(1/2) and sqrt(2).
double2 __maths_split(double x)
{
    bool subnormal = x < 0x1p-1022L;
    int64_t bits = bit_cast<int64_t>(select(subnormal, x * 0x1p54L, x));
    int64_t e = (bits - 0x3fe6a09e667f3bcdll) >> 52;
    double f = bit_cast<double>(bits - (e << 52)) - 1.0L;
    return double2(f, double(int(e) - select(subnormal, 54, 0)));
}

// The leading 53 - `dropped` bits of x. Products of such parts are exact, fused or not.
double __maths_high(double x, int dropped)
{
    return bit_cast<double>(bit_cast<int64_t>(x) >> dropped << dropped);
}

// ---- Exponentials ----

// e^x * 2^shift.
double __maths_exp(double x, int shift)
{
    double y = __maths_limit(x, 760.0L);
    double k = round(y * 0x1.71547652b82fep0L);
    double r = y - k * 0x1.62e42fefa4p-1L + k * 0x1.8432a1b0e2634p-43L;
    double p = 0x1.ad9e418c9995fp-26L;
    p = p * r + 0x1.28ae54849219ep-22L;
    p = p * r + 0x1.71df124a249c1p-19L;
    p = p * r + 0x1.a019990a6a3c2p-16L;
    p = p * r + 0x1.a01a0132c3673p-13L;
    p = p * r + 0x1.6c16c184907e4p-10L;
    p = p * r + 0x1.111111112626bp-7L;
    p = p * r + 0x1.5555555550671p-5L;
    p = p * r + 0x1.5555555555501p-3L;
    p = p * r + 0x1.000000000000ap-1L;
    return __maths_scale(1.0L + (r + r * r * p), __maths_integer(k) + shift);
}

// 2^(k + r), for a whole k and r within a half.
double __maths_exp2(double k, double r)
{
    double p = 0x1.e958aa7f5c54bp-32L;
    p = p * r + 0x1.e61c69c76213dp-28L;
    p = p * r + 0x1.b525321b66a25p-24L;
    p = p * r + 0x1.62bfc6f2001bp-20L;
    p = p * r + 0x1.ffcbfc60b4a92p-17L;
    p = p * r + 0x1.4309130f21b91p-13L;
    p = p * r + 0x1.5d87fe789f57p-10L;
    p = p * r + 0x1.3b2ab6fb9ff87p-7L;
    p = p * r + 0x1.c6b08d704a12bp-5L;
    p = p * r + 0x1.ebfbdff82c5a5p-3L;
    p = p * r + 0x1.62e42fefa39efp-1L;
    return __maths_scale(1.0L + r * p, __maths_integer(k));
}

double __expand_exp(double x) { return __maths_exp(x, 0); }

double __expand_exp2(double x)
{
    double y = __maths_limit(x, 1100.0L);
    double k = round(y);
    return __maths_exp2(k, y - k);
}

// ---- Logarithms ----

// log(1 + f) - f, for an f from __maths_split.
double __maths_log_tail(double f)
{
    double s = f / (2.0L + f);
    double z = s * s;
    double p = 0x1.2f149d99b2105p-3L;
    p = p * z + 0x1.39a04951f5298p-3L;
    p = p * z + 0x1.74664c7f8dbb6p-3L;
    p = p * z + 0x1.c71c51cb151a5p-3L;
    p = p * z + 0x1.2492494237e4ep-2L;
    p = p * z + 0x1.999999997f94bp-2L;
    p = p * z + 0x1.5555555555593p-1L;
    double half_square = 0.5L * f * f;
    return s * (half_square + z * p) - half_square;
}

// `y`, unless the logarithm of x is infinite or NaN.
double __maths_log_edges(double x, double y)
{
    double infinity = __maths_infinity(x);
    double below = select(x == 0.0L, -infinity, __maths_nan(x));
    return select(x > 0.0L, select(x < infinity, y, x), below);
}

// log(x) + small.
double __maths_log(double x, double small)
{
    double2 s = __maths_split(x);
    double tail = __maths_log_tail(s.x) + (small + s.y * -0x1.8432a1b0e2634p-43L);
    return __maths_log_edges(x, s.y * 0x1.62e42fefa4p-1L + (s.x + tail));
}

// log(1 + u).
double __maths_log1p(double u)
{
    double x = 1.0L + u;
    return __maths_log(x, (u - (x - 1.0L)) / x);
}

double __expand_log(double x) { return __maths_log(x, -0.0L); }

double __expand_log2(double x)
{
    double2 s = __maths_split(x);
    double tail = s.x * 0x1.c551d94ae0bf8p-2L + __maths_log_tail(s.x) * 0x1.71547652b82fep0L;
    return __maths_log_edges(x, s.y + (s.x + tail));
}

// ---- Powers ----

// x^y for an x that is not negative. The exponent needs 11 more bits than the result has.
double __maths_power(double x, double y)
{
    // With s = f / (2 + f), 1.5 log(1 + f) = 3s + s^3 + s^5 p. A name that ends in 0 has few enough
    // bits to multiply exactly, and the one that ends in 1 is the rest.
    double2 parts = __maths_split(x);
    double f = parts.x;
    double reciprocal = 1.0L / (2.0L + f);
    double d0 = __maths_high(2.0L + f, 27);
    double d1 = f - (d0 - 2.0L);
    double s0 = __maths_high(f * reciprocal, 36);
    double s1 = (f - s0 * d0 - s0 * d1) * reciprocal;
    double s = s0 + s1;
    double z = s * s;
    double p = 0x1.707c672597e86p-3L;
    p = p * z + 0x1.66a09943a7c35p-3L;
    p = p * z + 0x1.99b15ffd3483ap-3L;
    p = p * z + 0x1.d89d11de9136cp-3L;
    p = p * z + 0x1.1745d22a29e94p-2L;
    p = p * z + 0x1.55555554164fp-2L;
    p = p * z + 0x1.b6db6db6dc908p-2L;
    p = p * z + 0x1.333333333333p-1L;
    double cube = s0 * s0 * s0;
    double rest = s1 * (3.0L + 3.0L * s0 * s + s1 * s1) + z * z * s * p;
    double u0 = __maths_high(3.0L * s0 + cube + rest, 27);
    double u1 = 3.0L * s0 - u0 + cube + rest;

    // The logarithm to base 2, then its product with y.
    double v0 = u0 * 0x1.ec709ep-1L;
    double v1 = u0 * -0x1.e2fe0145b01f5p-28L + u1 * 0x1.ec709dc3a03fdp-1L;
    double l0 = __maths_high(parts.y + v0 + v1, 27);
    double l1 = parts.y - l0 + v0 + v1;
    double y0 = __maths_high(y, 27);
    double t0 = y0 * l0;
    double t1 = (y - y0) * l0 + y * l1;

    double rough = y * __maths_log_edges(x, l0);
    bool in_range = abs(rough) < 1100.0L;
    t0 = select(in_range, t0, __maths_limit(rough, 1100.0L));
    t1 = select(in_range, t1, 0.0L);
    double k = round(t0 + t1);
    return __maths_exp2(k, t0 - k + t1);
}

double __expand_pow(double x, double y)
{
    double a = abs(x);
    double magnitude = select(a == 1.0L, select(y == y, 1.0L, y), __maths_power(a, y));
    bool is_whole = round(y) == y;
    bool is_odd = is_whole & (round(0.5L * y) != 0.5L * y);
    bool is_complex = (x < 0.0L) & (a < __maths_infinity(x)) & !is_whole;
    double result = __maths_negate_if(is_odd & __maths_sign(x), magnitude);
    return select((x == 1.0L) | (y == 0.0L), 1.0L, select(is_complex, __maths_nan(x), result));
}

// ---- Circular functions ----

uint64_t __maths_high_product(uint64_t a, uint64_t b)
{
    uint64_t mask = 0xffffffffull;
    uint64_t first = (a >> 32) * (b & mask) + (((a & mask) * (b & mask)) >> 32);
    uint64_t second = (a & mask) * (b >> 32) + (first & mask);
    return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
}

uint64_t __maths_funnel(uint64_t high, uint64_t low, int shift)
{
    return (high << shift) | (low >> 1 >> (63 - shift));
}

// Multiplies by only the 192 bits of 2/pi that affect the quadrant and the fraction.
[noinline]
double2 __maths_reduce_huge(double a)
{
    static const uint64_t kTwoOverPi[20] = {
        0x0000000000000000ull, 0xa2f9836e4e441529ull, 0xfc2757d1f534ddc0ull, 0xdb6295993c439041ull,
        0xfe5163abdebbc561ull, 0xb7246e3a424dd2e0ull, 0x06492eea09d1921cull, 0xfe1deb1cb129a73eull,
        0xe88235f52ebb4484ull, 0xe99c7026b45f7e41ull, 0x3991d639835339f4ull, 0x9c845f8bbdf9283bull,
        0x1ff897ffde05980full, 0xef2f118b5a0a6d1full, 0x6d367ecf27cb09b7ull, 0x4f463f669e5fea2dull,
        0x7527bac7ebe5f17bull, 0x3d0739f78a5292eaull, 0x6bfb5fb11f8d5d08ull, 0x56033046fc7b6babull
    };
    uint64_t bits = bit_cast<uint64_t>(a);
    uint64_t m = (bits & 0xfffffffffffffull) | 0x10000000000000ull;
    int start = int(bits >> 52) - 1013;
    int word = start >> 6;
    uint64_t w0 = __maths_funnel(kTwoOverPi[word], kTwoOverPi[word + 1], start & 63);
    uint64_t w1 = __maths_funnel(kTwoOverPi[word + 1], kTwoOverPi[word + 2], start & 63);
    uint64_t w2 = __maths_funnel(kTwoOverPi[word + 2], kTwoOverPi[word + 3], start & 63);
    uint64_t low = m * w1 + __maths_high_product(m, w2);
    uint64_t high = m * w0 + __maths_high_product(m, w1) + select(low < m * w1, 1ull, 0ull);

    double fraction = double(int64_t(__maths_funnel(high, low, 2))) + double(low << 2) * 0x1p-64L;
    double r = select(a < __maths_infinity(a), fraction * 0x1.921fb54442d18p-64L, __maths_nan(a));
    return double2(r, double(int((high + 0x2000000000000000ull) >> 62)));
}

// Gives r within pi/4 and a whole k such that a = r + k pi/2, modulo a turn. a is not negative.
double2 __maths_reduce(double a)
{
    double k = round(a * 0x1.45f306dc9c883p-1L);
    double r = a - k * 0x1.921fb548p0L + k * 0x1.de973dc8p-31L;
    r = r + k * 0x1.9d9cceb8p-62L + k * 0x1.1fc8f8cbb5bf7p-93L;
    double2 result = double2(r, k);
    if (a > 1.0e7L)
    {
        result = __maths_reduce_huge(a);
    }
    return result;
}

double __maths_sin_near_zero(double r)
{
    double z = r * r;
    double p = 0x1.5d8bf6b7966dap-33L;
    p = p * z - 0x1.ae5e4d846235p-26L;
    p = p * z + 0x1.71de3557752e4p-19L;
    p = p * z - 0x1.a01a019beb575p-13L;
    p = p * z + 0x1.111111110f73cp-7L;
    p = p * z - 0x1.5555555555548p-3L;
    return r + r * z * p;
}

double __maths_cos_near_zero(double r)
{
    double z = r * r;
    double p = -0x1.8f9d9472d72abp-37L;
    p = p * z + 0x1.1ee9c99cc3652p-29L;
    p = p * z - 0x1.27e4f7d505c9dp-22L;
    p = p * z + 0x1.a01a019c645bcp-16L;
    p = p * z - 0x1.6c16c16c14e3p-10L;
    p = p * z + 0x1.555555555554ap-5L;
    return 1.0L + z * (z * p - 0.5L);
}

// sin(a + quarters * pi/2).
double __maths_sin(double a, int quarters)
{
    double2 reduced = __maths_reduce(a);
    int n = __maths_integer(reduced.y) + quarters;
    double sine = __maths_sin_near_zero(reduced.x);
    double cosine = __maths_cos_near_zero(reduced.x);
    return __maths_negate_if((n & 2) != 0, select((n & 1) != 0, cosine, sine));
}

double __expand_sin(double x) { return __maths_negate_if(__maths_sign(x), __maths_sin(abs(x), 0)); }

double __expand_cos(double x) { return __maths_sin(abs(x), 1); }

double __expand_tan(double x)
{
    double2 reduced = __maths_reduce(abs(x));
    double z = reduced.x * reduced.x;
    double p = 0x1.612b5131e18dbp-16L;
    p = p * z - 0x1.7efd462418708p-15L;
    p = p * z + 0x1.7d40d6b8b167ap-14L;
    p = p * z - 0x1.d51ffd873e52ep-16L;
    p = p * z + 0x1.20aa746fdde4dp-13L;
    p = p * z + 0x1.d137f0ac997d3p-13L;
    p = p * z + 0x1.38153e23101d8p-11L;
    p = p * z + 0x1.7d58292f3e044p-10L;
    p = p * z + 0x1.d6d977edad477p-9L;
    p = p * z + 0x1.226e106f6366dp-7L;
    p = p * z + 0x1.664f49ba32e69p-6L;
    p = p * z + 0x1.ba1ba1b40a044p-5L;
    p = p * z + 0x1.1111111118b4p-3L;
    p = p * z + 0x1.55555555554eap-2L;
    double t = reduced.x + reduced.x * z * p;
    bool is_odd = (__maths_integer(reduced.y) & 1) != 0;
    return __maths_negate_if(__maths_sign(x), select(is_odd, -1.0L / t, t));
}

// ---- Inverse circular functions ----

// Up to a half, asin(a); above, acos(a) / 2.
double __maths_arc(double a)
{
    double z = select(a > 0.5L, 0.5L - 0.5L * a, a * a);
    double s = select(a > 0.5L, sqrt(abs(z)), a);
    double p = 0x1.05743e64c7f87p-5L;
    p = p * z - 0x1.09e85771620ap-6L;
    p = p * z + 0x1.40030ad00d15fp-6L;
    p = p * z + 0x1.abb901a76ece7p-8L;
    p = p * z + 0x1.8ec5b8b151ae5p-7L;
    p = p * z + 0x1.c6fd5260a2e13p-7L;
    p = p * z + 0x1.1c6be7581f613p-6L;
    p = p * z + 0x1.6e89f3e5f74efp-6L;
    p = p * z + 0x1.f1c72c3bb89d6p-6L;
    p = p * z + 0x1.6db6db427a3bbp-5L;
    p = p * z + 0x1.333333336e62ep-4L;
    p = p * z + 0x1.5555555555393p-3L;
    return select(a > 1.0L, __maths_nan(a), s + s * z * p);
}

// quarters * pi/2 - angle.
double __maths_complement(double quarters, double angle)
{
    return quarters * 0x1.921fb54442d18p0L - (angle - quarters * 0x1.1a62633145c07p-54L);
}

double __expand_asin(double x)
{
    double arc = __maths_arc(abs(x));
    double angle = select(abs(x) > 0.5L, __maths_complement(1.0L, 2.0L * arc), arc);
    return __maths_negate_if(__maths_sign(x), angle);
}

double __expand_acos(double x)
{
    double arc = __maths_arc(abs(x));
    double outer = select(x < 0.0L, __maths_complement(2.0L, 2.0L * arc), 2.0L * arc);
    return select(abs(x) > 0.5L, outer, __maths_complement(1.0L, __maths_negate_if(x < 0.0L, arc)));
}

// atan(t) for t up to 1, or if `is_steep`, atan(1 / t).
double __maths_atan(double t, bool is_steep)
{
    double z = t * t;
    double p = 0x1.bb7488aafc3dap-17L;
    p = p * z - 0x1.3ee9e965adb35p-13L;
    p = p * z + 0x1.b3a19308a8497p-11L;
    p = p * z - 0x1.79f99b10e18c9p-9L;
    p = p * z + 0x1.d77a10a3e2061p-8L;
    p = p * z - 0x1.c7627ee424058p-7L;
    p = p * z + 0x1.6824456b2c6acp-6L;
    p = p * z - 0x1.e9e5a79be9b56p-6L;
    p = p * z + 0x1.2c27c3929bf77p-5L;
    p = p * z - 0x1.59a0a94deb522p-5L;
    p = p * z + 0x1.82d98698b5c88p-5L;
    p = p * z - 0x1.ae5e0b773e41ep-5L;
    p = p * z + 0x1.e1bb8e1bbdfdap-5L;
    p = p * z - 0x1.110e4efdc1978p-4L;
    p = p * z + 0x1.3b136651b5116p-4L;
    p = p * z - 0x1.745d11a7b49p-4L;
    p = p * z + 0x1.c71c717f62858p-4L;
    p = p * z - 0x1.249249237d2f8p-3L;
    p = p * z + 0x1.99999999954fp-3L;
    p = p * z - 0x1.5555555555525p-2L;
    double angle = t + t * z * p;
    return select(is_steep, __maths_complement(1.0L, angle), angle);
}

double __expand_atan(double x)
{
    double a = abs(x);
    double angle = __maths_atan(select(a > 1.0L, 1.0L / a, a), a > 1.0L);
    return __maths_negate_if(__maths_sign(x), angle);
}

double __expand_atan2(double y, double x)
{
    bool is_steep = abs(y) > abs(x);
    double ratio = abs(select(is_steep, x, y) / select(is_steep, y, x));
    double on_diagonal = select(x == 0.0L, 0.0L, 1.0L);
    double angle = __maths_atan(select(abs(x) == abs(y), on_diagonal, ratio), is_steep);
    angle = select(__maths_sign(x), __maths_complement(2.0L, angle), angle);
    return __maths_negate_if(__maths_sign(y), angle);
}

// ---- Hyperbolic functions ----

double __expand_sinh(double x)
{
    double a = abs(x);
    double z = a * a;
    double p = 0x1.b53145a6b0e29p-41L;
    p = p * z + 0x1.6118d6bd84a23p-33L;
    p = p * z + 0x1.ae646b647d895p-26L;
    p = p * z + 0x1.71de3a4038f23p-19L;
    p = p * z + 0x1.a01a01a031b1p-13L;
    p = p * z + 0x1.111111111103fp-7L;
    p = p * z + 0x1.5555555555556p-3L;
    double h = __maths_exp(a, -1);
    return __maths_negate_if(__maths_sign(x), select(a < 1.0L, a + a * z * p, h - 0.25L / h));
}

double __expand_cosh(double x)
{
    double h = __maths_exp(abs(x), -1);
    return h + 0.25L / h;
}

double __expand_tanh(double x)
{
    double a = abs(x);
    double z = a * a;
    double p = -0x1.0da1697e66f1ep-16L;
    p = p * z + 0x1.438e28d38804fp-14L;
    p = p * z - 0x1.df542cb83af33p-13L;
    p = p * z + 0x1.3365eb26744c1p-11L;
    p = p * z - 0x1.7d689db47535bp-10L;
    p = p * z + 0x1.d6cf27a66bfe2p-9L;
    p = p * z - 0x1.226e162ac946ap-7L;
    p = p * z + 0x1.664f477af6b49p-6L;
    p = p * z - 0x1.ba1ba1b50888cp-5L;
    p = p * z + 0x1.111111110ad3fp-3L;
    p = p * z - 0x1.55555555555p-2L;
    double large = 1.0L - 2.0L / (__maths_exp(2.0L * a, 0) + 1.0L);
    return __maths_negate_if(__maths_sign(x), select(a < 0.625L, a + a * z * p, large));
}

// log(1 + u), where u is about 2a when a is large, and then may have overflowed.
double __maths_log_of_sum(double a, double u)
{
    bool is_large = a > 0x1p60L;
    return __maths_log1p(select(is_large, a, u)) + select(is_large, 0x1.62e42fefa39efp-1L, 0.0L);
}

double __expand_asinh(double x)
{
    double a = abs(x);
    double u = a + a * a / (1.0L + sqrt(1.0L + a * a));
    return __maths_negate_if(__maths_sign(x), __maths_log_of_sum(a, u));
}

double __expand_acosh(double x)
{
    double t = x - 1.0L;
    return select(x >= 1.0L, __maths_log_of_sum(x, t + sqrt(t * (t + 2.0L))), __maths_nan(x));
}

double __expand_atanh(double x)
{
    double a = abs(x);
    return __maths_negate_if(__maths_sign(x), 0.5L * __maths_log1p(2.0L * a / (1.0L - a)));
}

// ---- The remainder, which is exact ----

// Long division of the significands. b is positive, and a is finite and no less.
[noinline]
double __maths_long_remainder(double a, double b)
{
    int64_t a_exponent = max(bit_cast<int64_t>(a) >> 52, 1ll);
    int64_t b_exponent = max(bit_cast<int64_t>(b) >> 52, 1ll);
    uint64_t divisor = uint64_t(bit_cast<int64_t>(b) - ((b_exponent - 1) << 52));
    uint64_t rest = uint64_t(bit_cast<int64_t>(a) - ((a_exponent - 1) << 52)) % divisor;
    for (int places = int(a_exponent - b_exponent); places > 0; places -= 11)
    {
        rest = (rest << min(places, 11)) % divisor;
    }
    return __maths_scale(double(rest), int(b_exponent) - 1075);
}

double __expand_rem(double x, double y)
{
    double a = abs(x);
    double b = abs(y);
    double q = floor(a / b);
    double b0 = __maths_high(b, 27);
    double r = a - q * b0 - q * (b - b0);
    r = select(r < 0.0L, r + b, r);  // The quotient was rounded up.
    bool is_regular = (b > 0.0L) & (a >= b) & (a < __maths_infinity(a));
    if (is_regular & ((q >= 0x1p26L) | (a > 0x1p1000L)))
    {
        r = __maths_long_remainder(a, b);
    }
    return __maths_negate_if(__maths_sign(x), select(a < b, a, r));
}
