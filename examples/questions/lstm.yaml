# An LSTM of 32 units over five steps.
# The limit of 900 features rests on one report, so the verdict past it is `at_risk`, and never `fails`.
format_version: 1
input: 1x5x900
layers:
  - {op: unidirectional_sequence_lstm, name: lstm, units: 32}
