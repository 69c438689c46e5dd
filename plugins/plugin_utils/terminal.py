"""Whether a person could answer a prompt. Only Ansible's main process can tell, and it imports this file before it forks a worker."""

from __future__ import annotations

import os


def _in_foreground() -> bool:
    try:
        return os.tcgetpgrp(0) == os.getpgrp()
    except OSError:
        return False


# AWX gives a job a terminal that nobody sees.
ATTENDED = _in_foreground() and "AWX_ISOLATED_DATA_DIR" not in os.environ
