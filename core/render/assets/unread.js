// The section for the logs that could not be profiled.

import { addTable } from "./table.js";

export function addUnreadLogs(logs, ...firstColumns) {
  addTable("unread", logs, {
    columns: [
      ...firstColumns,
      { key: "log", label: "Log", kind: "code" },
      { key: "why", label: "Why", kind: "prose" },
    ],
    pageSize: 5,
    noun: "logs",
    wholeIn: "profiling_status.csv",
  });
}
