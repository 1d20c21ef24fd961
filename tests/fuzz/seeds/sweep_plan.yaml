set:
  array: {rows: [4, 8]}
  clock: 250 MHz:1 GHz:x2
width: [32:64:8, 96]
where: latency <= 5 ms
pareto: [latency, "max:clock"]
