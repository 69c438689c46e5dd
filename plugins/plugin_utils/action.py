"""The action plugin behind every module. It decides where the binary runs; the binary does the rest."""

from __future__ import annotations

import hashlib
import os
import shlex
import uuid
from collections.abc import Mapping
from typing import Any

from ansible import constants
from ansible.errors import AnsibleActionFail
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ansible_collections.daytwo.talos.plugins.plugin_utils import (
    binary,
    caller,
    extra_vars,
    files,
    host,
    interrupt,
    protocol,
    renewer,
    role_run,
    task_context,
    terminal,
)

PROBE = 'echo; echo "$(uname -s) $(uname -m) ${DAYTWO_TALOS_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/daytwo-talos}"'


class BinaryAction(ActionBase):
    """Runs MODULE on the controller whatever the host's connection, unless the task is delegated to another machine."""

    MODULE: str
    READ_ONLY = False
    # The options that name input files, and the kind of each.
    FILES: Mapping[str, Any] = {}

    _has_spoken = False

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        # ansible-core 2.15.2 ignores this as a class attribute.
        self._supports_async = True
        self._vars = task_vars or {}
        result = super().run(tmp, self._vars)
        self._host = str(self._vars.get("inventory_hostname", "localhost"))
        self._roll: Any = self._variable("__roll_context") if role_run.is_own(self._task) else None
        result.update(self._attempt())
        return self._conclude(result) if self._roll else dict(result)

    def _attempt(self) -> dict[str, Any]:
        # The report is what explains the mistake.
        if self.MODULE != role_run.REPORT and (mistake := extra_vars.cut_short()):
            return protocol.failure("invalid_argument", mistake)

        changes = not self.READ_ONLY and not self._task.check_mode
        # In a role, a hook or a prompt may come next.
        more_follows = files.in_our_role(self._task) and self.MODULE not in (role_run.REPORT, "maintenance_report")
        try:
            with interrupt.working(self._host, self.MODULE, changes=changes, more_follows=more_follows):
                return self._dispatch()
        except binary.NoBinary as error:
            return protocol.failure("binary_missing", error.message)

    def _conclude(self, result: dict[str, Any]) -> dict[str, Any]:
        if self.MODULE == role_run.START:
            result = role_run.find_hooks(result, lambda path: files.find(self, self._vars, path, "tasks"))
        result = role_run.conclude(self.MODULE, result, self._roll, self._host, self._show_table)
        if result.get("wipes"):
            result["can_ask"] = terminal.ATTENDED
        # In check mode the plan stands for the work. Ansible shows a diff only for a task that changed.
        return {**result, "changed": True} if self._task.check_mode and result.get("hops") else result

    def _role_arguments(self) -> dict[str, Any]:
        """The private arguments that fit a module's words and credentials to the role that runs it."""
        if not self._roll:
            return {"_daytwo_hook_of": self._variable("roll_name")} if files.in_our_role(self._task) else {}

        def skipped() -> list[str]:
            return list(role_run.start(self._roll, self._host).get("selection", {}).get("skip", []))

        described = caller.describe(self._roll["role"], self.MODULE, self._vars, self._variable, skipped)
        return {"_daytwo_caller": described, "_daytwo_brief": not Display().verbosity}

    def _dispatch(self) -> dict[str, Any]:
        connected_locally = self._connection.transport.rpartition(".")[2] == "local"
        on_bastion = bool(self._task.delegate_to) and self._task.delegate_to not in host.CONTROLLER_NAMES and not connected_locally
        environment: dict[str, Any] = {}
        self._compute_environment_string(environment)
        arguments = protocol.request(self.MODULE, {**task_context.arguments(self, environment, on_bastion=on_bastion), **self._role_arguments()})
        job = host.job_environment(self._variable)

        if on_bastion:
            return self._launch(arguments, {**job, "DAYTWO_TALOS_RUN": self._install_on_bastion()})

        if self._task.async_val and not connected_locally:
            return protocol.failure("invalid_argument", "async needs a machine to run on. Add delegate_to: localhost, with a local connection.")

        program = binary.find(binary.own_platform(), self._say, self._variable("daytwo_talos_binary"))
        if self._task.async_val:
            return self._launch(arguments, {**job, "DAYTWO_TALOS_RUN": str(program), "DAYTWO_TALOS_RUN_IN": os.getcwd()})

        arguments.update(
            _ansible_check_mode=bool(self._task.check_mode),
            _ansible_diff=bool(self._task.diff),
            _ansible_no_log=bool(self._task.no_log or self._play_context.no_log),
        )
        environment = {**job, **environment}
        result = protocol.call(program, arguments, environment, self._say)
        renewer.start_if_asked(program, arguments, environment, result)
        return result

    def _variable(self, name: str) -> Any:
        return protocol.plain(self._templar.template(self._vars[name])) if name in self._vars else None

    def _say(self, line: str) -> None:
        interrupt.progress(self._host, line)
        if self._roll and not self._has_spoken:
            line += role_run.time_left(self._roll, self._host)
        self._has_spoken = True
        # Progress reaches AWX as events of no host, so the line itself names it.
        name = self._host
        if self._roll and name != "localhost" and "talos_clusters" not in self._vars:
            # The host is one of the cluster's nodes, and seldom the one at hand.
            name = role_run.start(self._roll, name).get("cluster") or name
        self._show((role_run.prefix(self._roll) if self._roll else "  ") + ("" if name == "localhost" else f"[{name}] ") + line)

    def _show_table(self, text: str) -> None:
        # Several clusters may be at the same task.
        self._show(f"[{self._host}]\n{text}" if "talos_clusters" in self._vars else text)

    def _show(self, text: str) -> None:
        Display().display(text, stderr=constants.DEFAULT_STDOUT_CALLBACK.endswith(("json", "jsonl")))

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
