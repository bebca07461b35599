#pragma once

#include <csignal>
#include <functional>
#include <initializer_list>
#include <thread>

namespace wattbench {

/// Keeps these signals for `sigwait`. Call it before any thread starts, so that they all inherit the mask.
sigset_t block_signals(std::initializer_list<int> signals);

/// Hands signals to a function on a thread of its own. Make it before any other thread.
class SignalThread {
 public:
  SignalThread(std::initializer_list<int> signals, std::function<void(int)> handle);

 private:
  std::jthread thread_;
};

}  // namespace wattbench
