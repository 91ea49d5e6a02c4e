// Shader parameters that are more than one buffer or block, and layouts that the source states.

//! case counters
//! bind kept=zeros:4
//! bind kept.counter=[1]
//! bind stack=[10, 20, 30]
//! bind stack.counter=[3]
//! bind out=zeros:2
//! expect kept=[0, 30, 20, 0]
//! expect kept.counter=[3]
//! expect stack.counter=[1]
//! expect out=[4, 4]
RWStructuredBuffer<int> kept;
[[vk::counter_binding(9)]] RWStructuredBuffer<int> stack;
RWStructuredBuffer<int> out;

void push<T>(RWStructuredBuffer<T> to, T value) { to[to.IncrementCounter()] = value; }

[numthreads(1, 1, 1)]
void main()
{
    for (int i = 0; i < 2; ++i) push(kept, stack[stack.DecrementCounter()]);
    uint count, stride;
    kept.GetDimensions(count, stride);
    out[0] = count;
    out[1] = stride;
}

//! case counters_of_buffers_chosen_at_run_time
//! bind bins[0]=zeros:8
//! bind bins[1]=zeros:8
//! bind bins[0].counter=[0]
//! bind bins[1].counter=[0]
//! bind rest=zeros:8
//! bind rest.counter=[0]
//! expect bins[0].counter=[3]
//! expect bins[1].counter=[2]
//! expect rest.counter=[3]
//! expect rest=[1, 1, 1, 0]
RWStructuredBuffer<uint> bins[2];
RWStructuredBuffer<uint> rest;

[numthreads(8, 1, 1)]
void main(uint i : SV_GroupIndex)
{
    RWStructuredBuffer<uint> chosen = rest;
    if (i < 5) chosen = bins[i % 2];
    chosen[chosen.IncrementCounter()] = 1;
}

//! case arrays_with_no_length
//! bind tables[0]=[1]
//! bind tables[2]=[3]
//! bind tables[700]=[7]
//! bind pictures[1]=[[5]]
//! bind which=[2, 0, 700, 1]
//! bind out=zeros:4
//! expect out=[3, 1, 7, 5]
ByteAddressBuffer tables[];
Texture2D<uint> pictures[] : register(t0, space1);
StructuredBuffer<uint> which;
RWStructuredBuffer<uint> out;

uint first(ByteAddressBuffer all[], uint index) { return all[NonUniformResourceIndex(index)].Load(0); }

[numthreads(4, 1, 1)]
void main(uint i : SV_GroupIndex)
{
    out[i] = first(tables, which[i]) + pictures[NonUniformResourceIndex(which[i])][uint2(0)];
}

//! case arrays_of_arrays
//! bind grid[1][2]=[12]
//! bind grid[0][1]=[1]
//! bind out=zeros:2
//! expect out=[1, 12]
StructuredBuffer<int> grid[2][3];
RWStructuredBuffer<int> out;

[numthreads(2, 1, 1)]
void main(uint i : SV_GroupIndex) { out[i] = grid[i][i + 1][0]; }

//! case arrays_of_constant_buffers
//! bind lights[0]=[1, 2, 3, 4]
//! bind lights[1].colour=[5, 6, 7]
//! bind lights[1].range=8
//! bind more[1].range=100
//! bind out=zeros:3
//! expect out=[24, 168, 0]
struct Light { float3 colour; float range; };
ConstantBuffer<Light> lights[3];
ConstantBuffer<Light> more[];
RWStructuredBuffer<float> out;

float reach(Light light) { return light.range; }

[numthreads(3, 1, 1)]
void main(uint i : SV_GroupIndex) { out[i] = lights[i].colour.y * 10 + reach(lights[i]) + more[i].range; }

//! case arrays_of_structs_with_resources
//! bind layers[0].scale=2
//! bind layers[1].scale=3
//! bind layers[0].tables[1]=[10]
//! bind layers[1].tables[0]=[20]
//! bind layers[1].extra.bias=1
//! bind layers[1].extra.more=[100]
//! bind out=zeros:4
//! expect out=[20, 161, 0, 161]
struct Extra { int bias; StructuredBuffer<int> more; };
struct Layer
{
    int scale;
    StructuredBuffer<int> tables[2];
    ConstantBuffer<Extra> extra;
    int apply(uint i) { return scale * tables[i][0] + extra.bias + extra.more[0]; }
};
uniform Layer layers[2];
RWStructuredBuffer<int> out;

int last(Layer all[2], uint i) { return all[i].apply(0); }

[numthreads(2, 1, 1)]
void main(uint i : SV_GroupIndex)
{
    out[i] = layers[i].apply(1 - i);
    out[2 + i] = last(layers, i);
}

//! case stated_layouts
//! bind c=[1, 0, 1, 7, 0, 1, 0, 8]
//! bind block=[1, 1, 0, 9]
//! bind wide=[1, 2, 3, 4, 5, 6]
//! bind out=zeros:9
//! expect out=[8, 20, 12, 16, 16, 8, 1, 5, 9]
//! expect c=[1, 0, 1, 7, 1, 1, 0, 8]
struct Flags { bool a; bool2 b; uint n; };
struct Padded { double d; int i; };
struct Outer { Padded p; int after; };
struct Odd { int3 v; int2 w; };
RWStructuredBuffer<Flags, CDataLayout> c;
ConstantBuffer<Flags, CDataLayout> block;
StructuredBuffer<Odd> plain;
StructuredBuffer<int3, ScalarDataLayout> tight;
StructuredBuffer<Outer, ScalarDataLayout> nested;
StructuredBuffer<int3, Std430DataLayout> wide;
RWStructuredBuffer<uint> out;

uint stride<T, L : IBufferDataLayout>(StructuredBuffer<T, L> buffer)
{
    uint count, bytes;
    buffer.GetDimensions(count, bytes);
    return bytes;
}

[numthreads(1, 1, 1)]
void main()
{
    uint count;
    c.GetDimensions(count, out[0]);
    out[1] = stride(plain);
    out[2] = stride(tight);
    out[3] = stride(nested);
    out[4] = stride(wide);
    out[5] = c[1].n;
    out[6] = c[0].b.y;
    out[7] = wide[1].y;
    Flags whole = block;
    out[8] = whole.b.x ? whole.n : 0;
    c[1].a = true;
}

//! case pointers_with_layouts
//! bind c=[1, 0, 7, 0, 1, 8]
//! bind wide=[1, 2, 3, 4, 5, 6]
//! bind out=zeros:5
//! expect out=[8, 1, 6, 16, 3]
struct Flags { bool a; bool b; uint n; };
uniform LayoutPtr<Flags, CDataLayout> c;
uniform LayoutPtr<int3, Std430DataLayout> wide;
RWStructuredBuffer<uint> out;

[numthreads(1, 1, 1)]
void main()
{
    out[0] = c[1].n;
    out[1] = (c + 1)->b;
    out[2] = wide[1].z;
    out[3] = uint(uint64_t(wide + 1) - uint64_t(wide));
    out[4] = uint((wide + 3) - wide);
}

//! case matrix_orders_of_types
//! bind words=iota:12
//! bind columns=[1, 2, 3, 4, 5, 6]
//! bind out=zeros:4
//! expect out=[2, 7, 1, 2]
typedef column_major int2x3 ByColumns;
struct Pair { ByColumns a; row_major int2x3 b; };
ByteAddressBuffer words;
StructuredBuffer<ByColumns> columns;
RWStructuredBuffer<int> out;

[numthreads(1, 1, 1)]
void main()
{
    let pair = words.Load<Pair>(0);
    out[0] = pair.a[0][1];
    out[1] = pair.b[0][1];
    out[2] = words.Load<int2x3>(0)[0][1];
    out[3] = columns[0][0][1];
}

//! case raw_matrices_follow_the_default_order
//! column-major
//! bind words=iota:6
//! bind out=zeros:6
//! expect out=[0, 3, 2, 5, 4, 7]
ByteAddressBuffer words;
RWByteAddressBuffer out;

[numthreads(1, 1, 1)]
void main()
{
    int2x3 m = words.Load<int2x3>(0);
    m[1] += 2;
    out.Store(0, m);
}

//! case raw_offsets_do_not_wrap
//! bind words=[1, 2, 3, 4]
//! bind offset=0xfffffffc
//! bind out=zeros:2
//! expect out=[0, 4]
//! expect words=[1, 2, 3, 4]
struct Three { uint a, b, c; };
RWByteAddressBuffer words;
uniform uint offset;
RWStructuredBuffer<uint> out;

[numthreads(1, 1, 1)]
void main()
{
    let far = words.Load<Three>(offset);
    out[0] = far.a + far.b + far.c + words.Load2(offset).y;
    words.Store<Three>(offset, { 9, 9, 9 });
    let edge = words.Load<Three>(12);
    out[1] = edge.a + edge.b;
}

//! case statuses_and_byte_offsets
//! bind numbers=[4, 5]
//! bind words=[6, 7, 8, 0]
//! bind out=zeros:4
//! expect out=[5, 7, 8, 1]
//! expect words=[6, 7, 8, 3]
StructuredBuffer<uint> numbers;
RWByteAddressBuffer words;
RWStructuredBuffer<uint> out;

[numthreads(1, 1, 1)]
void main()
{
    uint a, b;
    out[0] = numbers.Load(1, a);
    out[1] = words.Load2(0, b).y;
    out[2] = words.LoadByteOffset<uint>(8);
    out[3] = CheckAccessFullyMapped(a) && CheckAccessFullyMapped(b);
    words.StoreByteOffset(12, 3u);
}
