// A texture and a sampler in one binding. Its methods are the texture's, without the sampler.

[__combined]
struct __Combined<T, let D : int, let A : bool, let P : int, let O : int, let Compares : bool>
{
    [__unnamed] __Texture<T, D, A, false, P, O> texture;
    __Sampler<Compares> sampler;

    uint3 __extent(uint level) { return texture.__extent(level); }
    uint __levels() { return texture.__levels(); }
}

typealias Sampler1D<T = float4> = __Combined<T, 1, false, 1, 1, false>;
typealias Sampler1DArray<T = float4> = __Combined<T, 1, true, 2, 1, false>;
typealias Sampler2D<T = float4> = __Combined<T, 2, false, 2, 2, false>;
typealias Sampler2DArray<T = float4> = __Combined<T, 2, true, 3, 2, false>;
typealias Sampler3D<T = float4> = __Combined<T, 3, false, 3, 3, false>;
typealias SamplerCube<T = float4> = __Combined<T, 4, false, 3, 3, false>;
typealias SamplerCubeArray<T = float4> = __Combined<T, 4, true, 4, 3, false>;
typealias Sampler1DShadow = __Combined<float, 1, false, 1, 1, true>;
typealias Sampler1DArrayShadow = __Combined<float, 1, true, 2, 1, true>;
typealias Sampler2DShadow = __Combined<float, 2, false, 2, 2, true>;
typealias Sampler2DArrayShadow = __Combined<float, 2, true, 3, 2, true>;
typealias Sampler3DShadow = __Combined<float, 3, false, 3, 3, true>;
typealias SamplerCubeShadow = __Combined<float, 4, false, 3, 3, true>;
typealias SamplerCubeArrayShadow = __Combined<float, 4, true, 4, 3, true>;

extension<T, let C : bool> __Combined<T, 1, false, 1, 1, C> : __Sized1 {}
extension<T, let C : bool> __Combined<T, 1, true, 2, 1, C> : __Sized2 {}
extension<T, let C : bool> __Combined<T, 2, false, 2, 2, C> : __Sized2 {}
extension<T, let C : bool> __Combined<T, 2, true, 3, 2, C> : __Sized3 {}
extension<T, let C : bool> __Combined<T, 3, false, 3, 3, C> : __Sized3 {}
extension<T, let C : bool> __Combined<T, 4, false, 3, 3, C> : __Sized2 {}
extension<T, let C : bool> __Combined<T, 4, true, 4, 3, C> : __Sized3 {}

extension<T, let D : int, let A : bool, let P : int, let O : int> __Combined<T, D, A, P, O, false>
{
    T SampleLevel(vector<float, P> position, float level, vector<int, O> offset = 0) { return texture.SampleLevel(sampler, position, level, offset); }
    T SampleLevel(vector<float, P> position, float level, vector<int, O> offset, out uint status) { return __mapped(SampleLevel(position, level, offset), status); }
    T SampleLevelZero(vector<float, P> position, vector<int, O> offset = 0) { return texture.SampleLevelZero(sampler, position, offset); }
    T SampleLevelZero(vector<float, P> position, vector<int, O> offset, out uint status) { return __mapped(SampleLevelZero(position, offset), status); }
    T SampleGrad(vector<float, P> position, vector<float, O> dx, vector<float, O> dy, vector<int, O> offset = 0, float least = -128) { return texture.SampleGrad(sampler, position, dx, dy, offset, least); }
    T SampleGrad(vector<float, P> position, vector<float, O> dx, vector<float, O> dy, vector<int, O> offset, float least, out uint status) { return __mapped(SampleGrad(position, dx, dy, offset, least), status); }
    [__unsupported("'Sample', which needs a pixel shader's derivatives (use 'SampleLevel'),")]
    T Sample(vector<float, P> position, vector<int, O> offset = 0);
    [__unsupported] T SampleBias(vector<float, P> position, float bias, vector<int, O> offset = 0);
}

extension<T, let D : int, let A : bool, let P : int, let O : int> __Combined<T, D, A, P, O, true>
{
    float SampleCmpLevel(vector<float, P> position, float reference, float level, vector<int, O> offset = 0) { return texture.SampleCmpLevel(sampler, position, reference, level, offset); }
    float SampleCmpLevel(vector<float, P> position, float reference, float level, vector<int, O> offset, out uint status) { return __mapped(SampleCmpLevel(position, reference, level, offset), status); }
    float SampleCmpLevelZero(vector<float, P> position, float reference, vector<int, O> offset = 0) { return texture.SampleCmpLevelZero(sampler, position, reference, offset); }
    float SampleCmpLevelZero(vector<float, P> position, float reference, vector<int, O> offset, out uint status) { return __mapped(SampleCmpLevelZero(position, reference, offset), status); }
    float SampleCmpGrad(vector<float, P> position, float reference, vector<float, O> dx, vector<float, O> dy, vector<int, O> offset = 0) { return texture.SampleCmpGrad(sampler, position, reference, dx, dy, offset); }
    float SampleCmpGrad(vector<float, P> position, float reference, vector<float, O> dx, vector<float, O> dy, vector<int, O> offset, out uint status) { return __mapped(SampleCmpGrad(position, reference, dx, dy, offset), status); }
    [__unsupported] float SampleCmp(vector<float, P> position, float reference, vector<int, O> offset = 0);
}

extension<T, let A : bool, let P : int, let C : bool> __Combined<T, 1, A, P, 1, C>
{
    T Load(vector<int, P + 1> place, vector<int, 1> offset = 0) { return texture.Load(place, offset); }
    T Load(vector<int, P + 1> place, vector<int, 1> offset, out uint status) { return texture.Load(place, offset, status); }
    __subscript(vector<uint, P> position) -> T { get { return texture[position]; } }
}

extension<T, let A : bool, let P : int, let C : bool> __Combined<T, 2, A, P, 2, C>
{
    T Load(vector<int, P + 1> place, vector<int, 2> offset = 0) { return texture.Load(place, offset); }
    T Load(vector<int, P + 1> place, vector<int, 2> offset, out uint status) { return texture.Load(place, offset, status); }
    __subscript(vector<uint, P> position) -> T { get { return texture[position]; } }
}

extension<T, let C : bool> __Combined<T, 3, false, 3, 3, C>
{
    T Load(vector<int, 4> place, vector<int, 3> offset = 0) { return texture.Load(place, offset); }
    T Load(vector<int, 4> place, vector<int, 3> offset, out uint status) { return texture.Load(place, offset, status); }
    __subscript(vector<uint, 3> position) -> T { get { return texture[position]; } }
}

interface __CombinedGathers<S, let P : int, let O : int>
{
    vector<S, 4> __gather(vector<float, P> position, vector<int, O> offset, uint component);
    vector<S, 4> __gather(vector<float, P> position, vector<int, O> a, vector<int, O> b, vector<int, O> c, vector<int, O> d, uint component)
    {
        return vector<S, 4>(__gather(position, a, component).w, __gather(position, b, component).w,
                            __gather(position, c, component).w, __gather(position, d, component).w);
    }

    vector<S, 4> Gather(vector<float, P> position, vector<int, O> offset = 0) { return __gather(position, offset, 0); }
    vector<S, 4> Gather(vector<float, P> position, vector<int, O> a, vector<int, O> b, vector<int, O> c, vector<int, O> d) { return __gather(position, a, b, c, d, 0); }
    vector<S, 4> Gather(vector<float, P> position, out uint status) { return __mapped(Gather(position), status); }
    vector<S, 4> Gather(vector<float, P> position, vector<int, O> offset, out uint status) { return __mapped(Gather(position, offset), status); }
    vector<S, 4> Gather(vector<float, P> position, vector<int, O> a, vector<int, O> b, vector<int, O> c, vector<int, O> d, out uint status) { return __mapped(Gather(position, a, b, c, d), status); }

    vector<S, 4> GatherRed(vector<float, P> position, vector<int, O> offset = 0) { return __gather(position, offset, 0); }
    vector<S, 4> GatherRed(vector<float, P> position, vector<int, O> a, vector<int, O> b, vector<int, O> c, vector<int, O> d) { return __gather(position, a, b, c, d, 0); }
    vector<S, 4> GatherRed(vector<float, P> position, out uint status) { return __mapped(GatherRed(position), status); }
    vector<S, 4> GatherRed(vector<float, P> position, vector<int, O> offset, out uint status) { return __mapped(GatherRed(position, offset), status); }
    vector<S, 4> GatherRed(vector<float, P> position, vector<int, O> a, vector<int, O> b, vector<int, O> c, vector<int, O> d, out uint status) { return __mapped(GatherRed(position, a, b, c, d), status); }

    vector<S, 4> GatherGreen(vector<float, P> position, vector<int, O> offset = 0) { return __gather(position, offset, 1); }
    vector<S, 4> GatherGreen(vector<float, P> position, vector<int, O> a, vector<int, O> b, vector<int, O> c, vector<int, O> d) { return __gather(position, a, b, c, d, 1); }
    vector<S, 4> GatherGreen(vector<float, P> position, out uint status) { return __mapped(GatherGreen(position), status); }
    vector<S, 4> GatherGreen(vector<float, P> position, vector<int, O> offset, out uint status) { return __mapped(GatherGreen(position, offset), status); }
    vector<S, 4> GatherGreen(vector<float, P> position, vector<int, O> a, vector<int, O> b, vector<int, O> c, vector<int, O> d, out uint status) { return __mapped(GatherGreen(position, a, b, c, d), status); }

    vector<S, 4> GatherBlue(vector<float, P> position, vector<int, O> offset = 0) { return __gather(position, offset, 2); }
    vector<S, 4> GatherBlue(vector<float, P> position, vector<int, O> a, vector<int, O> b, vector<int, O> c, vector<int, O> d) { return __gather(position, a, b, c, d, 2); }
    vector<S, 4> GatherBlue(vector<float, P> position, out uint status) { return __mapped(GatherBlue(position), status); }
    vector<S, 4> GatherBlue(vector<float, P> position, vector<int, O> offset, out uint status) { return __mapped(GatherBlue(position, offset), status); }
    vector<S, 4> GatherBlue(vector<float, P> position, vector<int, O> a, vector<int, O> b, vector<int, O> c, vector<int, O> d, out uint status) { return __mapped(GatherBlue(position, a, b, c, d), status); }

    vector<S, 4> GatherAlpha(vector<float, P> position, vector<int, O> offset = 0) { return __gather(position, offset, 3); }
    vector<S, 4> GatherAlpha(vector<float, P> position, vector<int, O> a, vector<int, O> b, vector<int, O> c, vector<int, O> d) { return __gather(position, a, b, c, d, 3); }
    vector<S, 4> GatherAlpha(vector<float, P> position, out uint status) { return __mapped(GatherAlpha(position), status); }
    vector<S, 4> GatherAlpha(vector<float, P> position, vector<int, O> offset, out uint status) { return __mapped(GatherAlpha(position, offset), status); }
    vector<S, 4> GatherAlpha(vector<float, P> position, vector<int, O> a, vector<int, O> b, vector<int, O> c, vector<int, O> d, out uint status) { return __mapped(GatherAlpha(position, a, b, c, d), status); }
}

extension<S : __BuiltinArithmeticType, let A : bool, let P : int> __Combined<S, 2, A, P, 2, false> : __CombinedGathers<S, P, 2>
{
    vector<S, 4> __gather(vector<float, P> position, int2 offset, uint component) { return texture.__gather(sampler, position, offset, component); }
}

extension<S, let N : int, let A : bool, let P : int> __Combined<vector<S, N>, 2, A, P, 2, false> : __CombinedGathers<S, P, 2>
{
    vector<S, 4> __gather(vector<float, P> position, int2 offset, uint component) { return texture.__gather(sampler, position, offset, component); }
}

extension<S : __BuiltinArithmeticType, let A : bool, let P : int> __Combined<S, 4, A, P, 3, false> : __CombinedGathers<S, P, 3>
{
    vector<S, 4> __gather(vector<float, P> position, int3 offset, uint component) { return texture.__gather(sampler, position, offset, component); }
}

extension<S, let N : int, let A : bool, let P : int> __Combined<vector<S, N>, 4, A, P, 3, false> : __CombinedGathers<S, P, 3>
{
    vector<S, 4> __gather(vector<float, P> position, int3 offset, uint component) { return texture.__gather(sampler, position, offset, component); }
}

extension<let A : bool, let P : int> __Combined<float, 2, A, P, 2, true>
{
    float4 GatherCmp(vector<float, P> position, float reference, int2 offset = 0) { return texture.GatherCmp(sampler, position, reference, offset); }
    float4 GatherCmp(vector<float, P> position, float reference, int2 a, int2 b, int2 c, int2 d) { return texture.GatherCmp(sampler, position, reference, a, b, c, d); }
    float4 GatherCmp(vector<float, P> position, float reference, out uint status) { return __mapped(GatherCmp(position, reference), status); }
    float4 GatherCmp(vector<float, P> position, float reference, int2 offset, out uint status) { return __mapped(GatherCmp(position, reference, offset), status); }
    float4 GatherCmp(vector<float, P> position, float reference, int2 a, int2 b, int2 c, int2 d, out uint status) { return __mapped(GatherCmp(position, reference, a, b, c, d), status); }
    float4 GatherCmpRed(vector<float, P> position, float reference, int2 offset = 0) { return texture.GatherCmp(sampler, position, reference, offset); }
    float4 GatherCmpRed(vector<float, P> position, float reference, int2 a, int2 b, int2 c, int2 d) { return texture.GatherCmp(sampler, position, reference, a, b, c, d); }
    float4 GatherCmpRed(vector<float, P> position, float reference, out uint status) { return __mapped(GatherCmpRed(position, reference), status); }
    float4 GatherCmpRed(vector<float, P> position, float reference, int2 offset, out uint status) { return __mapped(GatherCmpRed(position, reference, offset), status); }
    float4 GatherCmpRed(vector<float, P> position, float reference, int2 a, int2 b, int2 c, int2 d, out uint status) { return __mapped(GatherCmpRed(position, reference, a, b, c, d), status); }
}

extension<let A : bool, let P : int> __Combined<float, 4, A, P, 3, true>
{
    float4 GatherCmp(vector<float, P> position, float reference, int3 offset = 0) { return texture.GatherCmp(sampler, position, reference, offset); }
    float4 GatherCmp(vector<float, P> position, float reference, int3 a, int3 b, int3 c, int3 d) { return texture.GatherCmp(sampler, position, reference, a, b, c, d); }
    float4 GatherCmp(vector<float, P> position, float reference, out uint status) { return __mapped(GatherCmp(position, reference), status); }
    float4 GatherCmp(vector<float, P> position, float reference, int3 offset, out uint status) { return __mapped(GatherCmp(position, reference, offset), status); }
    float4 GatherCmp(vector<float, P> position, float reference, int3 a, int3 b, int3 c, int3 d, out uint status) { return __mapped(GatherCmp(position, reference, a, b, c, d), status); }
    float4 GatherCmpRed(vector<float, P> position, float reference, int3 offset = 0) { return texture.GatherCmp(sampler, position, reference, offset); }
    float4 GatherCmpRed(vector<float, P> position, float reference, int3 a, int3 b, int3 c, int3 d) { return texture.GatherCmp(sampler, position, reference, a, b, c, d); }
    float4 GatherCmpRed(vector<float, P> position, float reference, out uint status) { return __mapped(GatherCmpRed(position, reference), status); }
    float4 GatherCmpRed(vector<float, P> position, float reference, int3 offset, out uint status) { return __mapped(GatherCmpRed(position, reference, offset), status); }
    float4 GatherCmpRed(vector<float, P> position, float reference, int3 a, int3 b, int3 c, int3 d, out uint status) { return __mapped(GatherCmpRed(position, reference, a, b, c, d), status); }
}
