// Structured exceptions, whose filters and `__finally` blocks reach into their function's frame.
int may_fault(int);
int table[8];

static int small(int x) { return may_fault(x) * 4; }
static int small_with_handler(int x) {
  __try { return may_fault(x); } __except (1) { return -1; }
}

int filters(int count, int *weight) {
  int sum = 0, last = 0;
  for (int i = 0; i < count; i++) {
    __try {
      last = i * 10;
      sum += small(i) + *weight;
    } __except (last > 30 && _exception_code() == 0xC0000005) {
      switch (sum) {
      case 0: continue;
      case 4: return last;
      default: sum += small_with_handler(table[i]);
      }
    }
  }
  return sum;
}

int finally(int count) {
  int local[4] = {0};
  __try {
    for (int i = 0; i < count; i++) {
      if (may_fault(local[i]))
        __leave;
      local[i & 3] += small(i * 3);
    }
  } __finally {
    for (int i = 0; i < 4; i++)
      table[i] = local[i] + _abnormal_termination();
  }
  return local[0];
}
