#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <string>
#include <string_view>

#include "support/error.hpp"

namespace ledge::test {

std::filesystem::path source_dir();

/// The evidence folder beside the checkout, or `LEDGE_SHARED`. It may be absent.
std::filesystem::path shared_dir();

/// The path of an evidence file; an .xz one is unpacked to the scratch folder first.
std::string shared_file(std::string_view relative_path);

/// A path in a folder that lasts as long as this process.
std::string scratch_path(std::string_view name);
std::string write_scratch(std::string_view name, std::string_view content);
std::string read_bytes(const std::filesystem::path& path);

/// Matches a callable that throws an InputError holding all these phrases.
template <typename... Phrases>
auto refuses(Phrases... phrases) {
  return testing::ThrowsMessage<InputError>(testing::AllOf(testing::HasSubstr(phrases)...));
}

}  // namespace ledge::test

#define LEDGE_NEEDS_SHARED() \
  if (!std::filesystem::exists(ledge::test::shared_dir() / "cases")) GTEST_SKIP() << "needs the evidence in ../shared"
