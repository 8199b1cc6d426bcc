// Data for the compressors: the same on every run, and of kinds that take different paths through them.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { KINDS = 5, MOST_BYTES = 60000 };

static uint32_t next_random(void) {
  static uint32_t state = 2463534242u;
  state ^= state << 13;
  state ^= state >> 17;
  state ^= state << 5;
  return state;
}

static void fill(unsigned char *data, size_t size, int kind) {
  static const char *const words[] = {"pass ", "module ", "the ", "loop\n", "of ", "invariant ", "a ", "phi, "};
  for (size_t at = 0; at < size;) {
    uint32_t number = next_random();
    if (kind == 0) {
      for (const char *letter = words[number % 8]; *letter && at < size; letter++)
        data[at++] = *letter;
    } else if (kind == 1) {
      data[at++] = number;
    } else if (kind == 2) {
      for (uint32_t run = number % 700; run-- && at < size;)
        data[at++] = number >> 28;
    } else if (kind == 3) {
      data[at] = "abcabd"[at % 6];
      at++;
    } else {
      data[at] = at > 300 && number % 16 ? data[at - 300] : number >> 8;
      at++;
    }
  }
}

static unsigned checksum(const unsigned char *data, size_t size) {
  uint32_t hash = 2166136261u;
  for (size_t at = 0; at < size; at++)
    hash = (hash ^ data[at]) * 16777619u;
  return hash;
}
