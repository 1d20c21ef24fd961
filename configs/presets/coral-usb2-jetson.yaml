format_version: 1
extends: coral-usb
description: Coral Edge TPU on USB 2, Jetson Nano host at 10 W

link:
  bandwidth: 35 MB/s
  output_bandwidth: 12 MB/s
host:
  call_overhead: 0.19 ms
