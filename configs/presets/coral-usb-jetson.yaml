format_version: 1
extends: coral-usb
description: Coral Edge TPU on USB 3, Jetson Nano host at 10 W

link:
  bandwidth: 291 MB/s
  output_bandwidth: 31 MB/s
host:
  call_overhead: 0.26 ms
