// Modules: parts of Ferry that need a vendor's libraries, and are loaded only when wanted.
#pragma once

#include <string_view>

// Defines the one entry point of a module, which returns the object that the module provides. That object is never
// destroyed. The build puts the version in the name, so that a module from another release is refused.
#define FERRY_MODULE_ENTRY extern "C" __attribute__((visibility("default"))) void* FERRY_MODULE_SYMBOL()

namespace ferry::detail {

/// Loads "ferry/NAME.so" from the library's folder and returns what it provides. Throws, with the reason, if it cannot.
void* load_module(std::string_view name);

}  // namespace ferry::detail
