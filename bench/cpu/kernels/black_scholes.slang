// Prices n European call options.
StructuredBuffer<float> spot, strike, years;
RWStructuredBuffer<float> result;
uniform uint n;

static const float kRate = 0.02, kVolatility = 0.3;

// The normal distribution function, by formula 26.2.17 of Abramowitz and Stegun.
float normal(float x) {
    float k = 1.0 / (1.0 + 0.2316419 * abs(x));
    float p = k * (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
    float tail = 0.39894228 * exp(-0.5 * x * x) * p;
    return x > 0 ? 1.0 - tail : tail;
}

[shader("compute")]
[numthreads(256, 1, 1)]
void black_scholes(uint i : SV_DispatchThreadID) {
    if (i >= n) return;
    float s = spot[i], x = strike[i], t = years[i];
    float spread = kVolatility * sqrt(t);
    float d = (log(s / x) + (kRate + 0.5 * kVolatility * kVolatility) * t) / spread;
    result[i] = s * normal(d) - x * exp(-kRate * t) * normal(d - spread);
}
