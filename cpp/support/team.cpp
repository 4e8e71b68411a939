#include "support/team.hpp"

#include <chrono>
#include <system_error>

#ifdef __linux__
#include <pthread.h>
#include <sched.h>
#endif

namespace circlearn {
namespace {

constexpr int kMaxThreads = 256;
// Solvers share work every few microseconds, far sooner than a sleeping thread could wake.
constexpr std::chrono::microseconds kSpinTime{300};

// On a busy machine, joining a thread can wait out another program's time slice.
constexpr std::chrono::microseconds kBriefCall{200};

thread_local int member_index = 0;
thread_local int task_depth = 0;

// Linux may leave a new thread queued for milliseconds behind a busy core while another is free.
// Narrowing its cores for an instant moves it: to the caller's, or to any but that.
enum class Core : std::uint8_t { kCallers, kAnother };

void move_thread([[maybe_unused]] std::thread& worker, [[maybe_unused]] Core core) {
#ifdef __linux__
  cpu_set_t allowed;
  const int here = sched_getcpu();
  if (here < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  cpu_set_t wanted = allowed;
  CPU_CLR(here, &wanted);
  if (core == Core::kCallers) CPU_XOR(&wanted, &wanted, &allowed);
  if (pthread_setaffinity_np(worker.native_handle(), sizeof wanted, &wanted) != 0) return;
  pthread_setaffinity_np(worker.native_handle(), sizeof allowed, &allowed);
#endif
}

class Spin {
 public:
  bool exhausted() {
    if (++turns_ % 64 != 0) return false;
    std::this_thread::yield();
    return std::chrono::steady_clock::now() > deadline_;
  }

 private:
  unsigned turns_ = 0;
  std::chrono::steady_clock::time_point deadline_ = std::chrono::steady_clock::now() + kSpinTime;
};

}  // namespace

Team::Team(int threads, Monitor& monitor)
    : threads_(std::clamp(threads, 1, kMaxThreads)),
      monitor_(monitor),
      nested_(threads_),
      started_(threads_) {}

Team::~Team() {
  for (std::size_t member = 1; member <= workers_.size(); ++member) {
    if (!started_[member]) move_thread(workers_[member - 1], Core::kCallers);
  }
  closing_ = true;
  ++announcements_;
  announcements_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

template <class Action>
void Team::guarded(const Action& action) {
  if (failed_) return;
  try {
    action();
  } catch (...) {
    const std::scoped_lock lock(failure_mutex_);
    if (!failure_) failure_ = std::current_exception();
    failed_ = true;
    monitor_.cancel();
  }
}

void Team::dispatch(Index tasks, const void* body, Call call) {
  if (tasks <= 1 || threads_ == 1 || task_depth > 1) {
    for (Index task = 0; task < tasks; ++task) {
      call(body, task);
      poll();
    }
    return;
  }
  const bool outermost = task_depth == 0;
  Index done = 0;
  if (outermost && workers_.empty()) {
    done = run_if_brief(tasks, body, call);
    if (done == tasks) return;
    if (workers_.empty()) start_workers();
  }
  Batch& batch = outermost ? outer_ : nested_[member_index];
  batch.tasks = tasks;
  batch.body = body;
  batch.call = call;
  batch.unfinished = tasks - done;
  batch.unclaimed = tasks - done;
  ++announcements_;
  announcements_.notify_all();
  while (work_on(batch)) {
  }
  await(batch, outermost);
  if (!failed_) return;
  if (!outermost) throw Cancelled{};
  std::rethrow_exception(failure_);
}

// Times the first task, and finishes alone a call that would end before threads could pay.
// Returns the number of tasks done.
Index Team::run_if_brief(Index tasks, const void* body, Call call) {
  const auto start = std::chrono::steady_clock::now();
  if (tasks < 4 || start - created_ > kBriefCall) return 0;
  call(body, 0);
  if ((std::chrono::steady_clock::now() - start) * tasks > kBriefCall) return 1;
  for (Index task = 1; task < tasks; ++task) {
    call(body, task);
    poll();
  }
  return tasks;
}

void Team::start_workers() {
  workers_.reserve(threads_);
  try {
    for (int member = 1; member < threads_; ++member) {
      move_thread(workers_.emplace_back([this, member] { serve(member); }), Core::kAnother);
    }
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
    // Under a thread limit, the threads that did start do all the work.
  }
}

void Team::serve(int member) {
  member_index = member;
  started_[member] = true;
  for (;;) {
    const std::uint32_t seen = announcements_;
    if (closing_) return;
    while (work_on(outer_) || work_on_nested()) {
    }
    for (Spin spin; announcements_ == seen && !spin.exhausted();) {
    }
    announcements_.wait(seen);
  }
}

bool Team::work_on(Batch& batch) {
  Index left = batch.unclaimed;
  do {
    if (left == 0) return false;
  } while (!batch.unclaimed.compare_exchange_weak(left, left - 1));
  // The batch cannot be replaced until this task has finished, so its fields are safe to read.
  const int depth = std::exchange(task_depth, &batch == &outer_ ? 1 : 2);
  guarded([&] {
    batch.call(batch.body, batch.tasks - left);
    poll();
  });
  task_depth = depth;
  --batch.unfinished;
  return true;
}

bool Team::work_on_nested() {
  return std::ranges::any_of(nested_, [this](Batch& batch) { return work_on(batch); });
}

void Team::await(Batch& batch, bool outermost) {
  for (Spin spin; batch.unfinished > 0;) {
    if (outermost && work_on_nested()) {
      spin = Spin{};
    } else if (spin.exhausted()) {
      guarded([this] { poll(); });
#ifdef _WIN32
      std::this_thread::yield();  // the shortest sleep there takes 16 ms
#else
      std::this_thread::sleep_for(std::chrono::microseconds{50});
#endif
    }
  }
}

}  // namespace circlearn
