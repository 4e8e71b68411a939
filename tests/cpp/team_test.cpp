// The thread team's contract. Built with ThreadSanitizer, which also reports any data race: the
// tasks write to plain memory, so only the team orders those writes.
#include "support/team.hpp"

namespace circlearn {
namespace {

struct Interrupted {};

void ignore_progress(double /*done*/) {}

template <class Error, class Action>
bool throws(const Action& action) {
  try {
    action();
  } catch (const Error&) {
    return true;
  }
  return false;
}

[[noreturn]] void poll_forever(Team& team) {
  for (;;) {
    team.poll();
    std::this_thread::yield();
  }
}

void every_task_runs_once(int threads) {
  Monitor monitor(ignore_progress);
  Team team(threads, monitor);
  std::vector<int> visits(37);
  for (int round = 1; round <= 300; ++round) {
    team.run(std::ssize(visits), [&](Index task) { ++visits[task]; });
    require(std::ranges::count(visits, round) == std::ssize(visits), "a task was lost or repeated");
    // Long enough for the workers to fall asleep.
    if (round % 100 == 0) std::this_thread::sleep_for(std::chrono::milliseconds{5});
  }
}

void nested_tasks_finish_before_their_parent(int threads) {
  constexpr Index kWidth = 5;
  Monitor monitor(ignore_progress);
  Team team(threads, monitor);
  for (int round = 0; round < 100; ++round) {
    team.run(kWidth, [&](Index /*outer*/) {
      std::vector<int> visits(kWidth * kWidth);
      team.run(kWidth, [&](Index middle) {
        team.run(kWidth, [&](Index inner) { ++visits[middle * kWidth + inner]; });
      });
      require(std::ranges::count(visits, 1) == kWidth * kWidth, "a nested task did not run once");
    });
  }
}

void sums_are_added_in_order(int threads) {
  const auto term = [](Index begin, Index count) {
    return static_cast<double>(count) / static_cast<double>(begin + 1);
  };
  double expected = 0.0;
  for (Index begin = 0; begin < 7000; begin += 7) expected += term(begin, 7);
  Monitor monitor(ignore_progress);
  Team team(threads, monitor);
  require(team.sum_chunks(7000, 7, 0.0, term) == expected, "the sum depends on the threads");
}

void a_nested_failure_reaches_the_caller(int threads) {
  for (Index failing = 0; failing < 64; ++failing) {
    Monitor monitor(ignore_progress);
    Team team(threads, monitor);
    const auto fail_once = [&](Index outer) {
      team.run(8, [&](Index inner) {
        if (outer * 8 + inner == failing) throw std::bad_alloc();
        std::this_thread::yield();
      });
    };
    require(throws<std::bad_alloc>([&] { team.run(8, fail_once); }), "a failure was lost");
  }
}

void a_failure_stops_the_other_tasks(int threads) {
  Monitor monitor(ignore_progress);
  Team team(threads, monitor);
  team.run(2, [](Index /*task*/) {});  // a new team would time its first task alone
  std::atomic<int> started = 0;
  const auto last_fails = [&](Index /*task*/) {
    if (++started == threads) throw std::bad_alloc();
    poll_forever(team);
  };
  require(throws<std::bad_alloc>([&] { team.run(1000, last_fails); }), "a failure was lost");
  require(started == threads, "tasks began after the failure");
}

void the_observer_cancels_from_the_calling_thread(int threads) {
  const std::thread::id caller = std::this_thread::get_id();
  Monitor monitor([&](double /*done*/) {
    require(std::this_thread::get_id() == caller, "the observer ran on a worker");
    throw Interrupted{};
  });
  Team team(threads, monitor);
  const auto endless = [&](Index /*outer*/) {
    team.run(3, [&](Index /*inner*/) {
      Progress(monitor, 0.1).reach(0.5);
      poll_forever(team);
    });
  };
  require(throws<Interrupted>([&] { team.run(2, endless); }), "the interruption was lost");
}

}  // namespace
}  // namespace circlearn

// A broken promise escapes as an exception, which prints its message and fails the program.
int main() {
  using namespace circlearn;
  for (const int threads : {1, 2, 3, 8}) {
    every_task_runs_once(threads);
    nested_tasks_finish_before_their_parent(threads);
    sums_are_added_in_order(threads);
    a_nested_failure_reaches_the_caller(threads);
    a_failure_stops_the_other_tasks(threads);
    the_observer_cancels_from_the_calling_thread(threads);
  }
}
