"""The limit on a call's memory, in containers whose control groups are made of plain files."""

import pytest

MIB = 1 << 20
V1 = "40 36 0:36 {root} {top} rw,relatime - cgroup cgroup rw,memory"
V2 = "46 36 0:42 {root} {top} rw,nosuid shared:4 - cgroup2 cgroup2 rw"
NO_LIMIT_IN_V1 = 2**63 - 4096


@pytest.mark.parametrize(
    ("mount", "root", "group", "files"),
    [
        (V2, "/", "0::/", {"memory.max": 64 * MIB}),
        (
            V2,
            "/",
            "0::/a/b",
            {"a/b/memory.max": "max", "a/memory.max": 64 * MIB},
        ),
        (V1, "/docker/1f", "4:memory:/docker/1f", {"memory.limit_in_bytes": 64 * MIB}),
        (
            V1,
            "/",
            "5:cpu:/other\n4:hugetlb,memory:/job:1\n0::/",
            {
                "memory.limit_in_bytes": NO_LIMIT_IN_V1,
                "job:1/memory.limit_in_bytes": 64 * MIB,
                "other/memory.limit_in_bytes": 1,
            },
        ),
    ],
    ids=["own namespace", "limited parent", "version 1, mounted in part", "version 1, whole"],
)
def test_the_limit_follows_the_container(run_script, tmp_path, mount, root, group, files):
    top = tmp_path / "control groups"
    for name, limit in files.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(f"{limit}\n")
    mounts = [
        "22 1 8:1 / / rw - ext4 /dev/sda1 rw",
        mount.format(root=root, top=str(top).replace(" ", r"\040")),
        mount.format(root="/unrelated", top=tmp_path),
    ]
    (tmp_path / "mountinfo").write_text("\n".join(mounts) + "\n")
    (tmp_path / "cgroup").write_text(group + "\n")
    run_script(f"""
        import pathlib
        import numpy as np, pytest
        import dlfft

        dlfft._memory._PROCESS = pathlib.Path({str(tmp_path)!r})
        x = np.zeros(2**19 + 21, "c16")
        with pytest.warns(RuntimeWarning, match="limit is {32 * MIB}, so numpy.fft runs"):
            dlfft.fft(x)
    """)


def test_a_system_without_control_groups_has_a_limit_too(run_script, tmp_path):
    run_script(f"""
        import pathlib
        import dlfft

        dlfft._memory._PROCESS = pathlib.Path({str(tmp_path)!r})
        assert dlfft.fft([1, 1])[0] == 2 and dlfft.cache_info().misses == 1
    """)
