// The core library's methods on textures.

//! case load_store_and_dimensions
//! bind source=[[1, 2, 3], [4, 5, 6]]
//! bind source.mips[1]=[[9]]
//! bind rows=iota:3x2
//! bind image=zeros:2,1
//! bind counts=zeros:2
//! bind out=zeros:12
//! expect out=[6, 5, 9, 9, 0, 5, 32, 112, 23, 21, 7, 0]
//! expect image=[1, 7, 3, 5, 0, 0, 0, 0]
//! expect counts=[0, 3]
Texture2D<float> source;
Texture1DArray<int> rows;
RWTexture2D<float4> image;
RWTexture1D<uint> counts;
RWStructuredBuffer<float> out;

[numthreads(1, 1, 1)]
void main()
{
    out[0] = source[uint2(2, 1)];
    out[1] = source.Load(int3(0, 0, 0), int2(1, 1));
    out[2] = source.Load(int3(0, 0, 1));
    out[3] = source.mips[1][uint2(0, 0)];
    out[4] = source[int2(-1, 0)];
    out[5] = rows[uint2(1, 2)];
    uint width, height, levels;
    source.GetDimensions(width, height);
    out[6] = width * 10 + height;
    source.GetDimensions(1, width, height, levels);
    out[7] = width * 100 + height * 10 + levels;
    float2 size;
    rows.GetDimensions(size.x, size.y);
    out[8] = size.x * 10 + size.y;
    image.GetDimensions(width, height);
    out[9] = width * 10 + height;
    image[uint2(0, 0)] = float4(1, 2, 3, 4);
    image[uint2(0, 0)].yw += float2(5, 1);
    out[10] = image.Load(int2(0, 0)).y;
    uint before;
    InterlockedAdd(counts[1], 3, before);
    out[11] = before;
}

//! case sample_and_gather
//! bind pairs=[[[1, 10], [2, 20]], [[3, 30], [4, 40]]]
//! bind pairs.mips[1]=[[[7, 70]]]
//! bind depths=[[0.125, 0.25], [0.5, 0.75]]
//! bind both=[[0, 8]]
//! bind both.sampler=linear
//! bind plain=nearest
//! bind out=zeros:4
//! expect out=[2, 20, 7, 70, 30, 40, 20, 10, 0.125, 0.25, 0.5, 0.75, 4, 8, 3, 0]
Texture2D<float2> pairs;
Texture2D<float> depths;
Sampler2D<float> both;
SamplerState plain;
RWStructuredBuffer<float4> out;

[numthreads(1, 1, 1)]
void main()
{
    let middle = float2(0.5);
    out[0] = float4(pairs.SampleLevel(plain, float2(0.25), 0, int2(1, 0)),
                    pairs.SampleGrad(plain, middle, float2(1, 0), float2(0, 0.25)));
    out[1] = pairs.GatherGreen(plain, middle);
    out[2] = depths.GatherRed(plain, middle, int2(0, 0), int2(1, 0), int2(0, 1), int2(1, 1));
    out[3].xyz = float3(both.SampleLevel(middle, 0), both[uint2(1, 0)], pairs.Gather(plain, middle).x);
}

//! case compare
//! bind depths=[[0.125, 0.25], [0.5, 0.75]]
//! bind shadow=linear,less
//! bind out=zeros:2
//! expect out=[1, 1, 0, 0, 0.5, 0, 0, 0]
Texture2D<float> depths;
SamplerComparisonState shadow;
RWStructuredBuffer<float4> out;

[numthreads(1, 1, 1)]
void main()
{
    out[0] = depths.GatherCmp(shadow, float2(0.5), 0.375);
    out[1].x = depths.SampleCmpLevelZero(shadow, float2(0.5), 0.375);
}

//! case sampling_without_a_level
//! error * use 'SampleLevel'
Texture2D colours;
SamplerState plain;
RWStructuredBuffer<float4> out;

float4 pixelShader(float2 position) { return colours.Sample(plain, position); }

[numthreads(1, 1, 1)]
void main() { out[0] = pixelShader(0.5); }

//! case statuses_and_write_only_textures
//! bind source=[[1, 2], [3, 4]]
//! bind plain=nearest
//! bind sums=[[1.5]]
//! bind copy=zeros:1,1
//! bind out=zeros:8
//! expect out=[4, 2, 1, 3, 4, 3, 1.5, 1]
//! expect sums=[3.5]
//! expect copy=[3.5]
Texture2D<float> source;
SamplerState plain;
RWTexture2D<float> sums;
WTexture2D<float> copy;
RWStructuredBuffer<float> out;

[numthreads(1, 1, 1)]
void main()
{
    uint status;
    out[0] = source.Load(int3(0), int2(1, 1), status);
    out[1] = source.SampleLevel(plain, float2(0.25), 0, int2(1, 0), status);
    out[2] = source.SampleLevelZero(plain, float2(0.25));
    out[3] = source.GatherRed(plain, float2(0.5), status).x;
    out[4] = source.Gather(plain, float2(0.5), 0).y;
    out[5] = source.Gather(plain, float2(0.5), int2(0, 1), 0, 0, 0, status).x;
    out[6] = sums.InterlockedAddF32(uint2(0), 2);
    copy.Store(uint2(0), sums.Load(int2(0), status));
    out[7] = CheckAccessFullyMapped(status);
}

//! case shadow_samplers
//! bind shadows[1]=[[0.125, 0.25], [0.5, 0.75]]
//! bind shadows[1].sampler=linear,less
//! bind depths=[[0.125, 0.25], [0.5, 0.75]]
//! bind greater=greater
//! bind volume=[[[1]], [[2]]]
//! bind out=zeros:6
//! expect out=[0.5, 1, 1, 0, 0.75, 2]
Sampler2DShadow shadows[2];
DepthTexture2D depths;
SamplerComparisonState greater;
Sampler3D<float> volume;
RWStructuredBuffer<float> out;

[numthreads(1, 1, 1)]
void main()
{
    out[0] = shadows[1].SampleCmpLevelZero(float2(0.5), 0.375);
    out[1] = shadows[1].GatherCmp(float2(0.5), 0.375).x;
    out[2] = depths.SampleCmpGrad(greater, float2(0.25), 0.375, float2(0), float2(0));
    out[3] = depths.GatherCmp(greater, float2(0.5), 0.375, int2(1, 1), 0, 0, 0).x;
    out[4] = depths[uint2(1, 1)];
    out[5] = volume.Load(int4(0, 0, 1, 0));
}

//! case multisampled
//! error * 'Texture2DMSArray' is not supported
Texture2DMSArray<float> samples;
RWStructuredBuffer<float> out;

[numthreads(1, 1, 1)]
void main() { out[0] = samples.Load(int3(0), 1); }
