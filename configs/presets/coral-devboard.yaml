format_version: 1
extends: coral-usb
description: Coral Edge TPU on PCIe, Dev Board host

link:
  bandwidth: 356 MB/s
  output_bandwidth: 56 MB/s
host:
  call_overhead: 0.53 ms
