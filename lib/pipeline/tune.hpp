#pragma once
#include <cstdlib>
#define TUNE(name, value) (std::getenv("T_" name) ? std::atol(std::getenv("T_" name)) : long{value})
#define TUNE1(name, value)                                                                         \
  ([] {                                                                                            \
    static const long v = TUNE(name, value);                                                       \
    return v;                                                                                      \
  }())
