---
# What the installation tests need besides. It is apart from toolbox.yml because it holds another ansible-core.
channels:
  - conda-forge
  - nodefaults
dependencies:
  # The oldest ansible-core that the collection is tested on.
  - ansible-core=2.15.2
  - python=3.11
  # The bastion.
  - openssh
  # What Debian's ansible-runner imports.
  - pexpect
  - python-daemon
  - setuptools<81
  - six
