// Relations that store nothing, since every source is a neighbour, or every earlier one.
implementing graph;

namespace argot.graph.detail
{

public enum Triangle { Whole, Lower, Upper }

public struct Dense<let part : Triangle> : IRelation
{
    public uint sources;

    public typealias Row = uint;
    public uint open(uint row) { return row; }
    public uint destination(uint row) { return row; }
    public uint2 span(uint row, uint number)
    {
        return uint2(part == Triangle.Upper ? row : 0, part == Triangle.Lower ? row + 1 : sources);
    }
    public bool edgeAt(uint row, uint position, out Edge edge)
    {
        edge = { position, row, 0 };
        return true;
    }
}

}
