/* Compiles a string and runs it on the CPU, in this program's own arrays. */

#include <stdio.h>
#include <stdlib.h>

#include "argot/argot.h"

static const char kSource[] =
    "StructuredBuffer<float> x;\n"
    "RWStructuredBuffer<float> y;\n"
    "uniform float a;\n"
    "[numthreads(64, 1, 1)]\n"
    "void saxpy(uint3 id : SV_DispatchThreadID) { y[id.x] += a * x[id.x]; }\n";

static void check(ArgotError* error) {
  if (error == NULL) return;
  fprintf(stderr, "%s\n", error->message.data);
  argot_error_release(error);
  exit(1);
}

int main(void) {
  const ArgotContextOptions device = {.struct_size = sizeof device, .target = ARGOT_STRING("cpu")};
  ArgotContext* context = NULL;
  check(argot_context_open(&device, &context));

  const ArgotCompileOptions options = {
      .struct_size = sizeof options,
      .source = {ARGOT_STRING("saxpy.slang"), ARGOT_STRING(kSource)},
      .targets = &argot_context_info(context)->target,
      .target_count = 1};
  ArgotProgram* program = NULL;
  check(argot_program_compile(&options, &program));
  ArgotFunction* saxpy = NULL;
  check(argot_function_load(context, program, argot_string("saxpy"), &saxpy));

  float a = 2, x[] = {1, 2, 3}, y[] = {10, 20, 30};
  const ArgotValue values[] = {
      {ARGOT_VALUE_BYTES, .name = ARGOT_STRING("a"), .data = &a, .size = sizeof a},
      {ARGOT_VALUE_MEMORY, .name = ARGOT_STRING("x"), .offset = (uintptr_t)x, .size = sizeof x},
      {ARGOT_VALUE_MEMORY, .name = ARGOT_STRING("y"), .offset = (uintptr_t)y, .size = sizeof y}};
  const ArgotDispatch dispatch = {sizeof dispatch, {1, 1, 1}, values, 3};
  check(argot_function_launch(saxpy, 0, &dispatch));
  check(argot_context_wait(context, 0));
  printf("%g %g %g\n", y[0], y[1], y[2]);

  argot_function_release(saxpy);
  argot_program_release(program);
  argot_context_release(context);
  return 0;
}
