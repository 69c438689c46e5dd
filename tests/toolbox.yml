---
# The programs that development, the demo and the tests need. `make toolbox` installs them.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - age
  - ansible-core=2.20.3
  - ansible-lint
  - go-sops
  - golangci-lint
  - kubernetes-client=1.34.3
  - kubernetes-server=1.34.3
  - mypy
  - opentofu
  - python-kubernetes
  - ruff
  - talosctl=1.12.6
