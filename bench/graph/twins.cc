// The fused kernels as one would write them by hand for a CPU, and the floors. The benchmark
// compiles this for its own machine, with OpenMP and -ffast-math. None has an array for the edges'
// messages.
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace {

using V8 [[gnu::vector_size(32)]] = float;
using V16 [[gnu::vector_size(64)]] = float;

struct Csr {
  int64_t RowAt(int64_t place) const { return order == nullptr ? place : order[place]; }

  int64_t rows;
  const int32_t* offsets;
  const int32_t* sources;
  const int32_t* order;  // Of a graph of points, in which neighbours follow each other.
};

float Total(const V16& v) {
  const V8 eight = __builtin_shufflevector(v, v, 0, 1, 2, 3, 4, 5, 6, 7) +
                   __builtin_shufflevector(v, v, 8, 9, 10, 11, 12, 13, 14, 15);
  const auto four = __builtin_shufflevector(eight, eight, 0, 1, 2, 3) +
                    __builtin_shufflevector(eight, eight, 4, 5, 6, 7);
  return (four[0] + four[2]) + (four[1] + four[3]);
}

// The row of `x` that an edge reads, once that of a later edge has been asked for.
template <int Vectors = 1, typename T>
T* Ahead(const Csr& g, T* x, int64_t e) {
  const int64_t later = g.sources[std::min<int64_t>(e + 24, g.offsets[g.rows] - 1)];
  for (int i = 0; i < Vectors; ++i) __builtin_prefetch(x + later * Vectors + i);
  return x + int64_t{g.sources[e]} * Vectors;
}

template <typename Body>
void ForEachRow(const Csr& g, Body body) {
#pragma omp parallel for schedule(dynamic, 1024)
  for (int64_t place = 0; place < g.rows; ++place) {
    const int64_t row = g.RowAt(place);
    body(row, g.offsets[row], g.offsets[row + 1]);
  }
}

// Each thread adds into an array of its own, and then those are summed.
template <typename Body>
void Scatter(const Csr& g, float* sums, size_t size, Body body) {
  static std::vector<std::vector<V16>> parts(omp_get_max_threads());
#pragma omp parallel
  {
    parts[omp_get_thread_num()].assign(size / 16 + 1, V16{});
    auto* own = reinterpret_cast<float*>(parts[omp_get_thread_num()].data());
#pragma omp for schedule(static)
    for (int64_t place = 0; place < g.rows; ++place) {
      const int64_t row = g.RowAt(place);
      body(own, row, g.offsets[row], g.offsets[row + 1]);
    }
#pragma omp for schedule(static)
    for (size_t start = 0; start < size; start += 1024) {
      const size_t end = std::min(start + 1024, size);
      std::fill(sums + start, sums + end, 0);
      for (const std::vector<V16>& part : parts) {
        for (size_t i = start; i < end; ++i)
          sums[i] += reinterpret_cast<const float*>(part.data())[i];
      }
    }
  }
}

// Gives `use` each edge of a row with its weight before that is normalized, and gives their sum.
template <typename Score, typename Use>
float Softmax(int first, int end, Score score, Use use, float& highest) {
  highest = -3e38F;
  for (int e = first; e < end; ++e) highest = std::max(highest, score(e));
  float total = 0;
  for (int start = first; start < end; start += 16) {
    const int count = std::min(end - start, 16);
    float weights[16];
#pragma omp simd simdlen(16)
    for (int i = 0; i < 16; ++i)
      weights[i] = std::exp(score(std::min(start + i, end - 1)) - highest);
    for (int i = 0; i < count; ++i) {
      total += weights[i];
      use(start + i, weights[i]);
    }
  }
  return total;
}

float Leaky(float x) { return std::max(x, 0.2F * x); }

struct Mlp {
  V16 Hidden(const float* in) const {
    V16 even = *b1, odd = {};
    for (int i = 0; i < 11; ++i) (i % 2 == 0 ? even : odd) += w1[i] * in[i];
    return __builtin_elementwise_max(even + odd, V16{});
  }

  void Inputs(int64_t row, int64_t source, float* in) const {
    for (int axis = 0; axis < 3; ++axis) in[axis] = p[3 * source + axis] - p[3 * row + axis];
    std::copy_n(x + 8 * source, 8, in + 3);
  }

  const float *p, *x;
  const V16 *w1, *b1, *w2;
};

template <int Vectors>
void GatherRows(const Csr& g, const float* w, const V16* x, V16* y) {
  const int64_t degree = g.offsets[g.rows] / g.rows;
#pragma omp parallel for schedule(dynamic, 1024)
  for (int64_t row = 0; row < g.rows; ++row) {
    V16 sums[Vectors] = {};
    for (int64_t e = row * degree; e < (row + 1) * degree; ++e) {
      const V16* values = Ahead<Vectors>(g, x, e);
      for (int i = 0; i < Vectors; ++i) sums[i] += w[e] * values[i];
    }
    for (int i = 0; i < Vectors; ++i) y[row * Vectors + i] = sums[i];
  }
}

}  // namespace

// Python calls these by name.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

// Reads each edge's index and weight and its source's values, as if all rows had one length.
void gather_floor(const Csr* g, int64_t features, const float* w, const float* x, float* y) {
  if (features == 16)
    return GatherRows<1>(*g, w, reinterpret_cast<const V16*>(x), reinterpret_cast<V16*>(y));
  if (features == 64)
    return GatherRows<4>(*g, w, reinterpret_cast<const V16*>(x), reinterpret_cast<V16*>(y));
  const int edges = g->offsets[g->rows];
#pragma omp parallel for schedule(static)
  for (int start = 0; start < edges; start += 4096) {
    float sums[16] = {};
    for (int line = start; line + 16 <= std::min(start + 4096, edges); line += 16) {
      __builtin_prefetch(w + line + 256);
      __builtin_prefetch(g->sources + line + 256);
#pragma omp simd simdlen(16)
      for (int i = 0; i < 16; ++i) sums[i] += w[line + i] * x[g->sources[line + i]];
    }
    std::copy_n(sums, 16, y + start / 256);
  }
}

void arithmetic_floor(int64_t multiply_adds, float* y) {
  constexpr int kChains = 12;
#pragma omp parallel
  {
    V16 chains[kChains];
    for (int i = 0; i < kChains; ++i) chains[i] = V16{} + y[i];
    for (int64_t left = multiply_adds / (16L * kChains * omp_get_num_threads()); left > 0; --left) {
      for (V16& chain : chains) chain = chain * chain + 0.125F;
    }
    for (int i = 1; i < kChains; ++i) chains[0] += chains[i];
    y[kChains + omp_get_thread_num()] = Total(chains[0]);
  }
}

void softmax_1(const Csr* g, const float* s, const float* x, float* y) {
  ForEachRow(*g, [=](int64_t row, int first, int end) {
    float highest = -3e38F, total = 0, sum = 0;
#pragma clang loop vectorize_width(16) interleave_count(1)
    for (int e = first; e < end; ++e) highest = std::max(highest, s[e]);
#pragma clang loop vectorize_width(16) interleave_count(1)
    for (int e = first; e < end; ++e) {
      const float weight = std::exp(s[e] - highest);
      total += weight;
      sum += weight * x[g->sources[e]];
    }
    y[row] = sum / total;
  });
}

void softmax_16(const Csr* g, const float* s, const V16* x, V16* y) {
  ForEachRow(*g, [=](int64_t row, int first, int end) {
    V16 sum = {};
    float highest = 0;
    const float total = Softmax(
        first, end, [=](int e) { return s[e]; },
        [&](int e, float weight) { sum += weight * *Ahead(*g, x, e); }, highest);
    y[row] = sum / total;
  });
}

void siblings_1(const Csr* g, const float* w, const float* v, const float* x, const float* y,
                float* wx, float* vy) {
  ForEachRow(*g, [=](int64_t row, int first, int end) {
    float a = 0, b = 0;
#pragma clang loop vectorize_width(16) interleave_count(1)
    for (int e = first; e < end; ++e) {
      a += w[e] * x[g->sources[e]];
      b += v[e] * y[g->sources[e]];
    }
    wx[row] = a;
    vy[row] = b;
  });
}

void siblings_16(const Csr* g, const float* w, const float* v, const V16* x, const V16* y, V16* wx,
                 V16* vy) {
  ForEachRow(*g, [=](int64_t row, int first, int end) {
    V16 a = {}, b = {};
    for (int e = first; e < end; ++e) {
      a += w[e] * *Ahead(*g, x, e);
      b += v[e] * *Ahead(*g, y, e);
    }
    wx[row] = a;
    vy[row] = b;
  });
}

void sum_step_1(const Csr* g, const float* w, const float* x, const float* seed, float* y,
                float* dx, float* dw) {
  ForEachRow(*g, [=](int64_t row, int first, int end) {
    float sum = 0;
#pragma clang loop vectorize_width(16) interleave_count(1)
    for (int e = first; e < end; ++e) sum += w[e] * x[g->sources[e]];
    y[row] = sum;
  });
  Scatter(*g, dx, g->rows, [=](float* own, int64_t row, int first, int end) {
    const float from_above = seed[row];
    for (int e = first; e < end; ++e) {
      dw[e] = from_above * x[g->sources[e]];
      own[g->sources[e]] += from_above * w[e];
    }
  });
}

void sum_step_16(const Csr* g, const float* w, const V16* x, const V16* seed, V16* y, float* dx,
                 float* dw) {
  ForEachRow(*g, [=](int64_t row, int first, int end) {
    V16 sum = {};
    for (int e = first; e < end; ++e) sum += w[e] * *Ahead(*g, x, e);
    y[row] = sum;
  });
  Scatter(*g, dx, g->rows * 16, [=](float* own, int64_t row, int first, int end) {
    const V16 from_above = seed[row];
    for (int e = first; e < end; ++e) {
      dw[e] = Total(from_above * *Ahead(*g, x, e));
      *Ahead(*g, reinterpret_cast<V16*>(own), e) += from_above * w[e];
    }
  });
}

void product_step(const Csr* g, const float* w, const float* x, const float* seed, float* y,
                  float* dx, float* dw) {
  static std::vector<float> nonzeros;
  static std::vector<int> zeros;
  nonzeros.resize(g->rows);
  zeros.resize(g->rows);
  ForEachRow(*g, [=](int64_t row, int first, int end) {
    float product = 1;
    int count = 0;
#pragma clang loop vectorize_width(16) interleave_count(1)
    for (int e = first; e < end; ++e) {
      const float value = w[e] * x[g->sources[e]];
      product *= value == 0 ? 1 : value;
      count += value == 0 ? 1 : 0;
    }
    nonzeros[row] = product;
    zeros[row] = count;
    y[row] = count == 0 ? product : 0;
  });
  Scatter(*g, dx, g->rows, [=](float* own, int64_t row, int first, int end) {
    const float scaled = seed[row] * nonzeros[row];
    const int count = zeros[row];
    for (int e = first; e < end; ++e) {
      const float source = x[g->sources[e]], value = w[e] * source;
      const float gradient = count != (value == 0 ? 1 : 0) ? 0 : scaled / (value == 0 ? 1 : value);
      dw[e] = gradient * source;
      own[g->sources[e]] += gradient * w[e];
    }
  });
}

void spring_step(const Csr* g, const float* p, const float* rest, const float* seed, float* y,
                 float* dp) {
  const auto offset = [=](int64_t row, int e, int axis) {
    return p[3 * g->sources[e] + axis] - p[3 * row + axis];
  };
  const auto length = [=](int64_t row, int e) {
    const float dx = offset(row, e, 0), dy = offset(row, e, 1), dz = offset(row, e, 2);
    return std::sqrt(dx * dx + dy * dy + dz * dz);
  };
  ForEachRow(*g, [=](int64_t row, int first, int end) {
    float sum = 0;
#pragma clang loop vectorize_width(16) interleave_count(1) vectorize_predicate(enable)
    for (int e = first; e < end; ++e) sum += (length(row, e) - *rest) * (length(row, e) - *rest);
    y[row] = sum;
  });
  Scatter(*g, dp, g->rows * 3, [=](float* own, int64_t row, int first, int end) {
    float pull[3] = {};
    for (int e = first; e < end; ++e) {
      const float scale = 2 * seed[row] * (1 - *rest / length(row, e));
      for (int axis = 0; axis < 3; ++axis) {
        own[3 * g->sources[e] + axis] += scale * offset(row, e, axis);
        pull[axis] += scale * offset(row, e, axis);
      }
    }
    for (int axis = 0; axis < 3; ++axis) own[3 * row + axis] -= pull[axis];
  });
}

// The lanes are the hidden units. Both layers are applied to each edge, as the message says.
void mlp(const Csr* g, const float* p, const float* x, const V16* w1, const V16* b1, const V16* w2,
         float* y) {
  const Mlp net = {p, x, w1, b1, w2};
  ForEachRow(*g, [=](int64_t row, int first, int end) {
    V16 sums[8] = {};
    for (int e = first; e < end; ++e) {
      float in[11];
      net.Inputs(row, g->sources[e], in);
      const V16 hidden = net.Hidden(in);
      for (int o = 0; o < 8; ++o) sums[o] += w2[o] * hidden;
    }
    for (int o = 0; o < 8; ++o) y[8 * row + o] = Total(sums[o]);
  });
}

// `gradients` has those of x, w1, b1 and w2 in turn.
void mlp_step(const Csr* g, const float* p, const float* x, const V16* w1, const V16* b1,
              const V16* w2, const float* seed, float* y, float* gradients) {
  mlp(g, p, x, w1, b1, w2, y);
  const Mlp net = {p, x, w1, b1, w2};
  V8 by_unit[16];
  for (int i = 0; i < 8 * 16; ++i) by_unit[i % 16][i / 16] = w1[3 + i / 16][i % 16];
  Scatter(*g, gradients, g->rows * 8 + 20L * 16, [&](float* own, int64_t row, int first, int end) {
    V16 from_above = {}, hiddens = {}, first_layer[12] = {};
    for (int o = 0; o < 8; ++o) from_above += w2[o] * seed[8 * row + o];
    for (int e = first; e < end; ++e) {
      float in[11];
      net.Inputs(row, g->sources[e], in);
      const V16 hidden = net.Hidden(in), inside = hidden > 0 ? from_above : V16{};
      hiddens += hidden;
      for (int i = 0; i < 11; ++i) first_layer[i] += inside * in[i];
      first_layer[11] += inside;
      V8 to_source = {};
      for (int h = 0; h < 16; ++h) to_source += by_unit[h] * inside[h];
      reinterpret_cast<V8*>(own)[g->sources[e]] += to_source;
    }
    V16* weights = reinterpret_cast<V16*>(own + g->rows * 8);
    for (int i = 0; i < 12; ++i) weights[i] += first_layer[i];
    for (int o = 0; o < 8; ++o) weights[12 + o] += hiddens * seed[8 * row + o];
  });
}

// `norms` gets each row's highest score, and the inverse of its weights' sum.
void attention(const Csr* g, const float* a, const float* b, const V16* x, V16* y, float* norms) {
  ForEachRow(*g, [=](int64_t row, int first, int end) {
    V16 sum = {};
    const float total = Softmax(
        first, end, [=](int e) { return Leaky(a[g->sources[e]] + b[row]); },
        [&](int e, float weight) { sum += weight * *Ahead(*g, x, e); }, norms[2 * row]);
    norms[2 * row + 1] = 1 / total;
    y[row] = sum / total;
  });
}

// `gradients` has those of x and a in turn.
void attention_step(const Csr* g, const float* a, const float* b, const V16* x, const V16* seed,
                    V16* y, float* norms, float* gradients, float* db) {
  attention(g, a, b, x, y, norms);
  Scatter(*g, gradients, g->rows * 17, [=](float* own, int64_t row, int first, int end) {
    const V16 from_above = seed[row];
    const float baseline = Total(from_above * y[row]);
    float sum = 0;
    for (int start = first; start < end; start += 16) {
      float weights[16], slopes[16];
#pragma omp simd simdlen(16)
      for (int i = 0; i < 16; ++i) {
        const float raw = a[g->sources[std::min(start + i, end - 1)]] + b[row];
        weights[i] = std::exp(Leaky(raw) - norms[2 * row]) * norms[2 * row + 1];
        slopes[i] = raw > 0 ? 1 : 0.2F;
      }
      for (int i = 0; i < std::min(end - start, 16); ++i) {
        const int source = g->sources[start + i];
        const float gradient =
            weights[i] * slopes[i] * (Total(from_above * *Ahead(*g, x, start + i)) - baseline);
        *Ahead(*g, reinterpret_cast<V16*>(own), start + i) += weights[i] * from_above;
        own[g->rows * 16 + source] += gradient;
        sum += gradient;
      }
    }
    db[row] = sum;
  });
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
