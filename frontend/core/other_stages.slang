// What other stages use, where its types must be known. Each function is an error only if a kernel
// reaches it. The rest are only names, in frontend/check/unsupported.cc.

[__unsupported] T ddx<T>(T value);
[__unsupported] T ddy<T>(T value);
[__unsupported] T ddx_coarse<T>(T value);
[__unsupported] T ddy_coarse<T>(T value);
[__unsupported] T ddx_fine<T>(T value);
[__unsupported] T ddy_fine<T>(T value);
[__unsupported] T fwidth<T>(T value);
[__unsupported] T fwidth_coarse<T>(T value);
[__unsupported] T fwidth_fine<T>(T value);
[__unsupported] void clip<T>(T value);

// It takes its room in a struct, but can't be used.
[__builtin("descriptor")] struct DescriptorHandle<T> {}

struct RayDesc { float3 Origin; float TMin; float3 Direction; float TMax; }
struct BuiltInTriangleIntersectionAttributes { float2 barycentrics; }
typealias RAY_FLAG = uint;
typealias RAYQUERY_FLAG = uint;
typealias CANDIDATE_TYPE = uint;
typealias COMMITTED_STATUS = uint;
