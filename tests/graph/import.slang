// A kernel that uses the module argot.graph with no Python.
//! bind relation.offsets=[0,2,2,5]
//! bind relation.sources=[1,2,0,1,2]
//! bind x=[1,10,100]
//! bind w=[1,2,3,4,5]
//! bind y=zeros:3
import argot.graph;
using namespace argot.graph;

uniform Csr relation;
StructuredBuffer<float> x, w;
RWStructuredBuffer<float> y;

struct Diffusion : IMessage
{
    typealias Reducer = Sum<float>;
    typealias Own = float;
    float open(uint destination, uint feature) { return x[destination]; }
    float compute(float own, Edge edge, uint feature) { return w[edge.index] * (x[edge.source] - own); }
}

struct IntoY : ISink<float>
{
    void store(uint destination, uint feature, float sum) { y[destination] = sum; }
}

//! case one_invocation_for_each_row
//! expect y=[207, 0, -657]
[numthreads(3, 1, 1)]
void main(uint row : SV_DispatchThreadID)
{
    y[row] = reduce(relation, Diffusion(), row);
}

//! case a_wave_across_edges
//! dispatch 2
//! expect y=[207, 0, -657]
[numthreads(64, 1, 1)]
void main(uint group : SV_GroupID, uint local : SV_GroupIndex)
{
    aggregate<Lanes.Edges>(relation, Diffusion(), IntoY(), Share.ofWave(3, 2, 1, group, local, 64));
}
