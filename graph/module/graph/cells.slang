// The points within a radius of each other, found through a directory of cells as they are needed.
implementing graph;

namespace argot.graph.detail
{

// Rounds in the same way in every kernel, so that all agree on which edges there are.
T squaredLength<T : __BuiltinFloatingPointType, let D : int>(T[D] offset)
{
    T sum = T(0);
    [ForceUnroll] for (int axis = 0; axis < D; ++axis) sum = fma(offset[axis], offset[axis], sum);
    return sum;
}

public struct Around<T, let D : int>
{
    T at[D];
    uint place, point;
    uint3 corner;
}

// The grid covers the first three axes. It wraps around even where space does not, so far points
// share cells and don't stretch them. The points are sorted by cell; a place is an index in that order.
public struct Cells<T : __BuiltinFloatingPointType, let D : int, let isPeriodic : bool> : IRelation
{
    public StructuredBuffer<T> coordinates;  // All of one axis, then all of the next.
    public StructuredBuffer<uint> points;    // The number of the point at each place.
    public StructuredBuffer<uint3> corners;  // The lowest of the 27 cells around each place.
    public StructuredBuffer<uint> starts;    // The first place of each cell.
    public uint count;
    public uint3 size;
    public uint hasLoops;
    public T squaredRadius;
    public T box[D], inverseBox[D];

    public typealias Row = Around<T, D>;

    public Row open(uint place)
    {
        Row row;
        [ForceUnroll] for (int axis = 0; axis < D; ++axis) row.at[axis] = coordinates[axis * count + place];
        row.place = hasLoops != 0 ? count : place;
        row.point = points[place];
        row.corner = corners[place];
        return row;
    }

    public uint destination(Row row) { return row.point; }

    // Three cells along x are one span, or two where they wrap.
    uint endAlongX(Row row) { return row.corner.x + min(size.x, 3); }
    public override uint spanCount(Row row) { return endAlongX(row) > size.x ? 18 : 9; }

    public uint2 span(Row row, uint number)
    {
        uint2 step = uint2(number % 3, number / 3 % 3);
        if (any(step >= size.yz)) return uint2(0);
        uint2 cell = row.corner.yz + step;
        cell = select(cell < size.yz, cell, cell - size.yz);
        uint line = (cell.y * size.y + cell.x) * size.x, end = endAlongX(row);
        uint2 x = number < 9 ? uint2(row.corner.x, min(end, size.x)) : uint2(0, end - size.x);
        return uint2(starts[line + x.x], starts[line + x.y]);
    }

    public bool edgeAt(Row row, uint place, out Edge edge)
    {
        T offset[D];
        [ForceUnroll] for (int axis = 0; axis < D; ++axis)
        {
            T direct = coordinates[axis * count + place] - row.at[axis];
            offset[axis] = isPeriodic ? fma(-box[axis], round(direct * inverseBox[axis]), direct) : direct;
        }
        edge = { points[place], row.point, 0 };
        return (squaredLength(offset) <= squaredRadius) & (place != row.place);
    }
}

// Called by a whole wave. Counts a row's edges and, if `writes`, lists their sources from `start` on.
public uint listSources<G : IRelation>(G relation, G.Row row, bool writes, RWStructuredBuffer<uint> sources, uint start)
{
    uint count = 0;
    for (uint number = 0; number < relation.spanCount(row); ++number)
    {
        uint2 span = relation.span(row, number);
        for (uint base = span.x; base < span.y; base += WaveGetLaneCount())
        {
            uint position = base + WaveGetLaneIndex();
            Edge edge = {};
            bool isEdge = false;
            if (position < span.y) isEdge = relation.edgeAt(row, position, edge);
            if (writes)
            {
                uint before = WavePrefixCountBits(isEdge);
                if (isEdge) sources[start + count + before] = edge.source;
            }
            count += WaveActiveCountBits(isEdge);
        }
    }
    return count;
}

}
