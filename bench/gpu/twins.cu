// The kernels of bench/cpu/kernels in CUDA C++, line for line, with every fact that Argot has: the
// group's size, what is read-only and that a wave has 32 lanes. They also promise that no buffers
// overlap. Each takes all of its case's buffers, then its size.
#include <cstdint>

#define KERNEL(threads) extern "C" __global__ void __launch_bounds__(threads)

using uint = uint32_t;
template <typename T>
using In = const T* __restrict__;
template <typename T>
using Out = T* __restrict__;

constexpr uint kLanes = 32, kAllLanes = ~0U;

__device__ float3 operator+(float3 a, float3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
__device__ float3 operator-(float3 a, float3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
__device__ float3 operator*(float3 a, float b) { return {a.x * b, a.y * b, a.z * b}; }
__device__ float Dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
__device__ float3 Xyz(float4 v) { return {v.x, v.y, v.z}; }

KERNEL(256) pointwise(In<float> a, In<float> b, Out<float> result, uint n) {
  const uint i = blockIdx.x * 256 + threadIdx.x;
  if (i < n) result[i] = sqrtf(a[i] * b[i] + a[i]);
}

__device__ float Ramp(float value, float peak) {
  return __saturatef(1.5f - fabsf(4.0f * value - peak));
}

KERNEL(256) heatmap(In<float> field, Out<float3> result, uint n) {
  const uint x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  if (x >= n || y >= n) return;
  const uint i = y * n + x;
  result[i] = {Ramp(field[i], 3), Ramp(field[i], 2), Ramp(field[i], 1)};
}

KERNEL(64) mandelbrot(In<float> view, Out<uint> result, uint n) {
  const uint x = blockIdx.x * 8 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
  if (x >= n || y >= n) return;
  const float cr = view[0] + x * view[2], ci = view[1] + y * view[2];
  float zr = cr, zi = ci;
  uint count = 0;
  for (; count < 256; ++count) {
    if (zr * zr + zi * zi > 4.0f) break;
    const float next = zr * zr - zi * zi + cr;
    zi = 2.0f * zr * zi + ci;
    zr = next;
  }
  result[y * n + x] = count;
}

__device__ float Normal(float x) {
  const float k = 1.0f / (1.0f + 0.2316419f * fabsf(x));
  const float p =
      k * (0.31938153f +
           k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
  const float tail = 0.39894228f * expf(-0.5f * x * x) * p;
  return x > 0 ? 1.0f - tail : tail;
}

KERNEL(256)
black_scholes(In<float> spot, In<float> strike, In<float> years, Out<float> result, uint n) {
  constexpr float kRate = 0.02f, kVolatility = 0.3f;
  const uint i = blockIdx.x * 256 + threadIdx.x;
  if (i >= n) return;
  const float s = spot[i], x = strike[i], t = years[i];
  const float spread = kVolatility * sqrtf(t);
  const float d = (logf(s / x) + (kRate + 0.5f * kVolatility * kVolatility) * t) / spread;
  result[i] = s * Normal(d) - x * expf(-kRate * t) * Normal(d - spread);
}

KERNEL(64) nbody(In<float4> bodies, Out<float3> result, uint n) {
  const uint i = blockIdx.x * 64 + threadIdx.x;
  if (i >= n) return;
  const float3 here = Xyz(bodies[i]);
  float3 pull = {};
  for (uint j = 0; j < n; ++j) {
    const float4 other = bodies[j];
    const float3 d = Xyz(other) - here;
    const float inverse = 1.0f / sqrtf(0.01f + d.x * d.x + d.y * d.y + d.z * d.z);
    pull = pull + d * (other.w * inverse * (inverse * inverse));
  }
  result[i] = pull;
}

KERNEL(256) stencil(In<float> grid, Out<float> result, uint n) {
  const uint x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 4 + threadIdx.y;
  const uint z = blockIdx.z * 2 + threadIdx.z;
  if (x == 0 || y == 0 || z == 0 || x >= n - 1 || y >= n - 1 || z >= n - 1) return;
  const uint i = (z * n + y) * n + x;
  const float around =
      grid[i - 1] + grid[i + 1] + grid[i - n] + grid[i + n] + grid[i - n * n] + grid[i + n * n];
  result[i] = 0.4f * grid[i] + 0.1f * around;
}

constexpr float kFar = 1e30f;

__device__ float Enter(float3 origin, float3 direction, float4 sphere) {
  const float3 to = Xyz(sphere) - origin;
  const float along = Dot(to, direction);
  const float inside = along * along - (Dot(to, to) - sphere.w * sphere.w);
  if (inside <= 0) return kFar;
  const float t = along - sqrtf(inside);
  return t > 0 ? t : kFar;
}

KERNEL(64) spheres(In<float4> scene, Out<float> result, uint n) {
  constexpr uint kSpheres = 64;
  constexpr float3 kLight = {0.48f, 0.64f, -0.6f};
  const uint x = blockIdx.x * 8 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
  if (x >= n || y >= n) return;
  float3 ray = {x * (1.0f / n) - 0.5f, y * (1.0f / n) - 0.5f, 1};
  ray = ray * (1.0f / sqrtf(Dot(ray, ray)));
  float nearest = kFar;
  uint hit = 0;
  for (uint i = 0; i < kSpheres; ++i) {
    const float t = Enter({}, ray, scene[i]);
    if (t < nearest) {
      nearest = t;
      hit = i;
    }
  }
  float shade = 0;
  if (nearest < kFar) {
    const float4 sphere = scene[hit];
    const float3 normal = (ray * nearest - Xyz(sphere)) * (1.0f / sphere.w);
    const float3 above = ray * nearest + normal * 0.01f;
    float lit = Dot(normal, kLight);
    for (uint i = 0; i < kSpheres && lit > 0; ++i) {
      if (Enter(above, kLight, scene[i]) < kFar) lit = 0;
    }
    shade = lit > 0 ? 0.1f + lit : 0.1f;
  }
  result[y * n + x] = shade;
}

KERNEL(256) matmul(In<float> a, In<float> b, Out<float> result, uint n) {
  __shared__ __align__(16) float tile_a[32][32], tile_b[32][32];
  const uint x = threadIdx.x, y = threadIdx.y;
  const uint column = blockIdx.x * 32 + x, top = blockIdx.y * 32;
  float sums[4] = {};
  for (uint start = 0; start < n; start += 32) {
#pragma unroll
    for (uint r = 0; r < 4; ++r) {
      const uint row = y * 4 + r;
      tile_a[row][x] = a[(top + row) * n + start + x];
      tile_b[row][x] = b[(start + row) * n + column];
    }
    __syncthreads();
    for (uint k = 0; k < 32; ++k) {
#pragma unroll
      for (uint r = 0; r < 4; ++r) sums[r] += tile_a[y * 4 + r][k] * tile_b[k][x];
    }
    __syncthreads();
  }
#pragma unroll
  for (uint r = 0; r < 4; ++r) result[(top + y * 4 + r) * n + column] = sums[r];
}

KERNEL(256) reduction(In<float> numbers, Out<float> result, uint) {
  __shared__ __align__(16) float partial[256];
  const uint local = threadIdx.x;
  float sum = 0;
  for (uint k = 0; k < 8; ++k) sum += numbers[blockIdx.x * 2048 + k * 256 + local];
  partial[local] = sum;
  __syncthreads();
  for (uint width = 128; width > 0; width >>= 1) {
    if (local < width) partial[local] += partial[local + width];
    __syncthreads();
  }
  if (local == 0) result[blockIdx.x] = partial[0];
}

__device__ uint WaveSum(uint value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(kAllLanes, value);
#else
  for (uint bit = kLanes / 2; bit != 0; bit /= 2) value += __shfl_xor_sync(kAllLanes, value, bit);
  return value;
#endif
}

__device__ uint WavePrefixSum(uint value) {
  uint sum = value;
  for (uint distance = 1; distance < kLanes; distance *= 2) {
    const uint below = __shfl_up_sync(kAllLanes, sum, distance);
    if (threadIdx.x % kLanes >= distance) sum += below;
  }
  return sum - value;
}

__device__ uint FirstOfWave() {
  const uint lane = threadIdx.x % kLanes;
  return blockIdx.x * 2048 + (threadIdx.x - lane) * 16 + lane;
}

__device__ void SumWaves(In<uint> numbers, uint* wave_totals) {
  uint sum = 0;
  for (uint k = 0; k < 16; ++k) sum += numbers[FirstOfWave() + k * kLanes];
  sum = WaveSum(sum);
  if (threadIdx.x % kLanes == 0) wave_totals[threadIdx.x / kLanes] = sum;
  __syncthreads();
}

KERNEL(128) prefix_totals(In<uint> numbers, Out<uint> totals, Out<uint>, uint) {
  __shared__ __align__(16) uint wave_totals[4];
  SumWaves(numbers, wave_totals);
  if (threadIdx.x != 0) return;
  uint sum = 0;
  for (uint wave = 0; wave < 128 / kLanes; ++wave) sum += wave_totals[wave];
  totals[blockIdx.x] = sum;
}

KERNEL(128) prefix_offsets(In<uint>, Out<uint> totals, Out<uint>, uint n) {
  if (threadIdx.x >= kLanes) return;
  uint before = 0;
  for (uint start = 0; start < n / 2048; start += kLanes) {
    const uint total = totals[start + threadIdx.x];
    totals[start + threadIdx.x] = before + WavePrefixSum(total);
    before += WaveSum(total);
  }
}

KERNEL(128) prefix_scan(In<uint> numbers, In<uint> totals, Out<uint> result, uint) {
  __shared__ __align__(16) uint wave_totals[4];
  SumWaves(numbers, wave_totals);
  uint before = totals[blockIdx.x];
  for (uint wave = 0; wave < threadIdx.x / kLanes; ++wave) before += wave_totals[wave];
  for (uint k = 0; k < 16; ++k) {
    const uint i = FirstOfWave() + k * kLanes;
    const uint number = numbers[i];
    result[i] = before + WavePrefixSum(number);
    before += WaveSum(number);
  }
}

KERNEL(256) histogram(In<uint> numbers, Out<uint> result, uint) {
  __shared__ uint bins[256];
  const uint local = threadIdx.x;
  bins[local] = 0;
  __syncthreads();
  for (uint k = 0; k < 64; ++k) {
    atomicAdd(&bins[numbers[blockIdx.x * 16384 + k * 256 + local] >> 24], 1);
  }
  __syncthreads();
  atomicAdd(&result[local], bins[local]);
}

KERNEL(256) radix_count(In<uint> keys, Out<uint> counts, Out<uint>, uint) {
  __shared__ uint bins[256];
  const uint local = threadIdx.x;
  bins[local] = 0;
  __syncthreads();
  for (uint k = 0; k < 16; ++k) {
    atomicAdd(&bins[keys[blockIdx.x * 4096 + k * 256 + local] & 255], 1);
  }
  __syncthreads();
  counts[blockIdx.x * 256 + local] = bins[local];
}

KERNEL(256) radix_offsets(In<uint>, Out<uint> counts, Out<uint>, uint n) {
  __shared__ __align__(16) uint bins[256];
  const uint digit = threadIdx.x;
  uint total = 0;
  for (uint block = 0; block < n / 4096; ++block) total += counts[block * 256 + digit];
  bins[digit] = total;
  __syncthreads();
  uint before = 0;
  for (uint other = 0; other < 256; ++other) before += other < digit ? bins[other] : 0;
  for (uint block = 0; block < n / 4096; ++block) {
    const uint count = counts[block * 256 + digit];
    counts[block * 256 + digit] = before;
    before += count;
  }
}

KERNEL(128) radix_scatter(In<uint> keys, In<uint> counts, Out<uint> result, uint) {
  __shared__ uint wave_bins[4][256];
  const uint local = threadIdx.x, lane = local % kLanes, wave = local / kLanes;
  const uint first = blockIdx.x * 4096 + wave * kLanes * 32 + lane;
  for (uint start = 0; start < 256; start += kLanes) wave_bins[wave][start + lane] = 0;
  __syncthreads();

  uint ranks[32];
  for (uint k = 0; k < 32; ++k) {
    const uint digit = keys[first + k * kLanes] & 255;
    uint same = kAllLanes;
#pragma unroll
    for (uint bit = 0; bit < 8; ++bit) {
      const bool is_set = (digit >> bit & 1) != 0;
      same &= __ballot_sync(kAllLanes, is_set) ^ (is_set ? 0U : ~0U);
    }
    ranks[k] = wave_bins[wave][digit] + __popc(same & ((1U << lane) - 1));
    __syncwarp();
    if (same >> lane == 1) wave_bins[wave][digit] = ranks[k] + 1;
    __syncwarp();
  }
  __syncthreads();

  for (uint start = 0; start < 256; start += 128) {
    uint before = counts[blockIdx.x * 256 + start + local];
    for (uint other = 0; other < 128 / kLanes; ++other) {
      const uint count = wave_bins[other][start + local];
      wave_bins[other][start + local] = before;
      before += count;
    }
  }
  __syncthreads();

  for (uint k = 0; k < 32; ++k) {
    const uint key = keys[first + k * kLanes];
    result[wave_bins[wave][key & 255] + ranks[k]] = key;
  }
}

// The floors. The first reads and writes each of n blocks of 16 bytes.
KERNEL(256) copy_floor(In<uint4> from, Out<uint4> to, uint n) {
  const uint i = blockIdx.x * 256 + threadIdx.x;
  if (i < n) to[i] = from[i];
}

// Each invocation does 64 n operations.
KERNEL(256) arithmetic_floor(Out<float> result, uint n) {
  float a = threadIdx.x, b = a + 1, c = a + 2, d = a + 3;
  const float factor = result[1];
  for (uint i = 0; i < n; ++i) {
#pragma unroll
    for (uint k = 0; k < 8; ++k) {
      a = a * factor + 1, b = b * factor + 1, c = c * factor + 1, d = d * factor + 1;
    }
  }
  if (a + b + c + d < 0) result[0] = 1;
}
