// R is float or double.

[Differentiable] R copy(R x) { return x; }
[Differentiable] R weighted(R x, R w) { return w * x; }
[Differentiable] R diffuse(R uj, R ui, R w, R rate = 1) { return rate * w * (uj - ui); }
[Differentiable] R score(R a, R b) { return max(a + b, 0.2 * (a + b)); }
[Differentiable] R relax(R total, R ui, R dt) { return ui + dt * total; }
[Differentiable] R ratio(R above, R below) { return above / (1 + below * below); }
[Differentiable] vector<R, 3> spring(vector<R, 3> d, R k) { return k * d * (1 - 0.1 / length(d)); }
[Differentiable] vector<R, 2> pair(R x, R w) { return vector<R, 2>(x * w, x + w); }
int one() { return 1; }
int hop(int distance) { return distance + 1; }
int least(int found, int own) { return min(found, own); }
R plain(R x) { return x; }
T same<T : IArithmetic>(T x) { return x; }

// These share names with the library's members.
R edge(R row) { return 2 * row; }
R store(R feature) { return feature + 1; }

uniform R gain;
R amplify(R x) { return gain * x; }
R lookUp(int x, StructuredBuffer<R> table) { return table[x]; }

[Differentiable]
vector<R, 2> mlp(vector<R, 3> d, R x, R w1[5][4], R w2[2][5])
{
    R inputs[4] = { d.x, d.y, d.z, x };
    vector<R, 2> result = 0;
    [ForceUnroll] for (int h = 0; h < 5; ++h)
    {
        R sum = 0;
        [ForceUnroll] for (int i = 0; i < 4; ++i) sum += w1[h][i] * inputs[i];
        result += max(sum, 0) * vector<R, 2>(w2[0][h], w2[1][h]);
    }
    return result;
}

struct Moments : IDifferentiable { R count, sum, squares; }
Moments none() { return { 0, 0, 0 }; }
[Differentiable] Moments moments(R x) { return { 1, x, x * x }; }
[Differentiable] Moments join(Moments a, Moments b) { return { a.count + b.count, a.sum + b.sum, a.squares + b.squares }; }
Moments part(Moments a, Moments b) { return { a.count - b.count, a.sum - b.sum, a.squares - b.squares }; }
[Differentiable] R variance(Moments m)
{
    R count = max(m.count, 1), mean = m.sum / count;
    return m.squares / count - mean * mean;
}

float product(float s) { return s; }
[Differentiable] R scaled(R s, R scale) { return s * scale; }
[Differentiable] T[N] whole<T : __BuiltinFloatingPointType, let N : int>(T[N] x) { return x; }
[Differentiable] vector<R, 2> shifted(vector<R, 2> x, R by) { return x + by; }
float biased(float s, float ofKey, float ofQuery) { return s + ofKey * ofQuery; }
float relative(float s, uint i, uint j)
{
    assert(j <= i);
    return s;
}
float banded(float s, int i, int j, int head, int window, float slope)
{
    return abs(i - j) > window ? -1.0 / 0.0 : 5 * tanh(s / 5) - slope * (head + 1) * abs(i - j);
}

[Differentiable] half narrow(half x, half w) { return x * w; }
[Differentiable] R masked(R s, R mask) { return (s + mask) * 0.3; }
vector<R, 3> offset(vector<R, 3> d) { return d; }
vector<R, 3> move(vector<R, 3> pull, vector<R, 3> p) { return p + 0.1 * pull; }
[Differentiable] R bilinear(R x[40], R w[40][40])
{
    R sum = 0;
    for (int i = 0; i < 40; ++i)
        for (int j = 0; j < 40; ++j) sum += x[i] * w[i][j] * x[j];
    return sum;
}
