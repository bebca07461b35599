#pragma once

#include <csignal>
#include <functional>
#include <initializer_list>
#include <thread>

namespace wattbench {

/// Hands signals to a function on a thread of its own. Make it before any other thread, so that they all
/// inherit the mask that keeps the signals from them.
class SignalThread {
 public:
  SignalThread(std::initializer_list<int> signals, std::function<void(int)> handle);

 private:
  std::jthread thread_;
};

}  // namespace wattbench
