format_version: 1
extends: coral-usb
description: Coral Edge TPU on USB 2, x86 desktop host

link:
  bandwidth: 36 MB/s
  output_bandwidth: 12 MB/s
host:
  call_overhead: 0.36 ms
