// The benchmark's kernels as it compiles them, at sizes that can be simulated.
//! unchecked
//! tolerance 1e-4

//! case pointwise
//! fp-mode default
//! dispatch 2
//! bind a=random:300:0.0:1.0
//! bind b=random:300:0.0:1.0
//! bind result=zeros:300
//! bind n=300
#include "../cpu/kernels/pointwise.slang"

//! case heatmap
//! fp-mode default
//! dispatch 2,2,1
//! bind field=random:400:0.0:1.0
//! bind result=zeros:400
//! bind n=20
#include "../cpu/kernels/heatmap.slang"

//! case mandelbrot
//! dispatch 2,2,1
//! bind view=[-2, -1.25, 0.17]
//! bind result=zeros:225
//! bind n=15
#include "../cpu/kernels/mandelbrot.slang"

//! case black_scholes
//! fp-mode default
//! bind spot=random:200:5.0:30.0
//! bind strike=random:200:1.0:100.0
//! bind years=random:200:0.25:10.0
//! bind result=zeros:200
//! bind n=200
#include "../cpu/kernels/black_scholes.slang"

//! case nbody
//! fp-mode default
//! bind bodies=random:172:0.0:1.0
//! bind result=zeros:43
//! bind n=43
#include "../cpu/kernels/nbody.slang"

//! case stencil
//! fp-mode default
//! dispatch 1,2,4
//! bind grid=random:343:0.0:1.0
//! bind result=zeros:343
//! bind n=7
#include "../cpu/kernels/stencil.slang"

//! case spheres
//! dispatch 2,2,1
//! bind scene=random:256:0.1:3.0
//! bind result=zeros:256
//! bind n=16
#include "../cpu/kernels/spheres.slang"

//! case matmul
//! fp-mode default
//! dispatch 2,1,1
//! bind a=random:4096:-1.0:1.0
//! bind b=random:4096:-1.0:1.0
//! bind result=zeros:4096
//! bind n=64
#include "../cpu/kernels/matmul.slang"

//! case reduction
//! fp-mode default
//! dispatch 2
//! bind numbers=random:4096:0.0:1.0
//! bind result=zeros:2
#include "../cpu/kernels/reduction.slang"

//! case prefix_offsets
//! fp-mode default
//! entry prefix_offsets
//! bind totals=random:320:0:1000
//! bind n=655360
#include "../cpu/kernels/prefix_sum.slang"

//! case prefix_scan
//! fp-mode default
//! entry prefix_scan
//! dispatch 2
//! bind numbers=random:4096:0:255
//! bind totals=[0, 77]
//! bind result=zeros:4096
#include "../cpu/kernels/prefix_sum.slang"

//! case histogram
//! fp-mode default
//! bind numbers=random:16384:0:4000000000
//! bind result=zeros:256
#include "../cpu/kernels/histogram.slang"

//! case radix_offsets
//! fp-mode default
//! entry radix_offsets
//! bind counts=random:1792:0:30
//! bind n=28672
#include "../cpu/kernels/radix_pass.slang"

// The digits' places are far enough apart not to overlap.
//! case radix_scatter
//! entry radix_scatter
//! bind keys=random:4096:0:7
//! bind counts=random:256:0:200000
//! bind result=zeros:204096
#include "../cpu/kernels/radix_pass.slang"
