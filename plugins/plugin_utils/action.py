"""The action plugin behind every module. It decides where the binary runs; the binary does the rest."""

from __future__ import annotations

import hashlib
import os
import shlex
import uuid
from typing import Any

from ansible import constants
from ansible.errors import AnsibleActionFail
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ansible_collections.daytwo.talos.plugins.plugin_utils import binary, protocol, renewer

CONTROLLER_NAMES = ("localhost", "127.0.0.1", "::1")
PROBE = 'echo; echo "$(uname -s) $(uname -m) ${DAYTWO_TALOS_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/daytwo-talos}"'


class BinaryAction(ActionBase):
    """Runs MODULE on the controller whatever the host's connection, unless the task is delegated to another machine."""

    MODULE: str

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        # ansible-core 2.15.2 ignores this as a class attribute.
        self._supports_async = True
        self._vars = task_vars or {}
        result = super().run(tmp, self._vars)
        try:
            return {**result, **self._dispatch()}
        except binary.NoBinary as error:
            return protocol.failure("binary_missing", error.message)

    def _dispatch(self) -> dict[str, Any]:
        connected_locally = self._connection.transport.rpartition(".")[2] == "local"
        on_bastion = bool(self._task.delegate_to) and self._task.delegate_to not in CONTROLLER_NAMES and not connected_locally
        arguments = protocol.request(self.MODULE, {**self._task.args, "_daytwo_fallbacks": self._fallbacks(on_bastion)})

        if on_bastion:
            return self._launch(arguments, {"DAYTWO_TALOS_RUN": self._install_on_bastion()})

        if self._task.async_val and not connected_locally:
            return protocol.failure("invalid_argument", "async needs a machine to run on. Add delegate_to: localhost, with a local connection.")

        program = binary.find(binary.own_platform(), self._say, self._variable("daytwo_talos_binary"))
        if self._task.async_val:
            return self._launch(arguments, {"DAYTWO_TALOS_RUN": str(program), "DAYTWO_TALOS_RUN_IN": os.getcwd()})

        arguments.update(
            _ansible_check_mode=bool(self._task.check_mode),
            _ansible_diff=bool(self._task.diff),
            _ansible_no_log=bool(self._task.no_log or self._play_context.no_log),
        )
        environment: dict[str, Any] = {}
        self._compute_environment_string(environment)
        result = protocol.call(program, arguments, environment, self._say)
        renewer.start_if_asked(program, arguments, environment, result)
        return result

    def _fallbacks(self, on_bastion: bool) -> dict[str, Any]:
        """What a host from the inventory plugin knows about itself and its cluster."""
        node = self._variable("talos_node_name" if self.MODULE.startswith("k8s_") else "talos_node_address")
        if not node:
            return {}

        # The inventory's paths are the controller's, and its context belongs to its own files.
        access = {} if on_bastion else dict(self._variable("talos_node_access") or {})
        for file, companions in (("talosconfig", ("talos_context", "endpoints")), ("kubeconfig", ("kube_context",))):
            if self._task.args.get(file) or self._task.args.get(f"{file}_content"):
                access = {name: value for name, value in access.items() if name not in (file, *companions)}
        return {"nodes": node, **access}

    def _variable(self, name: str) -> Any:
        return protocol.plain(self._templar.template(self._vars[name])) if name in self._vars else None

    def _say(self, line: str) -> None:
        host = self._vars.get("inventory_hostname", "localhost")
        machine_readable = constants.DEFAULT_STDOUT_CALLBACK.endswith(("json", "jsonl"))
        # Progress reaches AWX as events of no host, so the line itself names it.
        Display().display(f"  {line}" if host == "localhost" else f"  [{host}] {line}", stderr=machine_readable)

    def _launch(self, arguments: dict[str, Any], environment: dict[str, str]) -> dict[str, Any]:
        """Take Ansible's usual route, which async and SSH need, with a small script in the place of the binary."""
        original = self._task.environment
        self._task.environment = [*(original if isinstance(original, list) else [original]), environment]
        try:
            return dict(self._execute_module("daytwo.talos.launch", arguments, task_vars=self._vars, wrap_async=bool(self._task.async_val)))
        finally:
            self._task.environment = original
            self._remove_tmp_path(self._connection._shell.tmpdir)

    def _install_on_bastion(self) -> str:
        system, machine, cache = self._shell(PROBE).splitlines()[-1].split(" ", 2)
        local = binary.find(binary.platform_of(system, machine), self._say, self._variable("daytwo_talos_binary"))
        remote = f"{cache}/daytwo-talos-{hashlib.sha256(local.read_bytes()).hexdigest()[:16]}"

        with binary.locked(local):
            if self._shell(f"mkdir -p {shlex.quote(cache)} && if test -x {shlex.quote(remote)}; then echo cached; fi").endswith("cached"):
                return remote

            self._say(f"Copying the daytwo-talos binary to {self._task.delegate_to}. This happens once.")
            unfinished = f"{cache}/unfinished-{uuid.uuid4().hex}"
            self._transfer_file(str(local), unfinished)
            self._shell(f"chmod 755 {shlex.quote(unfinished)} && mv {shlex.quote(unfinished)} {shlex.quote(remote)}")
        return remote

    def _shell(self, script: str) -> str:
        result = self._low_level_execute_command(f"{self._compute_environment_string()} /bin/sh -c {shlex.quote(script)}", sudoable=False)
        if result["rc"] != 0:
            raise AnsibleActionFail(f"Cannot put the daytwo-talos binary on {self._task.delegate_to}: {result['stdout']}{result['stderr']}")
        return str(result["stdout"]).strip()
