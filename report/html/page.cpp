#include "report/html/page.hpp"

#include <algorithm>

#include "support/embedded.hpp"
#include "support/text.hpp"

namespace ledge {

std::span<const EmbeddedFile> page_files();

namespace {

std::string_view page_file(std::string_view name) {
  return std::ranges::find(page_files(), name, &EmbeddedFile::name)->text;
}

}  // namespace

std::string page_text(const Json& data) { return data.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string render_page(std::string_view data) {
  // Users' text enters the page here alone. Without a '<' it cannot end its element, and the views set it as text.
  return fmt::format(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<title>ledge</title>
<style>{}</style>
<main class="report"><noscript>This report needs JavaScript.</noscript></main>
<script id="report" type="application/json">{}</script>
<script>{}</script>
</html>
)",
                     page_file("style"), replace_all(data, "<", "\\u003c"), page_file("script"));
}

}  // namespace ledge
