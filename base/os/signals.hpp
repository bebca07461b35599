#pragma once

#include <csignal>
#include <functional>
#include <initializer_list>
#include <thread>

namespace wattbench {

/// Blocks these signals so that `sigwait` can take them. Call it before any thread starts, so that all
/// threads inherit the mask.
sigset_t block_signals(std::initializer_list<int> signals);

/// Calls a function for each signal, on a thread of its own. Construct it before any other thread.
class SignalThread {
 public:
  SignalThread(std::initializer_list<int> signals, std::function<void(int)> handle);

 private:
  std::jthread thread_;
};

}  // namespace wattbench
