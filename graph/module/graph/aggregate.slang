// The traversals. Specializing one for a relation, a message and a reducer is what fuses them.
implementing graph;

namespace argot.graph
{

public interface IMessage
{
    associatedtype Reducer : IReducer;
    // What it reads of the destination, once for all of its edges.
    associatedtype Own;

    Own open(uint destination, uint feature);
    Reducer.Value compute(Own own, Edge edge, uint feature);

    // Called by a whole wave, in which some lanes may be past the last feature. A message can
    // override it, to have the lanes share work that is the same for all features.
    Reducer.State foldAcrossFeatures<G : IRelation>(G relation, G.Row row, uint feature, bool hasFeature)
    {
        var state = Reducer.identity();
        if (hasFeature) state = fold<false>(relation, this, row, feature);
        return state;
    }
}

public interface ISink<State>
{
    void store(uint destination, uint feature, State state);
}

// What the lanes of a wave take one each of. With `Edges` those are of one row, and with `Packed` of
// as many rows as fit, if the relation allows that.
public enum Lanes { Rows, Edges, Features, Packed }

// A wave's part of the work: the rows from `first` up to `end`, with all of their features.
public struct Share
{
    public uint first, end, features;

    // Deals `rows` to the groups, `perGroup` each, and a group's to its waves.
    public static Share ofWave(uint rows, uint perGroup, uint features, uint group, uint groupIndex, uint groupSize)
    {
        uint waves = groupSize / WaveGetLaneCount(), perWave = (perGroup + waves - 1) / waves;
        uint start = group * perGroup, first = start + groupIndex / WaveGetLaneCount() * perWave;
        return { first, min(first + perWave, min(start + perGroup, rows)), features };
    }
}

// One row and feature, by one invocation.
public M.Reducer.Result reduce<G : IRelation, M : IMessage>(G relation, M message, uint row, uint feature = 0)
{
    return M.Reducer.finalize(fold<false>(relation, message, relation.open(row), feature));
}

// Called by a whole wave, with the same arguments in every lane.
public void aggregate<let lanes : Lanes, G : IRelation, M : IMessage, S : ISink<M.Reducer.State>>(
    G relation, M message, S sink, Share share)
{
    if (lanes == Lanes.Packed && G.isPacked()) return aggregatePacked(relation, message, sink, share);
    uint lane = WaveGetLaneIndex(), width = WaveGetLaneCount();
    for (uint base = share.first; base < share.end; base += lanes == Lanes.Rows ? width : 1)
    {
        uint number = lanes == Lanes.Rows ? base + lane : base;
        if (number < share.end)
        {
            let row = relation.open(number);
            if (!relation.skips(row))
                aggregateRow<lanes>(relation, message, sink, row, relation.destination(row), share.features);
        }
    }
}

void aggregateRow<let lanes : Lanes, G : IRelation, M : IMessage, S : ISink<M.Reducer.State>>(
    G relation, M message, S sink, G.Row row, uint slot, uint features)
{
    uint lane = WaveGetLaneIndex(), width = WaveGetLaneCount();
    for (uint base = 0; base < features; base += lanes == Lanes.Features ? width : 1)
    {
        if (lanes == Lanes.Rows)
        {
            sink.store(slot, base, fold<false>(relation, message, row, base));
        }
        else if (lanes != Lanes.Features)
        {
            let state = M.Reducer.acrossWave(fold<true>(relation, message, row, base));
            if (lane == 0) sink.store(slot, base, state);
        }
        else
        {
            bool hasFeature = features % width == 0 || base + lane < features;
            let state = message.foldAcrossFeatures(relation, row, base + lane, hasFeature);
            if (hasFeature) sink.store(slot, base + lane, state);
        }
    }
}

// If `takesTurns`, each lane of the wave takes some of the edges.
M.Reducer.State fold<let takesTurns : bool, G : IRelation, M : IMessage>(G relation, M message, G.Row row, uint feature)
{
    let own = message.open(relation.destination(row), feature);
    var state = M.Reducer.identity();
    for (uint number = 0; number < relation.spanCount(row); ++number)
    {
        uint2 span = relation.span(row, number);
        uint length = span.y - span.x;
        for (uint done = 0; done < length; done += takesTurns ? WaveGetLaneCount() : 1)
        {
            uint offset = takesTurns ? done + WaveGetLaneIndex() : done, position = span.x + offset;
            if (!takesTurns || offset < length)
            {
                Edge edge;
                if (relation.edgeAt(row, position, edge))
                    state = M.Reducer.combine(state, M.Reducer.lift(message.compute(own, edge, feature)));
            }
        }
    }
    return state;
}

}
