// Derivatives. `__d_OPCODE` takes an opcode's operands, its result y, and a derivative d, and gives
// d times the slope. That serves both modes. With two operands, a suffix says whose slope it is.

struct DifferentialPair<T : IDifferentiable> : IDifferentiable
{
    typealias Differential = DifferentialPair<T.Differential>;
    typealias DifferentialElementType = T.Differential;
    T p;
    T.Differential d;
    __init() {}
    __init(T primal) { p = primal; d = T.dzero(); }
    __init(T primal, T.Differential differential) { p = primal; d = differential; }
    property v : T { get { return p; } }
    T getPrimal() { return p; }
    T.Differential getDifferential() { return d; }
}

struct DifferentialPtrPair<T : IDifferentiablePtrType> : IDifferentiablePtrType
{
    typealias Differential = DifferentialPtrPair<T.Differential>;
    T p;
    T.Differential d;
    property v : T { get { return p; } }
}

DifferentialPair<T> diffPair<T : IDifferentiable>(T primal) { return DifferentialPair<T>(primal); }
DifferentialPair<T> diffPair<T : IDifferentiable>(T primal, T.Differential d) { return DifferentialPair<T>(primal, d); }
void updatePrimal<T : IDifferentiable>(inout DifferentialPair<T> pair, T primal) { pair.p = primal; }
void updatePair<T : IDifferentiable>(inout DifferentialPair<T> pair, T primal, T.Differential d) { pair = DifferentialPair<T>(primal, d); }
void updateDiff<T : IDifferentiable>(inout DifferentialPair<T> pair, T.Differential d) { pair.d = d; }
[__intrinsic("detach")] T detach<T>(T value);

[__elementwise] T __d_div_0<T : __Real>(T a, T b, T y, T d) { return d / b; }
[__elementwise] T __d_div_1<T : __Real>(T a, T b, T y, T d) { return -(d / b) * y; }
[__elementwise] T __d_rem_0<T : __Real>(T a, T b, T y, T d) { return d; }
[__elementwise] T __d_rem_1<T : __Real>(T a, T b, T y, T d) { return -d * round((a - y) / b); }
[__elementwise] T __d_abs<T : __Real>(T x, T y, T d) { return select(x > T(0), d, select(x < T(0), -d, T(0))); }

// Operands that tie share it.
[__elementwise] T __d_min_0<T : __Real>(T a, T b, T y, T d) { return select(a == y, select(a == b, T(0.5) * d, d), T(0)); }
[__elementwise] T __d_min_1<T : __Real>(T a, T b, T y, T d) { return select(b == y, select(a == b, T(0.5) * d, d), T(0)); }
[__elementwise] T __d_max_0<T : __Real>(T a, T b, T y, T d) { return select(a == y, select(a == b, T(0.5) * d, d), T(0)); }
[__elementwise] T __d_max_1<T : __Real>(T a, T b, T y, T d) { return select(b == y, select(a == b, T(0.5) * d, d), T(0)); }

// Zero at zero, where an infinite slope would make `length` and `sqrt(max(x, 0))` give NaN.
[__elementwise] T __d_sqrt<T : __Real>(T x, T y, T d) { return select(y == T(0), T(0), T(0.5) * d / y); }
[__elementwise] T __d_rsqrt<T : __Real>(T x, T y, T d) { return d * (T(-0.5) * y / x); }
[__elementwise] T __d_exp<T : __Real>(T x, T y, T d) { return d * y; }
[__elementwise] T __d_exp2<T : __Real>(T x, T y, T d) { return d * (y * T(0.69314718055994530942)); }
[__elementwise] T __d_log<T : __Real>(T x, T y, T d) { return d / x; }
[__elementwise] T __d_log2<T : __Real>(T x, T y, T d) { return d / x * T(1.44269504088896340736); }

// At a zero base, a slope that would be infinite is zero, as for `sqrt`.
[__elementwise] T __d_pow_0<T : __Real>(T a, T b, T y, T d)
{
    return select((a == T(0)) & (b <= T(1)), select(b == T(1), d, T(0)), d * b * pow(a, b - T(1)));
}

[__elementwise] T __d_pow_1<T : __Real>(T a, T b, T y, T d) { return d * y * log(select(a > T(0), a, T(1))); }
[__elementwise] T __d_sin<T : __Real>(T x, T y, T d) { return d * cos(x); }
[__elementwise] T __d_cos<T : __Real>(T x, T y, T d) { return -d * sin(x); }
[__elementwise] T __d_tan<T : __Real>(T x, T y, T d) { return d * (T(1) + y * y); }
[__elementwise] T __d_asin<T : __Real>(T x, T y, T d) { return d / sqrt((T(1) - x) * (T(1) + x)); }
[__elementwise] T __d_acos<T : __Real>(T x, T y, T d) { return -d / sqrt((T(1) - x) * (T(1) + x)); }
[__elementwise] T __d_atan<T : __Real>(T x, T y, T d) { return d / (T(1) + x * x); }
[__elementwise] T __d_atan2_0<T : __Real>(T a, T b, T y, T d) { return d * b / (a * a + b * b); }
[__elementwise] T __d_atan2_1<T : __Real>(T a, T b, T y, T d) { return -d * a / (a * a + b * b); }
[__elementwise] T __d_sinh<T : __Real>(T x, T y, T d) { return d * cosh(x); }
[__elementwise] T __d_cosh<T : __Real>(T x, T y, T d) { return d * sinh(x); }
[__elementwise] T __d_tanh<T : __Real>(T x, T y, T d) { return d * (T(1) - y * y); }
[__elementwise] T __d_asinh<T : __Real>(T x, T y, T d) { return d / sqrt(x * x + T(1)); }
[__elementwise] T __d_acosh<T : __Real>(T x, T y, T d) { return d / sqrt((x - T(1)) * (x + T(1))); }
[__elementwise] T __d_atanh<T : __Real>(T x, T y, T d) { return d / ((T(1) - x) * (T(1) + x)); }

// At a bound, all of the derivative is that of x.
[__elementwise] T __smooth_clamp<T : __Number>(T x, T low, T high)
{
    let raised = select(x >= low, x, low);
    return select(raised <= high, raised, high);
}

// These stand in for built-ins that work on a float's bits, which have no derivative.

[__elementwise] T __smooth_copysign<T : __Real>(T x, T y)
{
    let exact = no_diff copysign(x, y);
    return select((x == T(0)) | (y == T(0)), exact, select(exact == x, x, -x));
}

[__elementwise] T __smooth_nextafter<T : __Real>(T x, T y)
{
    let exact = no_diff nextafter(x, y);
    return select(isfinite(x), exact - (detach(x) - x), exact);
}

[__elementwise] T __smooth_frexp<T : __Real>(T x, out int exponent)
{
    let exact = no_diff frexp(x, exponent);
    let scale = exact / detach(x);
    return select(isfinite(scale), x * scale, exact);
}
