format_version: 1
extends: coral-usb
description: Coral Edge TPU on USB 2, Raspberry Pi 3 host
simplifications: >-
  ledge follows edgetpu_compiler 16, the last. The link rests on two measurements, and the host's own speed on none.

# Fitted by `tools/fit.py latency` to two rows. The output rate is the Jetson's, and the host 0.8 Dev Boards.
latency_error: 0.3
link:
  bandwidth: 35.9 MB/s
  output_bandwidth: 13.3 MB/s
host:
  call_overhead: 0.376 ms
  macs_per_second: 1.3e9
  bandwidth: 100 MB/s
