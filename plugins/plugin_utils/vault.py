"""Hands the run's Vault passwords to the binary, which finds a cluster folder's files itself and may make secrets in mid-run."""

from __future__ import annotations

import base64
from typing import Any

from ansible import constants

# They read or write a bundle even without a cluster folder.
READERS = ("talos_secrets", "talos_config_render")


def keyring(loader: Any, *, through_a_file: bool) -> dict[str, Any]:
    """The value of _daytwo_vault. Passwords travel only on the binary's stdin, never in the file of arguments that async and SSH use."""
    secrets = loader._vault.secrets or []
    if not secrets:
        return {}
    if through_a_file:
        reason = "a task that is async or delegated gets no Vault password, since Ansible would write it to disk"
        return {"withheld": reason + ". Run it on the controller, without async"}
    return {
        "secrets": [{"id": str(name), "password": base64.b64encode(secret.bytes).decode()} for name, secret in secrets],
        "encrypt_id": str(constants.DEFAULT_VAULT_ENCRYPT_IDENTITY or ""),
        "match_id": bool(constants.DEFAULT_VAULT_ID_MATCH),
    }
