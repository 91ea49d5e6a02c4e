// Long rows: one launch reduces pieces of them side by side, and another merges each row's in order.
implementing graph;

namespace argot.graph.detail
{

// Leaves out the rows that are longer than `longest`.
public struct ShortRows<G : IRelation> : IRelation
{
    G all;
    uint longest;

    public __init(G all, uint longest)
    {
        this.all = all;
        this.longest = longest;
    }

    public typealias Row = G.Row;
    public Row open(uint row) { return all.open(row); }
    public uint destination(Row row) { return all.destination(row); }
    public uint2 span(Row row, uint number) { return all.span(row, number); }
    public bool edgeAt(Row row, uint position, out Edge edge) { return all.edgeAt(row, position, edge); }
    public override bool skips(Row row) { return span(row, 0).y - span(row, 0).x > longest; }
    public override static bool isPacked() { return G.isPacked(); }
}

// Each of its rows is a row of `whole`, and a span of that row's positions.
struct Pieces<G : IRelation> : IRelation
{
    G whole;
    StructuredBuffer<uint3> pieces;

    typealias Row = Tuple<G.Row, uint2>;
    Row open(uint piece) { return makeTuple(whole.open(pieces[piece].x), pieces[piece].yz); }
    uint destination(Row row) { return whole.destination(row._0); }
    uint2 span(Row row, uint number) { return row._1; }
    bool edgeAt(Row row, uint position, out Edge edge) { return whole.edgeAt(row._0, position, edge); }
}

// Each of its rows is a destination, and a span of pieces.
struct Runs : IRelation
{
    StructuredBuffer<uint3> runs;

    typealias Row = uint3;
    uint3 open(uint run) { return runs[run]; }
    uint destination(uint3 run) { return run.x; }
    uint2 span(uint3 run, uint number) { return run.yz; }
    bool edgeAt(uint3 run, uint piece, out Edge edge)
    {
        edge = { piece, run.x, piece };
        return true;
    }
}

struct OfStates<R : IReducer> : IReducer
{
    typealias Value = R.State;
    typealias State = R.State;
    typealias Result = R.Result;
    static State identity() { return R.identity(); }
    static State lift(State state) { return state; }
    static State combine(State a, State b) { return R.combine(a, b); }
    static Result finalize(State state) { return R.finalize(state); }
    override static State acrossWave(State state) { return R.acrossWave(state); }
}

// The state of each piece and feature: the sink of the first launch, and the message of the second.
struct Partials<R : IReducer> : ISink<R.State>, IMessage
{
    RWByteAddressBuffer states;
    uint features;

    uint offset(uint piece, uint feature) { return (piece * features + feature) * sizeof(R.State); }
    void store(uint piece, uint feature, R.State state) { states.Store(offset(piece, feature), state); }

    typealias Reducer = OfStates<R>;
    typealias Own = uint;
    uint open(uint destination, uint feature) { return 0; }
    R.State compute(uint own, Edge edge, uint feature) { return states.Load<R.State>(offset(edge.source, feature)); }
}

public void reducePieces<let lanes : Lanes, G : IRelation, M : IMessage>(
    G relation, StructuredBuffer<uint3> pieces, M message, RWByteAddressBuffer states, Share share)
{
    Pieces<G> split = { relation, pieces };
    Partials<M.Reducer> sink = { states, share.features };
    for (uint piece = share.first; piece < share.end; ++piece)
        aggregateRow<lanes>(split, message, sink, split.open(piece), piece, share.features);
}

public void mergePieces<let lanes : Lanes, R : IReducer, S : ISink<R.State>>(
    StructuredBuffer<uint3> runs, RWByteAddressBuffer states, S sink, Share share)
{
    Runs relation = { runs };
    Partials<R> message = { states, share.features };
    aggregate<lanes>(relation, message, sink, share);
}

}
