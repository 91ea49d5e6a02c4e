// Arithmetic. A function marked [__elementwise] is written for scalars, and takes vectors and
// matrices too: each scalar in its body becomes a vector, so the body must not branch.

[__elementwise, __intrinsic("sqrt")] T sqrt<T : __Real>(T x);
[__elementwise, __intrinsic("rsqrt")] T rsqrt<T : __Real>(T x);
[__elementwise, __intrinsic("floor")] T floor<T : __Real>(T x);
[__elementwise, __intrinsic("ceil")] T ceil<T : __Real>(T x);
[__elementwise, __intrinsic("trunc")] T trunc<T : __Real>(T x);
[__elementwise, __intrinsic("round")] T round<T : __Real>(T x);
[__elementwise, __intrinsic("exp")] T exp<T : __Real>(T x);
[__elementwise, __intrinsic("exp2")] T exp2<T : __Real>(T x);
[__elementwise, __intrinsic("log")] T log<T : __Real>(T x);
[__elementwise, __intrinsic("log2")] T log2<T : __Real>(T x);
[__elementwise, __intrinsic("sin")] T sin<T : __Real>(T x);
[__elementwise, __intrinsic("cos")] T cos<T : __Real>(T x);
[__elementwise, __intrinsic("tan")] T tan<T : __Real>(T x);
[__elementwise, __intrinsic("asin")] T asin<T : __Real>(T x);
[__elementwise, __intrinsic("acos")] T acos<T : __Real>(T x);
[__elementwise, __intrinsic("atan")] T atan<T : __Real>(T x);
[__elementwise, __intrinsic("sinh")] T sinh<T : __Real>(T x);
[__elementwise, __intrinsic("cosh")] T cosh<T : __Real>(T x);
[__elementwise, __intrinsic("tanh")] T tanh<T : __Real>(T x);
[__elementwise, __intrinsic("asinh")] T asinh<T : __Real>(T x);
[__elementwise, __intrinsic("acosh")] T acosh<T : __Real>(T x);
[__elementwise, __intrinsic("atanh")] T atanh<T : __Real>(T x);
[__elementwise, __intrinsic("round")] T rint<T : __Real>(T x);
[__elementwise, __intrinsic("pow")] T pow<T : __Real>(T x, T y);
[__elementwise, __intrinsic("atan2")] T atan2<T : __Real>(T y, T x);
[__elementwise, __intrinsic("rem")] T fmod<T : __Real>(T x, T y);
[__elementwise, __intrinsic("fma")] T fma<T : __Real>(T a, T b, T c);
[__elementwise, __intrinsic("abs")] T fabs<T : __Real>(T x);
[__elementwise, __intrinsic("min")] T fmin<T : __Real>(T x, T y);
[__elementwise, __intrinsic("max")] T fmax<T : __Real>(T x, T y);
[__elementwise, __intrinsic("div")] T divide<T : __Real>(T x, T y);
[__elementwise, __intrinsic("abs")] T abs<T : __Number>(T x);
[__elementwise, __intrinsic("min")] T min<T : __Number>(T x, T y);
[__elementwise, __intrinsic("max")] T max<T : __Number>(T x, T y);
[OverloadRank(-1)] T min<T : IComparable>(T x, T y) { return x.__least(y); }
[OverloadRank(-1)] T max<T : IComparable>(T x, T y) { return x.__greatest(y); }

[__intrinsic("select")] T select<T>(bool condition, T a, T b);
[__intrinsic("select")] vector<T, N> select<T, let N : int>(vector<bool, N> condition, vector<T, N> a, vector<T, N> b);
[__intrinsic("select")]
matrix<T, R, C> select<T, let R : int, let C : int>(matrix<bool, R, C> condition, matrix<T, R, C> a, matrix<T, R, C> b);
[__elementwise, __intrinsic("and")] bool and(bool a, bool b);
[__elementwise, __intrinsic("or")] bool or(bool a, bool b);

typealias __Number = __BuiltinArithmeticType;
typealias __Real = __BuiltinFloatingPointType;
typealias __Integer = __BuiltinIntegerType;

[__elementwise, PrimalSubstitute(__smooth_clamp)] T clamp<T : __Number>(T x, T low, T high) { return min(max(x, low), high); }
[__elementwise] T mad<T : __Number>(T a, T b, T c) { return a * b + c; }
[__elementwise] int sign<T : __Number>(T x) { return int(x > T(0)) - int(x < T(0)); }
[__elementwise] T min3<T : __Number>(T a, T b, T c) { return min(min(a, b), c); }
[__elementwise] T max3<T : __Number>(T a, T b, T c) { return max(max(a, b), c); }
[__elementwise] T median3<T : __Number>(T a, T b, T c) { return max(min(a, b), min(max(a, b), c)); }
[__elementwise] T fmin3<T : __Real>(T a, T b, T c) { return min3(a, b, c); }
[__elementwise] T fmax3<T : __Real>(T a, T b, T c) { return max3(a, b, c); }
[__elementwise] T fmedian3<T : __Real>(T a, T b, T c) { return median3(a, b, c); }
[__elementwise] T saturate<T : __Real>(T x) { return clamp(x, T(0), T(1)); }
[__elementwise] T frac<T : __Real>(T x) { return x - floor(x); }
[__elementwise] T fract<T : __Real>(T x) { return x - floor(x); }
[__elementwise] T rcp<T : __Real>(T x) { return T(1) / x; }
[__elementwise] T lerp<T : __Real>(T a, T b, T t) { return a + (b - a) * t; }
[__elementwise] T step<T : __Real>(T edge, T x) { return T(x >= edge); }
[__elementwise] T fdim<T : __Real>(T x, T y) { return select(x <= y, T(0), x - y); }
[__elementwise] T degrees<T : __Real>(T x) { return x * T(57.295779513082320877); }
[__elementwise] T radians<T : __Real>(T x) { return x * T(0.017453292519943295769); }
[__elementwise] T log10<T : __Real>(T x) { return log2(x) * T(0.30102999566398119521); }
[__elementwise] T exp10<T : __Real>(T x) { return pow(T(10), x); }
[__elementwise] T powr<T : __Real>(T x, T y) { return pow(abs(x), y); }
[__elementwise] T __half_turns<T : __Real>(T x) { return (x - T(2) * round(x * T(0.5))) * T(3.14159265358979323846); }
[__elementwise] T sinpi<T : __Real>(T x) { return sin(__half_turns(x)); }
[__elementwise] T cospi<T : __Real>(T x) { return cos(__half_turns(x)); }
[__elementwise] T tanpi<T : __Real>(T x) { return tan(__half_turns(x)); }
[__elementwise] T ldexp<T : __Real>(T x, T exponent) { return x * exp2(exponent); }
[__elementwise] bool isnan<T : __Real>(T x) { return x != x; }
[__elementwise] bool isinf<T : __Real>(T x) { return abs(x) == T(1.#INF); }
[__elementwise] bool isfinite<T : __Real>(T x) { return abs(x) < T(1.#INF); }

[__elementwise] T smoothstep<T : __Real>(T low, T high, T x)
{
    let t = saturate((x - low) / (high - low));
    return t * t * (T(3) - T(2) * t);
}

[__elementwise] void sincos<T : __Real>(T x, out T sine, out T cosine)
{
    sine = sin(x);
    cosine = cos(x);
}

[__elementwise] T modf<T : __Real>(T x, out T whole)
{
    whole = trunc(x);
    return select(isinf(x), T(0), x - whole);
}

// The rest take a float apart, each type by way of the integer of its width.

[__elementwise] T __copysign<T : __Real, U : __Integer>(T x, T y)
{
    let sign = U(1) << U(8 * sizeof(U) - 1);
    return __bit_cast<T>(__bit_cast<U>(x) & ~sign | __bit_cast<U>(y) & sign);
}

[__elementwise] T __nextafter<T : __Real, U : __Integer>(T x, T y)
{
    let moved = __bit_cast<T>(__bit_cast<U>(x) + select((x < y) == (x > T(0)), U(1), ~U(0)));
    let least = __copysign<T, U>(__bit_cast<T>(U(1)), y);
    return select(isnan(x) | isnan(y), x + y, select(x == y, y, select(x == T(0), least, moved)));
}

[__elementwise] T __frexp<T : __Real, U : __Integer, let digits : int, let bias : int>(T x, out int exponent)
{
    let field = U(2 * bias + 1) << U(digits);
    let is_tiny = (__bit_cast<U>(x) & field) == U(0);
    let bits = __bit_cast<U>(select(is_tiny, x * T(U(1) << U(digits)), x));
    let is_regular = isfinite(x) & (x != T(0));
    exponent = select(is_regular, int((bits & field) >> U(digits)) - (bias - 1) - select(is_tiny, digits, 0), 0);
    return select(is_regular, __bit_cast<T>(bits & ~field | U(bias - 1) << U(digits)), x);
}

[__elementwise] half copysign_half(half x, half y) { return copysign(x, y); }
[__elementwise] float copysign_float(float x, float y) { return copysign(x, y); }
[__elementwise] double copysign_double(double x, double y) { return copysign(x, y); }

[__elementwise, PrimalSubstitute(__smooth_copysign)] T copysign<T : __Real>(T x, T y)
{
    // These branches are decided at compile time.
    if (T is half)
        return __copysign<T, uint16_t>(x, y);
    if (T is float)
        return __copysign<T, uint>(x, y);
    return __copysign<T, uint64_t>(x, y);
}

[__elementwise, PrimalSubstitute(__smooth_nextafter)] T nextafter<T : __Real>(T x, T y)
{
    // These branches are decided at compile time.
    if (T is half)
        return __nextafter<T, uint16_t>(x, y);
    if (T is float)
        return __nextafter<T, uint>(x, y);
    return __nextafter<T, uint64_t>(x, y);
}

[__elementwise, PrimalSubstitute(__smooth_frexp)] T frexp<T : __Real>(T x, out int exponent)
{
    // These branches are decided at compile time.
    if (T is half)
        return __frexp<T, uint16_t, 10, 15>(x, exponent);
    if (T is float)
        return __frexp<T, uint, 23, 127>(x, exponent);
    return __frexp<T, uint64_t, 52, 1023>(x, exponent);
}

// HLSL's form.
[__elementwise] T frexp<T : __Real>(T x, out T exponent)
{
    int whole;
    let fraction = frexp(x, whole);
    exponent = T(whole);
    return fraction;
}
