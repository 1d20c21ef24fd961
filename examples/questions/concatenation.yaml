# Two maps joined into 60x152x90.
# Compiler 15 aborted on such a join. No compiled file shows the limit, and ledge does not predict the abort.
format_version: 1
input: 1x60x152x3
layers:
  - {op: conv, name: left, filters: 45, kernel: 3}
  - {op: conv, name: right, filters: 45, kernel: 3}
  - {op: concat, name: join, from: [left, right]}
