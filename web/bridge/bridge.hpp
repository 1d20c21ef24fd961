// The functions that the explorer's worker calls. They run the command line itself, so a view's command is what it ran.
#pragma once

#include <cstddef>

extern "C" {

using LedgeProgress = void (*)(double done, double total);

/// Answers one `Question` of web/explorer/engine/protocol.ts, given as JSON, and returns the command's exit code.
int ledge_answer(const char* question, LedgeProgress progress);

// The last answer's standard output and standard error. They last until the next question.
const char* ledge_output();
std::size_t ledge_output_bytes();
const char* ledge_messages();

/// Drops the parsed models, after a file has changed.
void ledge_forget();
}
