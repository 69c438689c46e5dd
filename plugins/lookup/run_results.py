from __future__ import annotations

DOCUMENTATION = r"""
name: run_results
short_description: Internal. The results of a role's modules
version_added: 0.2.0
description:
  - The role C(roll) makes its report from these.
  - It is not part of the public interface.
author:
  - The daytwo.talos authors
"""

RETURN = r"""
_raw:
  description: The whole result of each module that the role has run on this host, in order.
  type: list
"""

from typing import Any

from ansible.plugins.lookup import LookupBase

from ansible_collections.daytwo.talos.plugins.plugin_utils import role_run


class LookupModule(LookupBase):
    def run(self, terms: list[Any], variables: Any = None, **kwargs: Any) -> list[Any]:
        return role_run.results(variables["inventory_hostname"], *terms)
