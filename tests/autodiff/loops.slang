// Backward derivatives of loops, in each way that they are stored.
RWStructuredBuffer<float> o;
uniform float two;
uniform int one;
//! bind o=zeros:8
//! bind two=2
//! bind one=1
//! tolerance 1e-4

//! case past_its_promise
//! expect o=[0, 1, 4, 12, 32, 80, 192, 448]
[Differentiable] float power(float x, int n)
{
    float y = 1;
    [MaxIters(3)] for (int i = 0; i < n; ++i)
        y *= x;
    return y;
}
[numthreads(8, 1, 1)] void main(uint id : SV_DispatchThreadID)
{
    var x = diffPair(two);
    bwd_diff(power)(x, id, 1);
    o[id] = x.d;
}

//! case long_ones
//! expect o=[1, 1, 1]
[Differentiable] float turn(float x, int n)
{
    float2 p = float2(1, 0);
    for (int i = 0; i < n; ++i)
        p = normalize(p + x * 1e-3 * float2(-p.y, p.x));
    return p.y;
}
[Differentiable] float fixed(float x) { return turn(x, 1500); }
[numthreads(1, 1, 1)] void main()
{
    var x = diffPair(two);
    for (int i = 0; i < 2; ++i)
    {
        let n = (33 + 1467 * i) * one;
        bwd_diff(turn)(x, n, 1);
        o[i] = x.d / fwd_diff(turn)(diffPair(two, 1), n).d;
    }
    bwd_diff(fixed)(x, 1);
    o[2] = x.d / fwd_diff(fixed)(diffPair(two, 1)).d;
}

//! case side_effects_happen_once
//! expect o=[80, 5]
[Differentiable] float f(float x, int n)
{
    float y = 1;
    [MaxIters(2)] for (int i = 0; i < n; ++i)
    {
        y *= x;
        o[1] += 1;
    }
    return y;
}
[numthreads(1, 1, 1)] void main() { var x = diffPair(two); bwd_diff(f)(x, 5 * one, 1); o[0] = x.d; }

//! case memory_that_changes
//! expect o=[10, 4]
[Differentiable] float f(float x, int n)
{
    float sum = 0;
    [MaxIters(4)] for (int i = 0; i < n; ++i)
    {
        o[1] += 1;
        sum += x * o[1];
    }
    return sum;
}
[numthreads(1, 1, 1)] void main() { var x = diffPair(two); bwd_diff(f)(x, 4 * one, 1); o[0] = x.d; }

//! case memory_that_changes_needs_a_promise
//! error * this loop needs [MaxIters]
[Differentiable] float f(float x, int n)
{
    float sum = 0;
    for (int i = 0; i < n; ++i)
        sum += x * o[1]++;
    return sum;
}
[numthreads(1, 1, 1)] void main() { var x = diffPair(two); bwd_diff(f)(x, one, 1); o[0] = x.d; }

//! case an_array_changed_in_place
//! expect o=[6144, 2048]
[Differentiable] float f(float x, float first, int n)
{
    float cells[4] = {first};
    [MaxIters(5)] for (int i = 1; i <= n; ++i)
        cells[i % 4] = cells[(i - 1) % 4] * x;
    return cells[n % 4];
}
[numthreads(1, 1, 1)] void main()
{
    DifferentialPair<float> x = diffPair(two), first = diffPair(6 / 11.0);
    bwd_diff(f)(x, first, 11 * one, 1);
    o[0] = x.d; o[1] = first.d;
}

//! case lanes_reverse_a_trip_together
//! expect o=[62, 62, 24, 24, 1, 21]
[BackwardDerivative(sumBackward)] float sum(float x) { return WaveActiveSum(x); }
void sumBackward(inout DifferentialPair<float> x, float d) { x = diffPair(x.p, WaveActiveSum(d)); }
[Differentiable] float counted(float x, int n)
{
    [MaxIters(4)] for (int i = 0; i < n; ++i)
        x = sum(x) * (i + 2);
    return x;
}
[Differentiable] float broken(float x, int n)
{
    int i = 0;
    [MaxIters(4)] do
    {
        x = sum(x) * 2;
        if (i == n)
            break;
        x *= 5.5;
    } while (++i < 2 * one);
    return x;
}
// Only the derivative has a wave operation, and it takes the index to be the same in each lane.
[BackwardDerivative(weightBackward)] float weight(int i) { return two; }
void weightBackward(int i, float d)
{
    let total = WaveActiveSum(d);
    if (WaveIsFirstLane())
        o[5 - i] = total;
}
[Differentiable] float weighted(float x, int n)
{
    float y = 0;
    for (int i = 0; i < n; ++i)
        y += weight(i) * (i == 0 ? x : 1);
    return y;
}
[numthreads(2, 1, 1)] void main(uint id : SV_DispatchThreadID)
{
    var x = diffPair(two);
    bwd_diff(counted)(x, id + one, 9 * id + 1);
    o[id] = x.d;
    bwd_diff(broken)(x, id, 1);
    o[2 + id] = x.d;
    x = diffPair(10.0 + id);
    bwd_diff(weighted)(x, id + one, 1);
}
