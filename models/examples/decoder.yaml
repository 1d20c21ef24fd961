# A two-block language model with a KV cache; --dim tokens and --dim context are the new and the cached tokens
format_version: 1
dims: {tokens: 1, context: 0}
inputs: {state: [1, tokens, 256]}
layers:
  - repeat: 2
    layers:
      - {op: rms_norm, name: attention_norm, from: state}
      - {op: dense, name: query, units: 256, bias: false}
      - {op: rope, name: query_rope, heads: 4}
      - {op: dense, name: key, from: attention_norm, units: 128, bias: false}
      - {op: rope, name: key_rope, heads: 2}
      - {op: dense, name: value, from: attention_norm, units: 128, bias: false}
      - {op: attention, from: [query_rope, key_rope, value], heads: 4, causal: true, cache: context}
      - {op: dense, name: mix, units: 256, bias: false}
      - {op: add, name: state, from: [mix, state]}
      - {op: rms_norm, name: mlp_norm}
      - {op: dense, name: up, units: 768, bias: false}
      - {op: dense, name: gate, from: mlp_norm, units: 768, bias: false}
      - {op: silu}
      - {op: mul, from: [-1, up]}
      - {op: dense, name: down, units: 256, bias: false}
      - {op: add, name: state, from: [down, state]}
  - {op: rms_norm, name: final_norm}
  - {op: dense, name: logits, units: 4096, bias: false}
