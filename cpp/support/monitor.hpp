// Lets the caller of a long computation watch it and stop it.
#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <functional>
#include <thread>
#include <utility>

namespace circlearn {

// Unwinds the other threads once one has failed; the first failure is what the caller sees.
struct Cancelled : std::exception {};

class Monitor {
 public:
  // `observer` gets the fraction done, on the constructing thread, and throws to stop the work.
  explicit Monitor(std::function<void(double)> observer) : observer_(std::move(observer)) {}

  // Callable from any thread; costs one clock reading.
  void poll() {
    if (cancelled_.load(std::memory_order_relaxed)) throw Cancelled{};
    if (std::this_thread::get_id() != owner_ || Clock::now() < next_report_) return;
    observer_(done_.load(std::memory_order_relaxed));
    next_report_ = Clock::now() + kInterval;
  }

  // libc++ before 18 has no fetch_add for doubles.
  void advance(double fraction) {
    double before = done_.load(std::memory_order_relaxed);
    while (!done_.compare_exchange_weak(before, before + fraction, std::memory_order_relaxed)) {
    }
  }
  void cancel() { cancelled_.store(true, std::memory_order_relaxed); }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kInterval{50};

  std::function<void(double)> observer_;
  std::thread::id owner_ = std::this_thread::get_id();
  Clock::time_point next_report_ = Clock::now() + kInterval;
  std::atomic<double> done_{0.0};
  std::atomic<bool> cancelled_{false};
};

// One solver's share of the progress bar. It never moves backwards.
class Progress {
 public:
  explicit Progress(Monitor& monitor, double share = 1.0) : monitor_(&monitor), share_(share) {}

  void reach(double fraction) {
    if (fraction > reached_ && fraction <= 1.0) {
      monitor_->advance((fraction - reached_) * share_);
      reached_ = fraction;
    }
    monitor_->poll();
  }

 private:
  Monitor* monitor_;
  double share_;
  double reached_ = 0.0;
};

}  // namespace circlearn
