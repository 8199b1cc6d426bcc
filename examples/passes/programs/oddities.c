// What C has that a pass may not expect.
#include <complex.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef int Ints __attribute__((vector_size(16)));
typedef float Floats __attribute__((vector_size(16)));
struct Wide { long words[6]; };
struct __attribute__((packed)) Bits { unsigned low : 3; int middle : 11; char tag; long rest; };

static volatile int seed = 7;
static _Thread_local int calls;
static jmp_buf escape;
int table[16] = {3, 1, 4, 1, 5, 9, 2, 6};

static int jumps_in_assembly(int count) {
  int sum = 0;
  for (int i = 0; i < count; i++) {
#ifdef __x86_64__
    int doubled;
    asm goto("leal (%1,%1), %0; testl $1, %1; jnz %l2" : "=&r"(doubled) : "r"(i) : "cc" : odd);
    sum += doubled;
#else
    asm goto("" : : : : odd);
#endif
    continue;
  odd:
    sum += table[2];
  }
  return sum;
}

static int interpret(const char *code) {
  static void *const labels[] = {&&add, &&triple, &&repeat, &&stop};
  int value = 1, at = 0;
  goto *labels[code[at++] - '0'];
add:
  for (int i = 0; i < 3; i++)
    value += table[i];
  goto *labels[code[at++] - '0'];
triple:
  value *= 3;
  goto *labels[code[at++] - '0'];
repeat:
  at = value < 5000 ? 0 : at;
  goto *labels[code[at++] - '0'];
stop:
  return value;
}

static void leave(int depth) {
  if (depth == 0)
    longjmp(escape, ++calls);
  leave(depth - 1);
}

static int returns_twice(int bound) {
  volatile int sum = 0;
  int fixed = bound * 3;
  if (setjmp(escape) < bound) {
    for (int i = 0; i < 4; i++)
      sum += i * fixed;
    leave(3);
  }
  return sum + fixed;
}

static double add_up(int count, ...) {
  va_list list, again;
  va_start(list, count);
  va_copy(again, list);
  double sum = va_arg(again, int);
  for (int i = 0; i < count; i++)
    sum += i % 2 ? va_arg(list, double) : va_arg(list, int);
  va_end(again);
  va_end(list);
  return sum;
}

static long variable_arrays(int size) {
  long sum = 0;
  for (int round = 1; round <= size; round++) {
    int grid[round][size];
    char *scratch = __builtin_alloca(round);
    memset(scratch, round, round);
    for (int row = 0; row < round; row++)
      for (int column = 0; column < size; column++)
        grid[row][column] = row * 12 + column * size;
    sum += grid[round - 1][size / 2] + scratch[round / 2];
  }
  return sum;
}

static int atomics(int count) {
  static _Atomic int counter;
  static _Atomic float real;
  for (int i = 0; i < count; i++) {
    int seen = atomic_load_explicit(&counter, memory_order_acquire);
    while (!atomic_compare_exchange_weak(&counter, &seen, seen + i * 5)) {}
    atomic_fetch_xor_explicit(&counter, i, memory_order_relaxed);
    real += 0.5f;
    atomic_thread_fence(memory_order_seq_cst);
  }
  return atomic_exchange(&counter, 0) + (int)real;
}

static float vectors(int count) {
  Ints lanes = {1, 2, 3, count};
  for (int i = 0; i < count; i++)
    lanes = (__builtin_shufflevector(lanes, lanes, 3, 0, 1, 2) * 4 + (lanes > 50) - (lanes ^ lanes)) & 1023;
  Floats reals = __builtin_convertvector(lanes, Floats) / 2;
  return reals[count % 4] - __builtin_reduce_max(lanes);
}

static int count_down(int left, int sum) {
  if (left == 0)
    return sum;
  __attribute__((musttail)) return count_down(left - 1, sum + left % 8);
}

static struct Wide turn(struct Wide wide) {
  for (int i = 0; i < 6; i++)
    wide.words[i] += wide.words[(i + 1) % 6] * 8;
  return wide;
}

static int cases(long key) {
  int weight = 0;
  switch (key) {
  case -3: weight += 2;
  case 0: case 1: weight += 5; break;
  case 2 ... 5: return 11;
  case 1L << 40: weight = 9; break;
  case 6: break;
  default: weight = -1;
  }
  return weight;
}

// A loop with several ways in.
static void copy_unrolled(char *to, const char *from, int count) {
  int rounds = (count + 2) / 3;
  switch (count % 3) {
  case 0: do { *to++ = *from++;
  case 2: *to++ = *from++;
  case 1: *to++ = *from++; } while (--rounds > 0);
  }
}

static int twice(int x) { return 2 * x; }
int other_name(int) __attribute__((alias("twice")));
static int (*pick(void))(int) { return twice; }
int picked(int) __attribute__((ifunc("pick")));
__attribute__((weak)) int replaceable(int x) { return x + 1; }
__attribute__((constructor)) static void greet(void) { puts("hello"); }
static void say_goodbye(int *code) { printf("goodbye %d\n", *code); }

int main(void) {
  __attribute__((cleanup(say_goodbye))) int code = seed;
  for (int n = 1; n <= seed; n++) {
    char copy[16] = {0};
    struct Bits bits = {n, -n * 100, 'a', n};
    struct Wide wide = turn(turn((struct Wide){{n, 2, 3}}));
    unsigned __int128 huge = ((unsigned __int128)n << 100) / 64 * 3;
    _BitInt(37) odd = n * 1000003;
    double complex turned = (n + 2 * I) * (1 - I);
    int product, overflows = __builtin_mul_overflow(n, 1 << 29, &product);
    copy_unrolled(copy, "unrolled", n);
    calls = 0;
    printf("%d %d %d ", jumps_in_assembly(n), interpret("01023" + n % 2), returns_twice(n));
    printf("%g %ld %d %g ", add_up(3, n, 2.5, 4), variable_arrays(n), atomics(n), vectors(n));
    printf("%d %ld %d %d %s ", count_down(n * 1000, 0), wide.words[5], cases(n - 4), cases((long)n << 40), copy);
    printf("%d %lx %ld %g %Lg ", bits.low + bits.middle, (long)(huge >> 64), (long)(odd * 9), cimag(turned), n / 3.0L);
    printf("%d %d %d\n", overflows, product, other_name(n) + picked(n) + replaceable(n));
  }
  return 0;
}
