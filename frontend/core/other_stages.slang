// What other stages use. It is declared so that a kernel can share a file with them, and is an
// error only if a kernel reaches it.

[__unsupported] T ddx<T>(T value);
[__unsupported] T ddy<T>(T value);
[__unsupported] T ddx_coarse<T>(T value);
[__unsupported] T ddy_coarse<T>(T value);
[__unsupported] T ddx_fine<T>(T value);
[__unsupported] T ddy_fine<T>(T value);
[__unsupported] T fwidth<T>(T value);
[__unsupported] T fwidth_coarse<T>(T value);
[__unsupported] T fwidth_fine<T>(T value);
[__unsupported] T EvaluateAttributeAtCentroid<T>(T value);
[__unsupported] T EvaluateAttributeAtSample<T>(T value, uint index);
[__unsupported] void clip<T>(T value);
[__unsupported] bool IsHelperLane();
[__unsupported] void SetMeshOutputCounts(uint vertices, uint primitives);
[__unsupported] void DispatchMesh<T>(uint x, uint y, uint z, T payload);

[__builtin("opaque")] struct InputPatch<T, let N : int> { __subscript(int index) -> T { [__unsupported] get; } }
[__builtin("opaque")] struct OutputPatch<T, let N : int> { __subscript(int index) -> T { [__unsupported] get; } }
[__builtin("opaque")] struct SubpassInput<T = float4> { [__unsupported] T SubpassLoad(); }
[__builtin("opaque")] struct DescriptorHandle<T> {}

interface __Stream<T>
{
    [__unsupported] void Append(T vertex);
    [__unsupported] void RestartStrip();
}

[__builtin("opaque")] struct PointStream<T> : __Stream<T> {}
[__builtin("opaque")] struct LineStream<T> : __Stream<T> {}
[__builtin("opaque")] struct TriangleStream<T> : __Stream<T> {}

[__builtin("opaque")] struct RaytracingAccelerationStructure {}
struct RayDesc { float3 Origin; float TMin; float3 Direction; float TMax; }
struct BuiltInTriangleIntersectionAttributes { float2 barycentrics; }
[__unsupported] uint3 DispatchRaysIndex();
[__unsupported] uint3 DispatchRaysDimensions();
[__unsupported] float3 WorldRayOrigin();
[__unsupported] float3 WorldRayDirection();
[__unsupported] float RayTCurrent();
[__unsupported] uint PrimitiveIndex();
[__unsupported] uint InstanceIndex();
[__unsupported] uint InstanceID();
[__unsupported]
void TraceRay<T>(RaytracingAccelerationStructure scene, uint flags, uint mask, uint offset, uint stride, uint miss, RayDesc ray, inout T payload);
