"""NVIDIA's RAPIDS Profiling tool, for the side-by-side figures."""

import shutil
import subprocess
import sys
from pathlib import Path

from benchmark.timing import Words

SCRIPTS = Path(__file__).resolve().parents[1]
VERSION = "26.04.6"
ARTIFACT = "rapids-4-spark-tools_2.12"
MAIN_CLASS = "com.nvidia.spark.rapids.tool.profiling.ProfileMain"
HEAP = "8g"


def published_jar(directory: Path) -> Path | None:
    """From Maven Central. None, with the reason printed, if it cannot be had."""
    jar = directory / f"{ARTIFACT}-{VERSION}.jar"
    if not jar.exists() and shutil.which("mvn"):
        where = [f"-Dartifact=com.nvidia:{ARTIFACT}:{VERSION}", f"-DoutputDirectory={directory}"]
        subprocess.run(["mvn", "-B", "-q", "dependency:copy", *where], capture_output=True)
    if jar.exists():
        return jar
    reason = "Maven could not fetch it" if shutil.which("mvn") else "mvn is not installed"
    print(f"Upstream's jar is left out: {reason}. The baseline is zstd -t.", file=sys.stderr)
    return None


def command(jar: Path) -> Words | None:
    """Its auto-tuner, which reaches for the network, stays off."""
    found = subprocess.run([SCRIPTS / "conda-tool", "spark"], stdout=subprocess.PIPE, text=True)
    if found.returncode:
        print("Upstream is left out: it needs Spark's jars.", file=sys.stderr)
        return None
    prefix = Path(found.stdout.strip())
    spark_jars = next(prefix.glob("lib/python3*/site-packages/pyspark/jars"))
    return [prefix / "bin/java", f"-Xmx{HEAP}", "-cp", f"{jar}:{spark_jars}/*", MAIN_CLASS, "--csv"]
