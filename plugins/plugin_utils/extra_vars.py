"""Notices a value that Ansible has cut short, as it does at the space in -e "name=5 min"."""

from __future__ import annotations

import os

from ansible import context
from ansible.parsing.splitter import split_args

from ansible_collections.daytwo.talos.plugins.plugin_utils.binary import COLLECTION

SHARED = ("talos", "kubeconfig", "kube_context", "kubernetes_version", "installer_image")


def cut_short() -> str | None:
    """A message if -e has lost part of one of our variables. It quotes no value, which could be a secret."""
    for argument in context.CLIARGS.get("extra_vars") or ():
        words = [] if argument.startswith(("@", "[", "{")) else split_args(argument)
        for word, following in zip(words, words[1:]):
            name, assigns, _value = word.partition("=")
            if assigns and following.strip() and "=" not in following and name.startswith(_prefixes()):
                return (
                    f"Nothing was done: the value of {name} in -e has a space, and Ansible drops all that follows it. "
                    f"Leave the space out, or put the value in quotes of its own: -e \"{name}='...'\"."
                )
    return None


def _prefixes() -> tuple[str, ...]:
    roles = COLLECTION / "roles"
    return (*SHARED, *(f"{role}_" for role in (os.listdir(roles) if roles.is_dir() else ())))
