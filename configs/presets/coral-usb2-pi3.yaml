format_version: 1
extends: coral-usb
description: Coral Edge TPU on USB 2, Raspberry Pi 3 host

link:
  bandwidth: 32 MB/s
  output_bandwidth: 12 MB/s
host:
  call_overhead: 0.55 ms
