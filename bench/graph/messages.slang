[Differentiable] float copy(float x) { return x; }
[Differentiable] float weighted(float x, float w) { return w * x; }
float other(float y, float v) { return v * y; }
float diffuse(float uj, float ui, float w) { return w * (uj - ui); }
float damp(float total, float base) { return base + 0.85 * total; }
float given(float s) { return s; }
[Differentiable] float attend(float a, float b) { return max(a + b, 0.2 * (a + b)); }
float gaussian(float3 d, float x, float sharpness) { return exp(-sharpness * dot(d, d)) * x; }

[Differentiable]
float spring(float3 d, float rest)
{
    float stretch = length(d) - rest;
    return stretch * stretch;
}

[Differentiable]
float[8] mlp(float3 d, float x[8], float w1[11][16], float b1[16], float w2[8][16])
{
    float result[8] = {};
    [ForceUnroll] for (int h = 0; h < 16; ++h)
    {
        float sum = b1[h] + w1[0][h] * d.x + w1[1][h] * d.y + w1[2][h] * d.z;
        [ForceUnroll] for (int i = 0; i < 8; ++i) sum += w1[3 + i][h] * x[i];
        sum = max(sum, 0);
        [ForceUnroll] for (int o = 0; o < 8; ++o) result[o] += w2[o][h] * sum;
    }
    return result;
}
float capped(float s, int i, int j, float cap, float slope) { return clamp(s, -cap, cap) - slope * abs(i - j); }
float scaled(float s, float scale) { return s * scale; }
float[64] whole(float v[64]) { return v; }
