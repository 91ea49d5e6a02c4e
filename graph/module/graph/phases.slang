// A traversal in two phases, for lanes that go across features. First they take an edge each, and do
// what is the same for all features: find the edge, and weigh it. Then they go through those edges.
implementing graph;

namespace argot.graph.detail
{

public interface IPhasedMessage : IMessage
{
    associatedtype Common;

    Common common(Own own, Edge edge);
    // Called by the whole wave, between the phases.
    void share(inout Common common, bool isEdge, inout Reducer.State state);
    void add(inout Reducer.State state, Own own, Common common, Edge edge, uint feature);
}

public M.Reducer.State foldInPhases<G : IRelation, M : IPhasedMessage>(
    G relation, M message, G.Row row, uint feature, bool hasFeature)
{
    let own = message.open(relation.destination(row), hasFeature ? feature : 0);
    var state = M.Reducer.identity();
    for (uint number = 0; number < relation.spanCount(row); ++number)
    {
        uint2 span = relation.span(row, number);
        for (uint base = span.x; base < span.y; base += WaveGetLaneCount())
        {
            M.Common common = {};
            bool isEdge = false;
            if (base + WaveGetLaneIndex() < span.y)
            {
                Edge edge;
                isEdge = relation.edgeAt(row, base + WaveGetLaneIndex(), edge);
                if (isEdge) common = message.common(own, edge);
            }
            message.share(common, isEdge, state);
            uint4 found = WaveActiveBallot(isEdge);
            for (uint word = 0; word * 32 < WaveGetLaneCount(); ++word)
            {
                for (uint left = found[word]; left != 0; left &= left - 1)
                {
                    uint lane = word * 32 + firstbitlow(left);
                    Edge edge;
                    relation.edgeAt(row, base + lane, edge);
                    let its = WaveReadLaneAt(common, lane);
                    if (hasFeature) message.add(state, own, its, edge, feature);
                }
            }
        }
    }
    return state;
}

// Softmax in phases. This raises the highest score to cover the wave's, and gives a lane's weight.
public T weigh<T : __BuiltinFloatingPointType, let N : int>(inout SoftmaxSums<T, N> state, T score, bool isEdge)
{
    T highest = max(state.highest, WaveActiveMax(isEdge ? score : T.minValue));
    if (state.weight != T(0))
    {
        T scale = exp(state.highest - highest);
        state.weight *= scale;
        [ForceUnroll] for (int i = 0; i < N; ++i) state.value[i] *= scale;
    }
    T weight = isEdge ? exp(score - highest) : T(0);
    state.highest = highest;
    state.weight += WaveActiveSum(weight);
    return weight;
}

public void addWeighted<T : __BuiltinFloatingPointType, let N : int>(inout SoftmaxSums<T, N> state, T weight, T[N] value)
{
    [ForceUnroll] for (int i = 0; i < N; ++i) state.value[i] += weight * value[i];
}

}
