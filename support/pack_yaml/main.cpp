// A step of the build: `pack_yaml FOLDER FILE...` packs each YAML file into one of its name in the folder.
#include <filesystem>
#include <fstream>
#include <iostream>

#include "support/parsed_yaml.hpp"

int main(int argc, char** argv) try {
  for (int index = 2; index < argc; ++index) {
    const std::filesystem::path source = argv[index];
    std::ofstream out;
    out.exceptions(std::ios::failbit | std::ios::badbit);
    out.open(argv[1] / source.filename(), std::ios::binary);
    out << ledge::pack_yaml(ledge::TextFile::read(source)) << std::flush;
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
