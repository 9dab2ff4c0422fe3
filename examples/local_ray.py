"""A Ray that stays on loopback, with no dashboard and no usage reporting. Import this before Ray."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

# Despite its name, this is what keeps Ray on Linux from probing 8.8.8.8 for an outward address.
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"


@contextlib.contextmanager
def running() -> Iterator[None]:
    import ray

    with tempfile.TemporaryDirectory(prefix="ray") as home, mock.patch.dict(os.environ, HOME=home):
        # Even with reporting off, Ray asks cloud metadata addresses where it runs unless it finds this.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        ray.init("local", num_cpus=1, include_dashboard=False, _temp_dir=home)
        try:
            yield
        finally:
            ray.shutdown()
