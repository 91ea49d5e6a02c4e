// Exact nearest neighbours, through a k-d tree that a wave of nearby points walks together.
implementing graph;

namespace argot.graph.detail
{

// The K nearest so far, in order. Of two that are equally far, the lower number comes first.
struct Nearest<T : __BuiltinFloatingPointType, let K : int>
{
    T distances[K];
    uint points[K];

    __init()
    {
        for (int i = 0; i < K; ++i)
        {
            distances[i] = Min<T>.identity();
            points[i] = uint.maxValue;
        }
    }

    bool precedes(T distance, uint point, int rank)
    {
        return (distance < distances[rank]) | ((distance == distances[rank]) & (point < points[rank]));
    }

    // All lanes go through the ranks together, so that none needs a gather.
    [mutating] void offer(T distance, uint point, bool isAllowed)
    {
        bool moves = isAllowed & precedes(distance, point, K - 1);
        for (int rank = K - 1; WaveActiveAnyTrue(moves); --rank)
        {
            int next = max(rank - 1, 0);
            bool goesOn = moves & (rank > 0) & precedes(distance, point, next);
            distances[rank] = select(goesOn, distances[next], select(moves, distance, distances[rank]));
            points[rank] = select(goesOn, points[next], select(moves, point, points[rank]));
            moves = goesOn;
        }
    }
}

// Node 1 is the root, node n has the children 2n and 2n + 1, and the last `leaves` nodes each have
// `leafSize` of the points, which are in that order.
public struct Tree<T : __BuiltinFloatingPointType, let D : int>
{
    public StructuredBuffer<T[D]> positions, lows, highs;
    public StructuredBuffer<uint> points;
    public uint count, leaves, leafSize;
    public uint hasLoops;

    // Called by a whole wave. `place` is an index into `points`, and may be past the end.
    public void listNearest<let K : int>(uint place, RWStructuredBuffer<uint> sources)
    {
        uint own = min(place, count - 1);
        T at[D] = positions[own];
        Nearest<T, K> nearest = Nearest<T, K>();
        // The wave's own leaf, and then ever larger subtrees beside it, so the bounds shrink early.
        uint done = leaves + WaveReadLaneFirst(own) / leafSize;
        for (uint top = done; top != 0; top = done ^ 1, done /= 2)
        {
            for (uint node = top;;)
            {
                bool mayHold = WaveActiveAnyTrue(distanceToBox(at, node) <= nearest.distances[K - 1]);
                if (mayHold && node < leaves)
                {
                    node *= 2;
                    continue;
                }
                if (mayHold) search(node - leaves, own, at, nearest);
                while (node != top && node % 2 == 1) node /= 2;
                if (node == top) break;
                ++node;
            }
            if (done == 1) break;
        }
        if (place < count)
        {
            for (int rank = 0; rank < K; ++rank) sources[points[own] * K + rank] = nearest.points[rank];
        }
    }

    // Rounding can't make this more than the distance to a point inside.
    T distanceToBox(T[D] at, uint node)
    {
        T gap[D];
        [ForceUnroll] for (int axis = 0; axis < D; ++axis)
            gap[axis] = max(max(lows[node][axis] - at[axis], at[axis] - highs[node][axis]), T(0));
        return squaredLength(gap);
    }

    void search<let K : int>(uint leaf, uint own, T[D] at, inout Nearest<T, K> nearest)
    {
        for (uint place = leaf * leafSize; place < min((leaf + 1) * leafSize, count); ++place)
        {
            T offset[D];
            [ForceUnroll] for (int axis = 0; axis < D; ++axis) offset[axis] = positions[place][axis] - at[axis];
            nearest.offer(squaredLength(offset), points[place], (hasLoops != 0) | (place != own));
        }
    }
}

}
