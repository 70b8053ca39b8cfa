#pragma once

#include <functional>
#include <istream>
#include <nlohmann/json.hpp>
#include <string>

namespace ferry::command {

using trace_event = nlohmann::json;

/// Gives `take` each element of the "traceEvents" in a JSON file, and keeps nothing else of it. Its own errors and
/// those of `take` say where in the file called `name` they arose.
void for_each_event(std::istream& file, const std::string& name, const std::function<void(const trace_event&)>& take);

}  // namespace ferry::command
