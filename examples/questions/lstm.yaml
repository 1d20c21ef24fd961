# An LSTM of 32 units over five steps.
format_version: 1
input: 1x5x900
layers:
  - {op: unidirectional_sequence_lstm, name: lstm, units: 32}
