/* A reader of the portable form in plain C, with nothing but the public header. For tests. */
#pragma once

#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Writes each function's name and opcodes, with the kinds of their operands' types. */
void write_outline(const uint32_t* words, FILE* out);

#ifdef __cplusplus
}
#endif
