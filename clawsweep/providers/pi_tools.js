// A pi extension that offers the tools of one MCP server. pi's own MCP support would also start the user's servers,
// and cuts long results.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

export default async function (pi) {
  const [program, ...args] = JSON.parse(process.env.CLAWSWEEP_TOOL_SERVER);
  const server = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] });
  const waiting = [];
  const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const ask = (method, params) =>
    new Promise((resolve, reject) => send({ id: waiting.push({ resolve, reject }), method, params }));

  createInterface({ input: server.stdout })
    .on("line", (line) => {
      const { id, result, error } = JSON.parse(line);
      if (error) waiting[id - 1]?.reject(new Error(error.message));
      else waiting[id - 1]?.resolve(result);
    })
    .on("close", () => waiting.forEach(({ reject }) => reject(new Error("the tool server ended"))));
  pi.on("session_shutdown", () => void server.kill());

  const clientInfo = { name: "pi", version: "1" };
  await ask("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
  send({ method: "notifications/initialized" });
  for (const { name, description, inputSchema } of (await ask("tools/list", {})).tools) {
    const execute = async (_, given) => ({ content: (await ask("tools/call", { name, arguments: given })).content });
    pi.registerTool({ name, label: name, description, parameters: inputSchema, execute });
  }
}
