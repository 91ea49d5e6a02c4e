// Gathering the four texels that linear filtering would read.

// S is the texel's scalar.
interface __Gathers<S, let P : int, let O : int>
{
    vector<S, 4> __gather(SamplerState s, vector<float, P> position, vector<int, O> offset, uint component)
    {
        return __texture_gather<vector<S, 4>>(this, s, position, offset, component);
    }
    // With an offset for each result, each is the texel at (0, 0) of its own four.
    vector<S, 4> __gather(SamplerState s, vector<float, P> position, vector<int, O> a, vector<int, O> b, vector<int, O> c, vector<int, O> d, uint component)
    {
        return vector<S, 4>(__gather(s, position, a, component).w, __gather(s, position, b, component).w,
                            __gather(s, position, c, component).w, __gather(s, position, d, component).w);
    }
    float4 __compare(SamplerComparisonState s, vector<float, P> position, float reference, vector<int, O> offset)
    {
        return __texture_gather_compare(this, s, position, offset, reference);
    }
    float4 __compare(SamplerComparisonState s, vector<float, P> position, float reference, vector<int, O> a, vector<int, O> b, vector<int, O> c, vector<int, O> d)
    {
        return float4(__compare(s, position, reference, a).w, __compare(s, position, reference, b).w,
                      __compare(s, position, reference, c).w, __compare(s, position, reference, d).w);
    }

    vector<S, 4> Gather(SamplerState s, vector<float, P> position, vector<int, O> offset = 0) { return __gather(s, position, offset, 0); }
    vector<S, 4> Gather(SamplerState s, vector<float, P> position, vector<int, O> a, vector<int, O> b, vector<int, O> c, vector<int, O> d) { return __gather(s, position, a, b, c, d, 0); }
    vector<S, 4> Gather(SamplerState s, vector<float, P> position, out uint status) { return __mapped(Gather(s, position), status); }
    vector<S, 4> Gather(SamplerState s, vector<float, P> position, vector<int, O> offset, out uint status) { return __mapped(Gather(s, position, offset), status); }
    vector<S, 4> Gather(SamplerState s, vector<float, P> position, vector<int, O> a, vector<int, O> b, vector<int, O> c, vector<int, O> d, out uint status) { return __mapped(Gather(s, position, a, b, c, d), status); }

    vector<S, 4> GatherRed(SamplerState s, vector<float, P> position, vector<int, O> offset = 0) { return __gather(s, position, offset, 0); }
    vector<S, 4> GatherRed(SamplerState s, vector<float, P> position, vector<int, O> a, vector<int, O> b, vector<int, O> c, vector<int, O> d) { return __gather(s, position, a, b, c, d, 0); }
    vector<S, 4> GatherRed(SamplerState s, vector<float, P> position, out uint status) { return __mapped(GatherRed(s, position), status); }
    vector<S, 4> GatherRed(SamplerState s, vector<float, P> position, vector<int, O> offset, out uint status) { return __mapped(GatherRed(s, position, offset), status); }
    vector<S, 4> GatherRed(SamplerState s, vector<float, P> position, vector<int, O> a, vector<int, O> b, vector<int, O> c, vector<int, O> d, out uint status) { return __mapped(GatherRed(s, position, a, b, c, d), status); }

    vector<S, 4> GatherGreen(SamplerState s, vector<float, P> position, vector<int, O> offset = 0) { return __gather(s, position, offset, 1); }
    vector<S, 4> GatherGreen(SamplerState s, vector<float, P> position, vector<int, O> a, vector<int, O> b, vector<int, O> c, vector<int, O> d) { return __gather(s, position, a, b, c, d, 1); }
    vector<S, 4> GatherGreen(SamplerState s, vector<float, P> position, out uint status) { return __mapped(GatherGreen(s, position), status); }
    vector<S, 4> GatherGreen(SamplerState s, vector<float, P> position, vector<int, O> offset, out uint status) { return __mapped(GatherGreen(s, position, offset), status); }
    vector<S, 4> GatherGreen(SamplerState s, vector<float, P> position, vector<int, O> a, vector<int, O> b, vector<int, O> c, vector<int, O> d, out uint status) { return __mapped(GatherGreen(s, position, a, b, c, d), status); }

    vector<S, 4> GatherBlue(SamplerState s, vector<float, P> position, vector<int, O> offset = 0) { return __gather(s, position, offset, 2); }
    vector<S, 4> GatherBlue(SamplerState s, vector<float, P> position, vector<int, O> a, vector<int, O> b, vector<int, O> c, vector<int, O> d) { return __gather(s, position, a, b, c, d, 2); }
    vector<S, 4> GatherBlue(SamplerState s, vector<float, P> position, out uint status) { return __mapped(GatherBlue(s, position), status); }
    vector<S, 4> GatherBlue(SamplerState s, vector<float, P> position, vector<int, O> offset, out uint status) { return __mapped(GatherBlue(s, position, offset), status); }
    vector<S, 4> GatherBlue(SamplerState s, vector<float, P> position, vector<int, O> a, vector<int, O> b, vector<int, O> c, vector<int, O> d, out uint status) { return __mapped(GatherBlue(s, position, a, b, c, d), status); }

    vector<S, 4> GatherAlpha(SamplerState s, vector<float, P> position, vector<int, O> offset = 0) { return __gather(s, position, offset, 3); }
    vector<S, 4> GatherAlpha(SamplerState s, vector<float, P> position, vector<int, O> a, vector<int, O> b, vector<int, O> c, vector<int, O> d) { return __gather(s, position, a, b, c, d, 3); }
    vector<S, 4> GatherAlpha(SamplerState s, vector<float, P> position, out uint status) { return __mapped(GatherAlpha(s, position), status); }
    vector<S, 4> GatherAlpha(SamplerState s, vector<float, P> position, vector<int, O> offset, out uint status) { return __mapped(GatherAlpha(s, position, offset), status); }
    vector<S, 4> GatherAlpha(SamplerState s, vector<float, P> position, vector<int, O> a, vector<int, O> b, vector<int, O> c, vector<int, O> d, out uint status) { return __mapped(GatherAlpha(s, position, a, b, c, d), status); }

    float4 GatherCmp(SamplerComparisonState s, vector<float, P> position, float reference, vector<int, O> offset = 0) { return __compare(s, position, reference, offset); }
    float4 GatherCmp(SamplerComparisonState s, vector<float, P> position, float reference, vector<int, O> a, vector<int, O> b, vector<int, O> c, vector<int, O> d) { return __compare(s, position, reference, a, b, c, d); }
    float4 GatherCmp(SamplerComparisonState s, vector<float, P> position, float reference, out uint status) { return __mapped(GatherCmp(s, position, reference), status); }
    float4 GatherCmp(SamplerComparisonState s, vector<float, P> position, float reference, vector<int, O> offset, out uint status) { return __mapped(GatherCmp(s, position, reference, offset), status); }
    float4 GatherCmp(SamplerComparisonState s, vector<float, P> position, float reference, vector<int, O> a, vector<int, O> b, vector<int, O> c, vector<int, O> d, out uint status) { return __mapped(GatherCmp(s, position, reference, a, b, c, d), status); }

    float4 GatherCmpRed(SamplerComparisonState s, vector<float, P> position, float reference, vector<int, O> offset = 0) { return __compare(s, position, reference, offset); }
    float4 GatherCmpRed(SamplerComparisonState s, vector<float, P> position, float reference, vector<int, O> a, vector<int, O> b, vector<int, O> c, vector<int, O> d) { return __compare(s, position, reference, a, b, c, d); }
    float4 GatherCmpRed(SamplerComparisonState s, vector<float, P> position, float reference, out uint status) { return __mapped(GatherCmpRed(s, position, reference), status); }
    float4 GatherCmpRed(SamplerComparisonState s, vector<float, P> position, float reference, vector<int, O> offset, out uint status) { return __mapped(GatherCmpRed(s, position, reference, offset), status); }
    float4 GatherCmpRed(SamplerComparisonState s, vector<float, P> position, float reference, vector<int, O> a, vector<int, O> b, vector<int, O> c, vector<int, O> d, out uint status) { return __mapped(GatherCmpRed(s, position, reference, a, b, c, d), status); }

    [__unsupported("comparing a component other than the first")] float4 GatherCmpGreen(SamplerComparisonState s, vector<float, P> position, float reference, vector<int, O> offset = 0);
    [__unsupported("comparing a component other than the first")] float4 GatherCmpBlue(SamplerComparisonState s, vector<float, P> position, float reference, vector<int, O> offset = 0);
    [__unsupported("comparing a component other than the first")] float4 GatherCmpAlpha(SamplerComparisonState s, vector<float, P> position, float reference, vector<int, O> offset = 0);
}

extension<S : __BuiltinArithmeticType, let A : bool, let P : int> __Texture<S, 2, A, false, P, 2> : __Gathers<S, P, 2> {}
extension<S, let N : int, let A : bool, let P : int> __Texture<vector<S, N>, 2, A, false, P, 2> : __Gathers<S, P, 2> {}
extension<S : __BuiltinArithmeticType, let A : bool, let P : int> __Texture<S, 4, A, false, P, 3> : __Gathers<S, P, 3> {}
extension<S, let N : int, let A : bool, let P : int> __Texture<vector<S, N>, 4, A, false, P, 3> : __Gathers<S, P, 3> {}
