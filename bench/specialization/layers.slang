// Composites sixteen layers. `Composite` has no loop, so its clones save little: the blend modes
// that are not taken.

RWStructuredBuffer<float3> pixels;

enum Mode { Normal, Multiply, Screen, Overlay, Dodge, Burn, SoftLight, Luminosity }

float Luma(float3 c) { return dot(c, float3(0.3, 0.59, 0.11)); }

float3 Blend(float3 a, float3 b, Mode mode)
{
    switch (mode)
    {
    case Mode.Multiply:
        return a * b;
    case Mode.Screen:
        return a + b - a * b;
    case Mode.Overlay:
        return select(a < 0.5, 2.0 * a * b, 1.0 - 2.0 * (1.0 - a) * (1.0 - b));
    case Mode.Dodge:
        return min(a / max(1.0 - b, 0.25), 1.0);
    case Mode.Burn:
        return 1.0 - min((1.0 - a) / max(b, 0.25), 1.0);
    case Mode.SoftLight:
        float3 lifted = select(a < 0.25, ((16.0 * a - 12.0) * a + 4.0) * a, sqrt(a));
        return select(b < 0.5, a - (1.0 - 2.0 * b) * a * (1.0 - a),
                      a + (2.0 * b - 1.0) * (lifted - a));
    case Mode.Luminosity:
        float3 c = a + Luma(b) - Luma(a);
        float luma = Luma(c), low = min(c.x, min(c.y, c.z)), high = max(c.x, max(c.y, c.z));
        if (low < 0.0)
            c = luma + (c - luma) * luma / (luma - low);
        if (high > 1.0)
            c = luma + (c - luma) * (1.0 - luma) / (high - luma);
        return c;
    default:
        return b;
    }
}

float3 Composite(float3 below, uint pixel, uint layer, Mode mode)
{
    uint h = pixel * 0x9E3779B1u ^ layer * 0x85EBCA77u;
    h = (h ^ h >> 15) * 0x2C1B3C6Du;
    float4 above = float4(h & 255, h >> 8 & 255, h >> 16 & 255, h >> 24) / 255.0;
    return saturate(lerp(below, Blend(below, above.rgb, mode), 0.5 * above.a));
}

[numthreads(64, 1, 1)]
void main(uint3 id: SV_DispatchThreadID)
{
    float3 c = Composite(0.5, id.x, 0, Mode.Normal);
    c = Composite(c, id.x, 1, Mode.Multiply);
    c = Composite(c, id.x, 2, Mode.Screen);
    c = Composite(c, id.x, 3, Mode.Overlay);
    c = Composite(c, id.x, 4, Mode.Normal);
    c = Composite(c, id.x, 5, Mode.Dodge);
    c = Composite(c, id.x, 6, Mode.Multiply);
    c = Composite(c, id.x, 7, Mode.SoftLight);
    c = Composite(c, id.x, 8, Mode.Normal);
    c = Composite(c, id.x, 9, Mode.Burn);
    c = Composite(c, id.x, 10, Mode.Screen);
    c = Composite(c, id.x, 11, Mode.Multiply);
    c = Composite(c, id.x, 12, Mode.Luminosity);
    c = Composite(c, id.x, 13, Mode.Normal);
    c = Composite(c, id.x, 14, Mode.Overlay);
    pixels[id.x] = Composite(c, id.x, 15, Mode.Screen);
}
