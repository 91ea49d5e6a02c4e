// What a backward pass needs beside `bwd_diff` of the message. It is an aggregation itself: of each
// edge's gradients, summed over the relation for destinations and over its reverse for sources.
implementing graph;

namespace argot.graph.detail
{

// A value, and what tells its edge from the others of the row.
public struct Keyed<T>
{
    public T value;
    public uint key;
}

// Min or Max, with the edge that won. Another kernel may round the value otherwise, so the backward
// pass can't look for that.
public struct Winner<T : __BuiltinFloatingPointType, R : IReducer> : IReducer
    where R.State == T
{
    public typealias Value = Keyed<T>;
    public typealias State = Keyed<T>;
    public typealias Result = T;
    public static State identity() { return { R.identity(), uint.maxValue }; }
    public static State lift(Value value) { return value; }
    public static State combine(State a, State b)
    {
        T best = R.combine(a.value, b.value);
        return { best, min(keyIf(a, best), keyIf(b, best)) };
    }
    public static T finalize(State state) { return state.value; }
    public override static State acrossWave(State state)
    {
        T best = R.acrossWave(state.value);
        return { best, WaveActiveMin(keyIf(state, best)) };
    }

    static uint keyIf(State state, T best) { return state.value == best ? state.key : uint.maxValue; }
}

public Keyed<T>[N] keyed<T, let N : int>(T[N] values, uint key)
{
    Keyed<T> all[N];
    [ForceUnroll] for (int i = 0; i < N; ++i) all[i] = { values[i], key };
    return all;
}

// Product, with its zeros counted and left out, so that no gradient divides by one.
public struct ProductBesideZeros<T : __BuiltinFloatingPointType> : IReducer
{
    public typealias Value = T;
    public typealias State = Counted<T>;
    public typealias Result = T;
    public static State identity() { return { T(1), 0 }; }
    public static State lift(T value) { return { value == T(0) ? T(1) : value, uint(value == T(0)) }; }
    public static State combine(State a, State b) { return { a.value * b.value, a.count + b.count }; }
    public static T finalize(State state) { return state.count == 0 || isnan(state.value) ? state.value : T(0); }
    public override static State acrossWave(State state)
    {
        return { WaveActiveProduct(state.value), WaveActiveSum(state.count) };
    }

    // What the other factors multiply to, where `value` is one.
    public static T without(T value, T nonzeros, uint zeros)
    {
        State own = lift(value);
        return zeros == own.count ? nonzeros / own.value : T(0);
    }
}

// For an edge's array that has no features, whose gradient is the sum of those of all features.
public void addOverFeatures<let lanes : Lanes, T : __BuiltinFloatingPointType, let N : int>(
    RWStructuredBuffer<T[N]> sums, uint index, uint feature, T[N] value)
{
    typealias Sums = Each<Sum<T>, N>;
    if (lanes == Lanes.Features)
    {
        value = Sums.acrossWave(value);
        if (WaveGetLaneIndex() != 0) return;
    }
    sums[index] = feature == 0 ? value : Sums.combine(sums[index], value);
}

// Adds one lane at a time to sums that are the wave's own. Only the host does that well.
public void addInTurn<T : __BuiltinFloatingPointType, let N : int>(RWStructuredBuffer<T> sums, uint index, T[N] value)
{
    uint active = WaveActiveBallot(true).x;
    if (countbits(active) == WaveGetLaneCount())
    {
        for (uint lane = 0; lane < WaveGetLaneCount(); ++lane) addOfLane(sums, index, value, lane);
        return;
    }
    for (; active != 0; active &= active - 1) addOfLane(sums, index, value, firstbitlow(active));
}

void addOfLane<T : __BuiltinFloatingPointType, let N : int>(RWStructuredBuffer<T> sums, uint index, T[N] value, uint lane)
{
    uint start = WaveReadLaneAt(index, lane) * N;
    [ForceUnroll] for (int i = 0; i < N; ++i) sums[start + i] += WaveReadLaneAt(value[i], lane);
}

public void storeWaveSum<T : __BuiltinFloatingPointType>(RWStructuredBuffer<T> sums, uint index, T value)
{
    T sum = WaveActiveSum(value);
    if (WaveGetLaneIndex() == 0) sums[index] = sum;
}

}
