#pragma once

#include <cstdint>

#include "support/checked.hpp"

namespace ledge {

/// The loops of one layer, in the form of a grouped convolution.
///
/// A matrix product M x K by K x N has M `rows`, K `channels` and N `filters`, with its batch dimensions as `groups`.
/// Depthwise, pooling and elementwise layers have one group a channel.
struct Nest {
  std::int64_t batch = 1;
  std::int64_t groups = 1;
  std::int64_t rows = 1;      ///< Of the output.
  std::int64_t columns = 1;   ///< Of the output.
  std::int64_t filters = 1;   ///< Output channels of one group.
  std::int64_t channels = 1;  ///< Input channels of one group.
  std::int64_t input_rows = 1;
  std::int64_t input_columns = 1;
  std::int32_t kernel_rows = 1;
  std::int32_t kernel_columns = 1;
  std::int32_t row_stride = 1;
  std::int32_t column_stride = 1;
  std::int32_t row_dilation = 1;
  std::int32_t column_dilation = 1;
  std::int32_t pad_top = 0;
  std::int32_t pad_left = 0;
  bool transposed = false;  ///< The strides spread the input over the output.

  std::int64_t kernel_taps() const { return std::int64_t{kernel_rows} * kernel_columns; }
  std::int64_t weights() const { return checked_mul(groups, filters, channels, kernel_taps()); }
  std::int64_t inputs() const { return checked_mul(batch, input_rows, input_columns, groups, channels); }
  std::int64_t outputs() const { return checked_mul(batch, rows, columns, groups, filters); }
  std::int64_t macs() const {
    return checked_mul(batch, transposed ? input_rows : rows, transposed ? input_columns : columns, weights());
  }

  bool operator==(const Nest&) const = default;
};

}  // namespace ledge
