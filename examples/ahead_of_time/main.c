/* A C program with a kernel that was compiled when it was built. It loads no compiler. */
#include <math.h>
#include <stdio.h>

#include "examples/ahead_of_time/particles.h"

enum { kCount = 100000 };

int main(void) {
  static particles_Particle particles[kCount];
  for (int i = 0; i < kCount; ++i) particles[i].velocity[1] = (float)(i % 20);

  const particles_advance_arguments arguments = {
      .particles = {particles, kCount}, .gravity = {0, -10, 0}, .seconds = 0.125F};
  const uint32_t size = particles_advance_group_size_x;
  for (int step = 0; step < 8; ++step) {
    if (particles_advance(&arguments, (kCount + size - 1) / size, 1, 1) != ARGOT_CPU_OK) {
      fprintf(stderr, "error: %s\n", argot_cpu_error());
      return 1;
    }
  }

  for (int i = 0; i < kCount; ++i) {
    if (fabsf(particles[i].position[1] - (float)(i % 20 - 5)) > 1e-5F) {
      fprintf(stderr, "error: particle %d is at the height %g\n", i, particles[i].position[1]);
      return 1;
    }
  }
  printf("%d particles flew for a second, in code for %s\n", kCount,
         argot_cpu_architecture(&argot_kernel_particles_advance));
  return 0;
}
