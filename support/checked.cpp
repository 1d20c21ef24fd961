#include "support/checked.hpp"

#include "support/error.hpp"

namespace ledge {

void throw_overflow() { throw InputError("a count of bytes or cycles overflows 63 bits; use a smaller size"); }

}  // namespace ledge
