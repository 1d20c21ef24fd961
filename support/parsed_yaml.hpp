// Parsing a preset takes longer than an estimate does, so the built-in YAML files are parsed when ledge is built.
#pragma once

#include <span>
#include <string>

#include "support/embedded.hpp"
#include "support/yaml.hpp"

namespace ledge {

/// The file's text and its tree, as bytes to embed.
std::string pack_yaml(const TextFile& file);

/// What `parse_yaml` gives, but taken from `packed` if one of those has the same text.
YamlNode unpack_or_parse_yaml(const TextFile& file, int newest_version, std::span<const EmbeddedFile> packed);

/// The presets and the example models, packed. A cross-compiled ledge has none.
std::span<const EmbeddedFile> packed_presets();
std::span<const EmbeddedFile> packed_examples();

}  // namespace ledge
