format_version: 1
stages:
  - layers: [a, b, c]
    band_rows: 4
    bands: 3
    a: {tile: {rows: 2, filters: all, channels: 2}, count: {channels: 2}, step: {rows: 2}, partial_sums: on_chip}
    b: {halo: {rows: 4}, order: [groups, rows], spread: [rows, groups], hold: [weights]}
  - layers: ["#4"]
    "#4": {output: on_chip, offsets: {inputs: 0, weights: 1 KiB, outputs: 128, kept: 4096}}
