// The kernels as one would write them in ISPC. Each takes its case's buffers, its size, and a range
// of items, which are rows or blocks. Where a group of the original cooperates, one gang does the
// whole block, with no barrier.
#define KERNEL(name) \
    export void name(void* uniform buffers[], uniform int n, uniform int first, uniform int end)
#define BUFFER(type, name, index) uniform type* uniform name = (uniform type* uniform)buffers[index]
#define FOR_EACH_ITEM(name) for (uniform int name = first; name < end; ++name)

KERNEL(pointwise) {
    BUFFER(float, a, 0); BUFFER(float, b, 1); BUFFER(float, result, 2);
    foreach (i = first * 256 ... min(end * 256, n)) result[i] = sqrt(a[i] * b[i] + a[i]);
}

static inline float ramp(float v, uniform float peak) {
    return clamp(1.5f - abs(4.0f * v - peak), 0.0f, 1.0f);
}

KERNEL(heatmap) {
    BUFFER(float, field, 0); BUFFER(float, result, 1);
    for (uniform int i = first * n; i < end * n; i += programCount) {
        float v = field[i + programIndex];
        soa_to_aos3(ramp(v, 3), ramp(v, 2), ramp(v, 1), &result[3 * i]);
    }
}

KERNEL(mandelbrot) {
    BUFFER(float, view, 0); BUFFER(int, result, 1);
    FOR_EACH_ITEM(y) {
        foreach (x = 0 ... n) {
            float cr = view[0] + x * view[2], ci = view[1] + y * view[2];
            float zr = cr, zi = ci;
            int count = 0;
            for (; count < 256; ++count) {
                if (zr * zr + zi * zi > 4.0f) break;
                float nextR = zr * zr - zi * zi + cr, nextI = 2.0f * zr * zi + ci;
                unmasked {
                    zr = nextR;
                    zi = nextI;
                }
            }
            result[y * n + x] = count;
        }
    }
}

static inline float normal(float x) {
    float k = 1.0f / (1.0f + 0.2316419f * abs(x));
    float p = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
    float tail = 0.39894228f * exp(-0.5f * x * x) * p;
    return x > 0 ? 1.0f - tail : tail;
}

KERNEL(black_scholes) {
    BUFFER(float, spot, 0); BUFFER(float, strike, 1); BUFFER(float, years, 2); BUFFER(float, result, 3);
    const uniform float rate = 0.02f, volatility = 0.3f;
    foreach (i = first * 256 ... min(end * 256, n)) {
        float s = spot[i], x = strike[i], t = years[i];
        float spread = volatility * sqrt(t);
        float d = (log(s / x) + (rate + 0.5f * volatility * volatility) * t) / spread;
        result[i] = s * normal(d) - x * exp(-rate * t) * normal(d - spread);
    }
}

KERNEL(nbody) {
    BUFFER(float, bodies, 0); BUFFER(float, result, 1);
    for (uniform int i = first * 64; i < end * 64; i += programCount) {
        float x, y, z, mass, pullX = 0, pullY = 0, pullZ = 0;
        aos_to_soa4(&bodies[4 * i], &x, &y, &z, &mass);
        for (uniform float* uniform other = bodies; other != bodies + 4 * n; other += 4) {
            float dx = other[0] - x, dy = other[1] - y, dz = other[2] - z;
            float inverse = 1.0f / sqrt(0.01f + dx * dx + dy * dy + dz * dz);
            float weight = other[3] * inverse * (inverse * inverse);
            pullX += dx * weight;
            pullY += dy * weight;
            pullZ += dz * weight;
        }
        soa_to_aos3(pullX, pullY, pullZ, &result[3 * i]);
    }
}

KERNEL(stencil) {
    BUFFER(float, grid, 0); BUFFER(float, result, 1);
    for (uniform int z = max(first, 1); z < min(end, n - 1); ++z) {
        for (uniform int y = 1; y < n - 1; ++y) {
            foreach (x = 1 ... n - 1) {
                int i = (z * n + y) * n + x;
                float around = grid[i - 1] + grid[i + 1] + grid[i - n] + grid[i + n] + grid[i - n * n] + grid[i + n * n];
                result[i] = 0.4f * grid[i] + 0.1f * around;
            }
        }
    }
}

#define FAR 1e30f
// A macro, so that each operand keeps its own variability.
#define DEFINE_ENTER(Origin, Direction) \
    static inline float enter(Origin x, Origin y, Origin z, Direction dx, Direction dy, Direction dz, \
                              uniform float sphere[]) { \
        Origin toX = sphere[0] - x, toY = sphere[1] - y, toZ = sphere[2] - z; \
        float along = toX * dx + toY * dy + toZ * dz; \
        float inside = along * along - (toX * toX + toY * toY + toZ * toZ - sphere[3] * sphere[3]); \
        if (all(inside <= 0)) return FAR; \
        float t = along - sqrt(inside); \
        return select(and(inside > 0, t > 0), t, FAR); \
    }
DEFINE_ENTER(uniform float, float)
DEFINE_ENTER(float, uniform float)

KERNEL(spheres) {
    BUFFER(float, scene, 0); BUFFER(float, result, 1);
    FOR_EACH_ITEM(row) {
        foreach (column = 0 ... n) {
            float x = column * (1.0f / n) - 0.5f, y = row * (1.0f / n) - 0.5f;
            float z = 1.0f / sqrt(x * x + y * y + 1.0f);
            x *= z;
            y *= z;
            float nearest = FAR;
            int hit = 0;
            for (uniform int i = 0; i < 64; ++i) {
                float t = enter(0.0f, 0.0f, 0.0f, x, y, z, &scene[4 * i]);
                if (t < nearest) {
                    nearest = t;
                    hit = i;
                }
            }
            float shade = 0;
            if (nearest < FAR) {
                x *= nearest;
                y *= nearest;
                z *= nearest;
                float inverse = 1.0f / scene[4 * hit + 3];
                float nx = (x - scene[4 * hit]) * inverse;
                float ny = (y - scene[4 * hit + 1]) * inverse;
                float nz = (z - scene[4 * hit + 2]) * inverse;
                x += 0.01f * nx;
                y += 0.01f * ny;
                z += 0.01f * nz;
                float lit = 0.48f * nx + 0.64f * ny - 0.6f * nz;
                for (uniform int i = 0; i < 64 && any(lit > 0); ++i) {
                    if (enter(x, y, z, 0.48f, 0.64f, -0.6f, &scene[4 * i]) < FAR) lit = 0;
                }
                shade = lit > 0 ? 0.1f + lit : 0.1f;
            }
            result[row * n + column] = shade;
        }
    }
}

KERNEL(matmul) {
    BUFFER(float, a, 0); BUFFER(float, b, 1); BUFFER(float, result, 2);
    FOR_EACH_ITEM(tile) {
        uniform int top = tile / (n / 32) * 32, left = tile % (n / 32) * 32;
        uniform float tileA[32][32], tileB[32][32], sums[32][32];
        for (uniform int row = 0; row < 32; ++row) foreach (x = 0 ... 32) sums[row][x] = 0;
        for (uniform int start = 0; start < n; start += 32) {
            for (uniform int row = 0; row < 32; ++row) {
                foreach (x = 0 ... 32) {
                    tileA[row][x] = a[(top + row) * n + start + x];
                    tileB[row][x] = b[(start + row) * n + left + x];
                }
            }
            for (uniform int row = 0; row < 32; row += 4) {
                foreach (x = 0 ... 32) {
                    float s0 = sums[row][x], s1 = sums[row + 1][x], s2 = sums[row + 2][x], s3 = sums[row + 3][x];
                    for (uniform int k = 0; k < 32; ++k) {
                        float right = tileB[k][x];
                        s0 += tileA[row][k] * right;
                        s1 += tileA[row + 1][k] * right;
                        s2 += tileA[row + 2][k] * right;
                        s3 += tileA[row + 3][k] * right;
                    }
                    sums[row][x] = s0;
                    sums[row + 1][x] = s1;
                    sums[row + 2][x] = s2;
                    sums[row + 3][x] = s3;
                }
            }
        }
        for (uniform int row = 0; row < 32; ++row) {
            foreach (x = 0 ... 32) result[(top + row) * n + left + x] = sums[row][x];
        }
    }
}

KERNEL(reduction) {
    BUFFER(float, numbers, 0); BUFFER(float, result, 1);
    FOR_EACH_ITEM(block) {
        float sum = 0;
        foreach (i = 0 ... 2048) sum += numbers[block * 2048 + i];
        result[block] = reduce_add(sum);
    }
}

KERNEL(prefix_totals) {
    BUFFER(int, numbers, 0); BUFFER(int, totals, 1);
    FOR_EACH_ITEM(block) {
        int sum = 0;
        foreach (i = 0 ... 2048) sum += numbers[block * 2048 + i];
        totals[block] = (uniform int)reduce_add(sum);
    }
}

// The library's exclusive_scan_add goes lane by lane, which is slower.
static inline void scan(uniform int from[], uniform int to[], uniform int count, uniform int before) {
    for (uniform int i = 0; i < count; i += programCount) {
        int number = from[i + programIndex];
        int sum = number + shift(number, -1);
        sum += shift(sum, -2);
        sum += shift(sum, -4);
        if (programCount > 8) sum += shift(sum, -8);
        to[i + programIndex] = before + sum - number;
        before += extract(sum, programCount - 1);
    }
}

KERNEL(prefix_offsets) {
    BUFFER(int, totals, 1);
    scan(totals, totals, n / 2048, 0);
}

KERNEL(prefix_scan) {
    BUFFER(int, numbers, 0); BUFFER(int, totals, 1); BUFFER(int, result, 2);
    FOR_EACH_ITEM(block) scan(&numbers[block * 2048], &result[block * 2048], 2048, totals[block]);
}

// This and the radix sort count in uniform code, which is faster than atomic_add_local.
KERNEL(histogram) {
    BUFFER(uint32, numbers, 0); BUFFER(int, result, 1);
    FOR_EACH_ITEM(block) {
        uniform int bins[256];
        foreach (i = 0 ... 256) bins[i] = 0;
        uniform uint32* uniform from = &numbers[block * 16384];
#pragma unroll 8
        for (uniform int i = 0; i < 16384; ++i) ++bins[from[i] >> 24];
        for (uniform int i = 0; i < 256; ++i) atomic_add_global(&result[i], bins[i]);
    }
}

KERNEL(radix_count) {
    BUFFER(uint32, keys, 0); BUFFER(int, counts, 1);
    FOR_EACH_ITEM(block) {
        uniform int bins[256];
        foreach (i = 0 ... 256) bins[i] = 0;
        uniform uint32* uniform from = &keys[block * 4096];
#pragma unroll 8
        for (uniform int i = 0; i < 4096; ++i) ++bins[from[i] & 255];
        foreach (i = 0 ... 256) counts[block * 256 + i] = bins[i];
    }
}

KERNEL(radix_offsets) {
    BUFFER(int, counts, 1);
    uniform int before[256];
    foreach (digit = 0 ... 256) before[digit] = 0;
    for (uniform int block = 0; block < n / 4096; ++block) {
        foreach (digit = 0 ... 256) before[digit] += counts[block * 256 + digit];
    }
    scan(before, before, 256, 0);
    for (uniform int block = 0; block < n / 4096; ++block) {
        foreach (digit = 0 ... 256) {
            int count = counts[block * 256 + digit];
            counts[block * 256 + digit] = before[digit];
            before[digit] += count;
        }
    }
}

KERNEL(radix_scatter) {
    BUFFER(uint32, keys, 0); BUFFER(int, counts, 1); BUFFER(uint32, result, 2);
    FOR_EACH_ITEM(block) {
        uniform int next[256];
        foreach (i = 0 ... 256) next[i] = counts[block * 256 + i];
        uniform uint32* uniform from = &keys[block * 4096];
#pragma unroll 8
        for (uniform int i = 0; i < 4096; ++i) {
            uniform uint32 key = from[i];
            result[next[key & 255]++] = key;
        }
    }
}
