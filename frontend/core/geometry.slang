// Vectors and matrices as wholes.

bool any<T : __BuiltinType>(T x) { return bool(x); }
bool all<T : __BuiltinType>(T x) { return bool(x); }
bool all<T : __BuiltinType, let N : int>(vector<T, N> x) { return !any(!x); }
bool all<T : __BuiltinType, let R : int, let C : int>(matrix<T, R, C> x) { return !any(!x); }

bool any<T : __BuiltinType, let N : int>(vector<T, N> x)
{
    bool result = bool(x[0]);
    [ForceUnroll] for (int i = 1; i < N; ++i)
        result |= bool(x[i]);
    return result;
}

bool any<T : __BuiltinType, let R : int, let C : int>(matrix<T, R, C> x)
{
    bool result = any(x[0]);
    [ForceUnroll] for (int i = 1; i < R; ++i)
        result |= any(x[i]);
    return result;
}

// The conditions are decided at compile time, which is cheaper than unrolling a loop.
T dot<T : __Number, let N : int>(vector<T, N> a, vector<T, N> b)
{
    let x = a.x * b.x;
    let y = N > 1 ? x + a.y * b.y : x;
    let z = N > 2 ? y + a.z * b.z : y;
    return N > 3 ? z + a.w * b.w : z;
}

T dot<T : __Number>(T a, T b) { return a * b; }
vector<T, 3> cross<T : __Number>(vector<T, 3> a, vector<T, 3> b) { return a.yzx * b.zxy - a.zxy * b.yzx; }
T length<T : __Real, let N : int>(vector<T, N> x) { return sqrt(dot(x, x)); }
T length<T : __Real>(T x) { return abs(x); }
T distance<T : __Real, let N : int>(vector<T, N> a, vector<T, N> b) { return length(a - b); }
T distance<T : __Real>(T a, T b) { return abs(a - b); }
vector<T, N> normalize<T : __Real, let N : int>(vector<T, N> x) { return x / length(x); }
T normalize<T : __Real>(T x) { return x / abs(x); }
vector<T, 4> dst<T : __Real>(vector<T, 4> a, vector<T, 4> b) { return vector<T, 4>(T(1), a.y * b.y, a.z, b.w); }

vector<T, N> reflect<T : __Real, let N : int>(vector<T, N> incident, vector<T, N> normal)
{
    return incident - T(2) * dot(normal, incident) * normal;
}

vector<T, N> refract<T : __Real, let N : int>(vector<T, N> incident, vector<T, N> normal, T eta)
{
    let cosine = dot(normal, incident);
    let k = T(1) - eta * eta * (T(1) - cosine * cosine);
    return select(k < T(0), vector<T, N>(T(0)), eta * incident - (eta * cosine + sqrt(k)) * normal);
}

vector<T, N> faceforward<T : __Real, let N : int>(vector<T, N> normal, vector<T, N> incident, vector<T, N> reference)
{
    return select(dot(reference, incident) < T(0), normal, -normal);
}

float4 lit(float n_dot_l, float n_dot_h, float power)
{
    return float4(1, max(n_dot_l, 0), n_dot_l < 0 || n_dot_h < 0 ? 0 : pow(n_dot_h, power), 1);
}

T mul<T : __Number>(T a, T b) { return a * b; }
vector<T, N> mul<T : __Number, let N : int>(vector<T, N> a, T b) { return a * b; }
vector<T, N> mul<T : __Number, let N : int>(T a, vector<T, N> b) { return a * b; }
matrix<T, R, C> mul<T : __Number, let R : int, let C : int>(matrix<T, R, C> a, T b) { return a * b; }
matrix<T, R, C> mul<T : __Number, let R : int, let C : int>(T a, matrix<T, R, C> b) { return a * b; }
T mul<T : __Number, let N : int>(vector<T, N> a, vector<T, N> b) { return dot(a, b); }

vector<T, C> mul<T : __Number, let R : int, let C : int>(vector<T, R> a, matrix<T, R, C> b)
{
    let x = a.x * b[0];
    let y = R > 1 ? x + a.y * b[1] : x;
    let z = R > 2 ? y + a.z * b[2] : y;
    return R > 3 ? z + a.w * b[3] : z;
}

vector<T, R> mul<T : __Number, let R : int, let C : int>(matrix<T, R, C> a, vector<T, C> b)
{
    vector<T, R> result;
    [ForceUnroll] for (int i = 0; i < R; ++i)
        result[i] = dot(a[i], b);
    return result;
}

matrix<T, R, C> mul<T : __Number, let R : int, let N : int, let C : int>(matrix<T, R, N> a, matrix<T, N, C> b)
{
    matrix<T, R, C> result;
    [ForceUnroll] for (int i = 0; i < R; ++i)
        result[i] = mul(a[i], b);
    return result;
}

matrix<T, C, R> transpose<T : __BuiltinType, let R : int, let C : int>(matrix<T, R, C> m)
{
    matrix<T, C, R> result;
    [ForceUnroll] for (int i = 0; i < R; ++i)
        [ForceUnroll] for (int j = 0; j < C; ++j)
            result[j][i] = m[i][j];
    return result;
}

T determinant<T : __Number, let N : int>(matrix<T, N, N> m)
{
    if (N == 1)
        return m._m00;
    if (N == 2)
        return m._m00 * m._m11 - m._m01 * m._m10;
    if (N == 3)
        return dot(m[0].xyz, cross(m[1].xyz, m[2].xyz));
    // By the 2 x 2 minors of the first two rows and of the last two.
    let top_with_w = m[0].xyz * m[1].w - m[1].xyz * m[0].w;
    let bottom_with_w = m[2].xyz * m[3].w - m[3].xyz * m[2].w;
    return dot(cross(m[0].xyz, m[1].xyz), bottom_with_w) + dot(cross(m[2].xyz, m[3].xyz), top_with_w);
}
