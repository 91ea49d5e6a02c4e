// Renders n x n pixels of 64 spheres, with one distant light and its shadows.
StructuredBuffer<float4> scene; // Centre and radius.
RWStructuredBuffer<float> result;
uniform uint n;

static const uint kSpheres = 64;
static const float kFar = 1e30;
static const float3 kLight = float3(0.48, 0.64, -0.6);

// How far along the ray it enters the sphere, or kFar.
float enter(float3 origin, float3 direction, float4 sphere) {
    float3 to = sphere.xyz - origin;
    float along = dot(to, direction);
    float inside = along * along - (dot(to, to) - sphere.w * sphere.w);
    if (inside <= 0) return kFar;
    float t = along - sqrt(inside);
    return t > 0 ? t : kFar;
}

[shader("compute")]
[numthreads(8, 8, 1)]
void spheres(uint2 pixel : SV_DispatchThreadID) {
    if (pixel.x >= n || pixel.y >= n) return;
    float3 ray = float3(float2(pixel) * (1.0 / float(n)) - 0.5, 1);
    ray *= 1.0 / sqrt(dot(ray, ray));
    float nearest = kFar;
    uint hit = 0;
    for (uint i = 0; i < kSpheres; ++i) {
        float t = enter(0, ray, scene[i]);
        if (t < nearest) {
            nearest = t;
            hit = i;
        }
    }
    float shade = 0;
    if (nearest < kFar) {
        float4 sphere = scene[hit];
        float3 normal = (ray * nearest - sphere.xyz) * (1.0 / sphere.w);
        float3 above = ray * nearest + 0.01 * normal;
        float lit = dot(normal, kLight);
        for (uint i = 0; i < kSpheres && lit > 0; ++i) {
            if (enter(above, kLight, scene[i]) < kFar) lit = 0;
        }
        shade = lit > 0 ? 0.1 + lit : 0.1;
    }
    result[pixel.y * n + pixel.x] = shade;
}
