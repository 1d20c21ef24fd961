# Four steps of a recurrent cell: 3 MiB of parameters.
format_version: 1
input: 1x512
layers:
  - repeat: 4
    layers:
      - {op: dense, name: gates, units: 1536}
      - {op: slice, end: [0, 512]}
