// Threads that live for one call. OpenMP is avoided: it hangs after fork, and stalls beside a
// busy process because every thread must reach each barrier. Here the caller claims tasks too and
// waits only for tasks that another thread has already begun.
#pragma once

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "support/arrays.hpp"
#include "support/monitor.hpp"

namespace circlearn {

class Team {
 public:
  Team(int threads, Monitor& monitor);
  ~Team();
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;

  // Calls body(task) for every task, polling the monitor in between. A task may itself call
  // run(): idle threads then help it. Threads start once there is enough work.
  template <class Body>
  void run(Index tasks, const Body& body) {
    dispatch(tasks, &body,
             [](const void* erased, Index task) { (*static_cast<const Body*>(erased))(task); });
  }

  // As run(), but stays on this thread unless the work repays sharing it.
  template <class Body>
  void run_if(bool worth_sharing, Index tasks, const Body& body) {
    if (worth_sharing) return run(tasks, body);
    for (Index task = 0; task < tasks; ++task) body(task);
  }

  // Calls body(begin, count) on chunks whose bounds do not depend on the number of threads.
  template <class Body>
  void for_chunks(Index size, Index chunk, const Body& body) {
    run(ceil_div(size, chunk),
        [&](Index task) { body(task * chunk, std::min(chunk, size - task * chunk)); });
  }

  // Adds body(begin, count) to `total` in chunk order, so any number of threads gives one answer.
  template <class Sum, class Body>
  Sum sum_chunks(Index size, Index chunk, Sum total, const Body& body) {
    if (size <= chunk) {
      if (size > 0) total += body(0, size);
      return total;
    }
    std::vector<Sum> parts(ceil_div(size, chunk));
    for_chunks(size, chunk,
               [&](Index begin, Index count) { parts[begin / chunk] = body(begin, count); });
    for (const Sum& part : parts) total += part;
    return total;
  }

  // Long serial loops call this every millisecond or so; it throws after Ctrl-C.
  void poll() { monitor_.poll(); }
  [[nodiscard]] Monitor& monitor() { return monitor_; }

 private:
  using Call = void (*)(const void*, Index);

  struct alignas(64) Batch {
    std::atomic<Index> unclaimed{0};
    std::atomic<Index> unfinished{0};
    Index tasks = 0;
    const void* body = nullptr;
    Call call = nullptr;
  };

  void dispatch(Index tasks, const void* body, Call call);
  Index run_if_brief(Index tasks, const void* body, Call call);
  void start_workers();
  void serve(int member);
  bool work_on(Batch& batch);
  bool work_on_nested();
  void await(Batch& batch, bool outermost);
  template <class Action>
  void guarded(const Action& action);

  int threads_;
  Monitor& monitor_;
  std::chrono::steady_clock::time_point created_ = std::chrono::steady_clock::now();
  Batch outer_;
  std::vector<Batch> nested_;  // one for each member
  std::vector<std::atomic<bool>> started_;
  std::vector<std::thread> workers_;
  std::atomic<std::uint32_t> announcements_{0};
  std::atomic<bool> closing_{false};
  std::atomic<bool> failed_{false};
  std::mutex failure_mutex_;
  std::exception_ptr failure_;
};

}  // namespace circlearn
