# Two maps joined into 60x152x90.
format_version: 1
input: 1x60x152x3
layers:
  - {op: conv, name: left, filters: 45, kernel: 3}
  - {op: conv, name: right, filters: 45, kernel: 3}
  - {op: concat, name: join, from: [left, right]}
