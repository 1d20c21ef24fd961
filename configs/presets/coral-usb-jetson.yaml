format_version: 1
extends: coral-usb
description: Coral Edge TPU on USB 3, Jetson Nano host at 10 W
simplifications: >-
  ledge follows edgetpu_compiler 16, the last. The host's own speed was not measured.

# Fitted by `tools/fit.py latency`; the host's speed is taken as twice the Dev Board's.
latency_error: 0.2
link:
  bandwidth: 295 MB/s
  output_bandwidth: 44.3 MB/s
host:
  call_overhead: 0.262 ms
  macs_per_second: 3.2e9
  bandwidth: 250 MB/s
