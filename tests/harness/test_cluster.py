"""A real Ray cluster of two nodes, on loopback."""

import threading
import time
from pathlib import Path

import pytest

from support import box_files, write_clips, write_tracker


@pytest.mark.slow
def test_a_node_is_killed_midway(cli, monkeypatch, with_ray):
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # keeps every address on loopback
    from ray import cluster_utils

    write_clips("clips", {f"s{number}": 30 for number in range(8)})
    body = "if self.shift == 0 and os.path.exists('seen'):\n    open(f'seen/{os.getppid()}', 'w'); time.sleep(0.05)\n"
    command = (
        "run",
        "--tracker",
        write_tracker(body + "return np.add(self.box, random.random())"),
        "--dataset=folder",
        "--root=clips",
    )
    cli(*command, "--results=local")
    Path("seen").mkdir()
    node = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "object_store_memory": 80 * 2**20}
    cluster = cluster_utils.Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
    try:
        doomed, done_at_kill = cluster.add_node(**node), []

        def kill_once_both_work():
            deadline = time.monotonic() + 120
            while len(list(Path("seen").iterdir())) < 2 and time.monotonic() < deadline:
                time.sleep(0.05)
            done_at_kill.append(len(box_files("results/folder/Mine")))
            cluster.remove_node(doomed, allow_graceful=False)

        killer = threading.Thread(target=kill_once_both_work)
        killer.start()
        cli(*command, "--ray", cluster.address)
        killer.join()
    finally:
        cluster.shutdown()
    assert done_at_kill[0] < 8
    assert box_files("results/folder/Mine") == box_files("local/folder/Mine")
