#pragma once

#include <string>

#include "advice/advice.hpp"
#include "advice/cache_order.hpp"
#include "advice/fix.hpp"

namespace ledge {

std::string advice_text(const Advice& advice);
std::string advice_json(const Advice& advice);

std::string fix_text(const Fix& fix);
std::string fix_json(const Fix& fix);

std::string cache_orders_text(std::span<const CacheOrder> orders, const Request& request);
std::string cache_orders_json(std::span<const CacheOrder> orders, const Request& request);

// The words that the text and the JSON share.
std::string_view to_string(NoteKind kind);
std::string_view axis_name(AxisKind axis);
std::string describe(const Change& change, const Evaluation& baseline);
std::string describe(const Note& note, const Evaluation& baseline);
/// Empty for a doubt that has none.
std::string_view remedy(const Decision& decision, const SizedGraph& sized);
/// "5.43 ms, a file of 2.69 MiB, 6 of 70 operators on the host".
std::string figures_phrase(const Summary& summary, std::int64_t calls = 1);
/// "3.3 times as fast", or whatever else is the chief difference.
std::string gain_phrase(const Summary& after, const Summary& before, std::int64_t calls = 1);

/// The `edgetpu_compiler` command for a POSIX shell; empty where the change is none to how the model is compiled.
std::string compiler_command(const Change& change, const Advice& advice);
std::string compiler_command(const CacheOrder& order, const Request& request);
std::string compiler_command(const LargestPart& part, const Advice& advice);
/// For the file that was written; with `flag`, if it is not null.
std::string compiler_command(const Fix& fix, const Change* flag = nullptr);
/// What carries the plan out, as far as a command can: `ledge fix`, then the vendor's compiler.
std::vector<std::string> plan_commands(const Advice& advice);

}  // namespace ledge
