// What the language says of derivatives: signatures, types, custom rules and where they stop.
RWStructuredBuffer<float> o;
uniform float two;
uniform int one;
typealias Pair = DifferentialPair<float>;
//! bind o=zeros:12
//! bind two=2
//! bind one=1
//! tolerance 1e-5

//! case directions_of_parameters
//! expect o=[2, 38, 3, 6, 5, 16, 4, 14]
[Differentiable] float f(float x, inout float y, out float z, no_diff float k, out int unused)
{
    z = x * x;
    y *= x;
    unused = 1;
    return k * x;
}
[numthreads(1, 1, 1)] void main()
{
    var x = diffPair(two, 99);
    var y = diffPair(3.0, 3.0);
    bwd_diff(f)(x, y, 6, 5, 1);
    o[0] = x.p; o[1] = x.d; o[2] = y.p; o[3] = y.d;
    Pair z;
    int unused;
    y = diffPair(3.0, 6.5);
    o[4] = fwd_diff(f)(diffPair(two, 1), y, z, 5, unused).d;
    o[5] = y.d; o[6] = z.d; o[7] = z.p + 10 * unused;
}

//! case synthesized_differentials
//! expect o=[15, 10, 4, 12, 0, 7]
struct Part : IDifferentiable { float2 v; int count; no_diff float scale; }
struct Whole<T : IDifferentiable> : IDifferentiable { T parts[20]; bool flag; Optional<float> extra; }
[Differentiable] float f(Whole<Part> w, int i)
{
    let p = w.parts[i];
    return p.scale * p.v.x * p.v.y + (w.extra.hasValue ? 7 * w.extra.value : 0);
}
[numthreads(1, 1, 1)] void main()
{
    Whole<Part> w = {};
    w.parts[1] = {float2(two, 3), 1, 5};
    w.extra = 1.0;
    var pair = diffPair(w);
    bwd_diff(f)(pair, one, 1);
    o[0] = pair.d.parts[1].v.x; o[1] = pair.d.parts[1].v.y;
    o[2] = sizeof(Part.Differential) / 2;
    o[3] = Part.dadd(Part.Differential(float2(5)), Part.Differential(float2(7))).v.y;
    o[4] = pair.d.parts[0].v.x;
    o[5] = pair.d.extra.hasValue ? pair.d.extra.value : -1;
}

//! case a_differential_of_ones_own
//! expect o=[3, 2]
struct Slopes : IDifferentiable { float second, first; }
struct Point : IDifferentiable
{
    typealias Differential = Slopes;
    [DerivativeMember(Differential.first)] float x;
    [DerivativeMember(Differential.second)] float y;
    [Differentiable] float area() { return x * y; }
}
[numthreads(1, 1, 1)] void main()
{
    var p = diffPair(Point(two, 3));
    bwd_diff(Point.area)(p, 1);
    o[0] = p.d.first; o[1] = p.d.second;
}

//! case stopping
//! expect o=[2, 2, 2, 0, 0]
float plain(float x) { return x; }
[BackwardDerivative(noisyBackward)] float noisy(float x) { return x; }
void noisyBackward(inout Pair x, float d) { o[4] = 1; }
[TreatAsDifferentiable] float flat(float x) { return x * x; }
[Differentiable] float f(float x, int which)
{
    return which == 0 ? x * detach(x) : which == 1 ? x * no_diff plain(x) : which == 2 ? x * no_diff noisy(x) : flat(x);
}
[numthreads(1, 1, 1)] void main()
{
    for (int i = 0; i < 4; ++i)
    {
        var x = diffPair(two);
        bwd_diff(f)(x, i * one, 1);
        o[i] = x.d;
    }
}

//! case custom_rules
//! expect o=[28, 44, 28, 20, 16, 8]
[ForwardDerivative(aForward)] float a(float x) { return x * x; }
Pair aForward(Pair x) { return diffPair(a(x.p), x.d != 0 ? 7 * x.d : 0); }
struct Box<let n : int>
{
    [Differentiable] float b(float x) { return 7 * x; }
    [BackwardDerivativeOf(b)] void bBackward(inout Pair x, float d) { x = diffPair(x.p, n * d); }
}
[PrimalSubstitute(smooth)] float c(float x) { return 2 * x; }
[Differentiable] float smooth(float x) { return 5 * x; }
[Differentiable] float f(float x, int which)
{
    Box<11> box;
    return which == 0 ? a(x * x) : which == 1 ? box.b(x * x) : c(x * x);
}
[numthreads(1, 1, 1)] void main()
{
    var x = diffPair(two);
    bwd_diff(f)(x, 0, 1); o[0] = x.d;
    bwd_diff(f)(x, one, 1); o[1] = x.d;
    o[2] = fwd_diff(f)(diffPair(two, 1), one).d;
    bwd_diff(f)(x, 2, 1); o[3] = x.d;
    o[4] = f(two, 0); o[5] = f(two, 2);
}

//! case pointer_types
//! bind values=[1, 2, 3]
//! expect o=[2, 4, 6]
StructuredBuffer<float> values;
struct Sink : IDifferentiablePtrType { RWStructuredBuffer<float> data; }
struct Source : IDifferentiablePtrType { typealias Differential = Sink; StructuredBuffer<float> data; }
[BackwardDerivative(readBackward)] float read(Source s, int i) { return s.data[i]; }
void readBackward(DifferentialPtrPair<Source> s, int i, float d) { s.d.data[i] += d; }
[Differentiable] float f(Source s, int n)
{
    float sum = 0;
    for (int i = 0; i < n; ++i)
        sum += read(s, i) * read(s, i);
    return sum;
}
[numthreads(1, 1, 1)] void main() { bwd_diff(f)(DifferentialPtrPair<Source>({values}, {o}), 3 * one, 1); }

//! case dynamic_dispatch
//! expect o=[6, 32, 9, 12]
interface IShape : IDifferentiable { [Differentiable] float area(); }
struct Square : IShape { float side; int id; [Differentiable] float area() { return side * side; } }
struct Strip : IShape { float length; [Differentiable] float area() { return 3 * length; } }
[Differentiable] float f(float x, int which)
{
    IShape shape = Strip(2 * x);
    if (which == 1)
        shape = Square(x * x, 0);
    return shape.area();
}
[Differentiable] float g(IShape shape) { return 3 * shape.area(); }
[numthreads(1, 1, 1)] void main()
{
    for (int i = 0; i < 2; ++i)
    {
        var x = diffPair(two);
        bwd_diff(f)(x, i * one, 1);
        o[i] = x.d;
        IShape shape = Strip(two);
        if (i == one)
            shape = Square(two, 0);
        var pair = diffPair(shape);
        bwd_diff(g)(pair, 1);
        o[2 + i] = i == 0 ? (pair.d as Strip).value.length : (pair.d as Square.Differential).value.side;
    }
}

//! case a_dynamic_object
//! conformance Scale:IStep=3
//! conformance Shift:IStep=4
//! expect o=[20]
interface IStep : IDifferentiable
{
    [Differentiable, mutating] void apply(float x);
    [Differentiable] float get();
}
struct Scale : IStep { float v; [Differentiable, mutating] void apply(float x) { v *= x; } [Differentiable] float get() { return v; } }
struct Shift : IStep { float v; [Differentiable, mutating] void apply(float x) { v += x; } [Differentiable] float get() { return v; } }
[Differentiable] float f(float x)
{
    IStep step = createDynamicObject<IStep>(3 * one, 5.0);
    step.apply(x * x);
    return step.get();
}
[numthreads(1, 1, 1)] void main() { var x = diffPair(two); bwd_diff(f)(x, 1); o[0] = x.d; }

//! case an_interface_that_the_host_sees
//! conformance Strip:IShape
//! error * 'IShape' cannot have a derivative, since the host sees its values
interface IShape : IDifferentiable { [Differentiable] float area(); }
struct Strip : IShape { float length; [Differentiable] float area() { return 3 * length; } }
StructuredBuffer<IShape> shapes;
[Differentiable] float f(IShape shape) { return shape.area(); }
[numthreads(1, 1, 1)] void main() { var pair = diffPair(shapes[0]); bwd_diff(f)(pair, 1); }

//! case higher_orders
//! expect o=[48, 48, 48, 48]
[Differentiable] float f(float x, int n)
{
    float y = 1;
    for (int i = 0; i < n; ++i)
        y *= x;
    return y + x - detach(x) * x + detach(x) * x - x;
}
[Differentiable] float forward(float x, int n) { return fwd_diff(f)(diffPair(x, 1), n).d; }
[Differentiable] float backward(float x, int n)
{
    var pair = diffPair(x);
    bwd_diff(f)(pair, n, 1);
    return pair.d;
}
[numthreads(1, 1, 1)] void main()
{
    let n = 4 * one;
    o[0] = fwd_diff(fwd_diff(f))(diffPair(diffPair(two, 1), diffPair(1.0, 0.0)), n).d.d;
    var x = diffPair(two);
    bwd_diff(forward)(x, n, 1); o[1] = x.d;
    o[2] = fwd_diff(backward)(diffPair(two, 1), n).d;
    bwd_diff(backward)(x, n, 1); o[3] = x.d;
}

//! case built_ins_match_differences
//! expect o=[0, 37]
#define CHECK(NAME, EXPRESSION) struct NAME : ICase { [Differentiable] static double f(double x, double y) { return EXPRESSION; } }
interface ICase { [Differentiable] static double f(double x, double y); }
void check<C : ICase>()
{
    double x = 0.2 * double(two), y = 0.85 * double(two), h = double(1e-6);
    DifferentialPair<double> a = diffPair(x), b = diffPair(y);
    bwd_diff(C.f)(a, b, 1);
    let wanted = (C.f(x + h, y + 2 * h) - C.f(x - h, y - 2 * h)) / (2 * h);
    let forward = fwd_diff(C.f)(diffPair(x, 1), diffPair(y, 2)).d;
    o[1] += 1;
    if (wanted == 0 || !(abs(a.d + 2 * b.d - wanted) < 1e-6 && abs(forward - wanted) < 1e-6))
        o[0] = o[1];
}
[Differentiable] double fraction(double x) { int exponent; return frexp(x, exponent); }
CHECK(A, x / y) CHECK(B, fmod(y, x)) CHECK(C, abs(-x)) CHECK(D, min(x, y)) CHECK(E, max(x, y))
CHECK(F, sqrt(x)) CHECK(G, rsqrt(x)) CHECK(H, exp(x)) CHECK(I, exp2(x)) CHECK(J, log(x))
CHECK(K, log2(x)) CHECK(L, pow(x, y)) CHECK(M, sin(x)) CHECK(N, cos(x)) CHECK(O, tan(x))
CHECK(P, asin(x)) CHECK(Q, acos(x)) CHECK(R, atan(x)) CHECK(S, atan2(x, y)) CHECK(T, sinh(x))
CHECK(U, cosh(x)) CHECK(V, tanh(x)) CHECK(W, asinh(x)) CHECK(X, acosh(y)) CHECK(Y, atanh(x))
CHECK(Z, fma(x, y, x)) CHECK(AA, copysign(x, -y)) CHECK(AB, fraction(5 * y)) CHECK(AC, nextafter(x, y))
CHECK(AD, smoothstep(0, y, x)) CHECK(AE, frac(y)) CHECK(AF, ldexp(x, y)) CHECK(AG, log10(x))
CHECK(AH, normalize(double2(x, y)).x) CHECK(AI, determinant(double2x2(x, y, y, x)))
CHECK(AJ, refract(double2(x, -x), double2(0, 1), 1 / y).y) CHECK(AK, pow(double2(x, y), x).y)
void checkAll<each C : ICase>() { expand check<each C>(); }
[numthreads(1, 1, 1)] void main()
{
    checkAll<A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R, S, T, U, V, W, X, Y, Z, AA, AB, AC, AD, AE, AF, AG, AH, AI, AJ, AK>();
}

//! case where_a_slope_is_not_defined
//! expect o=[0, 0, 0.5, 0, 1, 0, 3, 1, 0.25]
[Differentiable] float root(float x) { return sqrt(max(x, 0)); }
[numthreads(1, 1, 1)] void main()
{
    let zero = two - 2;
    o[0] = fwd_diff(abs)(diffPair(zero, 1)).d;
    o[1] = fwd_diff(root)(diffPair(-two, 1)).d;
    o[2] = fwd_diff(max)(diffPair(two, 1), diffPair(2.0, 0.0)).d;
    var v = diffPair(float3(zero));
    bwd_diff(length)(v, 1);
    o[3] = v.d.x;
    o[4] = fwd_diff(pow)(diffPair(zero, 1), diffPair(1.0, 1.0)).d;
    o[5] = fwd_diff(pow)(diffPair(zero, 1), diffPair(two, 1)).d;
    o[6] = fwd_diff(exp)(diffPair(float2(zero), float2(2, 3))).d.y;
    o[7] = fwd_diff(saturate)(diffPair(zero, 1)).d;
    o[8] = fwd_diff(sqrt)(diffPair(float2x2(zero, 1, 4, 9), float2x2(1))).d._m10;
}

//! case what_is_not_finite_and_not_used
//! expect o=[4, 4, 0]
[Differentiable] float guarded(float x, no_diff float huge) { float y = x * x; if (huge < 5) y = x * huge; return y; }
[Differentiable] float unused(float x) { let r = 1 / (x - 2); return x > 3 ? r : x * x; }
[Differentiable] float sigmoid(float x) { return 1 / (1 + exp(-x)); }
[numthreads(1, 1, 1)] void main()
{
    var x = diffPair(two);
    bwd_diff(guarded)(x, 1 / (two - 2), 1); o[0] = x.d;
    bwd_diff(unused)(x, 1); o[1] = x.d;
    x = diffPair(-100 * two);
    bwd_diff(sigmoid)(x, 1); o[2] = x.d;
}

//! case lost_in_groupshared_memory
//! error * a derivative is lost, since groupshared memory cannot hold one
groupshared float cell;
[Differentiable] void square(float x, out float y) { y = x * x; }
[Differentiable] float f(float x) { square(x, cell); return cell; }
[numthreads(1, 1, 1)] void main() { o[0] = fwd_diff(f)(diffPair(two, 1)).d; }

//! case lost_in_a_buffer_on_a_later_trip
//! error * a derivative is lost, since a buffer cannot hold one
[Differentiable] float f(float x)
{
    float last = 0;
    for (int i = 0; i < one + 5; ++i) { o[i] = last; last = x; }
    return o[1];
}
[numthreads(1, 1, 1)] void main() { var x = diffPair(two); bwd_diff(f)(x, 1); }

//! case lost_through_a_pointer
//! error * a derivative is lost
[Differentiable] float f(float x) { float y = x; float* p = &y; return *p; }
[numthreads(1, 1, 1)] void main() { o[0] = fwd_diff(f)(diffPair(two, 1)).d; }

//! case lost_in_an_implementation
//! error * a derivative is lost in the call to 'Plain.f'
interface IModel { [Differentiable] float f(float x); }
struct Plain : IModel { float f(float x) { return x; } }
[numthreads(1, 1, 1)] void main() { IModel m = Plain(); o[0] = fwd_diff(m.f)(diffPair(two, 1)).d; }

//! case lost_in_a_wave
//! error * a derivative is lost in a wave operation
[Differentiable] float f(float x) { return WaveActiveSum(x); }
[numthreads(1, 1, 1)] void main() { o[0] = fwd_diff(f)(diffPair(two, 1)).d; }

//! case lost_in_a_call_inside_another
//! error * a derivative is lost in the call to 'inner'
float inner(float x) { return x * x; }
float outer(float x) { return x + 1; }
[Differentiable] float f(float x) { return outer(2 * inner(x)); }
[numthreads(1, 1, 1)] void main() { var x = diffPair(two); bwd_diff(f)(x, 1); o[0] = x.d; }

//! case lost_in_a_wave_inside_another
//! error * a derivative is lost in a wave operation
[Differentiable] float f(float x) { return WaveActiveSum(WavePrefixSum(x)); }
[numthreads(1, 1, 1)] void main() { o[0] = fwd_diff(f)(diffPair(two, 1)).d; }

//! case lost_in_a_large_function_with_no_result
//! error * a derivative is lost, since groupshared memory cannot hold one
#define TEN(S) S S S S S S S S S S
groupshared float cell;
[Differentiable] void copy(float x, out float y) { y = x; }
[Differentiable] void put(float x) { TEN(TEN(x = sin(sin(sin(sin(x)))) * x + x * x * x * x * x * x;)) copy(x, cell); }
[Differentiable] float f(float x) { put(x); put(2 * x); return cell; }
[numthreads(1, 1, 1)] void main() { o[0] = fwd_diff(f)(diffPair(two, 1)).d; }

//! case a_substitute_in_a_call_that_is_computed_again
//! expect o=[20, 20]
[PrimalSubstitute(five)] float twice(float x) { return 2 * x; }
[Differentiable] float five(float x) { return 5 * x; }
[Differentiable, PreferRecompute] float g(float x) { return twice(x); }
[Differentiable] float f(float x) { return g(x) * x; }
[numthreads(1, 1, 1)] void main()
{
    var x = diffPair(two);
    bwd_diff(f)(x, 1);
    o[0] = x.d; o[1] = fwd_diff(f)(diffPair(two, 1)).d;
}

//! case a_square_bends_at_zero
//! expect o=[0, 2]
[Differentiable] float f(float x) { return pow(x, two); }
[Differentiable] float slope(float x) { return fwd_diff(f)(diffPair(x, 1)).d; }
[numthreads(1, 1, 1)] void main() { let y = fwd_diff(slope)(diffPair(two - 2, 1)); o[0] = y.p; o[1] = y.d; }

//! case a_derivative_that_needs_itself
//! error * recursion is not supported
[Differentiable] float f(float x) { return fwd_diff(f)(diffPair(x, 1)).d; }
[numthreads(1, 1, 1)] void main() { o[0] = f(two); }
