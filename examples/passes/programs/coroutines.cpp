// Generators and tasks. At level `ssa` they are not yet split.
#include <coroutine>
#include <cstdio>
#include <exception>

static volatile int seed = 6;

struct Noisy {
  int id;
  ~Noisy() { std::printf("~%d ", id); }
};

struct Generator {
  struct promise_type {
    int value;
    Generator get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int next) { return value = next, std::suspend_always{}; }
    void return_void() {}
    void unhandled_exception() { throw; }
  };
  std::coroutine_handle<promise_type> handle;
  ~Generator() { handle.destroy(); }
  bool next() { return handle.resume(), !handle.done(); }
};

struct Task {
  struct promise_type {
    int result = 0;
    std::exception_ptr error;
    std::coroutine_handle<> waiting = std::noop_coroutine();
    struct Handover : std::suspend_always {
      std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> own) noexcept { return own.promise().waiting; }
    };
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    Handover final_suspend() noexcept { return {}; }
    void return_value(int value) { result = value; }
    void unhandled_exception() { error = std::current_exception(); }
  };
  std::coroutine_handle<promise_type> handle;
  ~Task() { handle.destroy(); }
  bool await_ready() { return false; }
  std::coroutine_handle<> await_suspend(std::coroutine_handle<> waiting) { return handle.promise().waiting = waiting, handle; }
  int await_resume() {
    if (handle.promise().error)
      std::rethrow_exception(handle.promise().error);
    return handle.promise().result;
  }
};

static Generator multiples(int count, const int *step) {
  Noisy guard{count};
  int window[4] = {};
  for (int i = 0; i < count; i++) {
    for (int j = 0; j < 4; j++)
      window[j] += i * j * 3;
    switch (i % 3) {
    case 0: co_yield window[i % 4] + *step; break;
    case 1: co_yield i * *step; [[fallthrough]];
    default: co_yield -i;
    }
  }
}

static Task tree(int depth) {
  if (depth == 0)
    throw depth + 5;
  int sum = depth;
  for (int branch = 0; branch < 2; branch++) {
    try {
      sum += co_await tree(depth - 1) * (branch + 1);
    } catch (int value) {
      sum += value;
    }
  }
  co_return sum;
}

int main() {
  for (int n = 1; n <= seed; n++) {
    int step = n;
    Generator numbers = multiples(n, &step);
    // The longer ones are destroyed while they are suspended.
    for (int taken = 0; taken < 6 && numbers.next(); taken++, step++)
      std::printf("%d ", numbers.handle.promise().value);
    Task task = tree(n);
    task.handle.resume();
    std::printf("tree %d\n", task.await_resume());
  }
}
