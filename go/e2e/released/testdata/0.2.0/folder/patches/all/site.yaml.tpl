machine: {nodeAnnotations: {site: "{{ .Data.site }}"}}
