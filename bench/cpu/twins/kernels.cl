// The kernels in OpenCL C, line for line, with sub-groups for waves. Each takes all of its case's
// buffers, then its size.
#define IN(type) global const type* restrict
#define OUT(type) global type* restrict
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)
#define WAVES __attribute__((intel_reqd_sub_group_size(32)))

kernel void pointwise(IN(float) a, IN(float) b, OUT(float) result, uint n) {
    size_t i = get_global_id(0);
    if (i < n) result[i] = sqrt(a[i] * b[i] + a[i]);
}

static float ramp(float v, float peak) { return clamp(1.5f - fabs(4.0f * v - peak), 0.0f, 1.0f); }

kernel void heatmap(IN(float) field, OUT(float) result, uint n) {
    size_t x = get_global_id(0), y = get_global_id(1), i = y * n + x;
    if (x >= n || y >= n) return;
    result[3 * i] = ramp(field[i], 3);
    result[3 * i + 1] = ramp(field[i], 2);
    result[3 * i + 2] = ramp(field[i], 1);
}

kernel void mandelbrot(IN(float) view, OUT(uint) result, uint n) {
    uint x = get_global_id(0), y = get_global_id(1);
    if (x >= n || y >= n) return;
    float cr = view[0] + x * view[2], ci = view[1] + y * view[2];
    float zr = cr, zi = ci;
    uint count = 0;
    for (; count < 256; ++count) {
        if (zr * zr + zi * zi > 4.0f) break;
        float next = zr * zr - zi * zi + cr;
        zi = 2.0f * zr * zi + ci;
        zr = next;
    }
    result[y * n + x] = count;
}

static float normal(float x) {
    float k = 1.0f / (1.0f + 0.2316419f * fabs(x));
    float p = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
    float tail = 0.39894228f * exp(-0.5f * x * x) * p;
    return x > 0 ? 1.0f - tail : tail;
}

kernel void black_scholes(IN(float) spot, IN(float) strike, IN(float) years, OUT(float) result, uint n) {
    const float rate = 0.02f, volatility = 0.3f;
    size_t i = get_global_id(0);
    if (i >= n) return;
    float s = spot[i], x = strike[i], t = years[i];
    float spread = volatility * sqrt(t);
    float d = (log(s / x) + (rate + 0.5f * volatility * volatility) * t) / spread;
    result[i] = s * normal(d) - x * exp(-rate * t) * normal(d - spread);
}

kernel void nbody(IN(float4) bodies, OUT(float) result, uint n) {
    size_t i = get_global_id(0);
    if (i >= n) return;
    float3 here = bodies[i].xyz, pull = 0;
    for (uint j = 0; j < n; ++j) {
        float4 other = bodies[j];
        float3 d = other.xyz - here;
        float inverse = 1.0f / sqrt(0.01f + d.x * d.x + d.y * d.y + d.z * d.z);
        pull += d * (other.w * inverse * (inverse * inverse));
    }
    vstore3(pull, i, result);
}

kernel void stencil(IN(float) grid, OUT(float) result, uint size) {
    size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2), n = size;
    if (x == 0 || y == 0 || z == 0 || x >= n - 1 || y >= n - 1 || z >= n - 1) return;
    size_t i = (z * n + y) * n + x;
    float around = grid[i - 1] + grid[i + 1] + grid[i - n] + grid[i + n] + grid[i - n * n] + grid[i + n * n];
    result[i] = 0.4f * grid[i] + 0.1f * around;
}

#define FAR 1e30f

static float dot3(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

static float enter(float3 origin, float3 direction, float4 sphere) {
    float3 to = sphere.xyz - origin;
    float along = dot3(to, direction);
    float inside = along * along - (dot3(to, to) - sphere.w * sphere.w);
    if (inside <= 0) return FAR;
    float t = along - sqrt(inside);
    return t > 0 ? t : FAR;
}

kernel void spheres(IN(float4) scene, OUT(float) result, uint n) {
    const float3 light = (float3)(0.48f, 0.64f, -0.6f);
    uint x = get_global_id(0), y = get_global_id(1);
    if (x >= n || y >= n) return;
    float3 ray = (float3)((float2)(x, y) * (1.0f / n) - 0.5f, 1.0f);
    ray *= 1.0f / sqrt(dot3(ray, ray));
    float nearest = FAR;
    uint hit = 0;
    for (uint i = 0; i < 64; ++i) {
        float t = enter(0, ray, scene[i]);
        if (t < nearest) {
            nearest = t;
            hit = i;
        }
    }
    float shade = 0;
    if (nearest < FAR) {
        float4 sphere = scene[hit];
        float3 outward = (ray * nearest - sphere.xyz) * (1.0f / sphere.w);
        float3 above = ray * nearest + 0.01f * outward;
        float lit = dot3(outward, light);
        for (uint i = 0; i < 64 && lit > 0; ++i) {
            if (enter(above, light, scene[i]) < FAR) lit = 0;
        }
        shade = lit > 0 ? 0.1f + lit : 0.1f;
    }
    result[y * n + x] = shade;
}

kernel void matmul(IN(float) a, IN(float) b, OUT(float) result, uint n) {
    local float tileA[32][32], tileB[32][32];
    size_t x = get_local_id(0), y = get_local_id(1);
    size_t column = get_global_id(0), top = get_group_id(1) * 32;
    float sums[4] = {0};
    for (uint start = 0; start < n; start += 32) {
#pragma unroll
        for (uint r = 0; r < 4; ++r) {
            size_t row = y * 4 + r;
            tileA[row][x] = a[(top + row) * n + start + x];
            tileB[row][x] = b[(start + row) * n + column];
        }
        SYNC();
#pragma unroll
        for (uint k = 0; k < 32; ++k) {
#pragma unroll
            for (uint r = 0; r < 4; ++r) sums[r] += tileA[y * 4 + r][k] * tileB[k][x];
        }
        SYNC();
    }
#pragma unroll
    for (uint r = 0; r < 4; ++r) result[(top + y * 4 + r) * n + column] = sums[r];
}

kernel void reduction(IN(float) numbers, OUT(float) result, uint n) {
    local float partial[256];
    size_t me = get_local_id(0), group = get_group_id(0);
    float sum = 0;
#pragma unroll
    for (uint k = 0; k < 8; ++k) sum += numbers[group * 2048 + k * 256 + me];
    partial[me] = sum;
    SYNC();
#pragma unroll
    for (uint width = 128; width > 0; width >>= 1) {
        if (me < width) partial[me] += partial[me + width];
        SYNC();
    }
    if (me == 0) result[group] = partial[0];
}

static size_t firstOf() {
    return get_group_id(0) * 2048 + get_sub_group_id() * 32 * 16 + get_sub_group_local_id();
}

static void sumWaves(IN(uint) numbers, local uint* waveTotals) {
    uint sum = 0;
#pragma unroll
    for (uint k = 0; k < 16; ++k) sum += numbers[firstOf() + k * 32];
    sum = sub_group_reduce_add(sum);
    if (get_sub_group_local_id() == 0) waveTotals[get_sub_group_id()] = sum;
    SYNC();
}

WAVES kernel void prefix_totals(IN(uint) numbers, OUT(uint) totals, OUT(uint) result, uint n) {
    local uint waveTotals[4];
    sumWaves(numbers, waveTotals);
    if (get_local_id(0) != 0) return;
    totals[get_group_id(0)] = waveTotals[0] + waveTotals[1] + waveTotals[2] + waveTotals[3];
}

// PoCL needs every sub-group to reach a collective, so here one invocation does it all.
kernel void prefix_offsets(IN(uint) numbers, OUT(uint) totals, OUT(uint) result, uint n) {
    if (get_local_id(0) != 0) return;
    uint before = 0;
    for (uint i = 0; i < n / 2048; ++i) {
        uint total = totals[i];
        totals[i] = before;
        before += total;
    }
}

WAVES kernel void prefix_scan(IN(uint) numbers, OUT(uint) totals, OUT(uint) result, uint n) {
    local uint waveTotals[4];
    sumWaves(numbers, waveTotals);
    uint before = totals[get_group_id(0)];
    for (uint wave = 0; wave < 4; ++wave) before += wave < get_sub_group_id() ? waveTotals[wave] : 0;
    for (uint k = 0; k < 16; ++k) {
        size_t i = firstOf() + k * 32;
        uint number = numbers[i];
        result[i] = before + sub_group_scan_exclusive_add(number);
        before += sub_group_reduce_add(number);
    }
}

kernel void histogram(IN(uint) numbers, OUT(uint) result, uint n) {
    local uint bins[256];
    size_t me = get_local_id(0), group = get_group_id(0);
    bins[me] = 0;
    SYNC();
    for (uint k = 0; k < 64; ++k) atomic_inc(&bins[numbers[group * 16384 + k * 256 + me] >> 24]);
    SYNC();
    atomic_add(&result[me], bins[me]);
}

kernel void radix_count(IN(uint) keys, OUT(uint) counts, OUT(uint) result, uint n) {
    local uint bins[256];
    size_t me = get_local_id(0), group = get_group_id(0);
    bins[me] = 0;
    SYNC();
    for (uint k = 0; k < 16; ++k) atomic_inc(&bins[keys[group * 4096 + k * 256 + me] & 255]);
    SYNC();
    counts[group * 256 + me] = bins[me];
}

kernel void radix_offsets(IN(uint) keys, OUT(uint) counts, OUT(uint) result, uint n) {
    local uint bins[256];
    size_t digit = get_local_id(0);
    uint total = 0;
    for (uint block = 0; block < n / 4096; ++block) total += counts[block * 256 + digit];
    bins[digit] = total;
    SYNC();
    uint before = 0;
    for (uint other = 0; other < 256; ++other) before += other < digit ? bins[other] : 0;
    for (uint block = 0; block < n / 4096; ++block) {
        uint count = counts[block * 256 + digit];
        counts[block * 256 + digit] = before;
        before += count;
    }
}

// A ballot costs PoCL a barrier and a loop over the lanes, so each invocation compares its digit
// with those of its 31 neighbours in local memory instead.
kernel void radix_scatter(IN(uint) keys, OUT(uint) counts, OUT(uint) result, uint n) {
    local uint waveBins[4][256], digits[4][32];
    size_t me = get_local_id(0), group = get_group_id(0), wave = me / 32;
    uint lane = me % 32;
    size_t first = group * 4096 + wave * 1024 + lane;
    for (uint start = 0; start < 256; start += 32) waveBins[wave][start + lane] = 0;

    uint ranks[32];
    for (uint k = 0; k < 32; ++k) {
        uint digit = keys[first + k * 32] & 255;
        digits[wave][lane] = digit;
        SYNC();
        uint same = 0;
        for (uint other = 0; other < 32; ++other) same |= digits[wave][other] == digit ? 1u << other : 0;
        ranks[k] = waveBins[wave][digit] + popcount(same & ((1u << lane) - 1));
        SYNC();
        if (same >> lane == 1) waveBins[wave][digit] = ranks[k] + 1;
    }
    SYNC();

    for (uint start = 0; start < 256; start += 128) {
        uint before = counts[group * 256 + start + me];
        for (uint other = 0; other < 4; ++other) {
            uint count = waveBins[other][start + me];
            waveBins[other][start + me] = before;
            before += count;
        }
    }
    SYNC();

    for (uint k = 0; k < 32; ++k) {
        uint key = keys[first + k * 32];
        result[waveBins[wave][key & 255] + ranks[k]] = key;
    }
}
