// Attention over a dense relation. Each lane has a query, so the softmax needs nothing from another.
implementing graph;

namespace argot.graph.detail
{

public interface IScore
{
    float score(float product, uint i, uint j, uint head);
}

// Unrolling a longer one would take too long to compile.
static const int kMostUnrolled = 128;

[Differentiable] public T dotProduct<T : __BuiltinFloatingPointType, let N : int>(T[N] a, T[N] b)
{
    T sum = T(0);
    [ForceUnroll] for (int i = 0; i < (N <= kMostUnrolled ? N : 0); ++i) sum += a[i] * b[i];
    if (N > kMostUnrolled) for (int i = 0; i < N; ++i) sum += a[i] * b[i];
    return sum;
}

[Differentiable] public float dotProductOfHalves<let N : int>(half[N] a, half[N] b)
{
    float sum = 0;
    [ForceUnroll] for (int i = 0; i < (N <= kMostUnrolled ? N : 0); ++i) sum += float(a[i]) * float(b[i]);
    if (N > kMostUnrolled) for (int i = 0; i < N; ++i) sum += float(a[i]) * float(b[i]);
    return sum;
}

// The keys that are scored before their values are added.
static const int kBlock = 48;
// The sums that a lane keeps in registers, in both products.
static const int kTile = 4;

// A sequence is one head of one item of the batch.
public struct Attention<T : __BuiltinFloatingPointType, let D : int, let E : int>
{
    public StructuredBuffer<T[D]> q, k;
    public StructuredBuffer<T[E]> v;
    public RWStructuredBuffer<T> result;
    public uint queries, keys, heads;
    public uint sharing;  // How many heads have the same keys.
    public uint2 steps;  // From one sequence to the next and one query to the next, in `q` and `result`.
    public uint isCausal;
    public float scale, threshold;

    // Called by a whole wave. `place` may be past the last query.
    public void attend<S : IScore>(S scorer, uint sequence, uint place)
    {
        uint i = min(place, queries - 1), first = sequence / sharing * keys;
        uint seen = isCausal != 0 ? i + 1 : keys, end = WaveActiveMax(seen), seenByAll = WaveActiveMin(seen);
        uint own = sequence * steps.x + i * steps.y;
        float query[D], sums[E];
        for (int d = 0; d < D; ++d) query[d] = q[own][d].toFloat() * scale;
        for (int e = 0; e < E; ++e) sums[e] = 0;
        float highest = float.minValue, total = 0;

        for (uint start = 0; start < end; start += kBlock)
        {
            uint count = min(end - start, kBlock);
            float weights[kBlock];
            float best = Max<float>.identity();
            for (uint t = 0; t < count; t += kTile)
            {
                let products = multiply(query, first + start + t, first + end - 1);
                [ForceUnroll] for (int u = 0; u < kTile; ++u)
                {
                    uint j = start + t + u;
                    float score;
                    // Only edges are scored. Away from the diagonal, the key stays the same in all lanes.
                    if (start + t + kTile <= seenByAll) score = scorer.score(products[u], i, j, sequence % heads);
                    else score = scorer.score(products[u], i, min(j, seen - 1), sequence % heads);
                    weights[t + u] = select(j < seen, score, Max<float>.identity());
                    // Unlike `max`, this keeps a NaN, which no block may then be skipped with.
                    best = select((weights[t + u] > best) | isnan(weights[t + u]), weights[t + u], best);
                }
            }
            if (WaveActiveAllTrue((best < highest - threshold) | (best < float.minValue))) continue;

            float raised = max(highest, best), fading = exp(highest - raised);
            highest = raised;
            total *= fading;
            for (uint t = 0; t < count; ++t)
            {
                weights[t] = exp(weights[t] - highest);
                total += weights[t];
            }
            if (start + count <= seenByAll) addValues<false>(sums, fading, weights, first + start, count, 0);
            else addValues<true>(sums, fading, weights, first + start, count, first + seen);
        }

        float inverse = total == 0 ? 0 : 1 / total;
        if (place < queries)
        {
            for (int e = 0; e < E; ++e) result[own * E + e] = T(sums[e] * inverse);
        }
    }

    [ForceInline] float[kTile] multiply(inout float query[D], uint key, uint last)
    {
        float products[kTile] = {};
        [loop] for (int d = 0; d < D; ++d)
        {
            [ForceUnroll] for (int u = 0; u < kTile; ++u) products[u] += query[d] * k[min(key + u, last)][d].toFloat();
        }
        return products;
    }

    // If `isRagged`, a lane leaves out the keys from `unseen` on: a weight of zero would let a NaN through.
    [ForceInline] void addValues<let isRagged : bool>(
        inout float sums[E], float fading, inout float weights[kBlock], uint key, uint count, uint unseen)
    {
        [loop] for (int e = 0; e < E; e += kTile)
        {
            float parts[kTile];
            [ForceUnroll] for (int u = 0; u < kTile; ++u) parts[u] = sums[column(e + u)] * fading;
            for (uint t = 0; t < count; ++t)
            {
                [ForceUnroll] for (int u = 0; u < kTile; ++u)
                {
                    float more = parts[u] + weights[t] * v[key + t][column(e + u)].toFloat();
                    parts[u] = isRagged ? select(key + t < unseen, more, parts[u]) : more;
                }
            }
            [ForceUnroll] for (int u = 0; u < kTile; ++u) sums[column(e + u)] = parts[u];
        }
    }

    // A last tile that is not whole does its last column again.
    static int column(int e) { return E % kTile == 0 ? e : min(e, E - 1); }
}

// o[t] = q[t] . sum over s <= t of k[s] v[s]^T, for one of v's columns, whose state stays in registers.
public void scanLinearly<T : __BuiltinFloatingPointType, let D : int>(
    StructuredBuffer<T[D]> q, StructuredBuffer<T[D]> k, StructuredBuffer<T> v, RWStructuredBuffer<T> result,
    uint2 steps, uint column, uint columns)
{
    float state[D] = {};
    for (uint t = steps.x; t < steps.y; ++t)
    {
        float value = v[t * columns + column].toFloat();
        float4 sums = 0;
        [ForceUnroll] for (int d = 0; d < D; ++d)
        {
            state[d] += k[t][d].toFloat() * value;
            sums[d % 4] += q[t][d].toFloat() * state[d];
        }
        result[t * columns + column] = T((sums.x + sums.y) + (sums.z + sums.w));
    }
}

}
