format_version: 1
extends: coral-usb
description: Coral Edge TPU on USB 3, Raspberry Pi 4 host

link:
  bandwidth: 249 MB/s
  output_bandwidth: 31 MB/s
host:
  call_overhead: 2.2 ms
