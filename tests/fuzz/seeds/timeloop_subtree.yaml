architecture:
  version: 0.3
  subtree:
    - name: system
      local:
        - {name: DRAM, class: DRAM, attributes: {word-bits: 16}}
        - {name: Buffer, class: SRAM, attributes: {sizeKB: 4, word-bits: 16}}
      subtree:
        - name: PE[0..7]
          local:
            - {name: Registers, class: regfile, attributes: {entries: 32, word-bits: 16, meshX: 4}}
            - {name: MAC, class: intmac, attributes: {meshX: 4}}
problem:
  shape:
    dimensions: [I, J, L]
    data-spaces:
      - {name: Filter, projection: [[[L]], [[J]]]}
      - {name: Data, projection: [[[I]], [[L]]]}
      - {name: Result, projection: [[[I]], [[J]]], read-write: True}
  instance: {I: 10, J: 8, L: 6}
mapping:
  - {target: DRAM, type: temporal, factors: I5, permutation: IJL}
  - {target: Buffer, type: temporal, factors: J2, permutation: JIL}
  - {target: Buffer, type: spatial, factors: J4 L2, permutation: JLI, split: 1}
  - {target: Registers, type: temporal, factors: I2 L3, permutation: LIJ}
  - {target: Buffer, type: bypass, bypass: [Filter]}
