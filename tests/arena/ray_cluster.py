"""A Ray cluster of two nodes on loopback. As a script, it prints its address and runs until stdin closes."""

import sys
from pathlib import Path


def environment(home):
    """What keeps Ray from reaching out. The cluster and its drivers need it before they import Ray."""
    # Even with usage reporting off, a head asks cloud metadata addresses where it runs unless it finds
    # this file, and posts one report to say that reporting is off.
    Path(home, "ray_bootstrap_config.yaml").write_text("{}")
    return {
        "HOME": str(home),
        "RAY_TMPDIR": str(home),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_USAGE_STATS_REPORT_URL": "",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on Linux too: use 127.0.0.1, and do not probe 8.8.8.8
        "RAY_AUTH_MODE": "token",
    }


if __name__ == "__main__":
    from ray.cluster_utils import Cluster

    cluster = Cluster()
    try:
        for _ in range(2):
            cluster.add_node(num_cpus=1, node_ip_address="127.0.0.1", include_dashboard=False)
        print(f"address {cluster.address}", flush=True)
        sys.stdin.read()
    finally:
        cluster.shutdown()
