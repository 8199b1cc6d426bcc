// Exceptions through loops, destructors, small callees and virtual calls.
#include <cstdio>
#include <exception>
#include <memory>
#include <stdexcept>

static volatile int seed = 12;

struct Noisy {
  int id;
  explicit Noisy(int id) : id(id) {
    if (id == 7)
      throw std::length_error("seven");
  }
  ~Noisy() { std::printf("~%d%s ", id, std::uncaught_exceptions() ? "!" : ""); }
};

struct Shape {
  virtual ~Shape() = default;
  virtual int area(int scale) const = 0;
};
struct Square : virtual Shape {
  int area(int scale) const override { return scale % 5 ? scale * scale : throw scale; }
};
struct Guarded : Square {
  Noisy first, second;
  explicit Guarded(int id) try : first(id), second(id + 1) {
  } catch (const std::exception &error) {
    std::printf("[%s] ", error.what());
  }
};

static int checked(int value) {
  switch (value % 11) {
  case 3: throw value;
  case 6: throw std::out_of_range("six");
  case 9: throw 2.5;
  default: return value;
  }
}

static int with_cleanup(int value) {
  Noisy guard(value + 100);
  return checked(value) + 1;
}

static int catches_inside(int count, const int *weight) {
  int sum = 0;
  for (int i = 0; i < count; i++) {
    try {
      for (int j = 0; j < 3; j++)
        sum += with_cleanup(i * 3 + j) * *weight;
    } catch (int value) {
      for (int j = 0; j < value; j++)
        sum -= j * 6;
    } catch (const std::logic_error &) {
      if (i > 8)
        break;
    }
  }
  return sum;
}

static int once(int value) {
  static int first = checked(value);
  return first;
}

static int never_throws(int value) noexcept { return checked(value * 11); }

int main() {
  for (int n = 3; n <= seed; n++) {
    int weight = n;
    std::exception_ptr kept;
    try {
      try {
        std::printf("%d ", once(n) + never_throws(n));
        std::unique_ptr<Shape> shape = std::make_unique<Guarded>(n);
        std::printf("%d ", dynamic_cast<Square &>(*shape).area(n));
        std::printf("%d ", catches_inside(n / 2, &weight));
      } catch (int value) {
        Noisy during(value);
        throw;
      }
    } catch (...) {
      kept = std::current_exception();
    }
    try {
      if (kept)
        std::rethrow_exception(kept);
      std::puts("done");
    } catch (double real) {
      std::printf("real %g\n", real);
    } catch (...) {
      std::puts("other");
    }
  }
}
