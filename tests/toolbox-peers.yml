---
# What the benchmarks race against: the ansible package carries kubernetes.core.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - ansible=13.4.0
  - ansible-core=2.20.3
