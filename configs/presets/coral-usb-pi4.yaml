format_version: 1
extends: coral-usb
description: Coral Edge TPU on USB 3, Raspberry Pi 4 host
simplifications: >-
  ledge follows edgetpu_compiler 16, the last. The link rests on three measurements, and the host's own speed on none.

# The link is a measured cache load, and the overhead matches two rows. The rest is coral-usb-jetson's.
latency_error: 0.3
link:
  bandwidth: 318 MB/s
  output_bandwidth: 44.3 MB/s
host:
  call_overhead: 2.45 ms
  macs_per_second: 3.2e9
  bandwidth: 250 MB/s
