format_version: 1
description: The most pixels that MobileNetV2 can take in 10 ms on a Coral
models: mobilenet_v2
configs: coral-usb
height: 96:720:8
width: 96:1280:8
where: latency <= 10 ms
pareto: [latency, input_elements]
