// What a relation is, and those whose edges are stored.
implementing graph;

namespace argot.graph
{

public struct Edge
{
    public uint source, destination;
    public uint index;  // Into an array with an element for each edge.
}

// A row has the edges of one destination. They lie in spans of positions, which a wave can read side
// by side. A position may turn out to hold no edge.
public interface IRelation
{
    associatedtype Row;

    Row open(uint row);
    uint destination(Row row);
    uint spanCount(Row row) { return 1; }
    // Its first position, and the one after its last.
    uint2 span(Row row, uint number);
    bool edgeAt(Row row, uint position, out Edge edge);
    // `aggregate` stores nothing for such a row.
    bool skips(Row row) { return false; }
    // Whether each row has one span, which starts where that of the row before it ends.
    static bool isPacked() { return false; }
}

// The sources of destination i are sources[offsets[i]] up to sources[offsets[i + 1]].
public struct Csr : IRelation
{
    public StructuredBuffer<uint> offsets, sources;

    public typealias Row = uint;
    public uint open(uint row) { return row; }
    public uint destination(uint row) { return row; }
    public uint2 span(uint row, uint number) { return uint2(offsets[row], offsets[row + 1]); }
    public bool edgeAt(uint row, uint position, out Edge edge)
    {
        edge = { sources[position], row, position };
        return true;
    }
    public override static bool isPacked() { return true; }
}

namespace detail
{

// Every row has `degree` edges, as in a mesh or among nearest neighbours.
public struct Regular<let degree : uint> : IRelation
{
    public StructuredBuffer<uint> sources;

    public typealias Row = uint;
    public uint open(uint row) { return row; }
    public uint destination(uint row) { return row; }
    public uint2 span(uint row, uint number) { return row * degree + uint2(0, degree); }
    public bool edgeAt(uint row, uint position, out Edge edge)
    {
        edge = { sources[position], row, position };
        return true;
    }
    public override static bool isPacked() { return true; }
}

// Edges that were sorted into rows, while their arrays kept the order that they had.
public struct SortedEdges : IRelation
{
    public Csr rows;
    public StructuredBuffer<uint> indices;

    public typealias Row = uint;
    public uint open(uint row) { return row; }
    public uint destination(uint row) { return row; }
    public uint2 span(uint row, uint number) { return rows.span(row, number); }
    public bool edgeAt(uint row, uint position, out Edge edge)
    {
        edge = { rows.sources[position], row, indices[position] };
        return true;
    }
    public override static bool isPacked() { return true; }
}

// Rows that are stored in an order of their own, in which neighbours share many of their sources.
public struct Reordered<G : IRelation> : IRelation
{
    public G stored;
    public StructuredBuffer<uint> destinations;

    public typealias Row = Tuple<G.Row, uint>;
    public Row open(uint row) { return makeTuple(stored.open(row), destinations[row]); }
    public uint destination(Row row) { return row._1; }
    public uint2 span(Row row, uint number) { return stored.span(row._0, number); }
    public bool edgeAt(Row row, uint position, out Edge edge)
    {
        bool isEdge = stored.edgeAt(row._0, position, edge);
        edge.destination = row._1;
        return isEdge;
    }
    public override static bool isPacked() { return G.isPacked(); }
}

}

}
