---
# awx import --conf.format yaml < credential-type.yml
credential_types:
  - name: Talos cluster
    description: A talosconfig, and optionally a kubeconfig or an Omni key, for daytwo.talos
    kind: cloud
    natural_key: { type: credential_type, kind: cloud, name: Talos cluster }
    inputs:
      fields:
        - id: talosconfig
          label: talosconfig
          type: string
          secret: true
          multiline: true
        - id: kubeconfig
          label: kubeconfig
          help_text: Leave it empty to have one fetched from Talos.
          type: string
          secret: true
          multiline: true
        - id: omni_service_account_key
          label: Omni service account key
          help_text: Only for a talosconfig that signs in through Omni.
          type: string
          secret: true
      required:
        - talosconfig
    injectors:
      file:
        template.talosconfig: "{{ talosconfig }}"
        template.kubeconfig: "{{ kubeconfig }}"
      env:
        TALOSCONFIG: "{{ tower.filename.talosconfig }}"
        KUBECONFIG: "{{ tower.filename.kubeconfig if kubeconfig else '' }}"
        OMNI_SERVICE_ACCOUNT_KEY: "{{ omni_service_account_key }}"
