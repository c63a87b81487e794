// usage: node client.mjs PROGRAM OUTPUT CALLS
// Makes each call of the JSON array CALLS through the protocol's SDK, and prints what came back.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [command, output, calls] = process.argv.slice(2);
const client = new Client({ name: "sparkprof-test", version: "1" });
await client.connect(new StdioClientTransport({ command, args: ["mcp", output], env: process.env }));
await client.ping();
const { tools } = await client.listTools();
const results = await Promise.all(JSON.parse(calls).map((call) => client.callTool(call)));
console.log(JSON.stringify({ server: client.getServerVersion(), tools, results }));
await client.close();
