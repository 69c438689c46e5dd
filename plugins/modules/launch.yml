---
DOCUMENTATION:
  module: launch
  short_description: Internal to the collection, not for use in tasks
  description:
    - The other modules use this script to start their binary under C(async) and on a bastion.
  author:
    - The daytwo.talos authors
EXAMPLES: ""
RETURN: {}
