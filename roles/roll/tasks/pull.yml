---
- name: Pull the images on all nodes
  daytwo.talos.talos_image_pull:
    images: "{{ __roll_plan.images }}"
  when: __roll_plan.images | default({}) | length > 0
