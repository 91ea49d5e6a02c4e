// How a row's messages become one result.
implementing graph;

namespace argot.graph
{

// `combine` must be associative and commutative, up to rounding: the schedule decides the order.
public interface IReducer
{
    associatedtype Value;
    associatedtype State;
    associatedtype Result;

    static State identity();
    static State lift(Value value);
    static State combine(State a, State b);
    static Result finalize(State state);

    // Combines the states of a whole wave, and gives that to each lane.
    static State acrossWave(State state)
    {
        for (uint distance = 1; distance < WaveGetLaneCount(); distance *= 2)
            state = combine(state, WaveReadLaneAt(state, WaveGetLaneIndex() ^ distance));
        return WaveReadLaneFirst(state);
    }
}

public struct Sum<T : __BuiltinArithmeticType> : IReducer
{
    public typealias Value = T;
    public typealias State = T;
    public typealias Result = T;
    public static T identity() { return T(0); }
    public static T lift(T value) { return value; }
    public static T combine(T a, T b) { return a + b; }
    public static T finalize(T state) { return state; }
    public override static T acrossWave(T state) { return WaveActiveSum(state); }
}

public struct Product<T : __BuiltinArithmeticType> : IReducer
{
    public typealias Value = T;
    public typealias State = T;
    public typealias Result = T;
    public static T identity() { return T(1); }
    public static T lift(T value) { return value; }
    public static T combine(T a, T b) { return a * b; }
    public static T finalize(T state) { return state; }
    public override static T acrossWave(T state) { return WaveActiveProduct(state); }
}

// Doubling a float's extreme gives its infinity; an integer's wraps, and loses.
public struct Min<T : __BuiltinArithmeticType> : IReducer
{
    public typealias Value = T;
    public typealias State = T;
    public typealias Result = T;
    public static T identity() { return max(T.maxValue, T.maxValue + T.maxValue); }
    public static T lift(T value) { return value; }
    public static T combine(T a, T b) { return min(a, b); }
    public static T finalize(T state) { return state; }
    public override static T acrossWave(T state) { return WaveActiveMin(state); }
}

public struct Max<T : __BuiltinArithmeticType> : IReducer
{
    public typealias Value = T;
    public typealias State = T;
    public typealias Result = T;
    public static T identity() { return min(T.minValue, T.minValue + T.minValue); }
    public static T lift(T value) { return value; }
    public static T combine(T a, T b) { return max(a, b); }
    public static T finalize(T state) { return state; }
    public override static T acrossWave(T state) { return WaveActiveMax(state); }
}

public struct Counted<T>
{
    public T value;
    public uint count;
}

public struct Mean<T : __BuiltinFloatingPointType> : IReducer
{
    public typealias Value = T;
    public typealias State = Counted<T>;
    public typealias Result = T;
    public static State identity() { return { T(0), 0 }; }
    public static State lift(T value) { return { value, 1 }; }
    public static State combine(State a, State b) { return { a.value + b.value, a.count + b.count }; }
    public static T finalize(State state) { return state.value / T(float(max(state.count, 1))); }
    public override static State acrossWave(State state)
    {
        return { WaveActiveSum(state.value), WaveActiveSum(state.count) };
    }
}

public struct Scored<T, let N : int>
{
    public T score;
    public T value[N];
}

// The sums are scaled by exp(-highest), so none overflows.
public struct SoftmaxSums<T, let N : int>
{
    public T highest, weight;
    public T value[N];
}

// The mean of the values, weighted by the softmax of their scores, in one pass.
public struct Softmax<T : __BuiltinFloatingPointType, let N : int> : IReducer
{
    public typealias Value = Scored<T, N>;
    public typealias State = SoftmaxSums<T, N>;
    public typealias Result = T[N];

    // Not minus infinity, whose distance from a score of the same would be NaN.
    public static State identity() { return { T.minValue, T(0), {} }; }
    public static State lift(Value scored) { return { scored.score, T(1), scored.value }; }

    public static State combine(State a, State b)
    {
        T lesser = exp(-abs(a.highest - b.highest));
        bool rises = b.highest > a.highest;
        T forA = select(rises, lesser, T(1)), forB = select(rises, T(1), lesser);
        State both;
        both.highest = select(rises, b.highest, a.highest);
        both.weight = a.weight * forA + b.weight * forB;
        [ForceUnroll] for (int i = 0; i < N; ++i) both.value[i] = a.value[i] * forA + b.value[i] * forB;
        return both;
    }

    public static Result finalize(State state)
    {
        T scale = state.weight == T(0) ? T(0) : T(1) / state.weight;
        [ForceUnroll] for (int i = 0; i < N; ++i) state.value[i] *= scale;
        return state.value;
    }

    public override static State acrossWave(State state)
    {
        State all;
        all.highest = WaveActiveMax(state.highest);
        T scale = exp(state.highest - all.highest);
        all.weight = WaveActiveSum(state.weight * scale);
        [ForceUnroll] for (int i = 0; i < N; ++i) all.value[i] = WaveActiveSum(state.value[i] * scale);
        return all;
    }
}

// Reduces each element of an array by itself.
public struct Each<R : IReducer, let N : int> : IReducer
{
    public typealias Value = R.Value[N];
    public typealias State = R.State[N];
    public typealias Result = R.Result[N];

    public static State identity()
    {
        State state;
        [ForceUnroll] for (int i = 0; i < N; ++i) state[i] = R.identity();
        return state;
    }

    public static State lift(Value value)
    {
        State state;
        [ForceUnroll] for (int i = 0; i < N; ++i) state[i] = R.lift(value[i]);
        return state;
    }

    public static State combine(State a, State b)
    {
        [ForceUnroll] for (int i = 0; i < N; ++i) a[i] = R.combine(a[i], b[i]);
        return a;
    }

    public static Result finalize(State state)
    {
        Result result;
        [ForceUnroll] for (int i = 0; i < N; ++i) result[i] = R.finalize(state[i]);
        return result;
    }

    public override static State acrossWave(State state)
    {
        [ForceUnroll] for (int i = 0; i < N; ++i) state[i] = R.acrossWave(state[i]);
        return state;
    }
}

namespace detail
{

// Halves are reduced as floats, or a long row's sum would stop growing.
public To[N] convertEach<To : __BuiltinFloatingPointType, From : __BuiltinFloatingPointType, let N : int>(From[N] values)
{
    To converted[N];
    [ForceUnroll] for (int i = 0; i < N; ++i) converted[i] = To(values[i].toFloat());
    return converted;
}

// Keeps a score's last multiplication from fusing with the subtraction of the highest score, which
// was rounded. Among large scores, that difference would be no small one.
public T roundedScore<T : __BuiltinFloatingPointType>(T score) { return select(score > T.maxValue, T.maxValue, score); }

}

// Two aggregations that share a traversal.
public struct Both<A : IReducer, B : IReducer> : IReducer
{
    public typealias Value = Tuple<A.Value, B.Value>;
    public typealias State = Tuple<A.State, B.State>;
    public typealias Result = Tuple<A.Result, B.Result>;
    public static State identity() { return makeTuple(A.identity(), B.identity()); }
    public static State lift(Value value) { return makeTuple(A.lift(value._0), B.lift(value._1)); }
    public static State combine(State a, State b) { return makeTuple(A.combine(a._0, b._0), B.combine(a._1, b._1)); }
    public static Result finalize(State state) { return makeTuple(A.finalize(state._0), B.finalize(state._1)); }
    public override static State acrossWave(State state)
    {
        return makeTuple(A.acrossWave(state._0), B.acrossWave(state._1));
    }
}

}
