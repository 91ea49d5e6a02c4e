// A traversal whose lanes take consecutive edges, whatever their rows. No lane waits for a longer row,
// and no branch depends on one row's length.
implementing graph;

namespace argot.graph
{

static const uint kMostLanes = 128;

// A batch is a row for each lane, or those that come before one to skip.
void aggregatePacked<G : IRelation, M : IMessage, S : ISink<M.Reducer.State>>(G relation, M message, S sink, Share share)
{
    uint lane = WaveGetLaneIndex(), width = WaveGetLaneCount();
    for (uint base = share.first; base < share.end;)
    {
        let row = relation.open(min(base + lane, share.end - 1));
        uint count = min(WaveActiveMin(relation.skips(row) ? lane : width), share.end - base);
        uint2 span = relation.span(row, 0);
        uint end = count == 0 ? WaveReadLaneFirst(span.x) : WaveReadLaneAt(span.y, count - 1);
        for (uint feature = 0; feature < share.features; ++feature)
        {
            let state = foldBatch(relation, message, row, select(lane < count, span, end), end, feature);
            if (lane < count) sink.store(relation.destination(row), feature, state);
        }
        base += min(count + 1, width);
    }
}

// Each lane holds a row with its span, and gets that row's state.
M.Reducer.State foldBatch<G : IRelation, M : IMessage>(G relation, M message, G.Row row, uint2 span, uint end, uint feature)
{
    uint lane = WaveGetLaneIndex(), width = WaveGetLaneCount();
    let own = message.open(relation.destination(row), feature);
    var state = M.Reducer.identity();
    for (uint first = WaveReadLaneFirst(span.x); first < end; first += width)
    {
        uint position = first + lane, holder = lastLaneUpTo(span.x, position);
        let itsRow = WaveReadLaneAt(row, holder);
        let itsOwn = WaveReadLaneAt(own, holder);
        var part = M.Reducer.identity();
        if (position < end)
        {
            Edge edge;
            if (relation.edgeAt(itsRow, position, edge)) part = M.Reducer.lift(message.compute(itsOwn, edge, feature));
        }

        part = combineWithEarlier<M.Reducer>(part, min(position - WaveReadLaneAt(span.x, holder), lane));
        uint stop = min(span.y, first + width);
        let more = M.Reducer.combine(state, WaveReadLaneAt(part, (stop - 1 - first) % width));
        state = max(span.x, first) < stop ? more : state;
    }
    return state;
}

// `starts` rises from lane to lane, and the first is at most `position`.
uint lastLaneUpTo(uint starts, uint position)
{
    uint lane = 0;
    [ForceUnroll] for (uint step = kMostLanes / 2; step != 0; step /= 2)
    {
        if (step < WaveGetLaneCount()) lane = select(WaveReadLaneAt(starts, lane | step) <= position, lane | step, lane);
    }
    return lane;
}

// A segmented scan: each lane's state, with those of the `earlier` lanes just before it.
R.State combineWithEarlier<R : IReducer>(R.State state, uint earlier)
{
    [ForceUnroll] for (uint distance = 1; distance < kMostLanes; distance *= 2)
    {
        if (distance >= WaveGetLaneCount()) break;
        let more = R.combine(WaveReadLaneAt(state, (WaveGetLaneIndex() - distance) % WaveGetLaneCount()), state);
        state = distance <= earlier ? more : state;
    }
    return state;
}

}
