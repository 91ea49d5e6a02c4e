// Textures and samplers.

[__builtin("sampler")] struct __Sampler<let Compares : bool> {}
typealias SamplerState = __Sampler<false>;
typealias SamplerComparisonState = __Sampler<true>;

[__intrinsic("texel_ptr")] T __texel<T, X, I>(X texture, I position);
[__intrinsic("texture_load")] T __texture_load<T, X, I>(X texture, I position, uint level);
[__intrinsic("texture_size")] uint3 __texture_size<X>(X texture, uint level);
[__intrinsic("texture_levels")] uint __texture_levels<X>(X texture);
[__intrinsic("texture_sample")] T __texture_sample<T, X, F, I>(X texture, SamplerState s, F position, I offset, float level);
[__intrinsic("texture_compare")] float __texture_compare<X, F, I>(X texture, SamplerComparisonState s, F position, I offset, float level, float reference);
[__intrinsic("texture_gather")] T __texture_gather<T, X, F, I>(X texture, SamplerState s, F position, I offset, uint component);
[__intrinsic("texture_gather_compare")] float4 __texture_gather_compare<X, F, I>(X texture, SamplerComparisonState s, F position, I offset, float reference);

// D is the number of dimensions, or 4 for a cube. A position has P components, and an offset O.
[__builtin("texture")]
struct __Texture<T, let D : int, let Arrayed : bool, let Writable : bool, let P : int, let O : int> {}

typealias Texture1D<T = float4> = __Texture<T, 1, false, false, 1, 1>;
typealias Texture1DArray<T = float4> = __Texture<T, 1, true, false, 2, 1>;
typealias Texture2D<T = float4> = __Texture<T, 2, false, false, 2, 2>;
typealias Texture2DArray<T = float4> = __Texture<T, 2, true, false, 3, 2>;
typealias Texture3D<T = float4> = __Texture<T, 3, false, false, 3, 3>;
typealias TextureCube<T = float4> = __Texture<T, 4, false, false, 3, 3>;
typealias TextureCubeArray<T = float4> = __Texture<T, 4, true, false, 4, 3>;
typealias RWTexture1D<T = float4> = __Texture<T, 1, false, true, 1, 1>;
typealias RWTexture1DArray<T = float4> = __Texture<T, 1, true, true, 2, 1>;
typealias RWTexture2D<T = float4> = __Texture<T, 2, false, true, 2, 2>;
typealias RWTexture2DArray<T = float4> = __Texture<T, 2, true, true, 3, 2>;
typealias RWTexture3D<T = float4> = __Texture<T, 3, false, true, 3, 3>;
typealias WTexture1D<T = float4> = RWTexture1D<T>;
typealias WTexture1DArray<T = float4> = RWTexture1DArray<T>;
typealias WTexture2D<T = float4> = RWTexture2D<T>;
typealias WTexture2DArray<T = float4> = RWTexture2DArray<T>;
typealias WTexture3D<T = float4> = RWTexture3D<T>;
typealias DepthTexture1D = Texture1D<float>;
typealias DepthTexture1DArray = Texture1DArray<float>;
typealias DepthTexture2D = Texture2D<float>;
typealias DepthTexture2DArray = Texture2DArray<float>;
typealias DepthTexture3D = Texture3D<float>;
typealias DepthTextureCube = TextureCube<float>;
typealias DepthTextureCubeArray = TextureCubeArray<float>;

interface __Sized1
{
    uint3 __extent(uint level);
    uint __levels();
    void GetDimensions<U : __BuiltinArithmeticType>(out U width) { width = U(__extent(0).x); }
    void GetDimensions<U : __BuiltinArithmeticType, V : __BuiltinArithmeticType>(uint level, out U width, out V levels)
    {
        width = U(__extent(level).x);
        levels = V(__levels());
    }
}

interface __Sized2
{
    uint3 __extent(uint level);
    uint __levels();
    void GetDimensions<U : __BuiltinArithmeticType>(out U width, out U height)
    {
        width = U(__extent(0).x);
        height = U(__extent(0).y);
    }
    void GetDimensions<U : __BuiltinArithmeticType, V : __BuiltinArithmeticType>(uint level, out U width, out U height, out V levels)
    {
        width = U(__extent(level).x);
        height = U(__extent(level).y);
        levels = V(__levels());
    }
}

interface __Sized3
{
    uint3 __extent(uint level);
    uint __levels();
    void GetDimensions<U : __BuiltinArithmeticType, V : __BuiltinArithmeticType>(out U width, out U height, out V depth)
    {
        width = U(__extent(0).x);
        height = U(__extent(0).y);
        depth = V(__extent(0).z);
    }
    void GetDimensions<U : __BuiltinArithmeticType, V : __BuiltinArithmeticType>(uint level, out U width, out U height, out V depth, out V levels)
    {
        width = U(__extent(level).x);
        height = U(__extent(level).y);
        depth = V(__extent(level).z);
        levels = V(__levels());
    }
}

extension<T, let D : int, let A : bool, let W : bool, let P : int, let O : int> __Texture<T, D, A, W, P, O>
{
    // The layers of a 1D array come second.
    uint3 __extent(uint level) { return D == 1 ? __texture_size(this, level).xzy : __texture_size(this, level); }
    uint __levels() { return __texture_levels(this); }
}

extension<T, let W : bool> __Texture<T, 1, false, W, 1, 1> : __Sized1 {}
extension<T, let W : bool> __Texture<T, 1, true, W, 2, 1> : __Sized2 {}
extension<T, let W : bool> __Texture<T, 2, false, W, 2, 2> : __Sized2 {}
extension<T, let W : bool> __Texture<T, 2, true, W, 3, 2> : __Sized3 {}
extension<T, let W : bool> __Texture<T, 3, false, W, 3, 3> : __Sized3 {}
extension<T, let W : bool> __Texture<T, 4, false, W, 3, 3> : __Sized2 {}
extension<T, let W : bool> __Texture<T, 4, true, W, 4, 3> : __Sized3 {}

extension<T, let D : int, let A : bool, let P : int, let O : int> __Texture<T, D, A, true, P, O>
{
    T Load(vector<int, P> position) { return __texel<T>(this, position); }
    T Load(vector<int, P> position, out uint status) { return __mapped(Load(position), status); }
    void Store(vector<uint, P> position, T value) { __texel<T>(this, vector<int, P>(position)) = value; }
    __subscript(vector<uint, P> position) -> T { [nonmutating] ref { return __texel<T>(this, vector<int, P>(position)); } }
}

extension<let D : int, let A : bool, let P : int, let O : int> __Texture<float, D, A, true, P, O>
{
    float InterlockedAddF32(vector<uint, P> position, float value) { return __atomic_add(this[position], value); }
    void InterlockedAddF32(vector<uint, P> position, float value, out float before) { before = InterlockedAddF32(position, value); }
}

struct __Level<X, T, let P : int>
{
    X texture;
    uint level;
    __subscript(vector<uint, P> position) -> T { get { return __texture_load<T>(texture, vector<int, P>(position), level); } }
}

struct __Levels<X, T, let P : int>
{
    X texture;
    __subscript(uint level) -> __Level<X, T, P> { get { return { texture, level }; } }
}

// What every read-only texture but a cube has.
interface __Texels<T, let P : int, let O : int>
{
    // The level comes after the position.
    T Load(vector<int, P + 1> place, vector<int, O> offset = 0)
    {
        vector<int, P> position;
        [ForceUnroll] for (int i = 0; i < P; ++i) position[i] = place[i];
        [ForceUnroll] for (int i = 0; i < O; ++i) position[i] += offset[i];
        return __texture_load<T>(this, position, uint(place[P]));
    }
    T Load(vector<int, P + 1> place, vector<int, O> offset, out uint status) { return __mapped(Load(place, offset), status); }
    __subscript(vector<uint, P> position) -> T { get { return __texture_load<T>(this, vector<int, P>(position), 0); } }
    property mips : __Levels<This, T, P> { get { return { this }; } }
}

extension<T, let A : bool, let P : int> __Texture<T, 1, A, false, P, 1> : __Texels<T, P, 1> {}
extension<T, let A : bool, let P : int> __Texture<T, 2, A, false, P, 2> : __Texels<T, P, 2> {}
extension<T> __Texture<T, 3, false, false, 3, 3> : __Texels<T, 3, 3> {}

extension<T, let D : int, let A : bool, let P : int, let O : int> __Texture<T, D, A, false, P, O>
{
    T SampleLevel(SamplerState s, vector<float, P> position, float level, vector<int, O> offset = 0)
    {
        return __texture_sample<T>(this, s, position, offset, level);
    }

    // The level of detail, from the longer of two steps. There is no anisotropic filtering.
    float __detail(vector<float, P> position, vector<float, O> dx, vector<float, O> dy)
    {
        float3 scale = float3(__texture_size(this, 0));
        if (D == 4)
        {
            float major = 0;
            [ForceUnroll] for (int i = 0; i < O; ++i) major = max(major, abs(position[i]));
            scale = scale.x / (2 * major);
        }
        float2 squares = 0;
        [ForceUnroll] for (int i = 0; i < O; ++i)
        {
            let step = float2(dx[i], dy[i]) * scale[i];
            squares += step * step;
        }
        return 0.5 * log2(max(max(squares.x, squares.y), 1e-30));
    }

    T SampleGrad(SamplerState s, vector<float, P> position, vector<float, O> dx, vector<float, O> dy, vector<int, O> offset = 0, float least = -128)
    {
        return SampleLevel(s, position, max(__detail(position, dx, dy), least), offset);
    }
    float SampleCmpLevel(SamplerComparisonState s, vector<float, P> position, float reference, float level, vector<int, O> offset = 0)
    {
        return __texture_compare(this, s, position, offset, level, reference);
    }
    float SampleCmpLevelZero(SamplerComparisonState s, vector<float, P> position, float reference, vector<int, O> offset = 0)
    {
        return SampleCmpLevel(s, position, reference, 0, offset);
    }
    float SampleCmpGrad(SamplerComparisonState s, vector<float, P> position, float reference, vector<float, O> dx, vector<float, O> dy, vector<int, O> offset = 0)
    {
        return SampleCmpLevel(s, position, reference, __detail(position, dx, dy), offset);
    }
    T SampleLevelZero(SamplerState s, vector<float, P> position, vector<int, O> offset = 0) { return SampleLevel(s, position, 0, offset); }

    T SampleLevel(SamplerState s, vector<float, P> position, float level, vector<int, O> offset, out uint status) { return __mapped(SampleLevel(s, position, level, offset), status); }
    T SampleLevelZero(SamplerState s, vector<float, P> position, vector<int, O> offset, out uint status) { return __mapped(SampleLevelZero(s, position, offset), status); }
    T SampleGrad(SamplerState s, vector<float, P> position, vector<float, O> dx, vector<float, O> dy, vector<int, O> offset, float least, out uint status) { return __mapped(SampleGrad(s, position, dx, dy, offset, least), status); }
    float SampleCmpLevel(SamplerComparisonState s, vector<float, P> position, float reference, float level, vector<int, O> offset, out uint status) { return __mapped(SampleCmpLevel(s, position, reference, level, offset), status); }
    float SampleCmpLevelZero(SamplerComparisonState s, vector<float, P> position, float reference, vector<int, O> offset, out uint status) { return __mapped(SampleCmpLevelZero(s, position, reference, offset), status); }
    float SampleCmpGrad(SamplerComparisonState s, vector<float, P> position, float reference, vector<float, O> dx, vector<float, O> dy, vector<int, O> offset, out uint status) { return __mapped(SampleCmpGrad(s, position, reference, dx, dy, offset), status); }

    [__unsupported("'Sample', which needs a pixel shader's derivatives (use 'SampleLevel'),")]
    T Sample(SamplerState s, vector<float, P> position, vector<int, O> offset = 0, float least = 0);
    [__unsupported] T SampleBias(SamplerState s, vector<float, P> position, float bias, vector<int, O> offset = 0);
    [__unsupported] float SampleCmp(SamplerComparisonState s, vector<float, P> position, float reference, vector<int, O> offset = 0);
    [__unsupported] float CalculateLevelOfDetail(SamplerState s, vector<float, O> position);
    [__unsupported] float CalculateLevelOfDetailUnclamped(SamplerState s, vector<float, O> position);
}
