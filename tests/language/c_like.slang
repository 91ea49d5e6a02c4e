// The part of the language that HLSL has too. `one` keeps values unknown to the compiler.
RWStructuredBuffer<int> o;
uniform int one;
static int next = 0;
void put(int value) { o[next++] = value; }
//! bind o=zeros:16
//! bind one=1

//! case arithmetic_promotes_and_wraps
//! expect o=[44, 1, 0, -3, -1, -1, 7, 2, 0, -1, 2147483647, 3]
[numthreads(1, 1, 1)] void main()
{
    put(uint8_t(200 * one) + 100);
    put(-one > 0u);
    put(-one > 0);
    put(-7 * one / 2);
    put(-7 * one % 2);
    put(7 / (one - 1));
    put(7 % (one - 1));
    put(1 << 33 * one);
    put(one << 33);
    put(-one >> 40);
    put(int(1e20 * one));
    put(true + true + one);
}

//! case vectors_and_swizzles
//! expect o=[3, 2, 1, 9, 8, 1, 5, 20, 1, 0]
[numthreads(1, 1, 1)] void main()
{
    int4 v = int4(one, int2(2, 3), 4);
    v.xz = v.zx;
    put(v.x); put(v.g); put(v[2]);
    v.wy.x += 5;
    v[one] *= 4;
    put(v.w); put(v.y);
    put(one.xxx.z);
    put((v > 2 ? int4(5) : int4(6)).y);
    put(dot(v.xy, int2(4, 1)));
    put(any(v == 9)); put(all(v > 1));
}

//! case matrices
//! expect o=[17, 39, 23, 34, 22, 3, -2, 4, 9, 24]
[numthreads(1, 1, 1)] void main()
{
    int2x2 m = {one, 2, 3, 4};
    put(mul(m, int2(5, 6)).x); put(mul(m, int2(5, 6)).y);
    put(mul(int2(5, 6), m).x); put(mul(int2(5, 6), m).y);
    put(mul(m, m)._22);
    put(transpose(m)[0][1]);
    put(determinant(m));
    put((m * m)._m01);
    m._m00_m11 = int2(9, 8);
    put(max(m, 5)[0].x);
    put(determinant(int4x4(0, 1, 0, 0, 2 * one, 0, 0, 0, 0, 5, 0, 3, 7, 0, 4, 0)));
}

//! case initializer_lists
//! expect o=[3, 6, 0, 7, 5, 3, 0]
struct Pair { int a; int b = 7; };
struct Outer { Pair pair; int2 v; };
static const int table[] = {4, 5, 6};
[numthreads(1, 1, 1)] void main()
{
    int2 flat[3] = {1, 2, 3, 4, 5, 6};
    put(flat[one].x); put(flat[2].y);
    Outer outer = {{one}};
    put(outer.v.y); put(outer.pair.b);
    put(table[one]); put(table.getCount());
    put(((Outer)0).pair.a);
}

//! case parameters_are_copied_in_and_out
//! expect o=[2, 1, 1, 11, 3, 2, 6]
void swap(inout int a, inout int b) { int t = a; a = b; b = t; }
void spoil(int a[2]) { a[0] = 99; }
void split(out int2 parts, int offset = 10) { parts = int2(offset, offset + 1); }
void bump(inout uint x) { x += 5; }
[numthreads(1, 1, 1)] void main()
{
    int a[2] = {one, 2};
    swap(a[0], a[one]);
    put(a[0]); put(a[1]);
    spoil(a);
    put(a[1]);
    int3 v = 3;
    split(v.zx);
    put(v.x); put(v.y);
    put(a[0]);
    bump(a[1]);
    put(a[1]);
}

//! case control_flow
//! expect o=[111, 110, 100, 1000, 9, 3, 12, 0, 1]
int fall(int x)
{
    int sum = 0;
    switch (x)
    {
    case 0: sum += 1;
    default: sum += 10;
    case 2: sum += 100; break;
    case 3: case 4: return 1000;
    }
    return sum;
}
bool note(inout int calls) { return ++calls > 0; }
[numthreads(1, 1, 1)] void main()
{
    for (int i = 0; i < 4 * one; i++) put(fall(i));
    int sum = 0, n = 0;
    do { if (++n % 2 == 0) continue; sum += n; } while (n < 5);
    put(sum);
    for (n = 0;; ++n) { switch (n) { case 3: break; default: continue; } break; }
    put(n);
    outer: for (int a = one; a < 9; ++a) for (int b = 0; b < 9; ++b) if (a * b == 2) { put(10 * a + b); break outer; }
    int calls = 0;
    bool unused = one == 0 && note(calls) || one == 1 || note(calls);
    put(calls);
    put(one == 1 ? note(calls) : note(calls) && note(calls));
}

//! case statics_and_bit_fields
//! expect o=[11, 12, 21, -3, 1, 4]
static int base = 10 * one;
static int derived = twice() + 1;
int twice() { return 2 * base; }
int count() { static int calls = base; return ++calls; }
struct Bits { int low : 3; uint high : 2; };
[numthreads(1, 1, 1)] void main()
{
    put(count()); put(count()); put(derived);
    Bits bits = {};
    bits.low = 5 * one;
    bits.high = 5;
    put(bits.low); put(bits.high); put(sizeof(Bits));
}

//! case intrinsics
//! expect o=[1065353216, 3, 4, -1, 2, -2, 4080, 15360, 4, 6, -5, 1, 3, -1]
[numthreads(1, 1, 1)] void main()
{
    put(asint(float(one)));
    put(countbits(uint2(0, 7 * one)).y);
    put(firstbithigh(16 * one)); put(firstbitlow(one - 1)); put(firstbithigh(-5 * one));
    put(bitfieldExtract(0xE0 * one, 4, 4));
    put(bitfieldInsert(0, -one, 4, 8));
    put(f32tof16(one));
    int2 exponent;
    float2 fraction = frexp(float2(1, 12) * one, exponent);
    put(exponent.y); put(int(fraction.y * 8));
    put(int(copysign(5.0, -one)));
    put(asint(nextafter(1.0, 2.0 * one)) == 1065353217);
    put(int(lerp(float3(2), float3(6), 0.25 * one).z));
    put(sign(-2.5 * one));
}

//! case raw_buffers_hold_structs
//! bind raw=zeros:8
//! expect o=[7, 1, 9, 1, 12]
RWByteAddressBuffer raw;
struct Record { int id; bool flag; int16_t2 pair; };
[numthreads(1, 1, 1)] void main()
{
    raw.Store(4, Record(7, true, int16_t2(8, 9)));
    put(raw.Load(4)); put(raw.Load2(4).y); put(raw.Load<Record>(4).pair.y);
    uint before;
    raw.InterlockedAdd(8, 11, before);
    put(before); put(raw.Load<int>(8));
}

//! case initializers_run_once_and_in_order
//! expect o=[0, 0, 2, 1, 3, 3]
static const int first = o[0];
static int ticket = 1;
int take() { return ticket++; }
static int early = take();
static int late = take();
static const int kept = take();
[numthreads(1, 1, 1)] void main()
{
    o[0] = 5;
    put(first); put(first); put(late); put(early); put(kept); put(kept);
}

//! case arguments_that_alias_are_still_copies
//! expect o=[3, 1, 5, 0, 4]
void swap(inout int a, inout int b) { a ^= b; b ^= a; a ^= b; }
static int global = 1;
int peek(inout int a) { a = 5; return global; }
struct Bits { uint low : 3; };
[numthreads(1, 1, 1)] void main()
{
    int v[2] = {3, 4};
    swap(v[one - 1], v[0]);
    put(v[0]); put(peek(global)); put(global);
    Bits bits = {7};
    put(++bits.low);
    float exponent;
    frexp(8.0 * one, exponent);
    put(int(exponent));
}

//! case falling_into_and_out_of_the_default
//! bind result=zeros:8
//! expect result=[123, 23, 3, 4567, 67, 7, 567, 567]
RWStructuredBuffer<int> result;

[numthreads(8, 1, 1)]
void main(uint id : SV_DispatchThreadID)
{
    int seen = 0;
    switch (id)
    {
    case 0: seen = seen * 10 + 1;
    case 1: seen = seen * 10 + 2;
    case 2: seen = seen * 10 + 3; break;
    case 3: seen = seen * 10 + 4;
    default: case 6: seen = seen * 10 + 5;
    case 4: seen = seen * 10 + 6;
    case 5: seen = seen * 10 + 7;
    }
    result[id] = seen;
}
