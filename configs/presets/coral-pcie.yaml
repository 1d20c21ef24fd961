format_version: 1
extends: coral-usb
description: Coral Edge TPU on PCIe, x86 server host

link:
  bandwidth: 354 MB/s
  output_bandwidth: 66 MB/s
host:
  call_overhead: 0.07 ms
