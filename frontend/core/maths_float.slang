// The maths of floats, for targets that have none of their own: `__expand_NAME` stands in for the
// opcode NAME. Results at zeros, infinities and NaN are those of C.
//
// Lanes run this together, so it selects where it could branch, and branches only for rare
// arguments. It is right whether or not multiplies and adds are fused: a product that has to be
// exact has factors of few bits. Each polynomial `p` is a minimax fit for the relative error of
// the expression that uses it, refitted as each coefficient was rounded.

// ---- Parts of numbers ----

bool __maths_sign(float x) { return bit_cast<int>(x) < 0; }

float __maths_negate_if(bool condition, float x) { return select(condition, -x, x); }

// The argument of these two only picks the type.
float __maths_infinity(float like) { return bit_cast<float>(0x7f800000u); }

float __maths_nan(float like) { return bit_cast<float>(0x7fc00000u); }

// Unlike `clamp`, it keeps NaN.
float __maths_limit(float x, float bound)
{
    float y = select(x > bound, bound, x);
    return select(y < -bound, -bound, y);
}

// The whole number `k`, which is under 2^22, without the checks that a conversion makes.
int __maths_integer(float k) { return bit_cast<int>(k + 0x1.8p23f) - 0x4b400000; }

// x * 2^n, in two steps so that the result may be subnormal or overflow.
float __maths_scale(float x, int n)
{
    int half_biased = (n + 254) << 22;
    int first = half_biased & 0x7f800000;
    return x * bit_cast<float>(first) * bit_cast<float>(half_biased + half_biased - first);
}

// Gives f and e such that x = (1 + f) * 2^e, with 1 + f between sqrt(1/2) and sqrt(2).
float2 __maths_split(float x)
{
    bool subnormal = x < 0x1p-126f;
    int bits = bit_cast<int>(select(subnormal, x * 0x1p24f, x));
    int e = (bits - 0x3f3504f3) >> 23;
    float f = bit_cast<float>(bits - (e << 23)) - 1.0f;
    return float2(f, float(e - select(subnormal, 24, 0)));
}

// ---- Exponentials ----

// e^x * 2^shift.
float __maths_exp(float x, int shift)
{
    float y = __maths_limit(x, 110.0f);
    float k = round(y * 0x1.715476p0f);
    float r = y - k * 0x1.62e4p-1f - k * 0x1.7f7d1cp-20f;
    float p = 0x1.6a69p-10f;
    p = p * r + 0x1.123ac2p-7f;
    p = p * r + 0x1.555898p-5f;
    p = p * r + 0x1.55549p-3f;
    p = p * r + 0x1.fffffcp-2f;
    return __maths_scale(1.0f + (r + r * r * p), __maths_integer(k) + shift);
}

// 2^(k + r), for a whole k and r within a half.
float __maths_exp2(float k, float r)
{
    float p = 0x1.3ec50ap-13f;
    p = p * r + 0x1.5f0cc6p-10f;
    p = p * r + 0x1.3b31fap-7f;
    p = p * r + 0x1.c6af74p-5f;
    p = p * r + 0x1.ebfbd6p-3f;
    p = p * r + 0x1.62e43p-1f;
    return __maths_scale(1.0f + r * p, __maths_integer(k));
}

float __expand_exp(float x) { return __maths_exp(x, 0); }

float __expand_exp2(float x)
{
    float y = __maths_limit(x, 160.0f);
    float k = round(y);
    return __maths_exp2(k, y - k);
}

// ---- Logarithms ----

// log(1 + f) - f, for an f from __maths_split.
float __maths_log_tail(float f)
{
    float p = -0x1.38962ap-4f;
    p = p * f + 0x1.0547c2p-3f;
    p = p * f - 0x1.0d811cp-3f;
    p = p * f + 0x1.22dbbep-3f;
    p = p * f - 0x1.5472c8p-3f;
    p = p * f + 0x1.99a00cp-3f;
    p = p * f - 0x1.000226p-2f;
    p = p * f + 0x1.555554p-2f;
    return f * f * (f * p - 0.5f);
}

// `y`, unless the logarithm of x is infinite or NaN.
float __maths_log_edges(float x, float y)
{
    float infinity = __maths_infinity(x);
    float below = select(x == 0.0f, -infinity, __maths_nan(x));
    return select(x > 0.0f, select(x < infinity, y, x), below);
}

// log(x) + small.
float __maths_log(float x, float small)
{
    float2 s = __maths_split(x);
    float tail = __maths_log_tail(s.x) + (small + s.y * 0x1.7f7d1cp-20f);
    return __maths_log_edges(x, s.y * 0x1.62e4p-1f + (s.x + tail));
}

// log(1 + u).
float __maths_log1p(float u)
{
    float x = 1.0f + u;
    return __maths_log(x, (u - (x - 1.0f)) / x);
}

float __expand_log(float x) { return __maths_log(x, -0.0f); }

float __expand_log2(float x)
{
    float2 s = __maths_split(x);
    float tail = s.x * 0x1.c551dap-2f + __maths_log_tail(s.x) * 0x1.715476p0f;
    return __maths_log_edges(x, s.y + (s.x + tail));
}

// ---- Powers ----

// x^y for an x that is not negative. The exponent needs 8 more bits than the result has.
float __maths_power(float x, float y)
{
    float2 parts = __maths_split(x);
    double f = double(parts.x);
    double s = f / (2.0L + f);
    double z = s * s;
    double p = 0x1.5cf5743cd7c4cp-2L;
    p = p * z + 0x1.a58cd67c72ebdp-2L;
    p = p * z + 0x1.2777815e6014fp-1L;
    p = p * z + 0x1.ec709d10e163bp-1L;
    p = p * z + 0x1.71547652bef85p1L;
    double t = double(y) * __maths_log_edges(double(x), double(parts.y) + s * p);
    t = __maths_limit(t, 160.0L);
    double k = round(t);
    return __maths_exp2(float(k), float(t - k));
}

float __expand_pow(float x, float y)
{
    float a = abs(x);
    float magnitude = select(a == 1.0f, select(y == y, 1.0f, y), __maths_power(a, y));
    bool is_whole = round(y) == y;
    bool is_odd = is_whole & (round(0.5f * y) != 0.5f * y);
    bool is_complex = (x < 0.0f) & (a < __maths_infinity(x)) & !is_whole;
    float result = __maths_negate_if(is_odd & __maths_sign(x), magnitude);
    return select((x == 1.0f) | (y == 0.0f), 1.0f, select(is_complex, __maths_nan(x), result));
}

// ---- Circular functions ----

// Gives r within pi/4 and a whole k such that a = r + k pi/2, modulo a turn. a is not negative.
float2 __maths_reduce(float a)
{
    float k = round(a * 0x1.45f306p-1f);
    float r = a - k * 0x1.922p0f + k * 0x1.2afp-18f;
    r = r - k * 0x1.0b48p-34f + k * 0x1.ee59dap-50f;
    float2 result = float2(r, k);
    if (a > 1600.0f)
    {
        double2 wide = __maths_reduce(double(a));
        result = float2(float(wide.x), float(__maths_integer(wide.y) & 3));
    }
    return result;
}

float __maths_sin_near_zero(float r)
{
    float z = r * r;
    float p = -0x1.9929cep-13f;
    p = p * z + 0x1.1106ep-7f;
    p = p * z - 0x1.555544p-3f;
    return r + r * z * p;
}

float __maths_cos_near_zero(float r)
{
    float z = r * r;
    float p = 0x1.99e722p-16f;
    p = p * z - 0x1.6c0c26p-10f;
    p = p * z + 0x1.55554ap-5f;
    return 1.0f + z * (z * p - 0.5f);
}

// sin(a + quarters * pi/2).
float __maths_sin(float a, int quarters)
{
    float2 reduced = __maths_reduce(a);
    int n = __maths_integer(reduced.y) + quarters;
    float sine = __maths_sin_near_zero(reduced.x);
    float cosine = __maths_cos_near_zero(reduced.x);
    return __maths_negate_if((n & 2) != 0, select((n & 1) != 0, cosine, sine));
}

float __expand_sin(float x) { return __maths_negate_if(__maths_sign(x), __maths_sin(abs(x), 0)); }

float __expand_cos(float x) { return __maths_sin(abs(x), 1); }

float __expand_tan(float x)
{
    float2 reduced = __maths_reduce(abs(x));
    float z = reduced.x * reduced.x;
    float p = 0x1.34c422p-7f;
    p = p * z + 0x1.90ded2p-9f;
    p = p * z + 0x1.90df68p-6f;
    p = p * z + 0x1.b5767ep-5f;
    p = p * z + 0x1.112e56p-3f;
    p = p * z + 0x1.5554dcp-2f;
    float t = reduced.x + reduced.x * z * p;
    bool is_odd = (__maths_integer(reduced.y) & 1) != 0;
    return __maths_negate_if(__maths_sign(x), select(is_odd, -1.0f / t, t));
}

// ---- Inverse circular functions ----

// Up to a half, asin(a); above, acos(a) / 2.
float __maths_arc(float a)
{
    float z = select(a > 0.5f, 0.5f - 0.5f * a, a * a);
    float s = select(a > 0.5f, sqrt(abs(z)), a);
    float p = 0x1.5956b2p-5f;
    p = p * z + 0x1.8c442ap-6f;
    p = p * z + 0x1.747b46p-5f;
    p = p * z + 0x1.330206p-4f;
    p = p * z + 0x1.5555c8p-3f;
    return select(a > 1.0f, __maths_nan(a), s + s * z * p);
}

// quarters * pi/2 - angle.
float __maths_complement(float quarters, float angle)
{
    return quarters * 0x1.921fb6p0f - (angle + quarters * 0x1.777a5cp-25f);
}

float __expand_asin(float x)
{
    float arc = __maths_arc(abs(x));
    float angle = select(abs(x) > 0.5f, __maths_complement(1.0f, 2.0f * arc), arc);
    return __maths_negate_if(__maths_sign(x), angle);
}

float __expand_acos(float x)
{
    float arc = __maths_arc(abs(x));
    float outer = select(x < 0.0f, __maths_complement(2.0f, 2.0f * arc), 2.0f * arc);
    return select(abs(x) > 0.5f, outer, __maths_complement(1.0f, __maths_negate_if(x < 0.0f, arc)));
}

// atan(t) for t up to 1, or if `is_steep`, atan(1 / t).
float __maths_atan(float t, bool is_steep)
{
    float z = t * t;
    float p = 0x1.7ed1c6p-9f;
    p = p * z - 0x1.0c2abep-6f;
    p = p * z + 0x1.61fbbep-5f;
    p = p * z - 0x1.355556p-4f;
    p = p * z + 0x1.b4e046p-4f;
    p = p * z - 0x1.230ab6p-3f;
    p = p * z + 0x1.9978eep-3f;
    p = p * z - 0x1.5554dcp-2f;
    float angle = t + t * z * p;
    return select(is_steep, __maths_complement(1.0f, angle), angle);
}

float __expand_atan(float x)
{
    float a = abs(x);
    float angle = __maths_atan(select(a > 1.0f, 1.0f / a, a), a > 1.0f);
    return __maths_negate_if(__maths_sign(x), angle);
}

float __expand_atan2(float y, float x)
{
    bool is_steep = abs(y) > abs(x);
    float ratio = abs(select(is_steep, x, y) / select(is_steep, y, x));
    float on_diagonal = select(x == 0.0f, 0.0f, 1.0f);
    float angle = __maths_atan(select(abs(x) == abs(y), on_diagonal, ratio), is_steep);
    angle = select(__maths_sign(x), __maths_complement(2.0f, angle), angle);
    return __maths_negate_if(__maths_sign(y), angle);
}

// ---- Hyperbolic functions ----

float __expand_sinh(float x)
{
    float a = abs(x);
    float z = a * a;
    float p = 0x1.ab3fdp-13f;
    p = p * z + 0x1.10f768p-7f;
    p = p * z + 0x1.555598p-3f;
    float h = __maths_exp(a, -1);
    return __maths_negate_if(__maths_sign(x), select(a < 1.0f, a + a * z * p, h - 0.25f / h));
}

float __expand_cosh(float x)
{
    float h = __maths_exp(abs(x), -1);
    return h + 0.25f / h;
}

float __expand_tanh(float x)
{
    float a = abs(x);
    float z = a * a;
    float p = -0x1.758fb4p-8f;
    p = p * z + 0x1.5211cep-6f;
    p = p * z - 0x1.b838a2p-5f;
    p = p * z + 0x1.110704p-3f;
    p = p * z - 0x1.555532p-2f;
    float large = 1.0f - 2.0f / (__maths_exp(2.0f * a, 0) + 1.0f);
    return __maths_negate_if(__maths_sign(x), select(a < 0.625f, a + a * z * p, large));
}

// log(1 + u), where u is about 2a when a is large, and then may have overflowed.
float __maths_log_of_sum(float a, float u)
{
    bool is_large = a > 0x1p30f;
    return __maths_log1p(select(is_large, a, u)) + select(is_large, 0x1.62e43p-1f, 0.0f);
}

float __expand_asinh(float x)
{
    float a = abs(x);
    float u = a + a * a / (1.0f + sqrt(1.0f + a * a));
    return __maths_negate_if(__maths_sign(x), __maths_log_of_sum(a, u));
}

float __expand_acosh(float x)
{
    float t = x - 1.0f;
    return select(x >= 1.0f, __maths_log_of_sum(x, t + sqrt(t * (t + 2.0f))), __maths_nan(x));
}

float __expand_atanh(float x)
{
    float a = abs(x);
    return __maths_negate_if(__maths_sign(x), 0.5f * __maths_log1p(2.0f * a / (1.0f - a)));
}

// ---- The remainder, which is exact ----

float __expand_rem(float x, float y) { return float(__expand_rem(double(x), double(y))); }
