---
- name: Work on a host from the inventory plugin
  hosts: talos_worker
  gather_facts: false
  tasks:
    - name: Describe this node
      daytwo.talos.talos_info:
      register: own

    - name: Describe another node
      daytwo.talos.talos_info:
        node: cp1
      register: other

    - name: Plan a cordon of this node
      daytwo.talos.k8s_safe_drain:
        state: cordon
      check_mode: true
      register: cordon

    - name: Check the groups, the variables and the results
      ansible.builtin.assert:
        quiet: true
        that:
          - groups.talos_controlplane == ['lab-cp1'] and groups.talos_worker == ['lab-w1'] and groups.rack_r7 == ['lab-w1']
          - groups.talos_nodes == ['lab-cp1', 'lab-w1'] and groups.modern == groups.talos_nodes
          - ansible_host == worker_address and rack == 'r7'
          - own.nodes | map(attribute='name') | list == ['w1']
          - talos_node_version == own.nodes[0].version and talos_node_schematic == own.nodes[0].schematic
          - other.nodes | map(attribute='name') | list == ['cp1']
          - cordon.cordoned == ['w1']
