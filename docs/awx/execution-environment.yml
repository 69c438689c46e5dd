---
# From the collection's root: make dist PLATFORMS= && ansible-builder build -f docs/awx/execution-environment.yml -t daytwo-talos-ee
version: 3

images:
  base_image:
    name: quay.io/fedora/fedora:43

dependencies:
  python_interpreter:
    package_system: python3
  ansible_core:
    package_pip: ansible-core>=2.15
  ansible_runner:
    package_pip: ansible-runner
  system:
    - openssh-clients
  galaxy:
    collections:
      - name: source/daytwo-talos-0.2.0.tar.gz
        type: file

additional_build_files:
  - src: ../../build/dist/daytwo-talos-0.2.0.tar.gz
    dest: source

additional_build_steps:
  # Go stays behind in this stage. The image gets only the installed collection.
  append_galaxy:
    - COPY --from=docker.io/library/golang:1.26 /usr/local/go /usr/local/go
    - >-
      RUN cd /usr/share/ansible/collections/ansible_collections/daytwo/talos/go
      && CGO_ENABLED=0 /usr/local/go/bin/go build -trimpath -buildvcs=false -ldflags='-s -w'
      -o "../plugins/bin/daytwo-talos-linux-$(/usr/local/go/bin/go env GOARCH)" ./cmd/daytwo-talos
  # A project that is a checkout of the collection shadows the installed copy, and finds the binary on PATH.
  append_final:
    - RUN ln -s /usr/share/ansible/collections/ansible_collections/daytwo/talos/plugins/bin/daytwo-talos-linux-* /usr/local/bin/daytwo-talos
