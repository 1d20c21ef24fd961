#include <gmock/gmock.h>

// SystemC has a `main` too, which the linker would take in place of GoogleTest's.
int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
