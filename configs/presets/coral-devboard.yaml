format_version: 1
extends: coral-usb
description: Coral Edge TPU on PCIe, Dev Board host
simplifications: >-
  ledge follows edgetpu_compiler 16, the last. The host's own speed rests on one measurement.

# Fitted by `tools/fit.py latency`, but for the output rate, which no measurement settles.
latency_error: 0.25
link:
  bandwidth: 386 MB/s
  output_bandwidth: 100 MB/s
host:
  call_overhead: 0.619 ms
  macs_per_second: 1.62e9
  bandwidth: 123 MB/s
