// Graph attention: a score for each edge, and the values that the scores weigh.
[Differentiable] float score(float fromSource, float fromDestination)
{
    float sum = fromSource + fromDestination;
    return max(sum, 0.2 * sum);
}

[Differentiable] float value(float h) { return h; }

// An edge MLP of the displacement and the source's charge.
[Differentiable] float mlp(float3 d, float charge, float w1[16][4], float b1[16], float w2[16])
{
    float result = 0;
    [ForceUnroll] for (int h = 0; h < 16; ++h)
        result += w2[h] * max(dot(float3(w1[h][0], w1[h][1], w1[h][2]), d) + w1[h][3] * charge + b1[h], 0);
    return result;
}
