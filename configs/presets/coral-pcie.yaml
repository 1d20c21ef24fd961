format_version: 1
extends: coral-usb
description: Coral Edge TPU on PCIe, x86 server host
simplifications: >-
  ledge follows edgetpu_compiler 16, the last. The host's own speed was not measured.

# Fitted by `tools/fit.py latency`; the host's speed is the desktop's.
latency_error: 0.21
link:
  bandwidth: 381 MB/s
  output_bandwidth: 453 MB/s
host:
  call_overhead: 0.0741 ms
