#pragma once

#include <atomic>
#include <csignal>

namespace ledge {

/// While one lives, Ctrl-C or a scheduler's SIGTERM asks the run to stop, and a third one ends the process.
class Interrupts {
 public:
  Interrupts() {
    received_ = 0;
    on_interrupt_ = std::signal(SIGINT, receive);
    on_terminate_ = std::signal(SIGTERM, receive);
  }
  Interrupts(const Interrupts&) = delete;
  ~Interrupts() {
    std::signal(SIGINT, on_interrupt_);
    std::signal(SIGTERM, on_terminate_);
  }

  static bool received() { return received_ > 0; }

 private:
  static void receive(int signal) {
    // `timeout` signals both the process and its group, so a second signal need not be a second request.
    std::signal(signal, ++received_ < 2 ? receive : SIG_DFL);
  }

  static inline std::atomic<int> received_;
  void (*on_interrupt_)(int);
  void (*on_terminate_)(int);
};

}  // namespace ledge
