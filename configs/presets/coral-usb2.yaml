format_version: 1
extends: coral-usb
description: Coral Edge TPU on USB 2, x86 desktop host
simplifications: >-
  ledge follows edgetpu_compiler 16, the last. This link was not measured with this host.

# Not measured: the link is coral-usb2-jetson's, and the rest is coral-usb's.
latency_error: 0.3
link:
  bandwidth: 36 MB/s
  output_bandwidth: 13.3 MB/s
host:
  call_overhead: 0.54 ms
