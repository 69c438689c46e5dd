---
- name: Inject a credential as AWX does, with only the talosconfig filled in
  hosts: localhost
  gather_facts: false
  vars_files:
    - ../../../docs/awx/credential-type.yml
  vars:
    talosconfig: "{{ lookup('ansible.builtin.file', talosconfig_path) }}"
    kubeconfig: ""
    omni_service_account_key: ""
    tower:
      filename:
        talosconfig: "{{ job }}/env/template.talosconfig"
        kubeconfig: "{{ job }}/env/template.kubeconfig"
  tasks:
    - name: Make the job's folder of settings
      ansible.builtin.file:
        path: "{{ job }}/env"
        state: directory
        mode: "0700"

    - name: Write the files and the environment
      ansible.builtin.copy:
        dest: "{{ job }}/env/{{ item.key }}"
        content: "{{ item.value }}"
        mode: "0600"
      loop: "{{ credential_types[0].injectors.file | combine({'envvars': credential_types[0].injectors.env | to_json}) | dict2items }}"
      no_log: true
