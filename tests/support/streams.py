"""Adds the events of a streaming query to an EventLog."""

from contextlib import contextmanager
from datetime import UTC, datetime

EVENT = "org.apache.spark.sql.streaming.StreamingQueryListener$Query"


def timestamp(ms):
    return f"{datetime.fromtimestamp(ms // 1000, UTC):%Y-%m-%dT%H:%M:%S}.{ms % 1000:03}Z"


class Stream:
    """With TRIGGER_MS, a batch waits for the next multiple of it, unless the last one overran."""

    def __init__(self, log, name="orders", *, run="run-1", trigger_ms=None, source="Rate"):
        self.log = log
        self.who = {"id": f"id-{name}", "runId": run, "name": name}
        self.trigger_ms = trigger_ms
        self.source = source
        self.batches = 0
        self.due = log.now
        log.add(EVENT + "StartedEvent", self.who | {"timestamp": timestamp(log.now)})

    @contextmanager
    def query(self, error=""):
        """The SQL execution of the next batch."""
        ids = f"id = {self.who['id']}\nrunId = {self.who['runId']}\nbatch = {self.batches}"
        with self.log.query(f"{self.who['name']}\n{ids}", error=error):
            yield

    def batch(self, ms, rows, *, state=None, removed=0, watermark=None, behind=None):
        start = max(self.log.now, self.due)
        if self.trigger_ms:
            self.due = (start // self.trigger_ms + 1) * self.trigger_ms
        source = {"description": self.source, "numInputRows": rows, "inputRowsPerSecond": "NaN"}
        if behind is not None:
            source["metrics"] = {"maxOffsetsBehindLatest": str(behind)}
        operator = {"operatorName": "dedupe", "numRowsTotal": state, "numRowsRemoved": removed}
        self.progress(
            timestamp=timestamp(start),
            durationMs={"addBatch": ms, "triggerExecution": ms},
            eventTime={"watermark": timestamp(watermark)} if watermark else {},
            stateOperators=[] if state is None else [operator | {"memoryUsedBytes": 100 * state}],
            sources=[source],
        )
        self.batches += 1
        self.log.now = start + ms

    def progress(self, **fields):
        about = {"batchId": self.batches, "sink": {"description": "Noop", "numOutputRows": -1}}
        self.log.add(EVENT + "ProgressEvent", {"progress": self.who | about | fields})

    def end(self, exception=None, condition=None):
        how = {"exception": exception, "errorClassOnException": condition}
        self.log.add(EVENT + "TerminatedEvent", self.who | how)
