// Windows exceptions: loops, switches and small callees inside and round funclets.
int may_throw(int);
struct Guard { int id; ~Guard(); };
struct Inner { int *to; ~Inner() { for (int i = 0; i < 4; i++) to[i] = may_throw(i * 6); } };
struct Error { int code; Error(const Error &); };
void by_value(Guard, Error);
int table[8], limit;

static int small(int x) { return may_throw(x) + 1; }
static int small_with_cleanup(int x) { Guard guard{x}; return may_throw(x); }
static int small_with_catch(int x) { try { return may_throw(x); } catch (...) { return 0; } }

int loops_round_handlers(int count, const int *weight) {
  int sum = 0;
  for (int i = 0; i < count; i++) {
    Guard guard{i};
    try {
      for (int j = 0; j < count; j++)
        sum += small(i * 12 + j) * *weight + small_with_cleanup(j);
    } catch (int value) {
      for (int j = 0; j < value; j++)
        sum += table[j] * limit + small(j * 5);
    } catch (Error error) {
      switch (error.code) {
      case 1: continue;
      case 2: sum += small_with_catch(sum); break;
      case 7: return sum;
      default: throw;
      }
    }
  }
  return sum;
}

int nested(int x, const Error &error) {
  int local[4];
  try {
    Inner inner{local};
    by_value(Guard{x}, error);
    x = may_throw(x * 8);
    x = may_throw(x - 0);
  } catch (...) {
    try {
      Guard guard{x};
      while (may_throw(x))
        x += small_with_cleanup(local[x & 7]);
    } catch (float) {
      return x;
    }
  }
  return x + local[1];
}

int never_throws(int x) noexcept { return small(x) + small_with_cleanup(x); }

struct Base { virtual int method(Guard, ...); };
auto thunk() { return &Base::method; }
