variables: {BITS: 8, LANES: 3, global_cycle_seconds: 2e-9}
architecture:
  version: 0.4
  nodes:
    - !Container {name: chip, attributes: {datawidth: BITS}}
    - !Component {name: DRAM, class: DRAM, attributes: {width: 64, type: LPDDR4}}
    - !Component
      name: buffer
      class: SRAM
      attributes: {depth: 2 ** 9, width: 4 * BITS}
      constraints: {dataspace: {bypass: [Weights]}}
    - !Container {name: column, spatial: {meshX: 2 * LANES}}
    - !Container {name: PE, spatial: {meshY: LANES}}
    - !Parallel
      nodes:
        - !Component
          name: taps
          class: regfile
          attributes: {depth: 24, width: 8}
          constraints: {dataspace: {keep: [Weights]}}
        - !Component
          name: sums
          class: regfile
          attributes: {depth: 8, width: 16, datawidth: 16}
          constraints: {dataspace: {keep: [Outputs]}}
        - !Nothing {constraints: {dataspace: {keep: [Inputs]}}}
    - !Component {name: mac, class: intmac}
problem:
  shape: cnn_layer
  instance: {N: 1, C: 4, K: 8, P: 6, Q: 6, R: 3, S: 3}
mapping:
  - {target: DRAM, type: temporal, factors: C=2, permutation: C}
  - {target: buffer, type: temporal, factors: [P=6, C=2], permutation: [P, C]}
  - {target: column, type: spatial, factors: Q=6}
  - {target: PE, type: spatial, factors: S=3, split: 0}
  - {target: taps, type: temporal, factors: R=3}
  - {target: sums, type: temporal, factors: K=8}
