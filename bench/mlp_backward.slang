// The backward pass of a small network, derived and by hand. Each invocation takes one sample.
// LEARNS is 1 for the weights' gradients too, which each wave sums into its own part of a buffer.

static const int kIn = 8, kHidden = 32, kOut = 4;
// Each neuron has its weights, then its bias.
static const int kSecond = kHidden * (kIn + 1);
static const int kThird = kSecond + kHidden * (kHidden + 1);
static const int kWeights = kThird + kOut * (kHidden + 1);

StructuredBuffer<float> weights;
StructuredBuffer<float> samples;  // Each input, then each target, of all the samples.
RWStructuredBuffer<float> inputGradients;
RWStructuredBuffer<float> weightGradients;
uniform uint count;

[BackwardDerivative(learn)]
float weight(uint id, int index) { return weights[index]; }

void learn(uint id, int index, float derivative)
{
#if LEARNS
    let sum = WaveActiveSum(derivative);
    if (WaveIsFirstLane())
        weightGradients[id / WaveGetLaneCount() * kWeights + index] = sum;
#endif
}

[Differentiable]
float[M] layer<let N : int, let M : int>(uint id, int first, float x[N], bool rectifies)
{
    float y[M];
    for (int j = 0; j < M; ++j)
    {
        float sum = weight(id, first + j * (N + 1) + N);
        for (int i = 0; i < N; ++i)
            sum += weight(id, first + j * (N + 1) + i) * x[i];
        y[j] = rectifies ? max(sum, 0) : sum;
    }
    return y;
}

[Differentiable]
float loss(uint id, float x[kIn])
{
    let a = layer<kIn, kHidden>(id, 0, x, true);
    let b = layer<kHidden, kHidden>(id, kSecond, a, true);
    let y = layer<kHidden, kOut>(id, kThird, b, false);
    float sum = 0;
    for (int j = 0; j < kOut; ++j)
    {
        let error = y[j] - samples[(kIn + j) * count + id];
        sum += error * error;
    }
    return sum;
}

float[kIn] inputsOf(uint id)
{
    float x[kIn];
    for (int i = 0; i < kIn; ++i)
        x[i] = samples[i * count + id];
    return x;
}

[numthreads(64, 1, 1)]
void derived(uint id : SV_DispatchThreadID)
{
    var x = diffPair(inputsOf(id));
    bwd_diff(loss)(id, x, 1);
    for (int i = 0; i < kIn; ++i)
        inputGradients[i * count + id] = x.d[i];
}

float[N] layerBackward<let N : int, let M : int>(uint id, int first, float x[N], float y[M], float dy[M], bool rectifies)
{
    float dx[N] = {};
    for (int j = 0; j < M; ++j)
    {
        let d = !rectifies || y[j] > 0 ? dy[j] : 0;
        learn(id, first + j * (N + 1) + N, d);
        for (int i = 0; i < N; ++i)
        {
            learn(id, first + j * (N + 1) + i, d * x[i]);
            dx[i] += d * weights[first + j * (N + 1) + i];
        }
    }
    return dx;
}

[numthreads(64, 1, 1)]
void byHand(uint id : SV_DispatchThreadID)
{
    let x = inputsOf(id);
    let a = layer<kIn, kHidden>(id, 0, x, true);
    let b = layer<kHidden, kHidden>(id, kSecond, a, true);
    let y = layer<kHidden, kOut>(id, kThird, b, false);
    float dy[kOut];
    for (int j = 0; j < kOut; ++j)
        dy[j] = 2 * (y[j] - samples[(kIn + j) * count + id]);
    let db = layerBackward(id, kThird, b, y, dy, false);
    let da = layerBackward(id, kSecond, a, b, db, true);
    let dx = layerBackward(id, 0, x, a, da, true);
    for (int i = 0; i < kIn; ++i)
        inputGradients[i * count + id] = dx[i];
}
