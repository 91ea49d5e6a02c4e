// The source of version1.argot, which holds its code for the interpreter.
struct Light { float3 color; float power; }
struct Scene { Light lights[2]; float2x2 view; }

ConstantBuffer<Scene> scene;
RWStructuredBuffer<float> o;
[SpecializationConstant] const float bias = 300;

[numthreads(2, 1, 1)]
void sum(uint3 id : SV_DispatchThreadID, uniform float* far)
{
    o[id.x] = scene.lights[1].power + scene.view[1][0] + bias + *far;
}

[numthreads(1, 1, 1)]
void clear() { o[0] = 0; }
