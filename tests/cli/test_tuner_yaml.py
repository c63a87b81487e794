"""The auto-tuner's three YAML files."""

import os

import pytest

from support.eventlog import task
from support.program import run
from support.tuning import gpu_log, tune

TARGET, WORKER, CONFIGS = "--target-cluster-info", "--worker-info", "--tuning-configs"
CLUSTER = """\
# Caf\u00e9 cluster
workerInfo:
  cpuCores: 24
  memoryGB: 128
  gpu:
    count: 2
    name: t4
sparkProperties:
  enforced:
    spark.sql.shuffle.partitions: 400
"""


def saved(folder, content):
    path = folder / "in.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def tune_with(folder, option, content, log=None):
    return tune(folder, log or gpu_log(), option, saved(folder, content))


def executor_of(advice):
    names = ("cores", "instances", "memory", "memoryOverhead")
    return [advice.settings.get(f"spark.executor.{name}") for name in names]


def test_target_worker(tmp_path):
    advice = tune_with(tmp_path, TARGET, CLUSTER)
    assert executor_of(advice) == ["12", "2", "24g", "40g"]
    assert advice.settings["spark.rapids.sql.concurrentGpuTasks"] == "2"
    assert advice.settings["spark.sql.shuffle.partitions"] == "400"
    assert "in.yaml" not in advice.stderr


def test_instance_type_brings_its_platforms_reserve(tmp_path):
    advice = tune_with(tmp_path, TARGET, "workerInfo: {instanceType: g2-standard-24}")
    assert executor_of(advice) == ["12", "2", "24g", "14745m"]


def test_worker_info(tmp_path):
    content = """
        system: {numCores: 32, memory: 212992MiB, numWorkers: 5}
        gpu: {memory: 15109MiB, count: 4, name: Tesla T4}
        softwareProperties:
          spark.executor.cores: '4'
          spark.sql.shuffle.partitions: 640
    """
    advice = tune_with(tmp_path, WORKER, content)
    assert executor_of(advice) == ["8", "20", "16g", "36g"]
    assert advice.settings["spark.sql.adaptive.coalescePartitions.initialPartitionNum"] == "640"


def test_enforce_preserve_exclude_and_define(tmp_path):
    content = """
        workerInfo: {cpuCores: 8, memoryGB: 64, gpu: {name: h100, memory: 80g}}
        sparkProperties:
          enforced: {spark.executor.memory: 20480, my.token: hunter2, my.threads: 5.5}
          preserve: [spark.sql.shuffle.partitions, my.password]
          exclude: [spark.locality.wait]
          tuningDefinitions:
            - {label: my.threads, category: multithreadReadCoreMultiplier}
            - {label: spark.sql.adaptive.maxNumPostShufflePartitions, confType: {name: int}}
    """
    settings = {"spark.sql.shuffle.partitions": "77", "my.password": "hunter2"}
    log = gpu_log(settings, [task(5, shuffle_bytes=9, disk_spill=9)])
    advice = tune_with(tmp_path, TARGET, content, log)
    assert executor_of(advice) == ["8", "2", "20g", "44g"]
    assert advice.settings["spark.sql.shuffle.partitions"] == "77"
    assert advice.settings["spark.sql.adaptive.maxNumPostShufflePartitions"] == "77"
    assert advice.settings["spark.rapids.sql.multiThreadedRead.numThreads"] == "44"
    assert advice.settings["spark.rapids.sql.concurrentGpuTasks"] == "4"
    assert not advice.properties.keys() & {"spark.locality.wait", "my.token", "my.password"}
    assert "my.token cannot be worked out" in advice.file
    assert "hunter2" not in advice.file + advice.comments


def test_tuning_configs(tmp_path):
    content = """
        default:
          - {name: CONC_GPU_TASKS, max: 1}
          - {name: HEAP_PER_CORE, default: 0.5g}
          - {name: BATCH_SIZE_BYTES, default: 1g}
        qualification: [{name: CONC_GPU_TASKS, max: 2}]
        profiling: [{name: BATCH_SIZE_BYTES, default: 512m}]
        pluginConfigs: {tuningRules: [{name: EmrThpDriverRule, enabled: false}]}
    """
    path = saved(tmp_path, content)
    found = tune(tmp_path, gpu_log(), CONFIGS, path, "--platform", "emr").settings
    assert found["spark.rapids.sql.concurrentGpuTasks"] == "1"
    assert found["spark.executor.memory"] == "8g"
    assert found["spark.rapids.sql.batchSizeBytes"] == "512m"
    assert [name for name in found if "JavaOptions" in name] == ["spark.executor.extraJavaOptions"]


SAME_CLUSTER = {
    "bom": CLUSTER.encode("utf-8-sig"),
    "crlf": CLUSTER.replace("\n", "\r\n"),
    "utf-16": CLUSTER.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": ("\ufeff" + CLUSTER).encode("utf-16-be"),
    "spacing": CLUSTER.replace("\n", "  \n\n").replace(": ", ":   ").rstrip(),
    "markers": f"---\n{CLUSTER}...\n---\n",
    "json": '{"sparkProperties": {"enforced": {"spark.sql.shuffle.partitions": "400"}},\n'
    '\t"workerInfo": {"gpu": {"name": "T4", "count": 2}, "memoryGB": 128, "cpuCores": 24}}',
    "merge": CLUSTER.replace("count: 2", "<<: [&a {count: 2, name: l4}, *a]"),
}


@pytest.mark.parametrize("form", SAME_CLUSTER)
def test_ordinary_forms_give_the_same_advice(tmp_path, form):
    clean = tune_with(tmp_path, TARGET, CLUSTER).file
    assert tune_with(tmp_path, TARGET, SAME_CLUSTER[form]).file == clean


LAUGHS = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(30))
MISTAKES = [
    (TARGET, CLUSTER.encode("latin-1"), 1, "must be UTF-8"),
    (TARGET, CLUSTER.encode("utf-16-le"), 1, "byte-order mark"),
    (TARGET, CLUSTER.replace("  memoryGB", "\tmemoryGB"), 4, "tab"),
    (TARGET, CLUSTER.replace("  gpu", "\u00a0\u00a0gpu"), 5, "no-break space"),
    (TARGET, CLUSTER.replace("400", "\u201c400\u201d"), 10, "curly quote"),
    (TARGET, f"```yaml\n{CLUSTER}```", 1, "starts with `"),
    (TARGET, CLUSTER.replace("400", "many"), 10, "takes a whole number, not 'many'"),
    (TARGET, CLUSTER.replace("128", "128g"), 4, "'memoryGB' takes a whole number"),
    (TARGET, CLUSTER.replace("t4", "t5"), 7, "unknown GPU 't5'"),
    (TARGET, CLUSTER.replace("  cpuCores: 24\n", ""), 3, "both cpuCores and memoryGB"),
    (TARGET, CLUSTER + "workerInfo: {}", 11, "given on line 2 already"),
    (TARGET, CLUSTER + "  exclude: [spark.sql.shuffle.partitions]", 11, "line 10 has it enforced"),
    (TARGET, CLUSTER + "  exclude: spark.x", 11, "'exclude' takes a list"),
    (TARGET, CLUSTER + "---\na: 1", 12, "second document"),
    (TARGET, "workerInfo:\n  instanceType: m5.large", 2, "g6.xlarge"),
    (TARGET, "workerInfo:\n  instanceType: g6.xlarge\n  gpu: {count: 3}", 3, "with 3 GPUs"),
    (TARGET, "workerInfo: [1,\n2", 3, "from line 1"),
    (TARGET, "workerInfo: &a {gpu: *a}", 1, "alias *a"),
    (TARGET, "[" * 500_000, 1, "32 levels"),
    (TARGET, LAUGHS, 6, "100000 items"),
    (WORKER, CLUSTER, 2, "this kind of file has system, gpu"),
    (WORKER, "system:\n  numCores: 8\n  memory: 64", 3, "a size with its unit"),
    (CONFIGS, "default:\n- name: GPU_MEM_PER_TASK\n  default: 0", 3, "a size of 1m or more"),
    (CONFIGS, "default:\n- max: 3", 2, "needs a name"),
]


@pytest.mark.parametrize(("option", "content", "line", "cause"), MISTAKES, ids=range(len(MISTAKES)))
def test_a_mistake_stops_the_run_and_names_its_line(tmp_path, option, content, line, cause):
    path, log = saved(tmp_path, content), gpu_log().write(tmp_path / "log")
    result = run(tmp_path / "out", "--auto-tuner", option, path, log, expect=2)
    assert f"{path}:{line}: " in result.stderr and cause in result.stderr
    assert not result.root.exists()


def test_files_that_cannot_be_read(tmp_path):
    log = gpu_log().write(tmp_path / "log")
    os.mkfifo(tmp_path / "pipe")
    saved(tmp_path, "#" * (2**20 + 1))
    for name, cause in [("gone", "No such file"), ("pipe", "regular file"), ("in.yaml", "limit")]:
        result = run(tmp_path / "out", "--auto-tuner", TARGET, tmp_path / name, log, expect=2)
        assert cause in result.stderr


@pytest.mark.parametrize(
    ("option", "content", "warning"),
    [
        (TARGET, CLUSTER + "  enforce: {}", "in.yaml:11: unknown key 'enforce' is ignored"),
        (CONFIGS, "default:\n- {name: HEAP, max: 1}", "in.yaml:2: no rule uses the 'max' of HEAP"),
        (WORKER, "# to do\n", "in.yaml:1: the file is empty"),
    ],
)
def test_unknown_keys_are_reported_once(tmp_path, option, content, warning):
    assert tune_with(tmp_path, option, content).stderr.count(warning) == 1
