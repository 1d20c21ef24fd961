#include <iostream>
#include <ledge/ledge.hpp>

int main() {
  try {
    std::cout << ledge::predict("mobilenet_v2").macs << '\n';
    std::cout << ledge::run({"estimate", "small_cnn", "--engine", "systemc"}).status << '\n';
    ledge::predict("unet", {"--width", "801"});
  } catch (const ledge::Error& error) {
    std::cout << error.what() << '\n';
  }
}
